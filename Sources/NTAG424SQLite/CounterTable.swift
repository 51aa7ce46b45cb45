internal import NTAG424

/// The spent counters of an SQLite registry.
///
/// Updating a row in place writes a whole page for each tap. So a connection that commits small groups one after
/// another, as a server does, appends each to `counter_log` instead and remembers what it wrote. Whoever does not
/// know the log by heart folds it into `counters` before using them.
final class CounterTable {
    /// Larger groups share their pages anyway.
    static let largestLoggedGroup: Int = 1024
    /// Bounds memory, and the pause of a fold.
    static let logLimit: Int = 1 << 15
    private static let entrySize: Int = 32

    private let database: SQLiteDatabase
    /// All that is in the log, while `knowsLog`; and some rows that were in it before.
    private var known: [CounterID: SpentCounters] = [:]
    private var knowsLog: Bool = false
    private var loggedCount: Int = 0
    /// Whether the last writer was this connection.
    private var isSoleWriter: Bool = false

    init(database: SQLiteDatabase) {
        self.database = database
    }

    /// Call it when another connection has committed, or this one has rolled back.
    func forget() {
        (known, knowsLog) = ([:], false)
    }

    /// Call it at the start of each write transaction.
    func begin() throws(NTAGError) {
        isSoleWriter = knowsLog
        if !knowsLog || loggedCount >= Self.logLimit { try fold() }
    }

    var isLogEmpty: Bool {
        get throws(NTAGError) { try database.query("SELECT 1 FROM counter_log LIMIT 1") { _ in () }.isEmpty }
    }

    /// Call it inside a write transaction.
    func fold() throws(NTAGError) {
        let groups = try database.query("SELECT entries FROM counter_log ORDER BY id") {
            $0.blob(0).flatMap(Self.decode)
        }
        if !groups.isEmpty {
            try update(Dictionary(groups.joined()) { $1 })
            try database.execute("DELETE FROM counter_log")
        }
        if known.count > Self.logLimit { known = [:] }
        (knowsLog, loggedCount) = (true, 0)
    }

    /// Call it inside a write transaction, or while the log is empty.
    func rows(_ ids: [CounterID]) throws(NTAGError) -> [CounterID: SpentCounters] {
        let fromMemory = database.isInTransaction
        var rows: [CounterID: SpentCounters] = Dictionary(minimumCapacity: ids.count)
        for id in ids {
            if fromMemory, let spent = known[id] {
                rows[id] = spent
                continue
            }
            rows[id] = try database.query(
                "SELECT highest, seen FROM counters WHERE uid = ? AND mac_key_id = ?", .init(id.uid), .integer(id.keyID)
            ) { SpentCounters(row: $0) }.first
        }
        return rows
    }

    /// Call it inside a write transaction.
    func save(_ rows: [CounterID: SpentCounters]) throws(NTAGError) {
        guard !rows.isEmpty else { return }
        guard isSoleWriter, rows.count <= Self.largestLoggedGroup else {
            if loggedCount > 0 { try fold() }
            known = [:]
            return try update(rows)
        }
        try database.execute("INSERT INTO counter_log (entries) VALUES (?)", .blob(Self.encode(rows)))
        known.merge(rows) { $1 }
        loggedCount += rows.count
    }

    private func update(_ rows: [CounterID: SpentCounters]) throws(NTAGError) {
        for (id, spent) in rows.sorted(by: { $0.key < $1.key }) {
            try database.execute(
                "INSERT INTO counters VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET highest = ?3, seen = ?4",
                .init(id.uid), .integer(id.keyID), .init(spent.highest), .integer(Int64(bitPattern: spent.seen)))
        }
    }

    private static func encode(_ rows: [CounterID: SpentCounters]) -> [UInt8] {
        var bytes: [UInt8] = []
        bytes.reserveCapacity(entrySize * rows.count)
        for (id, spent) in rows {
            for word in [id.uid.number, UInt64(bitPattern: id.keyID), UInt64(spent.highest), spent.seen] {
                withUnsafeBytes(of: word.bigEndian) { bytes += $0 }
            }
        }
        return bytes
    }

    private static func decode(_ bytes: [UInt8]) -> [(CounterID, SpentCounters)]? {
        guard bytes.count.isMultiple(of: entrySize) else { return nil }
        return bytes.withUnsafeBytes { bytes in
            stride(from: 0, to: bytes.count, by: entrySize).map { start in
                let word: (Int) -> UInt64 = {
                    UInt64(bigEndian: bytes.loadUnaligned(fromByteOffset: start + 8 * $0, as: UInt64.self))
                }
                return (
                    CounterID(uid: UID(number: word(0)), keyID: Int64(bitPattern: word(1))),
                    SpentCounters(highest: UInt32(clamping: word(2)), seen: word(3))
                )
            }
        }
    }
}
