@_exported public import NTAG424
internal import NTAG424IO

extension Registry {
    /// Opens the SQLite registry at `path`, and creates it for its owner alone if it is not there. A damaged one is
    /// refused.
    ///
    /// - Parameters:
    ///   - path: A file on a local disk. SQLite's write-ahead log does not work over a network file system.
    ///   - patience: How long to wait for another process's write.
    ///   - onCreation: Called if the registry is new. An empty one knows no spent counter, so say so to the operator.
    public static func sqlite(
        at path: String, patience: Duration = .seconds(15), onCreation: () -> Void = {}
    ) throws(NTAGError) -> Registry {
        do {
            // Closing a descriptor drops the process's locks on its file, so one that exists is left alone.
            if !Files.exists(path) { try Files.create(path, []) }
        } catch {
            guard error.number == EEXIST else {
                throw NTAGError(
                    .registryUnavailable, "cannot create the registry \(path): \(error)",
                    hint: "check that its directory exists and that you may write to it")
            }
        }
        let database = try SQLiteDatabase(path: path, patience: patience)
        try database.files.checkBeforeOpening(patience: patience)
        if try SQLiteSchema.prepare(database) { onCreation() }
        database.pinSideFiles()
        return Registry(store: SQLiteStore(database: database))
    }
}

private final class SQLiteStore: RegistryStore {
    private let database: SQLiteDatabase
    private let counterTable: CounterTable
    /// Saves a server two lookups a tap.
    private var knownStandings: [UID: Standing] = [:]
    /// What is remembered holds until SQLite's `data_version` shows another connection's commit.
    private var dataVersion: Int64?

    init(database: SQLiteDatabase) {
        self.database = database
        counterTable = CounterTable(database: database)
    }

    func transaction<Result>(locking uids: [UID], _ body: () throws(NTAGError) -> Result) throws(NTAGError) -> Result {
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

    private func checkMemory() throws(NTAGError) {
        let current = try database.query("PRAGMA data_version") { $0.integer(0) }.first
        guard current == nil || current != dataVersion else { return }
        (knownStandings, dataVersion) = ([:], current)
        counterTable.forget()
    }

    /// Brings the table of counters up to date, for a query that reads it directly.
    private func settle() throws(NTAGError) {
        guard try !counterTable.isLogEmpty else { return }
        if database.isInTransaction { return try counterTable.fold() }
        try transaction(locking: [], counterTable.fold)
    }

    func card(_ uid: UID) throws(NTAGError) -> CardRecord? {
        try settle()
        return try database.query(
            """
            SELECT uid, state, generation, key_version, key_id, label, highest
            FROM cards LEFT JOIN counters USING (uid, key_id) WHERE uid = ?
            """, .init(uid), decode: CardRecord.init(row:)
        ).first
    }

    func standings(_ uids: [UID]) throws(NTAGError) -> [UID: Standing] {
        var standings: [UID: Standing] = Dictionary(minimumCapacity: uids.count)
        if knownStandings.count > CounterTable.logLimit { knownStandings = [:] }
        try database.reading(atStart: checkMemory) { () throws(NTAGError) in
            for uid in uids {
                if let known = knownStandings[uid] {
                    standings[uid] = known
                    continue
                }
                try database.query("SELECT state = 'active', generation FROM cards WHERE uid = ?", .init(uid)) { row in
                    row.count(1).map { standings[uid] = Standing(isActive: row.integer(0) == 1, generation: $0) }
                }
                if uids.count <= CounterTable.largestLoggedGroup { knownStandings[uid] = standings[uid] }
            }
        }
        return standings
    }

    func cards(after uid: UID?, limit: Int) throws(NTAGError) -> [CardRecord] {
        try settle()
        return try database.query(
            """
            SELECT uid, state, generation, key_version, key_id, label, highest
            FROM cards LEFT JOIN counters USING (uid, key_id) WHERE uid > ? ORDER BY uid LIMIT ?
            """, uid.map { .init($0) } ?? .integer(-1), .init(limit), decode: CardRecord.init(row:))
    }

    func save(_ cards: [CardRecord]) throws(NTAGError) {
        for card in cards {
            knownStandings[card.uid] = nil
            try database.execute(
                "REPLACE INTO cards (uid, state, generation, key_version, key_id, label) VALUES (?, ?, ?, ?, ?, ?)",
                .init(card.uid), .text(card.state.rawValue), .init(card.generation), .init(card.keyVersion),
                .init(card.keyID), .init(card.label))
        }
    }

    func remove(_ uid: UID, generation: UInt32) throws(NTAGError) {
        knownStandings[uid] = nil
        try database.execute("DELETE FROM cards WHERE uid = ?", .init(uid))
        try database.execute("DELETE FROM issues WHERE uid = ? AND generation = ?", .init(uid), .init(generation))
    }

    func counters(of uid: UID) throws(NTAGError) -> [(id: CounterID, spent: SpentCounters)] {
        try settle()
        return try database.query(
            "SELECT highest, seen, key_id FROM counters WHERE uid = ? ORDER BY key_id", .init(uid)
        ) {
            row in
            guard let spent = SpentCounters(row: row), let keyID = row.integer(2) else {
                return nil
            }
            return (CounterID(uid: uid, keyID: keyID), spent)
        }
    }

    func counters(_ ids: [CounterID]) throws(NTAGError) -> [CounterID: SpentCounters] {
        if !database.isInTransaction { try settle() }
        return try counterTable.rows(ids)
    }

    func save(_ counters: [CounterID: SpentCounters]) throws(NTAGError) {
        guard database.isInTransaction else {
            return try transaction(locking: []) { () throws(NTAGError) in try counterTable.save(counters) }
        }
        try counterTable.save(counters)
    }

    func issues(of uid: UID?) throws(NTAGError) -> [StoredIssue] {
        try database.query(
            """
            SELECT uid, generation, sealed_keys, template, source FROM issues
            WHERE uid BETWEEN ? AND ? ORDER BY uid, generation
            """, uid.map { .init($0) } ?? .integer(0), uid.map { .init($0) } ?? .integer(.max),
            decode: StoredIssue.init(row:))
    }

    func issue(from source: [UInt8]) throws(NTAGError) -> StoredIssue? {
        try database.query(
            "SELECT uid, generation, sealed_keys, template, source FROM issues WHERE source = ?", .blob(source),
            decode: StoredIssue.init(row:)
        ).first
    }

    func insert(_ issue: StoredIssue) throws(NTAGError) {
        try database.execute(
            "INSERT INTO issues (uid, generation, sealed_keys, template, source) VALUES (?, ?, ?, ?, ?)",
            .init(issue.uid), .init(issue.generation), .init(issue.sealedKeys), .init(issue.template),
            .init(issue.source))
    }

    func note(_ name: [UInt8]) throws(NTAGError) -> [UInt8]? {
        try database.query("SELECT value FROM notes WHERE name = ?", .blob(name)) { $0.blob(0) }.first
    }

    func save(note name: [UInt8], _ value: [UInt8]?) throws(NTAGError) {
        guard let value else { return try database.execute("DELETE FROM notes WHERE name = ?", .blob(name)) }
        try database.execute("REPLACE INTO notes (name, value) VALUES (?, ?)", .blob(name), .blob(value))
    }
}
