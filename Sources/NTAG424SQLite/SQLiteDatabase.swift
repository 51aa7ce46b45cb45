internal import CSQLite
internal import NTAG424
internal import NTAG424IO

/// One connection to SQLite, with its statements prepared once.
final class SQLiteDatabase {
    /// The current row of a query.
    private struct Row: SQLRow {
        let statement: OpaquePointer

        func value(_ column: Int32, _ kind: FieldKind) -> FieldValue {
            // Each call on the statement looks the column up anew, and one on its value does not. SQLite allows that on a
            // connection without a mutex.
            let value = sqlite3_column_value(statement, column)
            switch sqlite3_value_type(value) {
            case SQLITE_NULL:
                return .null
            case SQLITE_INTEGER:
                return .integer(sqlite3_value_int64(value))
            default:
                let start = sqlite3_value_blob(value)
                let bytes = UnsafeRawBufferPointer(start: start, count: Int(sqlite3_value_bytes(value)))
                return kind == .blob ? .blob(Array(bytes)) : .text(String(decoding: bytes, as: UTF8.self))
            }
        }
    }

    private struct StatementName: Hashable {
        let text: String
        let rowCount: Int
    }

    /// Rows are mostly written in order, which needs little cache. The journal of a statement for many rows is temporary.
    static let memorySettings: String = "PRAGMA cache_size = -8192; PRAGMA temp_store = MEMORY"

    /// Starting a statement costs about as much as a row does.
    private static let rowsInStatement: Int = 50

    let path: String
    private var connection: OpaquePointer?
    private var statements: [StatementName: OpaquePointer] = [:]
    let patience: Duration
    /// Nil for a database in memory.
    let files: SQLiteFiles?
    /// A commit moves the log into the database once the log has this many pages.
    private var logPageLimit: Int = 1000
    private var pageSize: Int?
    /// A second connection, which does nothing but hold the write lock during a checkpoint.
    private var lockHolder: SQLiteDatabase?
    /// The files that this connection works on.
    private var identities: [Files.Identity?]

    /// - Parameters:
    ///   - path: Nil for a new database in memory.
    ///   - patience: How long to wait for another writer.
    init(path: String?, patience: Duration) throws(NTAGError) {
        self.path = path ?? Registry.memoryAddress
        self.patience = patience
        files = path.map(SQLiteFiles.init)
        identities = path.map { [Files.identity(of: $0)] } ?? []
        // A leading ./ keeps ":memory:" and "file:" from meaning anything but a file.
        let name = path.map { $0.hasPrefix("/") ? $0 : "./\($0)" } ?? Registry.memoryAddress
        try check(sqlite3_open_v2(name, &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nil))
        ntag_wait_when_busy(connection, Int32(clamping: Int(patience / .milliseconds(1))))
        guard files != nil else { return }
        try check(ntag_remove_log_on_close(connection))
        // The hook takes the place of SQLite's automatic checkpoints.
        sqlite3_wal_hook(
            connection,
            { context, _, _, logPages in
                guard let context else { return SQLITE_OK }
                let database = Unmanaged<SQLiteDatabase>.fromOpaque(context).takeUnretainedValue()
                if logPages >= database.logPageLimit { database.checkpoint() }
                return SQLITE_OK
            }, Unmanaged.passUnretained(self).toOpaque())
    }

    /// The last connection to close makes a checkpoint, for which SQLite locks every other out of the database.
    deinit {
        lockHolder = nil
        for statement in statements.values { sqlite3_finalize(statement) }
        sqlite3_close(connection)
    }

    var isInTransaction: Bool { sqlite3_get_autocommit(connection) == 0 }

    var isReadOnly: Bool { sqlite3_db_readonly(connection, "main") == 1 }

    /// False if another connection keeps this one from reading.
    func readsUnlessBusy() throws(NTAGError) -> Bool {
        // A connection that only looks must not fold a log that may be another file's into the database.
        try check(ntag_skip_checkpoint_on_close(connection))
        let status = sqlite3_exec(connection, "PRAGMA schema_version", nil, nil, nil)
        guard status != SQLITE_BUSY else { return false }
        try check(status)
        return true
    }

    /// Takes the database for this connection alone. False if another has it open.
    func lockUnlessBusy() throws(NTAGError) -> Bool {
        try execute(script: "PRAGMA locking_mode = EXCLUSIVE")
        return try readsUnlessBusy()
    }

    /// Call it only on a database that is ours or empty, since it writes the journal mode to the file.
    func configure() throws(NTAGError) {
        // A large group changes most pages of a table, and writing each costs calls to the system, so they are large.
        // The checks only guard against other clients, and would cost more than the rest of writing a card.
        try execute(
            script: """
                PRAGMA page_size = 32768; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                PRAGMA ignore_check_constraints = ON; \(Self.memorySettings)
                """)
    }

