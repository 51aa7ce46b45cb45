/// One value of a record, as a database holds it.
package enum FieldValue: Equatable, Sendable {
    case null
    case integer(Int64)
    case text(String)
    case blob([UInt8])

}

/// What a field holds. The kind decides how a database stores the field, and how a file shows it.
package enum FieldKind: Equatable, Sendable {
    case integer
    /// Stored as a number, and shown in hex.
    case uid
    /// Stored as milliseconds since 1970, and shown as RFC 3339.
    case time
    case text
    case blob
}

/// One named field of a record. Each record lists its fields once, and that list drives its SQL and its JSON.
///
/// Following a key path would take longer than the query that gave the row, so a stored property is reached by its
/// offset. Unchecked because the closures hold nothing but a key path.
package struct Field<Record>: @unchecked Sendable {
    package let name: String
    package let kind: FieldKind
    package let isOptional: Bool
    /// Where in the record `read` and `write` work: at a stored property, or at the value that computes one.
    private let offset: Int
    private let read: (UnsafeRawPointer) -> FieldValue
    private let write: (FieldValue, UnsafeMutableRawPointer) -> Bool

    @inline(__always)
    init<Value: FieldConvertible>(_ name: String, _ path: WritableKeyPath<Record, Value>, kind: FieldKind = Value.kind)
    {
        self.name = name
        self.kind = kind
        isOptional = Value(fieldValue: .null) != nil
        if let stored = MemoryLayout<Record>.offset(of: path) {
            offset = stored
            read = { $0.assumingMemoryBound(to: Value.self).pointee.fieldValue }
            write = { value, place in
                Value(fieldValue: value).map { place.assumingMemoryBound(to: Value.self).pointee = $0 } != nil
            }
        } else {
            offset = 0
            read = { $0.assumingMemoryBound(to: Record.self).pointee[keyPath: path].fieldValue }
            write = { value, place in
                Value(fieldValue: value).map { place.assumingMemoryBound(to: Record.self).pointee[keyPath: path] = $0 }
                    != nil
            }
        }
    }

    /// Makes a field of a row from a field of one of its parts, such as the `CardRecord` in a row of the table `cards`.
    init<Part>(_ field: Field<Part>, of part: WritableKeyPath<Record, Part>) {
        guard let start = MemoryLayout<Record>.offset(of: part) else {
            preconditionFailure("a row's part must be stored")
        }
        name = field.name
        kind = field.kind
        isOptional = field.isOptional
        offset = start + field.offset
        read = field.read
        write = field.write
    }

    @inline(__always)
    func value(_ record: Record) -> FieldValue { withUnsafePointer(to: record) { read(UnsafeRawPointer($0) + offset) } }

    /// Returns false, and changes nothing, if the value does not fit the field.
    @inline(__always)
    package func assign(_ value: FieldValue, _ record: inout Record) -> Bool {
        withUnsafeMutablePointer(to: &record) { write(value, UnsafeMutableRawPointer($0) + offset) }
    }
}
