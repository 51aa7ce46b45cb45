@_exported public import NTAG424
internal import NTAG424IO

extension Registry {
    /// Opens the SQLite registry at `path`, and creates it for its owner alone if it is not there.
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
        let database: SQLiteDatabase = try SQLiteDatabase(path: path, patience: patience)
        if try SQLiteSchema.prepare(database) { onCreation() }
        return Registry(store: SQLiteStore(database: database))
    }
}

private final class SQLiteStore: RegistryStore {
    private let database: SQLiteDatabase

    init(database: SQLiteDatabase) {
        self.database = database
    }

    func transaction<Result>(locking uids: [UID], _ body: () throws(NTAGError) -> Result) throws(NTAGError) -> Result {
        try database.transaction(body)
    }

    func card(_ uid: UID) throws(NTAGError) -> CardRecord? {
        try database.query(
            """
            SELECT uid, state, generation, key_version, key_id, label, highest
            FROM cards LEFT JOIN counters USING (uid, key_id) WHERE uid = ?
            """, .init(uid), decode: CardRecord.init(row:)
        ).first
    }

    func standings(_ uids: [UID]) throws(NTAGError) -> [UID: Standing] {
        var standings: [UID: Standing] = Dictionary(minimumCapacity: uids.count)
        try database.reading { () throws(NTAGError) in
            for uid: UID in uids {
                try database.query("SELECT state = 'active', generation FROM cards WHERE uid = ?", .init(uid)) { row in
                    row.count(1).map { standings[uid] = Standing(isActive: row.integer(0) == 1, generation: $0) }
                }
            }
        }
        return standings
    }

    func cards(after uid: UID?, limit: Int) throws(NTAGError) -> [CardRecord] {
        try database.query(
            """
            SELECT uid, state, generation, key_version, key_id, label, highest
            FROM cards LEFT JOIN counters USING (uid, key_id) WHERE uid > ? ORDER BY uid LIMIT ?
            """, uid.map { .init($0) } ?? .integer(-1), .init(limit), decode: CardRecord.init(row:))
    }

    func save(_ cards: [CardRecord]) throws(NTAGError) {
        for card: CardRecord in cards {
            try database.execute(
                "REPLACE INTO cards (uid, state, generation, key_version, key_id, label) VALUES (?, ?, ?, ?, ?, ?)",
                .init(card.uid), .text(card.state.rawValue), .init(card.generation), .init(card.keyVersion),
                .init(card.keyID), .init(card.label))
        }
    }

    func remove(_ uid: UID, generation: UInt32) throws(NTAGError) {
        try database.execute("DELETE FROM cards WHERE uid = ?", .init(uid))
        try database.execute("DELETE FROM issues WHERE uid = ? AND generation = ?", .init(uid), .init(generation))
    }

    func counters(of uid: UID) throws(NTAGError) -> [(id: CounterID, spent: SpentCounters)] {
        try database.query("SELECT highest, seen, key_id FROM counters WHERE uid = ? ORDER BY key_id", .init(uid)) {
            row in
            guard let spent: SpentCounters = SpentCounters(row: row), let keyID: Int64 = row.integer(2) else {
                return nil
            }
            return (CounterID(uid: uid, keyID: keyID), spent)
        }
    }

    func counters(_ ids: [CounterID]) throws(NTAGError) -> [CounterID: SpentCounters] {
        var counters: [CounterID: SpentCounters] = [:]
        for id: CounterID in ids {
            counters[id] = try database.query(
                "SELECT highest, seen FROM counters WHERE uid = ? AND key_id = ?", .init(id.uid), .integer(id.keyID),
                decode: SpentCounters.init(row:)
            ).first
        }
        return counters
    }

    func save(_ counters: [CounterID: SpentCounters]) throws(NTAGError) {
        for (id, spent): (CounterID, SpentCounters) in counters.sorted(by: { $0.key < $1.key }) {
            try database.execute(
                "INSERT INTO counters VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET highest = ?3, seen = ?4",
                .init(id.uid),
                .integer(id.keyID), .init(spent.highest), .integer(Int64(bitPattern: spent.seen)))
        }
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

extension SQLiteDatabase.Value {
    fileprivate init(_ uid: UID) { self = .integer(Int64(uid.number)) }
    fileprivate init(_ number: (some BinaryInteger)?) { self = number.map { .integer(Int64($0)) } ?? .null }
    fileprivate init(_ text: String?) { self = text.map { .text($0) } ?? .null }
    fileprivate init(_ bytes: [UInt8]?) { self = bytes.map { .blob($0) } ?? .null }
}

extension SQLiteDatabase.Row {
    fileprivate func uid(_ column: Int32) -> UID? {
        integer(column).flatMap(UInt64.init(exactly:)).map(UID.init(number:))
    }
    fileprivate func count(_ column: Int32) -> UInt32? { integer(column).flatMap(UInt32.init(exactly:)) }
}

extension CardRecord {
    fileprivate init?(row: SQLiteDatabase.Row) {
        guard let uid: UID = row.uid(0), let state: CardState = row.text(1).flatMap(CardState.init(rawValue:)),
            let generation: UInt32 = row.count(2)
        else { return nil }
        self.init(
            uid: uid, state: state, generation: generation, counter: row.count(6), label: row.text(5),
            keyVersion: row.integer(3).flatMap(UInt8.init(exactly:)), keyID: row.integer(4))
    }
}

extension SpentCounters {
    fileprivate init?(row: SQLiteDatabase.Row) {
        guard let highest: UInt32 = row.count(0), let seen: Int64 = row.integer(1) else { return nil }
        self.init(highest: highest, seen: UInt64(bitPattern: seen))
    }
}

extension StoredIssue {
    fileprivate init?(row: SQLiteDatabase.Row) {
        guard let uid: UID = row.uid(0), let generation: UInt32 = row.count(1) else { return nil }
        self.init(uid: uid, generation: generation, sealedKeys: row.blob(2), template: row.text(3), source: row.blob(4))
    }
}
