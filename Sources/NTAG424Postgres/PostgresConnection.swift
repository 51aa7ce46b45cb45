#if Postgres
internal import CLibPQ
internal import NTAG424
internal import NTAG424IO

/// One connection through libpq, with values in binary. It connects again after a failure, but never inside a transaction.
/// No wait is without a limit.
///
/// Nothing that it sets or makes outlasts a transaction, since a pooler may then give the server's session to another client.
final class PostgresConnection {
    private struct Row: SQLRow {
        let result: OpaquePointer
        let index: Int32

        func value(_ column: Int32, _ kind: FieldKind) -> FieldValue {
            switch kind {
            case .integer, .uid, .time: integer(column).map(FieldValue.integer) ?? .null
            case .text: bytes(column).map { .text(String(decoding: $0, as: UTF8.self)) } ?? .null
            case .blob: bytes(column).map { .blob(Array($0)) } ?? .null
            }
        }

        private func integer(_ column: Int32) -> Int64? {
            guard let bytes = bytes(column) else { return nil }
            return switch bytes.count {
            case 8: Int64(bigEndian: bytes.loadUnaligned(as: Int64.self))
            case 4: Int64(Int32(bigEndian: bytes.loadUnaligned(as: Int32.self)))
            default: nil
            }
        }

        private func bytes(_ column: Int32) -> UnsafeRawBufferPointer? {
            let count = Int(PQgetlength(result, index, column))
            guard count > 0 || PQgetisnull(result, index, column) == 0 else { return nil }
            return UnsafeRawBufferPointer(start: PQgetvalue(result, index, column), count: count)
        }
    }

    /// Why the server did not run a statement.
    private struct Refusal {
        let message: String
        /// Its SQLSTATE.
        let state: String?
        let statement: String
    }

    private static let plans: [String] = ["seqscan", "bitmapscan", "hashjoin", "mergejoin"]

    private let address: PostgresAddress
    /// In milliseconds.
    private let patience: Int32
    /// A statement that makes our settings, until its transaction ends.
    private let settings: String
    private var connection: OpaquePointer?
    private var isInTransaction: Bool = false
    private var refusal: Refusal?

    init(address: String, patience: Duration = .seconds(60)) throws(NTAGError) {
        self.address = try PostgresAddress(address)
        // To PostgreSQL, 0 means for ever.
        self.patience = Int32(max(1, min(patience, .seconds(86_400)) / .milliseconds(1)))
        // Without a limit on locks, a read that we had given up on would keep its process on the server.
        settings = "\(Self.planning(forWholeTables: false)), set_config('lock_timeout', '\(self.patience)', true)"
        try connect()
    }

    deinit { PQfinish(connection) }

    func execute(script: String) throws(NTAGError) {
        // The schema's shared steps name SQLite's types.
        let text = script.replacing("INTEGER", with: "bigint").replacing("BLOB", with: "bytea").replacing(
            " STRICT", with: "")
        PQclear(try result(Self.prefixed(text), nil))
    }

    func query(_ sql: String, _ values: [PostgresValue], read: (any SQLRow) -> Bool) throws(NTAGError) {
        let result = try result(sql, values)
        defer { PQclear(result) }
        guard (0..<PQntuples(result)).allSatisfy({ read(Row(result: result, index: $0)) }) else {
            throw failure("a row holds a value that is out of range")
        }
    }

    /// - Parameter locks: Advisory locks, which unlike row locks also cover cards that are not there yet.
    func transaction<Result>(locks: [Int], _ body: () throws(NTAGError) -> Result) throws(NTAGError) -> Result {
        // A stricter setting than "on" is left as it is.
        let opening = """
            BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; SET LOCAL idle_in_transaction_session_timeout = '60s';
            SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') IN ('off', 'local')
            """
        return try transaction(opening: opening, locks: locks, body)
    }

