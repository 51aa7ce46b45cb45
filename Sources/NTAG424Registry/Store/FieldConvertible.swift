/// A type that a record can have a field of.
protocol FieldConvertible {
    static var kind: FieldKind { get }

    var fieldValue: FieldValue { get }

    /// Nil if the value is of another kind, or out of range.
    init?(fieldValue: FieldValue)
}

extension FieldConvertible where Self: FixedWidthInteger {
    static var kind: FieldKind { .integer }
    var fieldValue: FieldValue { .integer(Int64(self)) }

    init?(fieldValue: FieldValue) {
        guard case .integer(let number) = fieldValue else { return nil }
        self.init(exactly: number)
    }
}

extension Int: FieldConvertible {}
extension Int64: FieldConvertible {}
extension UInt32: FieldConvertible {}
extension CardState: FieldConvertible {}
extension CardEvent.Kind: FieldConvertible {}
extension IssueOrigin: FieldConvertible {}
extension IssueVerifier: FieldConvertible {}
extension GenerationLane: FieldConvertible {}

/// Stored as 0 or 1.
extension Bool: FieldConvertible {
    static var kind: FieldKind { .integer }

    var fieldValue: FieldValue { .integer(self ? 1 : 0) }

    init?(fieldValue: FieldValue) {
        guard case .integer(let number) = fieldValue else { return nil }
        self = number != 0
    }
}

/// Neither database has unsigned numbers, so the bits are stored.
extension UInt64: FieldConvertible {
    var fieldValue: FieldValue { .integer(Int64(bitPattern: self)) }

    init?(fieldValue: FieldValue) {
        guard case .integer(let number) = fieldValue else { return nil }
        self.init(bitPattern: number)
    }
}

extension FieldConvertible where Self: RawRepresentable, RawValue: FieldConvertible {
    static var kind: FieldKind { RawValue.kind }
    var fieldValue: FieldValue { rawValue.fieldValue }

    init?(fieldValue: FieldValue) {
        guard let raw = RawValue(fieldValue: fieldValue) else { return nil }
        self.init(rawValue: raw)
    }
}

extension Optional: FieldConvertible where Wrapped: FieldConvertible {
    static var kind: FieldKind { Wrapped.kind }
    var fieldValue: FieldValue { self?.fieldValue ?? .null }

    init?(fieldValue: FieldValue) {
        if case .null = fieldValue {
            self = .none
        } else if let value = Wrapped(fieldValue: fieldValue) {
            self = .some(value)
        } else {
            return nil
        }
    }
}

extension String: FieldConvertible {
    static var kind: FieldKind { .text }
    var fieldValue: FieldValue { .text(self) }

    init?(fieldValue: FieldValue) {
        guard case .text(let text) = fieldValue else { return nil }
        self = text
    }
}

extension [UInt8]: FieldConvertible {
    static var kind: FieldKind { .blob }
    var fieldValue: FieldValue { .blob(self) }

    init?(fieldValue: FieldValue) {
        guard case .blob(let bytes) = fieldValue else { return nil }
        self = bytes
    }
}

extension UID: FieldConvertible {
    static var kind: FieldKind { .uid }
    var fieldValue: FieldValue { .integer(Int64(number)) }

    init?(fieldValue: FieldValue) {
        guard case .integer(let number) = fieldValue, number >= 0 else { return nil }
        self.init(number: UInt64(number))
    }
}
