#if canImport(FoundationEssentials)
internal import FoundationEssentials
#else
internal import Foundation
#endif

extension JSON: Codable {
    /// Parses a text in any encoding that its byte order mark names. Members come out in order of name.
    package init(parsing bytes: [UInt8]) throws(FormatFlaw) {
        let text = bytes.asUTF8
        guard !text.trimmed.isEmpty else { throw FormatFlaw("it is empty") }
        try JSONOutline.checkLimits(of: text)
        do {
            self = try JSONDecoder().decode(JSON.self, from: Data(text))
        } catch {
            // Only the line number is taken from the decoder's error, since the rest of it may quote the document.
            let line = String(describing: error).firstMatch(of: /line ([0-9]+)/)
            throw FormatFlaw("it is not valid JSON\(line.map { " (near line \($0.1))" } ?? "")")
        }
    }

    package init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        // Each failed attempt makes an error, so the commonest kinds come first.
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
