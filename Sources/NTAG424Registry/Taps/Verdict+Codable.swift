/// In the JSON of the command, but for its `line`.
extension Verdict: Codable {
    /// Every field of a verdict, in the order of the columns of CSV. Tests hold each writer of verdicts to this list.
    package enum Field: String, CodingKey, CaseIterable {
        case status, uid, counter
        case isReplayChecked = "replay_checked"
        case keyset, generation, label
        case previousCounter = "previous_counter"
        case fileData = "file_data"
        case tamper, reason
    }

    /// The result has every field of the JSON, and no `tap`.
    public init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Field.self)
        let text = { (field: Field) in try fields.decodeIfPresent(String.self, forKey: field) }
        status = try fields.decode(TapStatus.self, forKey: .status)
        tap = nil
        let isReplayChecked = try fields.decode(Bool.self, forKey: .isReplayChecked)
        scrutiny = isReplayChecked ? .counter : fields.contains(.keyset) ? .record : .mac
        previousCounter = try fields.decodeIfPresent(UInt32.self, forKey: .previousCounter)
        let fileData = try text(.fileData).map { text in
            guard let bytes = Hex.decode(text.utf8) else {
                throw DecodingError.dataCorruptedError(forKey: .fileData, in: fields, debugDescription: "it is no hex")
            }
            return bytes
        }
        var reported: VerdictDetails.ReportedTap?
        if fields.contains(.uid) || ![.invalid, .malformed].contains(status) {
            reported = try (
                fields.decode(UID?.self, forKey: .uid), fields.decode(UInt32?.self, forKey: .counter),
                fields.decodeIfPresent(UInt32.self, forKey: .generation), fileData, text(.tamper)
            )
        }
        details = try VerdictDetails(
            keyset: text(.keyset), label: text(.label), reason: text(.reason), reported: reported)
    }

    /// Writes the fields that docs/reference/registry.md lists.
    public func encode(to encoder: any Encoder) throws {
        var fields = encoder.container(keyedBy: Field.self)
        try fields.encode(status, forKey: .status)
        try fields.encode(isReplayChecked, forKey: .isReplayChecked)
        try fields.encodeIfPresent(reason, forKey: .reason)
        guard tap != nil || details?.reported != nil else { return }
        try fields.encode(uid, forKey: .uid)
        try fields.encode(counter, forKey: .counter)
        try fields.encodeIfPresent(fileData?.hex, forKey: .fileData)
        try fields.encodeIfPresent(tamper, forKey: .tamper)
        guard scrutiny != .mac else { return }
        try fields.encode(keyset, forKey: .keyset)
        try fields.encode(generation, forKey: .generation)
        try fields.encode(label, forKey: .label)
        try fields.encode(previousCounter, forKey: .previousCounter)
    }
}
