#if canImport(FoundationEssentials)
internal import FoundationEssentials
#else
// Without an access level, as in the file that SwiftPM generates for this module's privacy manifest.
import Foundation
#endif

extension JSON {
    private static let decoder: JSONDecoder = JSONDecoder()

    /// Parses a text in any encoding that its byte order mark names. Members come out in order of name.
    package init(parsing bytes: [UInt8]) throws(FormatFlaw) {
        // The line feed ends a number that stands alone.
        let text = bytes.asUTF8 + [0x0A]
        guard !text.trimmed.isEmpty else { throw FormatFlaw("it is empty") }
        guard text[...].isUTF8 else { throw FormatFlaw("it is not valid JSON, since it is not UTF-8") }
        let outline = JSONOutline(text)
        var nodes = outline.nodes[...]
        guard outline.isWhole, text[outline.position...].trimmed.isEmpty, let value = JSON(taking: &nodes, of: text)
        else {
            let line = 1 + text.dropLast().prefix(outline.position).count { $0 == 0x0A }
            throw FormatFlaw("it \(outline.flaw ?? "is not valid JSON") (near line \(line))")
        }
        self = value
    }

    /// The text that a string stands for. Nil if one of its escapes is wrong.
    ///
    /// - Parameter quoted: The string with its quotes.
    package static func unquoted(_ quoted: ArraySlice<UInt8>) -> ArraySlice<UInt8>? {
        guard quoted.has(UInt8(ascii: "\\")) else { return quoted[quoted.startIndex + 1..<quoted.endIndex - 1] }
        return (try? decoder.decode(String.self, from: Data(String(utf8: quoted).utf8))).map { ArraySlice($0.utf8) }
    }

    /// Takes the first node, and the nodes inside it. Nil if a string or a number is not valid.
    private init?(taking nodes: inout ArraySlice<JSONOutline.Node>, of text: [UInt8]) {
        guard let node = nodes.popFirst() else { return nil }
        var inner: [Member] = []
        if node.kind == .object { inner.reserveCapacity(8) }
        while let next = nodes.first, next.depth > node.depth {
            guard let name = next.name.isEmpty ? [] : Self.unquoted(text[next.name]),
                let value = JSON(taking: &nodes, of: text)
            else { return nil }
            inner.append(Member(String(utf8: name), value))
        }
        let value: JSON? =
            switch node.kind {
            case .object: .object(inner.sorted { $0.name < $1.name })
            case .array: .array(inner.map(\.value))
            case .string: Self.unquoted(text[node.range]).map { .string(String(utf8: $0)) }
            case .literal: Self.literal(String(utf8: text[node.range]))
            }
        guard let value else { return nil }
        self = value
    }

    private static func literal(_ word: String) -> JSON? {
        if word == "null" { return .null }
        if let flag = Bool(word) { return .bool(flag) }
        if let number = Int(word), String(number) == word { return .integer(number) }
        return try? decoder.decode(JSON.self, from: Data(word.utf8))
    }
}

/// For the public types that are `Codable` through their JSON.
extension JSON: Codable {
    package init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        if container.decodeNil() {
            self = .null
        } else if let text = try? container.decode(String.self) {
            self = .string(text)
        } else if let number = try? container.decode(Int.self) {
            self = .integer(number)
        } else if let members = try? container.decode([String: JSON].self) {
            self = .object(members.map { Member($0.key, $0.value) }.sorted { $0.name < $1.name })
        } else if let elements = try? container.decode([JSON].self) {
            self = .array(elements)
        } else if let flag = try? container.decode(Bool.self) {
            self = .bool(flag)
        } else {
            self = .fraction(try container.decode(Double.self))
        }
    }

    package func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        switch self {
        case .null: try container.encodeNil()
        case .bool(let value): try container.encode(value)
        case .integer(let value): try container.encode(value)
        case .fraction(let value): try container.encode(value)
        case .string(let value): try container.encode(value)
        case .array(let values): try container.encode(values)
        case .object(let members): try container.encode(Dictionary(members.map { ($0.name, $0.value) }) { $1 })
        }
    }
}
