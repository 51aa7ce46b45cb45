/// Runs the statements that SQLite and PostgreSQL have in common.
///
/// In a statement, `@` stands for the prefix of the store's table names, and values are `$1`, `$2` and so on. A row
/// for which `read` returns false is an error, never skipped.
package protocol SQLConnection: AnyObject {
    func run(_ sql: String, _ values: [FieldValue], read: (any SQLRow) -> Bool) throws(NTAGError)

    /// For a statement that compares a column with `ANY($1)`. The keys must differ from each other.
    func run(_ sql: String, anyOf keys: [FieldValue], read: (any SQLRow) -> Bool) throws(NTAGError)

    /// For a statement with `VALUES $rows`. Each row's values are made as they are needed, so a large write takes little
    /// memory. No two rows may change the same stored one.
    func write(_ sql: String, count: Int, row: (Int) -> [FieldValue]) throws(NTAGError)

    /// For statements without values and without results, which are not kept prepared.
    func execute(script: String) throws(NTAGError)
}

extension SQLConnection {
    package func rows<Element>(_ sql: String, _ values: [FieldValue] = [], decode: (any SQLRow) -> Element?)
        throws(NTAGError) -> [Element]
    {
        var elements: [Element] = []
        try run(sql, values) { decode($0).map { elements.append($0) } != nil }
        return elements
    }

    func execute(_ sql: String, _ values: any FieldConvertible...) throws(NTAGError) {
        try run(sql, values.map(\.fieldValue)) { _ in true }
    }

    /// For a statement whose result has one column.
    func column<Value: FieldConvertible>(_ sql: String, _ values: any FieldConvertible...) throws(NTAGError)
        -> [Value]
    {
        try rows(sql, values.map(\.fieldValue)) { Value(fieldValue: $0.value(0, Value.kind)) }
    }

    /// For a statement whose result is one number. Nil if it has no row.
    package func number(_ sql: String) throws(NTAGError) -> Int64? { try (column(sql) as [Int64]).first }
}

/// The current row of a query.
package protocol SQLRow {
    /// The kind tells how to read the value where the store does not.
    func value(_ column: Int32, _ kind: FieldKind) -> FieldValue
}
