@_exported public import NTAG424SUN

/// One value of a record, as a database holds it.
@usableFromInline
package enum FieldValue: Equatable, Sendable {
    case null
    case integer(Int64)
    case text(String)
    case blob([UInt8])
}

/// What a field holds. The kind decides how a database stores the field, and how a file shows it.
@usableFromInline
package enum FieldKind: Equatable, Sendable {
    case integer
    /// Stored as a number, and shown in hex.
    case uid
    /// Stored as milliseconds since 1970, and shown as RFC 3339.
    case time
    case text
    case blob
}

/// A type that a record can have a field of.
@usableFromInline
package protocol FieldConvertible {
    static var kind: FieldKind { get }
    var fieldValue: FieldValue { get }
    /// Nil if the value is of another kind, or out of range.
    init?(fieldValue: FieldValue)
}

/// One named field of a record. Each record lists its fields once, and that list drives its SQL and its JSON.
///
/// Unchecked because the closures hold nothing but a key path. The initialisers and the usual types' conversions are inlinable,
/// since a job reads and writes a row for each of its cards.
@usableFromInline
package struct Field<Record>: @unchecked Sendable {
    @usableFromInline package let name: String
    @usableFromInline package let kind: FieldKind
    @usableFromInline package let isOptional: Bool
    @usableFromInline package let value: (Record) -> FieldValue
    /// Returns false, and changes nothing, if the value does not fit the field.
    @usableFromInline package let assign: (FieldValue, _ to: inout Record) -> Bool

    @inlinable @inline(__always)
    package init<Value: FieldConvertible>(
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
    @inlinable @inline(__always)
    package init<Part>(_ field: Field<Part>, of part: WritableKeyPath<Record, Part>) {
        name = field.name
        kind = field.kind
        isOptional = field.isOptional
        let place = Place(part)
        value = { [value = field.value] in place.read($0, value) }
        assign = { [assign = field.assign] stored, record in place.change(&record) { assign(stored, &$0) } }
    }

    /// The value as JSON and CSV show it.
    package func shownValue(in record: Record) -> FieldValue {
        switch (kind, value(record)) {
        case (.uid, .integer(let number)): .text(UID(number: UInt64(number)).description)
        case (.time, .integer(let time)): .text(Timestamp.text(time))
        case (_, let stored): stored
        }
    }

    /// The inverse of `shownValue(in:)`. Returns false if the value does not fit the field.
    package func assign(shown: FieldValue, to record: inout Record) -> Bool {
        let stored: FieldValue? =
            switch (kind, shown) {
            case (.uid, .text(let text)): UID(text)?.fieldValue
            case (.time, .text(let text)): Timestamp.parse(text)?.fieldValue
            default: shown
            }
        return stored.map { assign($0, &record) } ?? false
    }
}

/// Where a property lies in a record. Following key paths would take longer than the query that gave the row, so a
/// stored property is reached by its offset.
@usableFromInline
struct Place<Record, Value> {
    @usableFromInline let path: WritableKeyPath<Record, Value>
    /// Nil for a computed property.
    @usableFromInline let offset: Int?

    @inlinable init(_ path: WritableKeyPath<Record, Value>) {
        self.path = path
        offset = MemoryLayout<Record>.offset(of: path)
    }

    @inlinable func read<Result>(_ record: Record, _ body: (Value) -> Result) -> Result {
        guard let offset else { return body(record[keyPath: path]) }
        return withUnsafePointer(to: record) {
            body((UnsafeRawPointer($0) + offset).assumingMemoryBound(to: Value.self).pointee)
        }
    }

    @inlinable func change<Result>(_ record: inout Record, _ body: (inout Value) -> Result) -> Result {
        guard let offset else { return body(&record[keyPath: path]) }
        return withUnsafeMutablePointer(to: &record) {
            body(&(UnsafeMutableRawPointer($0) + offset).assumingMemoryBound(to: Value.self).pointee)
        }
    }
}
