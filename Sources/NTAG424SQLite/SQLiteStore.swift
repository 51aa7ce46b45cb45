internal import NTAG424
internal import NTAG424IO

/// SQLite has one writer at a time, so a transaction needs no locks of its own.
final class SQLiteStore: RegistryStore {
    private let database: SQLiteDatabase
    private let counterTable: CounterTable
    /// Saves a server two lookups a tap.
    private var knownStatuses: [UID: CardStatus] = [:]
    /// What is remembered holds until SQLite's `data_version` shows another connection's commit.
    private var dataVersion: Int64?
    private var isInSnapshot: Bool = false

    init(database: SQLiteDatabase) {
        self.database = database
        counterTable = CounterTable(database: database)
    }

    var sql: any SQLConnection { database }

    func transaction<Result>(cards: [UID], locks: [RegistryLock], _ body: () throws(NTAGError) -> Result)
        throws(NTAGError) -> Result
    {
        do {
            return try database.transaction { () throws(NTAGError) in
                try checkMemory()
                try counterTable.begin()
                return try body()
            }
        } catch {
            // What is remembered may include writes that were rolled back.
            dataVersion = nil
            throw error
        }
    }

    func snapshot(_ body: ([CounterID: SpentCounters]) throws(NTAGError) -> Void) throws(NTAGError) {
        isInSnapshot = true
        defer { isInSnapshot = false }
        try database.reading { () throws(NTAGError) in try body(counterTable.logged()) }
    }

    /// The database is on this machine.
    func now() -> Int64 { Timestamp.now }

    func statuses(_ uids: [UID]) throws(NTAGError) -> [UID: CardStatus] {
        guard !uids.isEmpty else { return [:] }
        var statuses: [UID: CardStatus] = Dictionary(minimumCapacity: uids.count)
        if knownStatuses.count > CounterTable.logLimit { knownStatuses = [:] }
        try database.reading(atStart: checkMemory) { () throws(NTAGError) in
            var missing: [UID] = []
            for uid in uids {
                if let known = knownStatuses[uid] { statuses[uid] = known } else { missing.append(uid) }
            }
            for (uid, status) in try readStatuses(missing) {
                statuses[uid] = status
                if uids.count <= CounterTable.largestLoggedGroup { knownStatuses[uid] = status }
            }
        }
        return statuses
    }

    func save(_ cards: [CardRow]) throws(NTAGError) {
        for row in cards {
            let card = row.record
            knownStatuses[card.uid] = nil
            try database.execute(
                """
                INSERT INTO cards (
                    uid, state, generation, key_version, mac_key_id, label, keyset, issued_at, activates_on_tap, sealed_tap_keys)
                VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT DO UPDATE
                SET (state, generation, key_version, mac_key_id, label, keyset, issued_at, activates_on_tap) =
                    (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9), sealed_tap_keys = coalesce(?10, sealed_tap_keys)
                """, .init(card.uid), .text(card.state.rawValue), .init(card.generation), .init(card.keyVersion),
                .init(card.keyID), .init(card.label), .text(card.keyset), .init(card.issuedAt),
                .integer(card.activatesOnTap ? 1 : 0), .init(row.sealedTapKeys))
        }
    }

    func removeCard(_ uid: UID) throws(NTAGError) {
        knownStatuses[uid] = nil
        try database.execute("DELETE FROM cards WHERE uid = ?", .init(uid))
    }

    func counters(_ ids: [CounterID]) throws(NTAGError) -> [CounterID: SpentCounters] {
        if !database.isInTransaction { try settleCounters() }
        return try counterTable.rows(ids)
    }

    func save(_ counters: [CounterID: SpentCounters]) throws(NTAGError) { try counterTable.save(counters) }

    func settleCounters() throws(NTAGError) {
        guard !isInSnapshot, try !counterTable.isLogEmpty else { return }
        if database.isInTransaction { return try counterTable.fold() }
        try transaction(cards: [], locks: [], counterTable.fold)
    }

    private func checkMemory() throws(NTAGError) {
        let current = try database.query("PRAGMA data_version") { $0.integer(0) }.first
        guard current == nil || current != dataVersion else { return }
        (knownStatuses, dataVersion) = ([:], current)
        counterTable.forget()
    }
}
