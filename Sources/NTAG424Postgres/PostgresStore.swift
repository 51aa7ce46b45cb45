#if Postgres
internal import NTAG424

/// Each call is one round trip, with its rows passed as arrays.
final class PostgresStore: RegistryStore {
    /// Cards share these advisory locks, so that a large group does not overflow the server's lock table.
    static let cardLocks: Range<Int> = 0..<61

    private let connection: PostgresConnection

    init(connection: PostgresConnection) {
        self.connection = connection
    }

    var sql: any SQLConnection { connection }

    func transaction<Result>(cards: [UID], locks: [RegistryLock], _ body: () throws(NTAGError) -> Result)
        throws(NTAGError) -> Result
    {
        let numbers = Set(cards.lazy.map { Int($0.number % UInt64(Self.cardLocks.count)) }).union(
            locks.flatMap(\.numbers))
        return try connection.transaction(locks: Array(numbers)) { () throws(NTAGError) in
            // An import fills tables that have no statistics yet, and each page of it would then scan them whole.
            if locks.contains(where: { if case .allCards = $0 { true } else { false } }) {
                try connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
            }
            return try body()
        }
    }

    func snapshot(_ body: ([CounterID: SpentCounters]) throws(NTAGError) -> Void) throws(NTAGError) {
        try connection.transaction(opening: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") {
            () throws(NTAGError) in try body([:])
        }
    }

    func now() throws(NTAGError) -> Int64 {
        try connection.query("SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint") { $0.integer(0) }
            .reduce(0, +)
    }

    func statuses(_ uids: [UID]) throws(NTAGError) -> [UID: CardStatus] { Dictionary(try readStatuses(uids)) { $1 } }

    func save(_ rows: [CardRow]) throws(NTAGError) {
        guard !rows.isEmpty else { return }
        let cards = rows.map(\.record)
        try connection.execute(
            """
            INSERT INTO ntag424_cards (
                uid, state, generation, key_version, mac_key_id, label, keyset, issued_at, activates_on_tap, sealed_tap_keys)
            SELECT * FROM unnest(
                $1::bigint[], $2::text[], $3::bigint[], $4::smallint[], $5::bigint[], $6::text[], $7::text[], $8::bigint[],
                $9::integer[], $10::bytea[])
            ON CONFLICT (uid) DO UPDATE
            SET (state, generation, key_version, mac_key_id, label, keyset, issued_at, activates_on_tap) = (
                excluded.state, excluded.generation, excluded.key_version, excluded.mac_key_id, excluded.label,
                excluded.keyset, excluded.issued_at, excluded.activates_on_tap),
                sealed_tap_keys = coalesce(excluded.sealed_tap_keys, ntag424_cards.sealed_tap_keys)
            """, column(cards) { .init($0.uid) }, column(cards) { .text($0.state.rawValue) },
            column(cards) { .init($0.generation) }, column(cards) { .init($0.keyVersion) },
            column(cards) { .init($0.keyID) }, column(cards) { .init($0.label) }, column(cards) { .text($0.keyset) },
            column(cards) { .init($0.issuedAt) }, column(cards) { .integer($0.activatesOnTap ? 1 : 0) },
            column(rows) { .init($0.sealedTapKeys) })
    }

    func removeCard(_ uid: UID) throws(NTAGError) {
        try connection.execute("DELETE FROM ntag424_cards WHERE uid = $1", String(uid.number))
    }

    func counters(_ ids: [CounterID]) throws(NTAGError) -> [CounterID: SpentCounters] {
        let wanted = Set(ids)
        return Dictionary(try readCounters(of: ids.map { $0.uid }).filter { wanted.contains($0.id) }) { $1 }
    }

    func save(_ counters: [CounterID: SpentCounters]) throws(NTAGError) {
        guard !counters.isEmpty else { return }
        let rows = counters.sorted { $0.key < $1.key }
        try connection.execute(
            """
            INSERT INTO ntag424_counters SELECT * FROM unnest(
                $1::bigint[], $2::bigint[], $3::integer[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[])
            ON CONFLICT (uid, mac_key_id) DO UPDATE SET (highest, seen, taps, replays, last_tap_at) =
                (excluded.highest, excluded.seen, excluded.taps, excluded.replays, excluded.last_tap_at)
            """, column(rows) { .init($0.key.uid) }, column(rows) { .integer($0.key.keyID) },
            column(rows) { .init($0.value.highest) }, column(rows) { .integer(Int64(bitPattern: $0.value.seen)) },
            column(rows) { .integer($0.value.usage.taps) }, column(rows) { .integer($0.value.usage.replays) },
            column(rows) { .init($0.value.usage.lastTapAt) })
    }

    /// Counters go straight into their table here.
    func settleCounters() {}

    private func column<Row>(_ rows: [Row], _ value: (Row) -> SQLValue) -> String {
        PostgresConnection.array(rows.map(value))
    }
}

extension RegistryLock {
    /// Its advisory locks. Claims share 256, which can only make one wait for another.
    fileprivate var numbers: [Int] {
        switch self {
        case .allCards: Array(PostgresStore.cardLocks)
        case .issues: [100]
        case .profiles: [101]
        case .claim(let source): [1000 + Int(source.first ?? 0)]
        }
    }
}
#endif
