/// One value of a record, as a database holds it.
package enum FieldValue: Equatable, Sendable {
    case null
    case integer(Int64)
    case text(String)
    case blob([UInt8])

    package var integer: Int64? { Int64(fieldValue: self) }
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
/// Unchecked because the closures hold nothing but a key path.
package struct Field<Record>: @unchecked Sendable {
    package let name: String
    package let kind: FieldKind
    package let isOptional: Bool
    let value: (Record) -> FieldValue
    /// Returns false, and changes nothing, if the value does not fit the field.
    package let assign: (FieldValue, _ to: inout Record) -> Bool

    @inline(__always)
    init<Value: FieldConvertible>(
        _ name: String, _ path: WritableKeyPath<Record, Value>, kind: FieldKind = Value.kind
    ) {
        self.name = name
        self.kind = kind
        isOptional = Value(fieldValue: .null) != nil
        let place = Place(path)
        value = { place.read($0) { $0.fieldValue } }
        assign = { stored, record in
            guard let value = Value(fieldValue: stored) else { return false }
            place.change(&record) { $0 = value }
            return true
        }
    }

    /// Makes a field of a row from a field of one of its parts, such as the `CardRecord` in a row of the table `cards`.
    @inline(__always)
    init<Part>(_ field: Field<Part>, of part: WritableKeyPath<Record, Part>) {
        name = field.name
        kind = field.kind
        isOptional = field.isOptional
        let place = Place(part)
        value = { [value = field.value] in place.read($0, value) }
        assign = { [assign = field.assign] stored, record in place.change(&record) { assign(stored, &$0) } }
    }

}

/// Where a property lies in a record. Following key paths would take longer than the query that gave the row, so a
/// stored property is reached by its offset.
private struct Place<Record, Value> {
    private let path: WritableKeyPath<Record, Value>
    /// Nil for a computed property.
    private let offset: Int?

    init(_ path: WritableKeyPath<Record, Value>) {
        self.path = path
        offset = MemoryLayout<Record>.offset(of: path)
    }

    func read<Result>(_ record: Record, _ body: (Value) -> Result) -> Result {
        guard let offset else { return body(record[keyPath: path]) }
        return withUnsafePointer(to: record) {
            body((UnsafeRawPointer($0) + offset).assumingMemoryBound(to: Value.self).pointee)
        }
    }

    func change<Result>(_ record: inout Record, _ body: (inout Value) -> Result) -> Result {
        guard let offset else { return body(&record[keyPath: path]) }
        return withUnsafeMutablePointer(to: &record) {
            body(&(UnsafeMutableRawPointer($0) + offset).assumingMemoryBound(to: Value.self).pointee)
        }
    }
}
