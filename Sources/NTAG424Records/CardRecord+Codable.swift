/// In the JSON of `ntag424 cards show`.
extension CardRecord: Codable {
    private struct Name: CodingKey {
        let stringValue: String
        let intValue: Int? = nil

        init(stringValue: String) { self.stringValue = stringValue }
        init?(intValue: Int) { nil }
    }

    /// The JSON does not name the card's MAC key, so the result does not equal a registry's own record.
    public init(from decoder: any Decoder) throws {
        let container = try decoder.container(keyedBy: Name.self)
        self = .blank
        for field in Self.shownFields {
            let name = Name(stringValue: field.name)
            let value =
                try field.kind == .integer
                ? container.decodeIfPresent(Int64.self, forKey: name).fieldValue
                : container.decodeIfPresent(String.self, forKey: name).fieldValue
            guard field.assign(shown: value, to: &self) else {
                throw DecodingError.dataCorruptedError(
                    forKey: name, in: container, debugDescription: "it is missing or out of range")
            }
        }
    }

    /// Writes the fields that docs/cards.md lists.
    public func encode(to encoder: any Encoder) throws {
        var container = encoder.container(keyedBy: Name.self)
        for field in Self.shownFields {
            let name = Name(stringValue: field.name)
            switch field.shownValue(in: self) {
            case .null: try container.encodeNil(forKey: name)
            case .integer(let number): try container.encode(number, forKey: name)
            case .text(let text): try container.encode(text, forKey: name)
            case .blob(let bytes): try container.encode(bytes.hex, forKey: name)
            }
        }
    }
}