    /// Most statements look rows up by key, thousands at once. Tables that fill quickly have no statistics, so the planner
    /// would read them whole for that; and planning for each key, or compiling, takes as long as the lookups.
    static func planning(forWholeTables: Bool) -> String {
        let choices = plans.map { "set_config('enable_\($0)', '\(forWholeTables ? "on" : "off")', true)" }
        return """
            SELECT \(choices.joined(separator: ", ")), set_config('plan_cache_mode', 'force_generic_plan', true),
                set_config('jit', 'off', true)
            """
    }

    /// Taking locks in one order rules out deadlocks. Those of cards come last, so whoever waits for another holds none.
    static func taking(_ locks: [Int]) -> String {
        locks.sorted {
            (PostgresStore.cardLocks.contains($0) ? 1 : 0, $0) < (PostgresStore.cardLocks.contains($1) ? 1 : 0, $1)
        }
        .map { "SELECT pg_advisory_xact_lock(1312043572, \($0));" }.joined()
    }

    func transaction<Result>(opening: String, locks: [Int] = [], _ body: () throws(NTAGError) -> Result)
        throws(NTAGError) -> Result
    {
        do {
            PQclear(try result("\(opening); \(settings); \(Self.taking(locks))", nil))
        } catch {
            // This server may have become a standby, so the next request chooses one again.
            disconnect()
            throw error
        }
        isInTransaction = true
        defer { isInTransaction = false }
        let value: Result
        do {
            value = try body()
        } catch {
            try? execute(script: "ROLLBACK")
            throw error
        }
        let outcome = try? result("COMMIT", nil)
        defer { PQclear(outcome) }
        guard let outcome, String(cString: PQcmdStatus(outcome)) == "COMMIT" else {
            throw failure("it did not confirm a commit, which may or may not have been made")
        }
        return value
    }

    /// Runs a COPY FROM STDIN, and sends the pieces that `next` gives until one is empty. Call it in a transaction.
    func copy(_ sql: String, next: () -> [UInt8]) throws(NTAGError) {
        PQclear(try result(sql, nil))
        while case let piece = next(), !piece.isEmpty {
            let status = piece.withUnsafeBytes {
                PQputCopyData(
                    connection, $0.baseAddress?.assumingMemoryBound(to: CChar.self), Int32(clamping: $0.count))
            }
            guard status == 1, try wait(forResult: false) else { throw failure() }
        }
        guard PQputCopyEnd(connection, nil) == 1, let result = try lastResult(of: sql) else { throw failure() }
        PQclear(result)
    }

    /// - Parameter values: Nil for a script, which may have several statements and gives no rows.
    private func result(_ sql: String, _ values: [PostgresValue]?) throws(NTAGError) -> OpaquePointer {
        if let result = try attempt(sql, values) { return result }
        // Outside a transaction a statement reads or begins one, so it is safe to repeat on a new connection.
        guard !isInTransaction, PQstatus(connection) != CONNECTION_OK else { throw failure() }
        try connect()
        guard let result = try attempt(sql, values) else { throw failure() }
        return result
    }

    private func attempt(_ sql: String, _ values: [PostgresValue]?) throws(NTAGError) -> OpaquePointer? {
        refusal = nil
        guard let values else { return PQsendQuery(connection, sql) == 1 ? try lastResult(of: sql) : nil }
        guard isInTransaction else { return try attemptWithSettings(sql, values) }
        return send(sql, values) ? try lastResult(of: sql) : nil
    }

    /// The statements of a pipeline share one transaction, and one round trip.
    private func attemptWithSettings(_ sql: String, _ values: [PostgresValue]) throws(NTAGError) -> OpaquePointer? {
        guard PQenterPipelineMode(connection) == 1, send(settings, []), send(sql, values),
            PQpipelineSync(connection) == 1
        else { return nil }
        PQclear(try lastResult(of: settings))
        var result = try lastResult(of: sql)
        defer { PQclear(result) }
        guard try wait(forResult: true) else { return nil }
        let end = PQgetResult(connection)
        defer { PQclear(end) }
        guard PQresultStatus(end) == PGRES_PIPELINE_SYNC, PQexitPipelineMode(connection) == 1 else {
            disconnect()
            return nil
        }
        return result.take()
    }

