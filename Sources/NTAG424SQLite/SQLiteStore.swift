internal import NTAG424
internal import NTAG424IO

/// SQLite has one writer at a time, so a transaction needs no locks of its own, but for the one that a draft holds.
final class SQLiteStore: RegistryStore {
    /// A large group rewrites most pages of its tables. In a longer log, several groups share one checkpoint.
    private static let logLimits: (usual: Int, afterLargeGroup: Int) = (8 << 20, 256 << 20)

    /// However many of a table's cards a group has beyond a few thousand, it costs the writing of that table.
    let groupSize: Int = 130_000
    let temporarySchema: String = "temp"
    let database: SQLiteDatabase
    private let counterTable: CounterTable
    /// Saves a server two lookups a tap.
    private var knownStatuses: [UID: CardStatus] = [:]
    /// What is remembered holds until SQLite's `data_version` shows another connection's commit.
    private var dataVersion: Int64?
    /// Whether the table of counters is to be read as it is, without its log.
    private var ignoresLog: Bool = false
    private var hasChangedCards: Bool = false
    /// Whether the registry has been found open since another connection's last commit.
    private var isKnownOpen: Bool = false

    init(database: SQLiteDatabase) {
        self.database = database
        counterTable = CounterTable(database: database)
    }

    var sql: any SQLConnection { database }

    func transaction<Result>(cards: [UID], locks: [RegistryLock], _ body: () throws(NTAGError) -> Result)
        throws(NTAGError) -> Result
    {
        let lock = locks.contains(.issues) ? try database.files?.lock(patience: database.patience) : nil
        defer { withExtendedLifetime(lock) {} }
        // SQLite keeps no queue of writers, so a job's next group would get in before a tap that has waited for this one.
        defer { if cards.count > CounterTable.largestLoggedGroup { usleep(3000) } }
        let isLarge = cards.count > CounterTable.logLimit
        try database.limitLog(toBytes: isLarge ? Self.logLimits.afterLargeGroup : Self.logLimits.usual)
        do {
            return try database.transaction { () throws(NTAGError) in
                try checkMemory()
                if !isKnownOpen, !locks.contains(.closing), try isClosed() { throw .registryClosed }
                isKnownOpen = !locks.contains(.closing)
                try counterTable.begin()
                hasChangedCards = false
                let result = try body()
                if hasChangedCards { try raiseCardRevision() }
                return result
            }
        } catch {
            // What is remembered may include writes that were rolled back.
            dataVersion = nil
            throw error
        }
    }

    func transaction(
        draft: () throws(NTAGError) -> Void, apply: (() throws(NTAGError) -> Void) throws(NTAGError) -> Void
    ) throws(NTAGError) {
        let lock = try database.files?.lock(patience: database.patience)
        defer { withExtendedLifetime(lock) {} }
        try flushCounters()
        counterTable.forget()
        // A draft may not fit in memory. The indexes that grow in no order should, while taps wait.
        try database.execute(
            script: "PRAGMA temp_store = FILE; PRAGMA cache_size = -49152; PRAGMA temp.cache_size = -16384")
        defer { try? database.execute(script: SQLiteDatabase.memorySettings) }
        try ignoringLog { () throws(NTAGError) in try database.privately(draft) }
        dataVersion = nil
        try transaction(cards: [], locks: []) { () throws(NTAGError) in try apply {} }
    }

    func shadow(of table: String) throws(NTAGError) -> String? {
        // An import looks events up only by their card.
        let definitions = try database.texts(
            """
            SELECT sql FROM main.sqlite_schema WHERE tbl_name = $1 AND sql IS NOT NULL
            AND name NOT IN ('events_by_time', 'events_by_label') ORDER BY type DESC
            """, table)
        return definitions.map {
            $0.replacing("CREATE TABLE ", with: "CREATE TABLE temp.").replacing(" INDEX ", with: " INDEX temp.")
        }
        .joined(separator: ";")
    }

    func snapshot(_ body: ([CounterRow]) throws(NTAGError) -> Void) throws(NTAGError) {
        try ignoringLog { () throws(NTAGError) in
            try database.reading { () throws(NTAGError) in try body(counterTable.logged()) }
        }
    }

    /// The database is on this machine.
    func now() -> Int64 { Timestamp.now }

    func statuses(_ uids: [UID], withTapKeys: Bool) throws(NTAGError) -> [CardStatus] {
        guard (1...CounterTable.largestLoggedGroup).contains(uids.count) else {
            return try readStatuses(uids, withTapKeys: withTapKeys)
        }
        var statuses: [CardStatus] = []
        if knownStatuses.count > CounterTable.logLimit { knownStatuses = [:] }
        try database.reading(atStart: checkMemory) { () throws(NTAGError) in
            var missing: [UID] = []
            for uid in uids {
                if let known = knownStatuses[uid] { statuses.append(known) } else { missing.append(uid) }
            }
            for status in try readStatuses(missing, withTapKeys: true) {
                statuses.append(status)
                knownStatuses[status.uid] = status
            }
        }
        return statuses
    }

    func willChangeCards() {
        knownStatuses = [:]
        hasChangedCards = true
    }

    func counters(of uids: [UID]) throws(NTAGError) -> [CounterRow] {
        guard !database.isInTransaction else { return try counterTable.rows(of: uids) }
        try flushCounters()
        return try database.counters(of: uids)
    }

    func saveCounters(added: [CounterRow], changed: [CounterRow]) throws(NTAGError) {
        try counterTable.save(added.isEmpty ? changed : changed.isEmpty ? added : added + changed)
    }

    func flushCounters() throws(NTAGError) {
        guard !ignoresLog, try !counterTable.isLogEmpty else { return }
        if database.isInTransaction { return try counterTable.fold() }
        try transaction(cards: [], locks: [], counterTable.fold)
    }

    private func ignoringLog(_ body: () throws(NTAGError) -> Void) throws(NTAGError) {
        ignoresLog = true
        defer { ignoresLog = false }
        try body()
    }

    private func checkMemory() throws(NTAGError) {
        let current = try database.number("PRAGMA data_version")
        guard current == nil || current != dataVersion else { return }
        knownStatuses = [:]
        dataVersion = current
        isKnownOpen = false
        counterTable.forget()
    }
}
