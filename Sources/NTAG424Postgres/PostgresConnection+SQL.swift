#if Postgres
internal import NTAG424

/// A statement for many rows takes them all in one round trip.
extension PostgresConnection: SQLConnection {
    /// Keeps a statement well below the protocol's 65,535 values.
    private static let rowsInStatement: Int = 1000

    func rows<Element>(_ sql: StaticString, _ values: [SQLValue], decode: (any SQLRow) -> Element?)
        throws(NTAGError) -> [Element]
    {
        try query(Self.prefixed(sql), values.map(\.parameter)) { decode($0) }
    }

    func rows<Element>(_ sql: StaticString, anyOf keys: [SQLValue], decode: (any SQLRow) -> Element?)
        throws(NTAGError) -> [Element]
    {
        guard !keys.isEmpty else { return [] }
        return try query(Self.prefixed(sql), [Self.array(keys)]) { decode($0) }
    }

    func insert(_ sql: StaticString, rows: [[SQLValue]]) throws(NTAGError) {
        for start in stride(from: 0, to: rows.count, by: Self.rowsInStatement) {
            let chunk = rows[start...].prefix(Self.rowsInStatement)
            let tuples = chunk.enumerated().map { index, row in
                "(" + row.indices.map { "$\(index * row.count + $0 + 1)" }.joined(separator: ",") + ")"
            }
            let text = Self.prefixed(sql).replacing("$rows", with: tuples.joined(separator: ","))
            _ = try query(text, chunk.joined().map(\.parameter)) { _ in () }
        }
    }

    /// The text of an array value.
    static func array(_ values: [SQLValue]) -> String {
        var text: [UInt8] = [UInt8(ascii: "{")]
        for (index, value) in values.enumerated() {
            if index > 0 { text.append(UInt8(ascii: ",")) }
            if case .integer(let number) = value {
                text += String(number).utf8
            } else if let parameter = value.parameter {
                text.append(UInt8(ascii: "\""))
                for byte in parameter.utf8 {
                    if byte == UInt8(ascii: "\"") || byte == UInt8(ascii: "\\") { text.append(UInt8(ascii: "\\")) }
                    text.append(byte)
                }
                text.append(UInt8(ascii: "\""))
            } else {
                text += "NULL".utf8
            }
        }
        return String(decoding: text + [UInt8(ascii: "}")], as: UTF8.self)
    }

    private static func prefixed(_ sql: StaticString) -> String { sql.description.replacing("@", with: "ntag424_") }
}

extension SQLValue {
    fileprivate var parameter: String? {
        switch self {
        case .null: nil
        case .integer(let number): String(number)
        // PostgreSQL's text cannot hold a NUL.
        case .text(let text):
            text.utf8.contains(0) ? String(decoding: text.utf8.filter { $0 != 0 }, as: UTF8.self) : text
        case .blob(let bytes): "\\x" + bytes.hex
        }
    }
}
#endif
