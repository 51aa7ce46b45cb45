/// Typed access to the members of an object. A member that is absent or of another type is a flaw, never a default.
extension JSON {
    package func member(_ name: String) throws(FormatFlaw) -> JSON {
        guard let value = self[name] else { throw FormatFlaw("\"\(name)\" is missing") }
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
        else { throw FormatFlaw("\"\(name)\" is no whole number from \(range.lowerBound) to \(range.upperBound)") }
        return value
    }

    package func array(_ name: String) throws(FormatFlaw) -> [JSON] {
        guard case .array(let values) = try member(name) else { throw FormatFlaw("\"\(name)\" is no list") }
        return values
    }

    package func strings(_ name: String) throws(FormatFlaw) -> [String] {
        try array(name).map { (item) throws(FormatFlaw) in try JSON.object([Member(name, item)]).string(name) }
    }

    package func bytes(_ name: String, count: Int? = nil) throws(FormatFlaw) -> [UInt8] {
        guard let bytes = Hex.decode(try string(name).utf8), count == nil || bytes.count == count else {
            throw FormatFlaw("\"\(name)\" is not \(count.map { "\(2 * $0) hex digits" } ?? "hex")")
        }
        return bytes
    }

    package func uid(_ name: String) throws(FormatFlaw) -> UID {
        guard let uid = UID(try string(name)) else { throw FormatFlaw("\"\(name)\" is no UID of 14 hex digits") }
        return uid
    }

    package func choice<Value: RawRepresentable<String> & CaseIterable>(_ name: String) throws(FormatFlaw) -> Value {
        guard let value = Value(rawValue: try string(name)) else {
            throw FormatFlaw("\"\(name)\" is none of \(Value.allCases.map(\.rawValue).joined(separator: ", "))")
        }
        return value
    }

    /// Nil if the member is absent; a flaw if it is there and wrong.
    package func optional<Value>(_ name: String, _ read: (String) throws -> Value) rethrows -> Value? {
        self[name] == nil ? nil : try read(name)
    }

    /// The members of this object that have another value in `actual`. Letter case does not count, and null is absence.
    package func members(unlike actual: JSON) -> [Member] {
        members.filter { $0.value.text.uppercased() != actual[$0.name].orNull.text.uppercased() }
    }

    /// Throws unless `actual` has every member of this object, in either case, so that nothing that is expected goes unchecked.
    package func check(against actual: JSON, ignoring ignored: Set<String>) throws(FormatFlaw) {
        if let member = members(unlike: actual).first(where: { !ignored.contains($0.name) }) {
            throw FormatFlaw("\"\(member.name)\" \(actual[member.name] == nil ? "was not produced" : "differs")")
        }
    }

    /// Refuses a file from a later release, whose fields might mean something that this release would miss.
    @discardableResult
    package func format(upTo newest: Int) throws(FormatFlaw) -> Int {
        guard case .object = self else { throw FormatFlaw("it is no JSON object") }
        let format = try integer("format", in: 1...Int.max)
        guard format <= newest else {
            throw FormatFlaw("it has format \(format), from a later release, and this one reads up to \(newest)")
        }
        return format
    }
}
