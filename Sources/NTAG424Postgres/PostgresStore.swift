#if Postgres
internal import NTAG424

/// Transactions on different cards run side by side.
final class PostgresStore: RegistryStore {
    /// Cards share these advisory locks, so that a large group does not overflow the server's lock table.
    static let cardLocks: Range<Int> = 0..<61

    private static let migrationLock: Int = -1
    /// The server's time, in milliseconds since 1970.
    private static let clock: String = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint"

    let name: String = "that PostgreSQL database"
    let ownSchemaSteps: [String] = PostgresSchema.steps
    let groupSize: Int = 100_000
    let temporarySchema: String = "pg_temp"
    private let connection: PostgresConnection
    private var hasChangedCards: Bool = false
    /// When the present transaction had its locks; nil outside one.
    private var transactionTime: Int64?

    init(connection: PostgresConnection) {
        self.connection = connection
    }

    var sql: any SQLConnection { connection }

    func schemaVersion() throws(NTAGError) -> Int {
        let lookup = "SELECT 1 FROM pg_class WHERE relname = '@schema' AND pg_table_is_visible(oid)"
        return try connection.number(lookup) == nil
            ? 0 : Int(connection.number("SELECT max(version) FROM @schema") ?? 0)
    }

    /// With the locks of all cards, no transaction of an earlier release is under way.
    func migrate(to version: Int, _ body: () throws(NTAGError) -> Void) throws(NTAGError) {
        try connection.transaction(locks: [Self.migrationLock] + Self.cardLocks) { () throws(NTAGError) in
            try body()
            try connection.execute(script: "UPDATE @schema SET version = \(version)")
        }
    }

    func saveCopy(ofSchema version: Int) -> String? { nil }

    func transaction<Result>(cards: [UID], locks: [RegistryLock], _ body: () throws(NTAGError) -> Result)
        throws(NTAGError) -> Result
    {
        let numbers = Set(cards.lazy.map { Int($0.number % UInt64(Self.cardLocks.count)) }).union(
            locks.flatMap(\.numbers))
        return try connection.transaction(locks: Array(numbers)) { () throws(NTAGError) in
            hasChangedCards = false
            defer { transactionTime = nil }
            try begin(isClosing: locks.contains(.closing))
            let result = try body()
            if hasChangedCards { try raiseCardRevision() }
            return result
        }
    }

    func transaction(
        draft: () throws(NTAGError) -> Void, apply: (() throws(NTAGError) -> Void) throws(NTAGError) -> Void
    ) throws(NTAGError) {
        try transaction(cards: [], locks: [.issues]) { () throws(NTAGError) in
            // A temporary table hides a real one only if its schema comes first, which a role's settings can change.
            try connection.execute(
                script:
                    "SELECT set_config('search_path', 'pg_temp,' || current_setting('search_path'), true)")
            try draft()
            try connection.execute(script: PostgresConnection.planning(forWholeTables: true))
            // Whoever writes one of the new cards meanwhile waits for its row and holds its lock. The server then ends one
            // of the two transactions, so neither overwrites the other.
            try apply { () throws(NTAGError) in
                try connection.execute(script: PostgresConnection.taking(Array(Self.cardLocks)))
            }
        }
    }

    /// Only rows that a tap writes can keep it waiting.
    func shadow(of table: String) -> String? {
        ["cards", "counters"].contains(table) ? "CREATE TEMP TABLE @\(table) (LIKE @\(table) INCLUDING ALL)" : nil
    }

    func snapshot(_ body: ([CounterRow]) throws(NTAGError) -> Void) throws(NTAGError) {
        try connection.transaction(opening: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") {
            () throws(NTAGError) in try body([])
        }
    }

    func now() throws(NTAGError) -> Int64 {
        if let transactionTime { return transactionTime }
        return try connection.number("SELECT \(Self.clock)") ?? 0
    }

    func statuses(_ uids: [UID], withTapKeys: Bool) throws(NTAGError) -> [CardStatus] {
        try readStatuses(uids, withTapKeys: withTapKeys)
    }

    func willChangeCards() { hasChangedCards = true }

    func counters(of uids: [UID]) throws(NTAGError) -> [CounterRow] { try connection.counters(of: uids) }

    func saveCounters(added: [CounterRow], changed: [CounterRow]) throws(NTAGError) {
        let table = CounterRow.table
        try connection.insert(added, into: table)
        try connection.write(
            """
            UPDATE @counters SET (highest, seen, taps, replays, last_tap_at) =
                (new.highest, new.seen, new.taps, new.replays, new.last_tap_at::bigint)
            FROM (VALUES $rows) AS new (\(table.columns))
            WHERE (@counters.uid, @counters.mac_key_id) = (new.uid, new.mac_key_id)
            """, count: changed.count
        ) { table.values(changed[$0]) }
    }

    /// Counters go straight into their table here.
    func flushCounters() {}

    /// Reading the registry's state takes a shared lock on its table until the commit, so closing waits for this
    /// transaction. The time comes with it, which saves each tap a round trip.
    private func begin(isClosing: Bool) throws(NTAGError) {
        guard !isClosing else { return try connection.execute(script: "LOCK TABLE ntag424_registry_state") }
        transactionTime = try connection.number("SELECT \(Self.clock) FROM @registry_state WHERE is_closed = 0")
        guard transactionTime != nil else { throw .registryClosed }
    }
}

extension RegistryLock {
    /// Its advisory locks. Claims share 256, which can only make one wait for another.
    fileprivate var numbers: [Int] {
        switch self {
        case .allCards: Array(PostgresStore.cardLocks)
        case .issues: [100]
        case .profiles: [101]
        case .keptAnswers: [102]
        case .guests: [103]
        case .closing: []
        case .claim(let source): [1000 + Int(source.first ?? 0)]
        }
    }
}
#endif
