/// How the usual types are stored in a field.
extension FieldConvertible where Self: FixedWidthInteger {
    @inlinable package static var kind: FieldKind { .integer }
    @inlinable package var fieldValue: FieldValue { .integer(Int64(self)) }

    @inlinable package init?(fieldValue: FieldValue) {
        guard case .integer(let number) = fieldValue else { return nil }
        self.init(exactly: number)
    }
}

extension Int: FieldConvertible {}
extension Int64: FieldConvertible {}
extension UInt32: FieldConvertible {}

/// Neither database has unsigned numbers, so the bits are stored.
extension UInt64: FieldConvertible {
    @inlinable package var fieldValue: FieldValue { .integer(Int64(bitPattern: self)) }

    @inlinable package init?(fieldValue: FieldValue) {
        guard case .integer(let number) = fieldValue else { return nil }
        self.init(bitPattern: number)
    }
}

extension FieldConvertible where Self: RawRepresentable, RawValue: FieldConvertible {
    @inlinable package static var kind: FieldKind { RawValue.kind }
    @inlinable package var fieldValue: FieldValue { rawValue.fieldValue }

    @inlinable package init?(fieldValue: FieldValue) {
        guard let raw = RawValue(fieldValue: fieldValue) else { return nil }
        self.init(rawValue: raw)
    }
}

extension Optional: FieldConvertible where Wrapped: FieldConvertible {
    @inlinable package static var kind: FieldKind { Wrapped.kind }
    @inlinable package var fieldValue: FieldValue { self?.fieldValue ?? .null }

    @inlinable package init?(fieldValue: FieldValue) {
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
    @inlinable package static var kind: FieldKind { .text }
    @inlinable package var fieldValue: FieldValue { .text(self) }

    @inlinable package init?(fieldValue: FieldValue) {
        guard case .text(let text) = fieldValue else { return nil }
        self = text
    }
}

extension [UInt8]: FieldConvertible {
    @inlinable package static var kind: FieldKind { .blob }
    @inlinable package var fieldValue: FieldValue { .blob(self) }

    @inlinable package init?(fieldValue: FieldValue) {
        guard case .blob(let bytes) = fieldValue else { return nil }
        self = bytes
    }
}

extension UID: FieldConvertible {
    @usableFromInline package static var kind: FieldKind { .uid }
    @usableFromInline package var fieldValue: FieldValue { .integer(Int64(number)) }

    @usableFromInline package init?(fieldValue: FieldValue) {
        guard case .integer(let number) = fieldValue, number >= 0 else { return nil }
        self.init(number: UInt64(number))
    }
}
