#if Postgres
internal import CLibPQ
internal import NTAG424
internal import NTAG424IO

/// One connection through libpq, with values in binary. It connects again after a failure, but never inside a transaction.
/// No wait is without a limit.
final class PostgresConnection {
    struct Row: SQLRow {
        fileprivate let result: OpaquePointer
        fileprivate let index: Int32

        func text(_ column: Int32) -> String? { bytes(column).map { String(decoding: $0, as: UTF8.self) } }

        func integer(_ column: Int32) -> Int64? {
            guard let bytes = bytes(column) else { return nil }
            return switch bytes.count {
            case 8: Int64(bigEndian: bytes.loadUnaligned(as: Int64.self))
            case 4: Int64(Int32(bigEndian: bytes.loadUnaligned(as: Int32.self)))
            default: nil
            }
        }

        func blob(_ column: Int32) -> [UInt8]? { bytes(column).map { Array($0) } }

        private func bytes(_ column: Int32) -> UnsafeRawBufferPointer? {
            let count = Int(PQgetlength(result, index, column))
            guard count > 0 || PQgetisnull(result, index, column) == 0 else { return nil }
            return UnsafeRawBufferPointer(start: PQgetvalue(result, index, column), count: count)
        }
    }

    private static let plans: [String] = ["seqscan", "bitmapscan", "hashjoin", "mergejoin"]

    private let address: String
    /// In milliseconds.
    private let patience: Int32
    private let hasSeveralHosts: Bool
    private var connection: OpaquePointer?
    private var isInTransaction: Bool = false
    private var wasOvertaken: Bool = false

    init(address: String, patience: Duration = .seconds(60)) throws(NTAGError) {
        // libpq's complaint about a bad address would repeat it, password and all.
        guard let options = PQconninfoParse(address, nil) else {
            throw NTAGError(
                .usage, "the PostgreSQL address cannot be parsed",
                hint: "write it as postgres://USER@HOST:PORT/DATABASE, and percent-encode a password")
        }
        defer { PQconninfoFree(options) }
        var option = options
        while let keyword = option.pointee.keyword, String(cString: keyword) != "host" { option += 1 }
        hasSeveralHosts = option.pointee.val.map { String(cString: $0).contains(",") } ?? false
        self.address = address
        // To PostgreSQL, 0 means for ever.
        self.patience = Int32(max(1, min(patience, .seconds(86_400)) / .milliseconds(1)))
        try connect()
    }

    deinit { PQfinish(connection) }

    func execute(_ script: String) throws(NTAGError) { PQclear(try result(script, nil)) }

    /// A row that `decode` cannot read is an error, never skipped.
    func query<Element>(_ sql: String, _ values: [PostgresValue] = [], decode: (Row) -> Element?) throws(NTAGError)
        -> [Element]
    {
        let result = try result(sql, values)
        defer { PQclear(result) }
        return try (0..<PQntuples(result)).map { (index) throws(NTAGError) in
            guard let element = decode(Row(result: result, index: index)) else {
                throw failure("a row holds a value that is out of range")
            }
            return element
        }
    }

    /// - Parameter locks: Advisory locks, which unlike row locks also cover cards that are not there yet.
    func transaction<Result>(locks: [Int], _ body: () throws(NTAGError) -> Result) throws(NTAGError) -> Result {
        // A stricter setting than "on" is left as it is.
        let opening = """
            BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; SET LOCAL lock_timeout = \(patience);
            SET LOCAL idle_in_transaction_session_timeout = '60s';
            SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') IN ('off', 'local');
            \(Self.taking(locks))
            """
        return try transaction(opening: opening, body)
    }

    /// Most statements look rows up by key, thousands at once. Tables that fill quickly have no statistics, so the planner
    /// would read them whole for that; and planning for each key, or compiling, takes as long as the lookups.
    static func planning(forWholeTables: Bool) -> String {
        guard !forWholeTables else { return plans.map { "SET LOCAL enable_\($0) = on;" }.joined() }
        return plans.map { "SET enable_\($0) = off;" }.joined()
            + "SET plan_cache_mode = force_generic_plan; SET jit = off"
    }