    /// Call it once the write-ahead log is in use. From then on a commit needs the same side files too.
    func pinSideFiles() {
        identities += (files?.identities ?? []).dropFirst(identities.count)
        // A log that is removed later can be saved only if both connections have it open. A transaction reports a failure.
        try? openLockHolder()
    }

    func execute(script text: String) throws(NTAGError) {
        let script = text.replacing("@", with: "")
        // Switching to WAL does not wait for a lock by itself.
        let deadline: ContinuousClock.Instant = .now + patience
        var status = sqlite3_exec(connection, script, nil, nil, nil)
        while status == SQLITE_BUSY && !isInTransaction && ContinuousClock.now < deadline {
            sqlite3_sleep(5)
            status = sqlite3_exec(connection, script, nil, nil, nil)
        }
        try check(status)
    }

    /// The first columns of a query that has one row of numbers.
    func numbers(_ sql: String, count: Int32) throws(NTAGError) -> [Int] {
        try rows(sql) { row in (0..<count).map { Int(row.value($0, .integer).integer ?? 0) } }.flatMap { $0 }
    }

    /// For a query whose result is one column of text.
    func texts(_ sql: String, _ values: String...) throws(NTAGError) -> [String] {
        try rows(sql, values.map(FieldValue.text)) {
            if case .text(let text) = $0.value(0, .text) { text } else { nil }
        }
    }

    /// Runs a statement that is kept prepared, since each transaction needs it.
    private func execute(_ sql: String) throws(NTAGError) { try run(sql, []) { _ in true } }

    /// Shares one snapshot among many queries, each of which would otherwise take and drop file locks.
    /// `atStart` runs only if no transaction is open yet.
    func reading(atStart: () throws(NTAGError) -> Void = {}, _ body: () throws(NTAGError) -> Void) throws(NTAGError) {
        guard !isInTransaction else { return try body() }
        try execute("BEGIN DEFERRED")
        defer { try? execute("ROLLBACK") }
        try atStart()
        try body()
    }

    /// For work on temporary tables alone, which takes no lock that another writer needs.
    func privately(_ body: () throws(NTAGError) -> Void) throws(NTAGError) {
        try reading { () throws(NTAGError) in
            try body()
            guard sqlite3_txn_state(connection, "main") != SQLITE_TXN_WRITE else {
                throw failure(SQLITE_MISUSE, cause: "a draft has written to the registry itself")
            }
            try execute("COMMIT")
        }
    }

    /// A commit moves the log into the database once the log has this size.
    func limitLog(toBytes size: Int) throws(NTAGError) {
        if pageSize == nil { pageSize = try number("PRAGMA page_size").map(Int.init) }
        if let pageSize { logPageLimit = size / pageSize }
    }

    /// Takes the write lock first, so that what `body` reads still holds when it writes.
    func transaction<Result>(_ body: () throws(NTAGError) -> Result) throws(NTAGError) -> Result {
        try openLockHolder()
        try execute("BEGIN IMMEDIATE")
        do {
            let result = try body()
            try checkIsInPlace()
            try execute("COMMIT")
            return result
        } catch {
            try? execute("ROLLBACK")
            saveRemovedLog()
            throw error
        }
    }

    /// SQLite would go on writing to a file that has been replaced, while other processes accept the same taps in the new.
    private func checkIsInPlace() throws(NTAGError) {
        guard let files, !files.identities.starts(with: identities) else { return }
        throw NTAGError(
            .registryUnavailable,
            "the registry \(path) or one of its side files was moved, removed or replaced while it was in use",
            hint: "put the right file in its place, then end this program with SIGTERM and start it again")
    }

    /// The commits in a log that has been removed live only as long as this process, unless they go into the database.
    private func saveRemovedLog() {
        if files?.hasLostLog(since: identities) == true { checkpoint() }
    }

    /// Moves the log into the database, while no connection can write.
    ///
    /// Up to SQLite 3.51.2, a checkpoint loses commits if another connection starts the log anew meanwhile. A FULL
    /// checkpoint is no cure, since it goes on without the write lock if it cannot get it.
    ///
    /// Whatever is not moved stays safe in the log. If another writer has the lock, the checkpoint falls to that writer.
    private func checkpoint() {
        guard let lockHolder, (try? lockHolder.execute("BEGIN IMMEDIATE")) != nil else { return }
        defer { try? lockHolder.execute("ROLLBACK") }
        sqlite3_wal_checkpoint_v2(connection, "main", SQLITE_CHECKPOINT_PASSIVE, nil, nil)
    }

