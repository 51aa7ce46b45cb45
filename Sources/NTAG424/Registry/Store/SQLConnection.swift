/// Runs the statements that SQLite and PostgreSQL have in common.
///
/// In a statement, `@` stands for the prefix of the store's table names, and values are `$1`, `$2` and so on. A row
/// that `decode` cannot read is an error, never skipped.
package protocol SQLConnection: AnyObject {
    func rows<Element>(_ sql: StaticString, _ values: [SQLValue], decode: (any SQLRow) -> Element?)
        throws(NTAGError) -> [Element]

    /// For a statement that compares a column with `ANY($1)`. The keys must differ from each other.
    func rows<Element>(_ sql: StaticString, anyOf keys: [SQLValue], decode: (any SQLRow) -> Element?)
        throws(NTAGError) -> [Element]

    /// For a statement with `VALUES $rows`. No two rows may change the same one.
    func write(_ sql: StaticString, count: Int, row: (Int) -> [SQLValue]) throws(NTAGError)

    /// For statements without values that are put together as the program runs. Gives the first column of the last.
    @discardableResult
    func run(script: String) throws(NTAGError) -> [Int64]
}

extension SQLConnection {
    func execute(_ sql: StaticString, _ values: SQLValue...) throws(NTAGError) {
        _ = try rows(sql, values) { _ in () }
    }

    /// Each row's values are made as they are needed, so a large write takes little memory.
    @inlinable
    package func write<Element>(_ sql: StaticString, rows: [Element], values: (Element) -> [SQLValue])
        throws(NTAGError)
    {
        if !rows.isEmpty { try write(sql, count: rows.count) { values(rows[$0]) } }
    }
}

package enum SQLValue {
    case null
    case integer(Int64)
    case text(String)
    case blob([UInt8])

    package init(_ uid: UID?) { self = uid.map { .integer(Int64($0.number)) } ?? .null }
    package init(_ number: (some BinaryInteger)?) { self = number.map { .integer(Int64($0)) } ?? .null }
    package init(_ text: String?) { self = text.map { .text($0) } ?? .null }
    package init(_ bytes: [UInt8]?) { self = bytes.map { .blob($0) } ?? .null }
}

/// The current row of a query. Each accessor gives nil for NULL.
package protocol SQLRow {
    func integer(_ column: Int32) -> Int64?
    func text(_ column: Int32) -> String?
    func blob(_ column: Int32) -> [UInt8]?
}

extension SQLRow {
    package func uid(_ column: Int32) -> UID? { integer(column).flatMap(UInt64.init(exactly:)).map(UID.init(number:)) }

    /// A generation or a counter.
    package func count(_ column: Int32) -> UInt32? { integer(column).flatMap(UInt32.init(exactly:)) }
}
