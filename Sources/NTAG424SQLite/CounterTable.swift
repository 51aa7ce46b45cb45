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
    /// All rows of each card that is in the log, and of some others.
    private var known: [UID: [CounterRow]] = [:]
    private var knowsLog: Bool = false
    private var loggedCount: Int = 0
    /// Whether the last writer was this connection.
    private var isSoleWriter: Bool = false

    init(database: SQLiteDatabase) {
        self.database = database
    }

    /// Call it when another connection has committed, or this one has rolled back.
    func forget() {
        known = [:]
        knowsLog = false
        isSoleWriter = false
        loggedCount = 0
    }

    /// Call it at the start of each write transaction.
    func begin() throws(NTAGError) {
        isSoleWriter = knowsLog
        if !knowsLog || loggedCount >= Self.logLimit || known.count > 2 * Self.logLimit { try fold() }
    }

    var isLogEmpty: Bool {
        get throws(NTAGError) { try database.number("SELECT 1 FROM counter_log LIMIT 1") == nil }
    }

    /// The newest row that the log has for each card and MAC key.
    func logged() throws(NTAGError) -> [CounterRow] {
        let groups = try database.rows("SELECT entries, width FROM counter_log ORDER BY id") { row in
            guard case .blob(let entries) = row.value(0, .blob) else { return [(CounterID, SpentCounters)]?.none }
            return Self.decode(entries, width: Int(row.value(1, .integer).integer ?? 0))
        }
        return Dictionary(groups.joined()) { $1 }.map(CounterRow.init)
    }

    /// Call it inside a write transaction.
    func fold() throws(NTAGError) {
        let rows = try logged()
        if !rows.isEmpty {
            try update(rows.sorted { $0.id < $1.id })
            try database.execute(script: "DELETE FROM counter_log")
        }
        if known.count > Self.logLimit { known = [:] }
        knowsLog = true
        loggedCount = 0
    }

    /// Call it inside a write transaction.
    func rows(of uids: [UID]) throws(NTAGError) -> [CounterRow] {
        guard try logs(groupOf: uids.count) else { return try database.counters(of: uids) }
        try remember(uids)
        return uids.flatMap { known[$0] ?? [] }
    }

    /// Call it inside a write transaction.
    func save(_ rows: [CounterRow]) throws(NTAGError) {
        guard !rows.isEmpty else { return }
        guard try logs(groupOf: rows.count) else { return try update(rows) }
        try remember(rows.map { $0.id.uid })
        let entry: [FieldValue] = [.blob(Self.encode(rows)), .integer(Int64(Self.width))]
        try database.run("INSERT INTO counter_log (entries, width) VALUES ($1, $2)", entry) { _ in true }
        for row in rows {
            known[row.id.uid, default: []].removeAll { $0.id == row.id }
            known[row.id.uid, default: []].append(row)
        }
        loggedCount += rows.count
    }

    /// Whether such a group goes through memory and the log. If not, the table is brought up to date for it.
    private func logs(groupOf count: Int) throws(NTAGError) -> Bool {
        if isSoleWriter && count <= Self.largestLoggedGroup { return true }
        if loggedCount > 0 { try fold() }
        known = [:]
        return false
    }

    private func remember(_ uids: [UID]) throws(NTAGError) {
        let missing = Set(uids.filter { known[$0] == nil })
        let rows = Dictionary(grouping: try database.counters(of: missing.sorted())) { $0.id.uid }
        for uid in missing { known[uid] = rows[uid] ?? [] }
    }

    private func update(_ rows: [CounterRow]) throws(NTAGError) {
        try database.insert(rows, into: CounterRow.table, onConflict: .replace)
    }

    private static func encode(_ rows: [CounterRow]) -> [UInt8] {
        var bytes: [UInt8] = []
        bytes.reserveCapacity(8 * width * rows.count)
        for row in rows {
            let id = row.id
            let spent = row.spent
            let words = [
                Int64(id.uid.number), id.keyID, Int64(spent.highest), Int64(bitPattern: spent.seen), spent.usage.taps,
                spent.usage.replays, spent.usage.lastTapAt ?? 0,
            ]
            for word in words { withUnsafeBytes(of: word.bigEndian) { bytes += $0 } }
        }
        return bytes
    }

    private static func decode(_ bytes: [UInt8], width: Int) -> [(CounterID, SpentCounters)]? {
        guard (4...64).contains(width), bytes.count.isMultiple(of: 8 * width) else { return nil }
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
