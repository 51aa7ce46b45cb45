#if Postgres
internal import NTAG424

/// A statement for many rows takes thousands at once, and in binary.
extension PostgresConnection: SQLConnection {
    /// It bounds the memory for parameters and results.
    private static let rowsInStatement: Int = 10_000
    /// The server works on one piece of a COPY while the next is made.
    private static let copyPiece: Int = 64 << 10

    func run(_ sql: String, _ values: [FieldValue], read: (any SQLRow) -> Bool) throws(NTAGError) {
        try query(Self.prefixed(sql), values.map(PostgresValue.init), read: read)
    }

    func run(_ sql: String, anyOf keys: [FieldValue], read: (any SQLRow) -> Bool) throws(NTAGError) {
        for part in Self.parts(of: keys.count) {
            var array = PostgresArray()
            for key in keys[part] { array.append(key) }
            try query(Self.prefixed(sql), [array.value].compactMap { $0 }, read: read)
        }
    }

    func write(_ sql: String, count: Int, row: (Int) -> [FieldValue]) throws(NTAGError) {
        let text = Self.prefixed(sql)
        let lead = "INSERT INTO "
        let end = " VALUES $rows"
        if text.hasPrefix(lead) && text.hasSuffix(end) {
            return try copy(into: text.dropFirst(lead.count).dropLast(end.count), count: count, row: row)
        }
        for part in Self.parts(of: count) {
            var columns: [PostgresArray] = []
            for index in part {
                let values = row(index)
                if columns.isEmpty { columns = values.map { _ in PostgresArray() } }
                for column in values.indices { columns[column].append(values[column]) }
            }
            var arrays: [PostgresValue] = []
            let selection = columns.map { column in
                guard let value = column.value else { return "NULL" }
                arrays.append(value)
                return "unnest($\(arrays.count))"
            }
            let statement = text.replacing("VALUES $rows", with: "SELECT \(selection.joined(separator: ", "))")
            try query(statement, arrays) { _ in true }
        }
    }

    private func copy(into table: Substring, count: Int, row: (Int) -> [FieldValue]) throws(NTAGError) {
        var piece = PostgresFields()
        var done = 0
        // The signature, no flags and no extension. The data needs no trailer.
        ("PGCOPY\n".utf8 + [0xFF, 0x0D, 0x0A] + [UInt8].zeros(9)).withUnsafeBytes { piece.append(raw: $0) }
        try copy("COPY \(table) FROM STDIN BINARY") {
            defer { piece.removeAll() }
            while done < count && piece.count < Self.copyPiece {
                let values = row(done)
                piece.append(bigEndian: Int16(values.count))
                for index in values.indices { piece.append(values[index]) }
                done += 1
            }
            return Array(piece.bytes)
        }
    }

    private static func parts(of count: Int) -> [Range<Int>] {
        stride(from: 0, to: count, by: rowsInStatement).map { $0..<min(count, $0 + rowsInStatement) }
    }

    static func prefixed(_ sql: String) -> String { sql.split(separator: "@").joined(separator: "ntag424_") }
}
#endif
