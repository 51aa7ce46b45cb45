#if canImport(FoundationEssentials)
internal import FoundationEssentials
#else
internal import Foundation
#endif

extension JSON {
    /// Members come out in order of name.
    package init(parsing bytes: [UInt8]) throws(FormatFlaw) {
        try Self.checkSize(of: bytes)
        do {
            self = try JSONDecoder().decode(Decoded.self, from: Data(bytes)).value
        } catch {
            throw .invalidJSON(error)
        }
    }

    /// Refuses a document that is empty, or that would take too much memory to parse.
    static func checkSize(of bytes: [UInt8]) throws(FormatFlaw) {
        guard !bytes.trimmed.isEmpty else { throw FormatFlaw("it is empty") }
        try JSONOutline.checkLimits(of: bytes)
    }

    private struct Decoded: Decodable {
        let value: JSON

        init(from decoder: any Decoder) throws {
            let container = try decoder.singleValueContainer()
            if container.decodeNil() {
                value = .null
            } else if let text = try? container.decode(String.self) {
                value = .string(text)
            } else if let members = try? container.decode([String: Decoded].self) {
                value = .object(members.map { Member($0.key, $0.value.value) }.sorted { $0.name < $1.name })
            } else if let elements = try? container.decode([Decoded].self) {
                value = .array(elements.map(\.value))
            } else if let number = try? container.decode(Int.self) {
                value = .integer(number)
            } else if let flag = try? container.decode(Bool.self) {
                value = .bool(flag)
            } else {
                value = .fraction(try container.decode(Double.self))
            }
        }
    }
}
