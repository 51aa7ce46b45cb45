#if Postgres
internal import CLibPQ
internal import NTAG424

/// One connection through libpq, with values as text. It connects again after a failure, but never inside a transaction.
final class PostgresConnection {
    struct Row {
        fileprivate let result: OpaquePointer
        fileprivate let index: Int32

        func text(_ column: Int32) -> String? {
            PQgetisnull(result, index, column) == 1 ? nil : String(cString: PQgetvalue(result, index, column))
        }

        func number<Value: FixedWidthInteger>(_ column: Int32) -> Value? { text(column).flatMap { Value($0) } }

        /// Columns of bytes are selected through `encode(…, 'hex')`.
        func bytes(_ column: Int32) -> [UInt8]? { text(column).flatMap { Hex.decode($0) } }
    }

    private let address: String
    private var connection: OpaquePointer?
    private var isInTransaction: Bool = false

    init(address: String) throws(NTAGError) {
        // libpq's complaint about a bad address would repeat it, password and all.
        guard let options: UnsafeMutablePointer<PQconninfoOption> = PQconninfoParse(address, nil) else {
            throw NTAGError(
                .usage, "the PostgreSQL address cannot be parsed",
                hint: "write it as postgres://USER@HOST:PORT/DATABASE, and percent-encode a password")
        }
        PQconninfoFree(options)
        self.address = address
        try connect()
    }

    deinit { PQfinish(connection) }

    func execute(_ sql: String, _ values: String?...) throws(NTAGError) {
        PQclear(try result(sql, values))
    }

    /// A row that `decode` cannot read is an error, never skipped.
    func query<Element>(_ sql: String, _ values: String?..., decode: (Row) -> Element?) throws(NTAGError) -> [Element] {
        let result: OpaquePointer = try result(sql, values)
        defer { PQclear(result) }
        return try (0..<PQntuples(result)).map { (index) throws(NTAGError) in
            guard let element: Element = decode(Row(result: result, index: index)) else {
                throw failure("a row holds a value that is out of range")
            }
            return element
        }
    }

    /// - Parameter locks: Advisory locks, which unlike row locks also cover cards that are not there yet.
    func transaction<Result>(locks: [Int], _ body: () throws(NTAGError) -> Result) throws(NTAGError) -> Result {
        // Taking locks in one order rules out deadlocks. A stricter setting than "on" is left as it is.
        let opening: String = """
            BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; SET LOCAL lock_timeout = '60s';
            SET LOCAL idle_in_transaction_session_timeout = '60s';
            SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') IN ('off', 'local');
            \(locks.sorted().map { "SELECT pg_advisory_xact_lock(1312043572, \($0));" }.joined())
            """
        defer { isInTransaction = false }
        let value: Result
        do {
            try execute(opening)
            isInTransaction = true
            value = try body()
        } catch {
            if PQstatus(connection) == CONNECTION_OK { PQclear(PQexec(connection, "ROLLBACK")) }
            throw error
        }
        let outcome: OpaquePointer? = PQexec(connection, "COMMIT")
        defer { PQclear(outcome) }
        guard PQresultStatus(outcome) == PGRES_COMMAND_OK, String(cString: PQcmdStatus(outcome)) == "COMMIT" else {
            throw failure("it did not confirm a commit, which may or may not have been made")
        }
        return value
    }

    private func result(_ sql: String, _ values: [String?]) throws(NTAGError) -> OpaquePointer {
        if let result: OpaquePointer = attempt(sql, values) { return result }
        // Outside a transaction a statement reads or begins one, so it is safe to repeat on a new connection.
        guard !isInTransaction, PQstatus(connection) != CONNECTION_OK else { throw failure() }
        try connect()
        guard let result: OpaquePointer = attempt(sql, values) else { throw failure() }
        return result
    }

    private func attempt(_ sql: String, _ values: [String?]) -> OpaquePointer? {
        let result: OpaquePointer? = Self.withCStrings(values) { pointers in
            values.isEmpty
                ? PQexec(connection, sql)
                : PQexecParams(connection, sql, Int32(values.count), nil, pointers, nil, nil, 0)
        }
        guard [PGRES_COMMAND_OK, PGRES_TUPLES_OK].contains(PQresultStatus(result)) else {
            PQclear(result)
            return nil
        }
        return result
    }

    private func connect() throws(NTAGError) {
        PQfinish(connection)
        // The address comes last, so that its own settings win.
        let settings: KeyValuePairs<String, String> = [
            "connect_timeout": "10", "keepalives_idle": "10", "tcp_user_timeout": "30000", "client_encoding": "UTF8",
            "fallback_application_name": "ntag424", "dbname": address,
        ]
        connection = Self.withCStrings(settings.map(\.key) + [nil]) { names in
            Self.withCStrings(settings.map(\.value) + [nil]) { PQconnectdbParams(names, $0, 1) }
        }
        guard PQstatus(connection) == CONNECTION_OK else { throw failure() }
        PQsetNoticeProcessor(connection, { _, _ in }, nil)
    }

    private func failure(_ cause: String? = nil) -> NTAGError {
        let said: Substring = String(cString: PQerrorMessage(connection)).prefix { $0 != "\n" }
        return NTAGError(
            .registryUnavailable, "cannot use the PostgreSQL registry: \(cause ?? String(said))",
            hint: "check that the server is running and that this user may create and change tables, then try again")
    }

    private static func withCStrings<Result>(_ texts: [String?], _ body: ([UnsafePointer<CChar>?]) -> Result) -> Result
    {
        let copies: [UnsafeMutableBufferPointer<CChar>?] = texts.map { text in
            text.map { text in
                let copy: UnsafeMutableBufferPointer<CChar> = .allocate(capacity: text.utf8.count + 1)
                _ = copy.initialize(fromContentsOf: text.utf8CString)
                return copy
            }
        }
        defer { for copy: UnsafeMutableBufferPointer<CChar>? in copies { copy?.deallocate() } }
        return body(copies.map { UnsafePointer($0?.baseAddress) })
    }
}
#endif
