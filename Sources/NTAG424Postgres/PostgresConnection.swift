#if Postgres
internal import CLibPQ
internal import NTAG424
internal import NTAG424IO

/// One connection through libpq, with values as text. It connects again after a failure, but never inside a transaction.
/// No wait is without a limit.
final class PostgresConnection {
    struct Row: SQLRow {
        fileprivate let result: OpaquePointer
        fileprivate let index: Int32

        func text(_ column: Int32) -> String? {
            PQgetisnull(result, index, column) == 1 ? nil : String(cString: PQgetvalue(result, index, column))
        }

        func integer(_ column: Int32) -> Int64? { text(column).flatMap { Int64($0) } }

        func blob(_ column: Int32) -> [UInt8]? {
            guard PQgetisnull(result, index, column) == 0, let escaped = PQgetvalue(result, index, column) else {
                return nil
            }
            var count = 0
            let bytes = PQunescapeBytea(UnsafeRawPointer(escaped).assumingMemoryBound(to: UInt8.self), &count)
            defer { PQfreemem(bytes) }
            return bytes.map { Array(UnsafeBufferPointer(start: $0, count: count)) }
        }
    }

    private let address: String
    /// In milliseconds.
    private let patience: Int32
    private let hasSeveralHosts: Bool
    private var connection: OpaquePointer?
    private var isInTransaction: Bool = false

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

    func execute(_ sql: String, _ values: String?...) throws(NTAGError) {
        PQclear(try result(sql, values))
    }

    /// A row that `decode` cannot read is an error, never skipped.
    func query<Element>(_ sql: String, _ values: [String?] = [], decode: (Row) -> Element?) throws(NTAGError)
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
        // Taking locks in one order rules out deadlocks. A stricter setting than "on" is left as it is.
        let opening = """
            BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; SET LOCAL lock_timeout = \(patience);
            SET LOCAL idle_in_transaction_session_timeout = '60s';
            SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') IN ('off', 'local');
            \(locks.sorted().map { "SELECT pg_advisory_xact_lock(1312043572, \($0));" }.joined())
            """
        return try transaction(opening: opening, body)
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
        let outcome = try? result("COMMIT", [])
        defer { PQclear(outcome) }
        guard let outcome, String(cString: PQcmdStatus(outcome)) == "COMMIT" else {
            throw failure("it did not confirm a commit, which may or may not have been made")
        }
        return value
    }

    private func result(_ sql: String, _ values: [String?]) throws(NTAGError) -> OpaquePointer {
        if let result = try attempt(sql, values) { return result }
        // Outside a transaction a statement reads or begins one, so it is safe to repeat on a new connection.
        guard !isInTransaction, PQstatus(connection) != CONNECTION_OK else { throw failure() }
        try connect()
        guard let result = try attempt(sql, values) else { throw failure() }
        return result
    }

    /// The result of the last statement; nil if the server refuses one or the connection is lost. Silence is thrown.
    private func attempt(_ sql: String, _ values: [String?]) throws(NTAGError) -> OpaquePointer? {
        let isSent = Self.withCStrings(values) { pointers in
            values.isEmpty
                ? PQsendQuery(connection, sql)
                : PQsendQueryParams(connection, sql, Int32(values.count), nil, pointers, nil, nil, 0)
        }
        guard isSent == 1 else { return nil }
        var last: OpaquePointer?
        defer { PQclear(last) }
        while try awaitResult() {
            guard let next = PQgetResult(connection) else {
                return [PGRES_COMMAND_OK, PGRES_TUPLES_OK].contains(PQresultStatus(last)) ? last.take() : nil
            }
            PQclear(last)
            last = next
        }
        return nil
    }

    /// Sends and receives until a result can be taken without blocking. False if the connection is lost.
    private func awaitResult() throws(NTAGError) -> Bool {
        while case let unsent = PQflush(connection), unsent >= 0, PQstatus(connection) == CONNECTION_OK {
            guard unsent > 0 || PQisBusy(connection) == 1 else { return true }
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
        connection = Self.withCStrings(settings.map(\.key) + [nil]) { names in
            Self.withCStrings(settings.map(\.value) + [nil]) { PQconnectdbParams(names, $0, 1) }
        }
        guard PQstatus(connection) == CONNECTION_OK, PQsetnonblocking(connection, 1) == 0 else { throw failure() }
        PQsetNoticeProcessor(connection, { _, _ in }, nil)
        // A read that we had given up on would otherwise keep its process on the server for as long as the lock lasts.
        PQclear(try attempt("SET lock_timeout = \(patience)", []))
    }

    private func disconnect() { PQfinish(connection.take()) }

    private func failure(_ cause: String? = nil) -> NTAGError {
        let said = String(cString: PQerrorMessage(connection)).prefix { $0 != "\n" }
        return NTAGError(
            .registryUnavailable, "cannot use the PostgreSQL registry: \(cause ?? String(said))",
            hint: "check that the server is running and that this user may create and change tables, then try again")
    }

    private static func withCStrings<Result>(_ texts: [String?], _ body: ([UnsafePointer<CChar>?]) -> Result) -> Result
    {
        let copies = texts.map { text in
            text.map { text in
                let copy: UnsafeMutableBufferPointer<CChar> = .allocate(capacity: text.utf8.count + 1)
                _ = copy.initialize(fromContentsOf: text.utf8CString)
                return copy
            }
        }
        defer { for copy in copies { copy?.deallocate() } }
        return body(copies.map { UnsafePointer($0?.baseAddress) })
    }
}
#endif
