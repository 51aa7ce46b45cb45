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
    /// The numbers in an entry of the log. Schema 2 had the first four.
    private static let width: Int = 7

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

    /// The newest row that the log has for each card and MAC key.
    func logged() throws(NTAGError) -> [CounterID: SpentCounters] {
        let groups = try database.query("SELECT entries, width FROM counter_log ORDER BY id") { row in
            row.blob(0).flatMap { entries in row.count(1).flatMap { Self.decode(entries, width: Int($0)) } }
        }
        return Dictionary(groups.joined()) { $1 }
    }

    /// Call it inside a write transaction.
    func fold() throws(NTAGError) {
        let rows = try logged()
        if !rows.isEmpty {
            try update(rows)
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
                "SELECT highest, seen, taps, replays, last_tap_at FROM counters WHERE uid = ? AND mac_key_id = ?",
                .init(id.uid), .integer(id.keyID)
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
        try database.execute(
            "INSERT INTO counter_log (entries, width) VALUES (?, ?)", .blob(Self.encode(rows)), .init(Self.width))
        known.merge(rows) { $1 }
        loggedCount += rows.count
    }

    private func update(_ rows: [CounterID: SpentCounters]) throws(NTAGError) {
        for (id, spent) in rows.sorted(by: { $0.key < $1.key }) {
            try database.execute(
                """
                INSERT INTO counters VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                ON CONFLICT DO UPDATE SET (highest, seen, taps, replays, last_tap_at) = (?3, ?4, ?5, ?6, ?7)
                """, .init(id.uid), .integer(id.keyID), .init(spent.highest), .integer(Int64(bitPattern: spent.seen)),
                .integer(spent.usage.taps), .integer(spent.usage.replays), .init(spent.usage.lastTapAt))
        }
    }

    private static func encode(_ rows: [CounterID: SpentCounters]) -> [UInt8] {
        var bytes: [UInt8] = []
        bytes.reserveCapacity(8 * width * rows.count)
        for (id, spent) in rows {
            let words = [
                Int64(id.uid.number), id.keyID, Int64(spent.highest), Int64(bitPattern: spent.seen), spent.usage.taps,
                spent.usage.replays, spent.usage.lastTapAt ?? 0,
            ]
            for word in words { withUnsafeBytes(of: word.bigEndian) { bytes += $0 } }
        }
        return bytes
    }

    private static func decode(_ bytes: [UInt8], width: Int) -> [(CounterID, SpentCounters)]? {
        guard width >= 4, bytes.count.isMultiple(of: 8 * width) else { return nil }
        return bytes.withUnsafeBytes { bytes in
            stride(from: 0, to: bytes.count, by: 8 * width).map { start in
                let word: (Int) -> Int64 = {
                    $0 < width
                        ? Int64(bigEndian: bytes.loadUnaligned(fromByteOffset: start + 8 * $0, as: Int64.self)) : 0
                }
                return (
                    CounterID(uid: UID(number: UInt64(bitPattern: word(0))), keyID: word(1)),
                    SpentCounters(
                        highest: UInt32(clamping: UInt64(bitPattern: word(2))), seen: UInt64(bitPattern: word(3)),
                        usage: TapUsage(taps: word(4), replays: word(5), lastTapAt: word(6) == 0 ? nil : word(6)))
                )
            }
        }
    }
}
