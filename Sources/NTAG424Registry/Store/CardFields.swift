package import NTAG424IO

/// The one list of a card's fields, which drives its SQL, its JSON, its CSV and its OpenAPI schema.
extension CardRecord {
    /// A field that is added here is stored in the column of its name, and is shown, exported and imported under that
    /// name. It then needs a step in `Registry.sharedSchemaSteps`, and a rule in Card+Merging.swift.
    private static let fields: [Field<CardRecord>] = [
        Field("uid", \.uid), Field("state", \.state), Field("generation", \.generation), Field("counter", \.counter),
        Field("label", \.label), Field("keyset", \.keyset), Field("origin", \.origin), Field("is_proved", \.isProved),
        Field("mac_key_id", \.keyID), Field("issued_at", \.issuedAt, kind: .time),
        Field("last_tap_at", \.usage.lastTapAt, kind: .time), Field("taps", \.usage.taps),
        Field("replays", \.usage.replays), Field("opened_at", \.openedAt, kind: .time),
    ]

    /// The fields of `cards list`, of the server's answers and of `Codable`.
    package static let shownFields: [Field<CardRecord>] = fields.filter {
        !["origin", "is_proved", "mac_key_id"].contains($0.name)
    }

    /// The columns of the table `cards`. The other fields are worked out from the card's counters.
    static let storedFields: [Field<CardRecord>] = fields.filter {
        !["counter", "last_tap_at", "taps", "replays"].contains($0.name)
    }

    /// What a row is read into.
    static let blank: CardRecord = CardRecord(uid: UID(number: 0), state: .pending, generation: 0)

    package var json: JSON { Self.shownFields.json(of: self) }
}

/// In the JSON of `ntag424 cards show`.
extension CardRecord: Codable {
    /// The JSON does not name the card's MAC key, so the result does not equal a registry's own record.
    public init(from decoder: any Decoder) throws {
        do {
            self = try Self.shownFields.read(JSON(from: decoder), into: .blank)
        } catch let flaw as FormatFlaw {
            throw DecodingError.dataCorrupted(.init(codingPath: decoder.codingPath, debugDescription: flaw.description))
        }
    }

    /// Writes the fields that docs/reference/output.md lists.
    public func encode(to encoder: any Encoder) throws { try json.encode(to: encoder) }
}

extension CardEvent {
    /// The columns of the table `events`.
    static let storedFields: [Field<CardEvent>] = fields(namingOperator: "operator")
    private static let shownFields: [Field<CardEvent>] = fields(namingOperator: "by")

    private static let exportedFields: [Field<CardEvent>] = shownFields.filter { $0.name != "uid" }

    /// What a row is read into.
    static let blank: CardEvent = CardEvent(.imported, of: .blank, (0, "", nil, nil))

    /// The fields of `cards history`.
    package var json: JSON { Self.shownFields.json(of: self) }

    /// Reads an event as an export has it, without its card.
    package init(_ json: JSON, of uid: UID) throws(FormatFlaw) {
        self = try Self.exportedFields.read(json, into: .blank)
        self.uid = uid
    }

    private static func fields(namingOperator name: String) -> [Field<CardEvent>] {
        [
            Field("time", \.time, kind: .time), Field("uid", \.uid), Field("event", \.kind),
            Field("generation", \.generation), Field("label", \.label), Field(name, \.operatorName),
            Field("reason", \.reason), Field("reader", \.reader),
        ]
    }
}

extension Array {
    fileprivate func json<Record>(of record: Record) -> JSON where Element == Field<Record> {
        .object(map { JSON.Member($0.name, $0.shownValue(in: record)) })
    }

    fileprivate func read<Record>(_ json: JSON, into blank: Record) throws(FormatFlaw) -> Record
    where Element == Field<Record> {
        var record = blank
        for field in self where !field.assign(shown: json[field.name] ?? .null, to: &record) {
            throw FormatFlaw("\"\(field.name)\" is missing or out of range")
        }
        return record
    }
}

extension Field {
    /// The value as JSON and CSV show it.
    fileprivate func shownValue(in record: Record) -> JSON {
        switch (kind, value(record)) {
        case (_, .null): .null
        case (.uid, .integer(let number)): UID(number: UInt64(number)).json
        case (.time, .integer(let time)): .string(Timestamp.text(time))
        case (_, .integer(let number)): number.json
        case (_, .text(let text)): .string(text)
        case (_, .blob(let bytes)): .string(bytes.hex)
        }
    }

    /// The inverse of `shownValue(in:)`. Returns false if the value does not fit the field.
    fileprivate func assign(shown: JSON, to record: inout Record) -> Bool {
        let stored: FieldValue? =
            switch (kind, shown) {
            case (_, .null): .null
            case (.uid, .string(let text)): UID(text)?.fieldValue
            case (.time, .string(let text)): Timestamp.parse(text)?.fieldValue
            case (.integer, .integer(let number)): number.fieldValue
            case (.text, .string(let text)): .text(text)
            case (.blob, .string(let text)): Hex.decode(text.utf8)?.fieldValue
            default: nil
            }
        return stored.map { assign($0, &record) } ?? false
    }
}