    /// Taking locks in one order rules out deadlocks. Those of cards come last, so whoever waits for another holds none.
    static func taking(_ locks: [Int]) -> String {
        locks.sorted {
            (PostgresStore.cardLocks.contains($0) ? 1 : 0, $0) < (PostgresStore.cardLocks.contains($1) ? 1 : 0, $1)
        }
        .map { "SELECT pg_advisory_xact_lock(1312043572, \($0));" }.joined()
    }

    func transaction<Result>(opening: String, _ body: () throws(NTAGError) -> Result) throws(NTAGError) -> Result {
        do {
            try execute(opening)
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
            try? execute("ROLLBACK")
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
        guard PQputCopyEnd(connection, nil) == 1, let result = try lastResult() else { throw failure() }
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
        guard let values else { return PQsendQuery(connection, sql) == 1 ? try lastResult() : nil }
        let isSent = Self.withPointers(to: values.map(\.bytes)) { pointers in
            PQsendQueryParams(
                connection, sql, Int32(values.count), values.map(\.type), pointers,
                values.map { Int32(clamping: $0.bytes?.count ?? 0) }, values.map { _ in 1 }, 1)
        }
        return isSent == 1 ? try lastResult() : nil
    }

    /// The result of the last statement; nil if the server refuses one or the connection is lost. Silence is thrown.
    private func lastResult() throws(NTAGError) -> OpaquePointer? {
        var last: OpaquePointer?
        defer { PQclear(last) }
        while try wait(forResult: true) {
            guard let next = PQgetResult(connection) else {
                // A deadlock, or a key that is taken. 67 is PG_DIAG_SQLSTATE.
                wasOvertaken =
                    PQresultErrorField(last, 67).map { ["40P01", "23505"].contains(String(cString: $0)) } ?? false
                return [PGRES_COMMAND_OK, PGRES_TUPLES_OK].contains(PQresultStatus(last)) ? last.take() : nil
            }
            if PQresultStatus(next) == PGRES_COPY_IN { return next }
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
            guard (try? SystemError.check { poll(&socket, 1, limit) }) == 1 else {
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
        // The address comes last, so that its own settings win. libpq passes over a setting without a value.
        let settings: KeyValuePairs<String, String?> = [
            "connect_timeout": String(min(10, max(2, patience / 2000))), "keepalives_idle": "10",
            "tcp_user_timeout": "30000", "client_encoding": "UTF8", "fallback_application_name": "ntag424",
            "target_session_attrs": hasSeveralHosts ? "primary" : nil, "dbname": address,
        ]
        connection = Self.withPointers(to: settings.map { Array($0.key.utf8) } + [nil]) { names in
            Self.withPointers(to: settings.map { $0.value.map { Array($0.utf8) } } + [nil]) {
                PQconnectdbParams(names, $0, 1)
            }
        }
        guard PQstatus(connection) == CONNECTION_OK, PQsetnonblocking(connection, 1) == 0 else { throw failure() }
        PQsetNoticeProcessor(connection, { _, _ in }, nil)
        // A read that we had given up on would otherwise keep its process on the server for as long as the lock lasts.
        PQclear(try attempt("SET lock_timeout = \(patience); \(Self.planning(forWholeTables: false))", nil))
    }

    private func disconnect() { PQfinish(connection.take()) }

    private func failure(_ cause: String? = nil) -> NTAGError {
        let said = String(cString: PQerrorMessage(connection)).prefix { $0 != "\n" }
        return NTAGError(
            .registryUnavailable, "cannot use the PostgreSQL registry: \(cause ?? String(said))",
            hint: wasOvertaken && cause == nil
                ? "an import and another process have written the same card; nothing was changed, so try again"
                : "check that the server is running and that this user may create and change tables, then try again")
    }

    /// Each copy ends in a NUL, so that it serves as a C string too.
    private static func withPointers<Result>(to values: [[UInt8]?], _ body: ([UnsafePointer<CChar>?]) -> Result)
        -> Result
    {
        let copies = values.map { bytes in
            bytes.map { bytes in
                let copy = UnsafeMutableRawBufferPointer.allocate(byteCount: bytes.count + 1, alignment: 1)
                bytes.withUnsafeBytes(copy.copyMemory)
                copy[bytes.count] = 0
                return copy
            }
        }
        defer { for copy in copies { copy?.deallocate() } }
        return body(copies.map { UnsafePointer($0?.baseAddress?.assumingMemoryBound(to: CChar.self)) })
    }
}
#endif
