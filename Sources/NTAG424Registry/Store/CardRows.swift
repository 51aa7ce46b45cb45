/// A row of the table `cards`.
struct CardRow: Sendable {
    private static let tapKeysField: Field<CardRow> = Field("sealed_tap_keys", \.sealedTapKeys)
    private static let recordFields: [Field<CardRow>] = CardRecord.storedFields.map { Field($0, of: \.record) }
    private static let firstTapFields: [Field<CardRow>] = [
        Field("first_counter", \.firstCounter), Field("first_tap_at", \.firstTapAt),
        Field("first_mac_key_id", \.firstKeyID),
    ]
    static let table: Table<CardRow> = Table(
        "cards", key: "uid", blank: CardRow(record: .blank), recordFields + [tapKeysField], readOnly: firstTapFields)
    /// For a verifier that derives its keys. Each column costs time at each tap, so it lacks those that no rule about taps reads.
    static let tableWithoutTapKeys: Table<CardRow> = Table(
        "cards", key: "uid", blank: CardRow(record: .blank),
        recordFields.filter { !["issued_at", "is_proved"].contains($0.name) },
        readOnly: firstTapFields)
    /// A row that is saved again may get another MAC key, so its first tap then has to name its own.
    static let saving: Table<CardRow>.Conflict = .update(
        """
        \(table.replacement), first_mac_key_id = CASE WHEN @cards.first_counter IS NOT NULL
            THEN coalesce(@cards.first_mac_key_id, @cards.mac_key_id) END
        """)

    /// Without its `counter` and its `usage`, which follow from the card's counters.
    var record: CardRecord
    var sealedTapKeys: [UInt8]?
    private var firstCounter: UInt32?
    private var firstTapAt: Int64?
    /// Nil for as long as the first tap's MAC key is the record's.
    private var firstKeyID: Int64?

    init(record: CardRecord, sealedTapKeys: [UInt8]? = nil) {
        self.record = record
        self.sealedTapKeys = sealedTapKeys
    }

    /// A card that enrolls with a single tap keeps that tap in its own row, which saves a second insert. What the card has
    /// spent is the union of this and the table `counters`.
    struct FirstTap {
        let keyID: Int64
        fileprivate let time: Int64?
        fileprivate let counter: UInt32

        var spent: SpentCounters { SpentCounters(highest: counter, seen: 0, usage: TapUsage(taps: 1, lastTapAt: time)) }
    }

    var firstTap: FirstTap? {
        guard let firstCounter, let keyID = firstKeyID ?? record.keyID else { return nil }
        return FirstTap(keyID: keyID, time: firstTapAt, counter: firstCounter)
    }
}

/// What the rules about taps need of a card's row. A job holds one for each card of its groups, so it is small, and behind a
/// reference that is cheap to hand around.
package final class CardStatus: Sendable {
    package let uid: UID
    let keyset: String
    let label: String?
    let sealedTapKeys: [UInt8]?
    let keyID: Int64?
    let state: CardState
    let acceptsTaps: Bool
    let activatesOnTap: Bool
    let wasOpened: Bool
    let generation: UInt32
    let firstTap: CardRow.FirstTap?

    private init(_ row: borrowing CardRow) {
        uid = row.record.uid
        keyset = row.record.keyset
        label = row.record.label
        sealedTapKeys = row.sealedTapKeys
        keyID = row.record.keyID
        state = row.record.state
        acceptsTaps = row.record.acceptsTaps
        activatesOnTap = row.record.activatesOnTap
        wasOpened = row.record.openedAt != nil
        generation = row.record.generation
        firstTap = row.firstTap
    }

    /// The rule of `CardRecord.isBound(to:)`.
    func isBound(to key: Int64) -> Bool { keyID ?? key == key }

    static func read(_ uids: [UID], from table: Table<CardRow>, in sql: any SQLConnection) throws(NTAGError)
        -> [CardStatus]
    {
        var cards: [CardStatus] = []
        cards.reserveCapacity(uids.count)
        try sql.run(table.query("uid = ANY($1)"), anyOf: uids.map { $0.fieldValue }) {
            table.decode($0).map { cards.append(CardStatus($0)) } != nil
        }
        return cards
    }
}

/// What is recorded of a card that joins the registry at its first tap.
struct Enrolment {
    static let table: Table<Enrolment> = Table(
        "cards", key: "uid", blank: Enrolment(id: CounterRow.blank.id, keyset: "", generation: 0),
        [
            Field("uid", \.id.uid), Field("state", \.state), Field("generation", \.generation),
            Field("mac_key_id", \.id.keyID), Field("keyset", \.keyset), Field("sealed_tap_keys", \.sealedTapKeys),
            Field("first_counter", \.firstCounter), Field("first_tap_at", \.firstTapAt),
        ])

    var id: CounterID
    var keyset: String
    var generation: UInt32
    var sealedTapKeys: [UInt8]?
    var state: CardState = .active
    /// See `CardRow.FirstTap`.
    var firstCounter: UInt32?
    var firstTapAt: Int64?
}

/// A row of the table `counters`.
package struct CounterRow {
    fileprivate static let blank: CounterRow = CounterRow(
        CounterID(uid: UID(number: 0), keyID: 0), SpentCounters(upTo: 0))
    package static let table: Table<CounterRow> = Table(
        "counters", key: "uid, mac_key_id", blank: blank,
        [
            Field("uid", \.id.uid), Field("mac_key_id", \.id.keyID), Field("highest", \.spent.highest),
            Field("seen", \.spent.seen), Field("taps", \.spent.usage.taps), Field("replays", \.spent.usage.replays),
            Field("last_tap_at", \.spent.usage.lastTapAt),
        ], isValid: { $0.spent.usage.taps >= 0 && $0.spent.usage.replays >= 0 })

    package var id: CounterID
    package var spent: SpentCounters

    package init(_ id: CounterID, _ spent: SpentCounters) {
        self.id = id
        self.spent = spent
    }

}

/// A row of the table `events`.
struct EventRow {
    static let table: Table<EventRow> = Table(
        "events", key: "id", blank: EventRow(event: .blank), CardEvent.storedFields.map { Field($0, of: \.event) },
        readOnly: [Field("id", \.id)])

    var event: CardEvent
    /// Orders the events of one millisecond.
    var id: Int64 = 0
}

/// A row of a table that holds one run of bytes for a card.
struct CardBytes {
    static let options: Table<CardBytes> = table("card_options", key: "uid", column: "sealed_options")
    static let formerKeys: Table<CardBytes> = table("former_keys", key: "uid", column: "sealed_keys")
    /// The card that has got each set of keys that an operator has given.
    static let keyHolders: Table<CardBytes> = table("key_holders", key: "fingerprint", column: "fingerprint")

    var uid: UID = UID(number: 0)
    var bytes: [UInt8] = []

    private static func table(_ name: String, key: String, column: String) -> Table<CardBytes> {
        Table(name, key: key, blank: CardBytes(), [Field("uid", \.uid), Field(column, \.bytes)])
    }
}

extension SQLConnection {
    /// The counters of these cards under every MAC key that they have had, straight from the table.
    package func counters(of uids: [UID]) throws(NTAGError) -> [CounterRow] {
        try select(from: CounterRow.table, where: "uid", in: uids)
    }
}
