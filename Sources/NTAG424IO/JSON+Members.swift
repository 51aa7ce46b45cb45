/// Typed access to the members of an object. A member that is absent or of another type is a flaw, never a default.
extension JSON {
    package func member(_ name: String) throws(FormatFlaw) -> JSON {
        guard let value = self[name] else { throw .missing(name) }
        return value
    }

    package func string(_ name: String) throws(FormatFlaw) -> String {
        guard case .string(let value) = try member(name) else { throw FormatFlaw("\"\(name)\" is no string") }
        return value
    }

    package func bool(_ name: String) throws(FormatFlaw) -> Bool {
        guard case .bool(let value) = try member(name) else {
            throw FormatFlaw("\"\(name)\" is neither true nor false")
        }
        return value
    }

    package func integer<Value: FixedWidthInteger>(
        _ name: String, in range: ClosedRange<Value> = 0 ... .max
    ) throws(FormatFlaw) -> Value {
        guard case .integer(let number) = try member(name), let value = Value(exactly: number),
            range.contains(value)
        else { throw .noWholeNumber(name, in: range) }
        return value
    }

    package func array(_ name: String) throws(FormatFlaw) -> [JSON] {
        guard case .array(let values) = try member(name) else { throw FormatFlaw("\"\(name)\" is no list") }
        return values
    }

    package func bytes(_ name: String, count: Int? = nil) throws(FormatFlaw) -> [UInt8] {
        guard let bytes = Hex.decode(try string(name)), count == nil || bytes.count == count else {
            throw .noHex(name, count: count)
        }
        return bytes
    }

    package func uid(_ name: String) throws(FormatFlaw) -> UID {
        guard let uid = UID(try string(name)) else { throw .noUID(name) }
        return uid
    }

    package func choice<Value: RawRepresentable<String> & CaseIterable>(_ name: String) throws(FormatFlaw) -> Value {
        guard let value = Value(rawValue: try string(name)) else {
            throw .noChoice(name, among: Value.allCases.map(\.rawValue))
        }
        return value
    }
}
