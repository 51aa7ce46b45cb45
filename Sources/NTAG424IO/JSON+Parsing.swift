#if canImport(FoundationEssentials)
internal import FoundationEssentials
#else
internal import Foundation
#endif

/// What is wrong with a document. It names places and never values, since those may be keys.
package struct FormatFlaw: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) {
        self.description = description
    }
}

extension JSON {
    package static let nestingLimit: Int = 32

    /// Members come out in order of name.
    package init(parsing bytes: [UInt8]) throws(FormatFlaw) {
        guard !bytes.trimmed.isEmpty else { throw FormatFlaw("it is empty") }
        try Self.checkNesting(bytes)
        do {
            self = try JSONDecoder().decode(Decoded.self, from: Data(bytes)).value
        } catch {
            let words: [Substring] = String(describing: error).split { !$0.isLetter && !$0.isNumber }
            let line: Int? = zip(words, words.dropFirst()).first { $0.0 == "line" }.flatMap { Int($0.1) }
            throw FormatFlaw("it is not valid JSON\(line.map { " (near line \($0))" } ?? "")")
        }
    }

    private static func checkNesting(_ bytes: [UInt8]) throws(FormatFlaw) {
        var (depth, isInString, isEscaped): (Int, Bool, Bool) = (0, false, false)
        for byte: UInt8 in bytes {
            if isInString {
                isInString = isEscaped || byte != UInt8(ascii: "\"")
                isEscaped = !isEscaped && byte == UInt8(ascii: "\\")
            } else if byte == UInt8(ascii: "\"") {
                isInString = true
            } else if byte == UInt8(ascii: "{") || byte == UInt8(ascii: "[") {
                depth += 1
                guard depth <= nestingLimit else { throw FormatFlaw("it nests deeper than \(nestingLimit) levels") }
            } else if byte == UInt8(ascii: "}") || byte == UInt8(ascii: "]") {
                depth -= 1
            }
        }
    }

    private struct Decoded: Decodable {
        let value: JSON

        init(from decoder: any Decoder) throws {
            let container: any SingleValueDecodingContainer = try decoder.singleValueContainer()
            if container.decodeNil() {
                value = .null
            } else if let text: String = try? container.decode(String.self) {
                value = .string(text)
            } else if let members: [String: Decoded] = try? container.decode([String: Decoded].self) {
                value = .object(members.map { Member($0.key, $0.value.value) }.sorted { $0.name < $1.name })
            } else if let elements: [Decoded] = try? container.decode([Decoded].self) {
                value = .array(elements.map(\.value))
            } else if let number: Int = try? container.decode(Int.self) {
                value = .integer(number)
            } else if let flag: Bool = try? container.decode(Bool.self) {
                value = .bool(flag)
            } else {
                value = .fraction(try container.decode(Double.self))
            }
        }
    }
}

/// Typed access to the members of an object. A member that is absent or of another type is a flaw, never a default.
extension JSON {
    package func member(_ name: String) throws(FormatFlaw) -> JSON {
        guard let value: JSON = self[name] else { throw FormatFlaw("\"\(name)\" is missing") }
        return value
    }

    package func string(_ name: String) throws(FormatFlaw) -> String {
        guard case .string(let value) = try member(name) else { throw FormatFlaw("\"\(name)\" is no string") }
        return value
    }

    package func bool(_ name: String) throws(FormatFlaw) -> Bool {
        guard case .bool(let value) = try member(name) else {
            throw FormatFlaw("\"\(name)\" is neither true nor false")
        }
        return value
    }

    package func integer<Value: FixedWidthInteger>(
        _ name: String, in range: ClosedRange<Value> = 0 ... .max
    ) throws(FormatFlaw) -> Value {
        guard case .integer(let number) = try member(name), let value: Value = Value(exactly: number),
            range.contains(value)
        else { throw FormatFlaw("\"\(name)\" is no whole number from \(range.lowerBound) to \(range.upperBound)") }
        return value
    }

    package func array(_ name: String) throws(FormatFlaw) -> [JSON] {
        guard case .array(let values) = try member(name) else { throw FormatFlaw("\"\(name)\" is no list") }
        return values
    }

    package func bytes(_ name: String, count: Int? = nil) throws(FormatFlaw) -> [UInt8] {
        guard let bytes: [UInt8] = Hex.decode(try string(name)), bytes.count == count ?? bytes.count else {
            throw FormatFlaw("\"\(name)\" is not \(count.map { "\(2 * $0) hex digits" } ?? "hex")")
        }
        return bytes
    }

    package func uid(_ name: String) throws(FormatFlaw) -> UID {
        guard let uid: UID = UID(try string(name)) else { throw FormatFlaw("\"\(name)\" is no UID of 14 hex digits") }
        return uid
    }

    package func choice<Value: RawRepresentable<String> & CaseIterable>(_ name: String) throws(FormatFlaw) -> Value {
        guard let value: Value = Value(rawValue: try string(name)) else {
            throw FormatFlaw("\"\(name)\" is none of \(Value.allCases.map(\.rawValue).joined(separator: ", "))")
        }
        return value
    }

    /// Refuses the file of a later release, which might mean something that this one would miss.
    package func checkFormat(upTo newest: Int) throws(FormatFlaw) {
        let format: Int = try integer("format", in: 1...Int.max)
        guard format <= newest else {
            throw FormatFlaw("it has format \(format), from a later release, and this one reads up to \(newest)")
        }
    }
}
