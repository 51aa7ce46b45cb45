/// In the JSON of the command, but for its `line`.
extension Verdict: Codable {
    private enum Field: String, CodingKey {
        case status, uid, counter, keyset, generation, label, tamper, reason
        case isReplayChecked = "replay_checked"
        case previousCounter = "previous_counter"
        case fileData = "file_data"
    }

    /// The JSON tells no mode, so the `tap` has AES. A registry does not accept that tap.
    public init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Field.self)
        status = try fields.decode(TapStatus.self, forKey: .status)
        let isReplayChecked = try fields.decode(Bool.self, forKey: .isReplayChecked)
        scrutiny = isReplayChecked ? .counter : fields.contains(.keyset) ? .record : .mac
        previousCounter = try fields.decodeIfPresent(UInt32.self, forKey: .previousCounter)
        let text = { (field: Field) in try fields.decodeIfPresent(String.self, forKey: field) }
        remarks = try Remarks(keyset: text(.keyset), label: text(.label), reason: text(.reason))
        guard fields.contains(.uid) || ![.invalid, .malformed].contains(status) else {
            tap = nil
            return
        }
        let fileData = try text(.fileData).map { text in
            guard let bytes = Hex.decode(text) else {
                throw DecodingError.dataCorruptedError(forKey: .fileData, in: fields, debugDescription: "it is no hex")
            }
            return bytes
        }
        tap = try VerifiedTap(
            uid: fields.decode(UID?.self, forKey: .uid), counter: fields.decode(UInt32?.self, forKey: .counter),
            generation: fields.decodeIfPresent(UInt32.self, forKey: .generation) ?? 0, cipher: .aes, keyID: 0,
            extras: VerifiedTap.Extras(
                keyset: text(.keyset) ?? Keyring.defaultKeyset, fileData: fileData, tamper: text(.tamper),
                isDecoded: true))
    }

    /// Writes the fields that docs/backend.md lists.
    public func encode(to encoder: any Encoder) throws {
        var fields = encoder.container(keyedBy: Field.self)
        try fields.encode(status, forKey: .status)
        try fields.encode(isReplayChecked, forKey: .isReplayChecked)
        try fields.encodeIfPresent(reason, forKey: .reason)
        guard let tap else { return }
        try fields.encode(tap.uid, forKey: .uid)
        try fields.encode(tap.counter, forKey: .counter)
        try fields.encodeIfPresent(tap.fileData?.hex, forKey: .fileData)
        try fields.encodeIfPresent(tap.tamper, forKey: .tamper)
        guard scrutiny != .mac else { return }
        try fields.encode(keyset, forKey: .keyset)
        try fields.encode(tap.generation, forKey: .generation)
        try fields.encode(label, forKey: .label)
        try fields.encode(previousCounter, forKey: .previousCounter)
    }
}
