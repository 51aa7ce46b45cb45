/// In the JSON of `ntag424 cards show`.
extension CardRecord: Codable {
    private enum Field: String, CodingKey {
        case uid, state, generation, counter, label, keyset, taps, replays
        case issuedAt = "issued_at"
        case openedAt = "opened_at"
        case lastTapAt = "last_tap_at"
    }

    /// The JSON does not name the card's MAC key, so the result does not equal a registry's own record.
    public init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Field.self)
        func time(_ field: Field) throws -> Int64? {
            guard let text = try fields.decodeIfPresent(String.self, forKey: field) else { return nil }
            guard let time = Timestamp.parse(text) else {
                throw DecodingError.dataCorruptedError(
                    forKey: field, in: fields, debugDescription: "it is not RFC 3339")
            }
            return time
        }
        try self.init(
            uid: fields.decode(UID.self, forKey: .uid), state: fields.decode(CardState.self, forKey: .state),
            generation: fields.decode(UInt32.self, forKey: .generation),
            counter: fields.decodeIfPresent(UInt32.self, forKey: .counter),
            label: fields.decodeIfPresent(String.self, forKey: .label),
            keyset: fields.decode(String.self, forKey: .keyset))
        issuedAt = try time(.issuedAt)
        openedAt = try time(.openedAt)
        usage = try TapUsage(
            taps: fields.decode(Int64.self, forKey: .taps), replays: fields.decode(Int64.self, forKey: .replays),
            lastTapAt: time(.lastTapAt))
    }

    /// Writes the fields that docs/cards.md lists.
    public func encode(to encoder: any Encoder) throws {
        var fields = encoder.container(keyedBy: Field.self)
        try fields.encode(uid, forKey: .uid)
        try fields.encode(state, forKey: .state)
        try fields.encode(generation, forKey: .generation)
        try fields.encode(counter, forKey: .counter)
        try fields.encode(label, forKey: .label)
        try fields.encode(keyset, forKey: .keyset)
        try fields.encode(issuedAt.map(Timestamp.text), forKey: .issuedAt)
        try fields.encode(usage.lastTapAt.map(Timestamp.text), forKey: .lastTapAt)
        try fields.encode(usage.taps, forKey: .taps)
        try fields.encode(usage.replays, forKey: .replays)
        try fields.encode(openedAt.map(Timestamp.text), forKey: .openedAt)
    }
}