    private func send(_ sql: String, _ values: [PostgresValue]) -> Bool {
        withCStrings(of: values.map(\.bytes)) { pointers in
            PQsendQueryParams(
                connection, sql, Int32(values.count), values.map(\.type), pointers,
                values.map { Int32(clamping: $0.bytes?.count ?? 0) }, values.map { _ in 1 }, 1) == 1
        }
    }

    /// The result of the last statement; nil if the server refuses one or the connection is lost. Silence is thrown.
    private func lastResult(of sql: String) throws(NTAGError) -> OpaquePointer? {
        var last: OpaquePointer?
        defer { PQclear(last) }
        while try wait(forResult: true) {
            guard let next = PQgetResult(connection) else {
                return [PGRES_COMMAND_OK, PGRES_TUPLES_OK].contains(PQresultStatus(last)) ? last.take() : nil
            }
            if PQresultStatus(next) == PGRES_COPY_IN { return next }
            if PQresultStatus(next) == PGRES_FATAL_ERROR && refusal == nil {
                // 67 is PG_DIAG_SQLSTATE.
                refusal = Refusal(
                    message: String(cString: PQresultErrorMessage(next)),
                    state: PQresultErrorField(next, 67).map { String(cString: $0) }, statement: sql)
            }
            PQclear(last)
            last = next
        }
        return nil
    }

    /// Waits until all is sent, and if asked until a result can be taken without blocking. False if the connection is lost.
    private func wait(forResult: Bool) throws(NTAGError) -> Bool {
        while case let unsent = PQflush(connection), unsent >= 0, PQstatus(connection) == CONNECTION_OK {
            guard unsent > 0 || (forResult && PQisBusy(connection) == 1) else { return true }
            var socket = pollfd(
                fd: PQsocket(connection), events: Int16(unsent > 0 ? POLLIN | POLLOUT : POLLIN), revents: 0)
            // The server's own limit on a lock comes first, and tells more.
            let limit = patience + 1000
            guard retrying({ poll(&socket, 1, limit) }) == 1 else {
                // Without its connection, the server rolls the transaction back when it wakes.
                disconnect()
                throw failure("it has not answered for \(limit / 1000) seconds")
            }
            guard PQconsumeInput(connection) == 1 else { break }
        }
        return false
    }

    private func connect() throws(NTAGError) {
        disconnect()
        refusal = nil
        connection = address.connect(timeoutSeconds: min(10, max(2, patience / 2000)))
        guard PQstatus(connection) == CONNECTION_OK, PQsetnonblocking(connection, 1) == 0 else {
            var error = failure()
            if address.imposesTLS {
                error.hint =
                    "check that the server is running and offers TLS, which is required off this machine; on a network "
                    + "that you trust, add sslmode=disable to the address"
            }
            throw error
        }
        PQsetNoticeProcessor(connection, { _, _ in }, nil)
    }

    private func disconnect() { PQfinish(connection.take()) }

    private func failure(_ cause: String? = nil) -> NTAGError {
        let said = (refusal?.message ?? String(cString: PQerrorMessage(connection))).prefix { $0 != "\n" }
        let hint =
            switch cause == nil ? refusal?.state : nil {
            // A deadlock, or a key that is taken.
            case "40P01", "23505":
                "an import and another process have written the same card; nothing was changed, so try again"
            // A right is missing.
            case "42501" where refusal?.statement.contains("CREATE TEMP") == true:
                "a large import needs the right TEMP; have the owner GRANT TEMP ON DATABASE to this user"
            case "42501":
                "have the owner give this user that right; docs/reference/server.md lists the grants that a server needs"
            default:
                "check that the server is running, that the database exists and that this user may connect, then try again"
            }
        return NTAGError(
            .registryUnavailable, "cannot use the PostgreSQL registry: \(cause ?? String(said))", hint: hint)
    }
}
#endif