    private func openLockHolder() throws(NTAGError) {
        guard lockHolder == nil, files != nil else { return }
        try checkIsInPlace()
        let holder = try SQLiteDatabase(path: path, patience: patience)
        guard try holder.readsUnlessBusy() else { throw failure(SQLITE_BUSY, cause: "database is locked") }
        ntag_wait_when_busy(holder.connection, 0)
        lockHolder = holder
    }

    /// Runs a statement once.
    private func step(_ statement: OpaquePointer, read: (any SQLRow) -> Bool) throws(NTAGError) {
        defer { sqlite3_reset(statement) }
        while case let status = sqlite3_step(statement), status != SQLITE_DONE {
            guard status == SQLITE_ROW else { throw failure(status) }
            guard read(Row(statement: statement)) else {
                throw failure(SQLITE_CORRUPT, cause: "a row holds a value that is out of range")
            }
        }
    }

    /// - Parameter shape: What stands in for `$rows`.
    private func prepared(_ sql: String, shape: (rows: Int, columns: Int) = (0, 0)) throws(NTAGError)
        -> OpaquePointer
    {
        let name = StatementName(text: sql, rowCount: shape.rows)
        if let statement = statements[name] { return statement }
        let row = "(" + repeatElement("?", count: shape.columns).joined(separator: ",") + ")"
        let text = sql.replacing(
            "$rows", with: repeatElement(row, count: shape.rows).joined(separator: ",")
        )
        .replacing("ANY($1)", with: "$1")
        .replacing("$", with: "?").replacing("@", with: "")
        var statement: OpaquePointer?
        let status = sqlite3_prepare_v2(connection, text, -1, &statement, nil)
        guard let statement else { throw failure(status) }
        statements[name] = statement
        return statement
    }

    private func bind(_ values: [FieldValue], to statement: OpaquePointer, after offset: Int = 0) throws(NTAGError) {
        for index in values.indices { try check(bind(values[index], to: statement, at: Int32(offset + index + 1))) }
    }

    private func bind(_ value: FieldValue, to statement: OpaquePointer, at index: Int32) -> Int32 {
        switch value {
        case .null: sqlite3_bind_null(statement, index)
        case .integer(let number): sqlite3_bind_int64(statement, index, number)
        case .text(let text):
            text.withCString { ntag_bind_text(statement, index, $0, Int32(clamping: text.utf8.count)) }
        case .blob(let bytes): ntag_bind_blob(statement, index, bytes, Int32(clamping: bytes.count))
        }
    }

    private func check(_ status: Int32) throws(NTAGError) {
        guard status == SQLITE_OK else { throw failure(status) }
    }

    private func failure(_ status: Int32, cause: String? = nil) -> NTAGError {
        let hint =
            switch status & 0xFF {
            case SQLITE_BUSY, SQLITE_LOCKED: "another process is holding it; let that one finish, then try again"
            case SQLITE_FULL, SQLITE_IOERR: "check that its disk has room and is healthy, then try again"
            case SQLITE_READONLY, SQLITE_CANTOPEN, SQLITE_PERM: "check that you may write to it and to its directory"
            default: "check the path; if the file is damaged, \(SQLiteFiles.restoreHint)"
            }
        var error = NTAGError(
            .registryUnavailable,
            "cannot use the registry \(path): \(cause ?? String(cString: sqlite3_errmsg(connection)))",
            hint: hint)
        if [SQLITE_CORRUPT, SQLITE_NOTADB].contains(status & 0xFF) { error.registryFlaw = .damaged }
        return error
    }
}

extension SQLiteDatabase: SQLConnection {
    func run(_ sql: String, _ values: [FieldValue], read: (any SQLRow) -> Bool) throws(NTAGError) {
        let statement = try prepared(sql)
        try bind(values, to: statement)
        try step(statement, read: read)
    }

    func run(_ sql: String, anyOf keys: [FieldValue], read: (any SQLRow) -> Bool) throws(NTAGError) {
        guard !keys.isEmpty else { return }
        // SQLite is in the same process, so the statement simply runs once for each key.
        let statement = try prepared(sql)
        try reading { () throws(NTAGError) in
            for key in keys {
                try check(bind(key, to: statement, at: 1))
                try step(statement, read: read)
            }
        }
    }

    func write(_ sql: String, count: Int, row: (Int) -> [FieldValue]) throws(NTAGError) {
        var done = 0

        while done < count {
            let first = row(done)
            let rows = count - done < Self.rowsInStatement ? 1 : Self.rowsInStatement
            let statement = try prepared(sql, shape: (rows, first.count))
            for index in 0..<rows {
                try bind(index == 0 ? first : row(done + index), to: statement, after: index * first.count)
            }
            try step(statement) { _ in true }
            done += rows
        }
    }

}

extension FieldValue {
    var integer: Int64? { if case .integer(let number) = self { number } else { nil } }
}
