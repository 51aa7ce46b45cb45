#if canImport(FoundationEssentials)
internal import FoundationEssentials
#else
internal import Foundation
#endif

/// Reads and writes the JSON files whose fields a `Codable` struct describes.
package enum JSONFile {
    private struct Header: Decodable {
        let format: WholeNumber
    }

    /// Decodes a file. A flaw names the field that is wrong, and never its value.
    package static func decode<Value: Decodable>(_ type: Value.Type, from text: [UInt8]) throws(FormatFlaw) -> Value {
        try JSON.checkSize(of: text)
        do {
            return try JSONDecoder().decode(type, from: Data(text))
        } catch {
            throw FormatFlaw(decoding: error)
        }
    }

    /// Refuses a file from a later release, whose fields might mean something that this release would miss.
    package static func checkFormat(of text: [UInt8], upTo newest: Int) throws(FormatFlaw) {
        let format = try decode(Header.self, from: text).format.value(in: 1...Int.max)
        guard format <= newest else {
            throw FormatFlaw("it has format \(format), from a later release, and this one reads up to \(newest)")
        }
    }

    /// Encodes a file with one `"name": value` on each line, in order of name.
    package static func encode(_ value: some Encodable) throws -> [UInt8] {
        try JSON(parsing: Array(JSONEncoder().encode(value))).fileText
    }
}

/// An integer field. `JSONDecoder` does not say which field holds a fraction or an overflow, so this type does.
package struct WholeNumber: Codable {
    /// Nil if the field holds anything but an integer.
    private let number: Int?
    private var field: String = ""

    package init(_ number: some BinaryInteger) {
        self.number = Int(exactly: number)
    }

    package init(from decoder: any Decoder) {
        number = try? Int(from: decoder)
        field = fieldName(at: decoder.codingPath)
    }

    package func encode(to encoder: any Encoder) throws { try number.encode(to: encoder) }

    package func value<Value: FixedWidthInteger>(in range: ClosedRange<Value> = 0 ... .max) throws(FormatFlaw) -> Value
    {
        guard let value = number.flatMap(Value.init(exactly:)), range.contains(value) else {
            throw .noWholeNumber(field, in: range)
        }
        return value
    }
}

/// A field that holds bytes as hex digits.
package struct HexString: Codable {
    private let digits: String
    private var field: String = ""

    package init(_ bytes: [UInt8]) {
        digits = bytes.hex
    }

    package init(digits: String) {
        self.digits = digits
    }

    package init(from decoder: any Decoder) throws {
        digits = try String(from: decoder)
        field = fieldName(at: decoder.codingPath)
    }

    package func encode(to encoder: any Encoder) throws { try digits.encode(to: encoder) }

    /// - Parameter count: How many bytes there must be; nil for any number.
    package func bytes(count: Int? = nil) throws(FormatFlaw) -> [UInt8] {
        guard let bytes = Hex.decode(digits), count == nil || bytes.count == count else {
            throw .noHex(field, count: count)
        }
        return bytes
    }
}

extension FormatFlaw {
    /// Uses only the kind and the place of the error, because its own text may quote a value.
    fileprivate init(decoding error: any Error) {
        switch error as? DecodingError {
        case .keyNotFound(let key, _):
            self = .missing(key.stringValue)
        case .valueNotFound(_, let context) where !context.codingPath.isEmpty:
            self = .missing(fieldName(at: context.codingPath))
        case .typeMismatch(let type, let context) where !context.codingPath.isEmpty:
            self.init("\"\(fieldName(at: context.codingPath))\" \(Self.complaint(expecting: type))")
        case .typeMismatch, .valueNotFound:
            self.init("it is no JSON object")
        default:
            self = .invalidJSON(error)
        }
    }

    private static func complaint(expecting type: Any.Type) -> String {
        if type == String.self { return "is no string" }
        if type == Bool.self { return "is neither true nor false" }
        return type == [Any].self ? "is no list" : "holds the wrong kind of value"
    }
}

/// The innermost name on the path, so that an element of a list goes by the name of the list.
private func fieldName(at path: [any CodingKey]) -> String {
    path.last { $0.intValue == nil }?.stringValue ?? ""
}
