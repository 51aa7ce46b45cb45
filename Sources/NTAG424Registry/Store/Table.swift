@_exported public import NTAG424Records

/// One of the registry's tables. Its fields are its columns, so every statement about it reads and writes them by name.
///
/// docs/architecture.md says what each table holds. Unchecked because nothing in it is ever changed.
package struct Table<Row>: @unchecked Sendable {
    /// What an insert does with a row whose key is taken.
    package enum Conflict {
        case fail
        case keepStored
        case replace
        /// Makes these assignments, in which `excluded` is the new row.
        case update(String)
    }

    let name: String
    /// The columns of the primary key, with commas between them.
    let key: String
    /// The columns that an insert writes, with commas between them.
    package let columns: String
    /// The columns that a query reads.
    let readColumns: String
    /// The assignments that replace a stored row.
    let replacement: String
    /// A row's values, in the order of `columns`.
    package let values: (Row) -> [FieldValue]
    /// Reads a result that has `readColumns`. Nil if a value is out of range.
    let decode: (any SQLRow) -> Row?
    private let read: [Field<Row>]

    /// - Parameters:
    ///   - name: Without the store's prefix.
    ///   - key: The columns of the primary key.
    ///   - blank: What a row is read into. Each of its optional fields is nil.
    ///   - fields: The columns that are read and written.
    ///   - readOnly: The columns that the database fills, or that have a statement of their own.
    ///   - isValid: Refuses a row whose values do not go together.
    @inline(__always)
    init(
        _ name: String, key: String, blank: Row, _ fields: [Field<Row>], readOnly: [Field<Row>] = [],
        isValid: @escaping (Row) -> Bool = { _ in true }
    ) {
        self.name = name
        self.key = key
        let read = fields + readOnly
        self.read = read
        // Made here, where the compiler knows the type of the row. Every tap of a job goes through them.
        values = { row in fields.indices.map { fields[$0].value(row) } }
        decode = { result in
            var row = blank
            for index in read.indices {
                let value = result.value(Int32(index), read[index].kind)
                if case .null = value, read[index].isOptional { continue }
                guard read[index].assign(value, &row) else { return nil }
            }
            return isValid(row) ? row : nil
        }
        columns = fields.map(\.name).joined(separator: ", ")
        readColumns = read.map(\.name).joined(separator: ", ")
        replacement = fields.filter { !key.split(separator: ", ").contains($0.name[...]) }
            .map { "\($0.name) = excluded.\($0.name)" }.joined(separator: ", ")
    }

    fileprivate func keyValue(of row: Row) -> FieldValue { read.first { $0.name == key }?.value(row) ?? .null }
}

extension SQLConnection {
    /// - Parameters:
    ///   - table: What to read.
    ///   - condition: It may end in `ORDER BY` and `LIMIT`.
    ///   - values: For `$1`, `$2` and so on.
    func select<Row>(from table: Table<Row>, where condition: String = "true", _ values: any FieldConvertible...)
        throws(NTAGError) -> [Row]
    {
        try rows(table.query(condition), values.map(\.fieldValue), decode: table.decode)
    }

    /// The rows that have one of these values, which must differ from each other, in a column.
    @inline(__always)
    func select<Row>(
        from table: Table<Row>, where column: String, in keys: some Collection<some FieldConvertible>,
        _ ending: String = ""
    ) throws(NTAGError) -> [Row] {
        guard !keys.isEmpty else { return [] }
        return try table.rows(where: "\(column) = ANY($1) \(ending)", anyOf: keys.map { $0.fieldValue }, in: self)
    }

    /// Visits the rows in order of their key, which must be one column.
    func forEachPage<Row>(
        of table: Table<Row>, size: Int = 1000, where condition: String = "true",
        _ visit: ([Row]) throws(NTAGError) -> Void
    ) throws(NTAGError) {
        let order = "ORDER BY \(table.key) LIMIT \(size)"
        var page = try select(from: table, where: "\(condition) \(order)")
        while let last = page.last {
            try visit(page)
            let query = table.query("\(condition) AND \(table.key) > $1 \(order)")
            page = try rows(query, [table.keyValue(of: last)], decode: table.decode)
        }
    }

    /// No two of the rows may have the same key.
    @inline(__always)
    package func insert<Row>(_ rows: [Row], into table: Table<Row>, onConflict: Table<Row>.Conflict = .fail)
        throws(NTAGError)
    {
        guard !rows.isEmpty else { return }
        let clause =
            switch onConflict {
            case .fail: ""
            case .keepStored: " ON CONFLICT DO NOTHING"
            case .replace: " ON CONFLICT (\(table.key)) DO UPDATE SET \(table.replacement)"
            case .update(let assignments): " ON CONFLICT (\(table.key)) DO UPDATE SET \(assignments)"
            }
        try write("INSERT INTO @\(table.name) (\(table.columns)) VALUES $rows\(clause)", count: rows.count) {
            table.values(rows[$0])
        }
    }

    /// Inserts a row, or replaces the stored one if that meets a condition, in which `?` stands for the value.
    ///
    /// - Returns: False if the stored row stays.
    func save<Row>(_ row: Row, in table: Table<Row>, replacingIf condition: String, _ value: some FieldConvertible)
        throws(NTAGError) -> Bool
    {
        let values = table.values(row)
        let places = values.indices.map { "$\($0 + 1)" }.joined(separator: ", ")
        let statement = """
            INSERT INTO @\(table.name) (\(table.columns)) VALUES (\(places)) ON CONFLICT (\(table.key)) DO UPDATE
            SET \(table.replacement) WHERE @\(table.name).\(condition.replacing("?", with: "$\(values.count + 1)"))
            RETURNING 1
            """
        return try !rows(statement, values + [value.fieldValue]) { _ in () }.isEmpty
    }

    func delete(
        from table: Table<some Any>, where column: String, in keys: some Collection<some FieldConvertible>,
        _ ending: String = ""
    ) throws(NTAGError) {
        let statement = "DELETE FROM @\(table.name) WHERE \(column) = ANY($1) \(ending)"
        try run(statement, anyOf: keys.map { $0.fieldValue }) { _ in true }
    }
}

extension Table {
    func query(_ condition: String) -> String { "SELECT \(readColumns) FROM @\(name) WHERE \(condition)" }

    /// On the table, where the compiler can make one for each type of row. Every tap of a job goes through it.
    fileprivate func rows(where condition: String, anyOf keys: [FieldValue], in sql: any SQLConnection)
        throws(NTAGError) -> [Row]
    {
        var rows: [Row] = []
        rows.reserveCapacity(keys.count)
        try sql.run(query(condition), anyOf: keys) { decode($0).map { rows.append($0) } != nil }
        return rows
    }
}

/// The cards that have rows in a table, in order of UID and up to a thousand at a time.
struct UIDPages {
    private let query: String
    private let sql: any SQLConnection
    private var last: Int64 = -1

    init(of table: Table<some Any>, in sql: any SQLConnection) {
        query = "SELECT DISTINCT uid FROM @\(table.name) WHERE uid > $1 ORDER BY uid LIMIT 1000"
        self.sql = sql
    }

    /// Nil after the last card.
    mutating func next() throws(NTAGError) -> [UID]? {
        let page: [UID] = try sql.column(query, last)
        guard let end = page.last else { return nil }
        last = Int64(end.number)
        return page
    }
}
