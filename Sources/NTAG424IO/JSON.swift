/// A JSON value whose objects keep their order.
package indirect enum JSON: Sendable, Equatable {
    case null
    case bool(Bool)
    case integer(Int)
    case fraction(Double)
    case string(String)
    case array([JSON])
    case object([Member])

    package struct Member: Sendable, Equatable {
        package let name: String
        package var value: JSON

        package init(_ name: String, _ value: JSON) {
            self.name = name
            self.value = value
        }
    }

    /// Members whose value is nil are left out.
    package init(_ members: KeyValuePairs<String, (any JSONConvertible)?>) {
        self = .object(members.compactMap { name, value in value.map { Member(name, $0.json) } })
    }

    package var members: [Member] {
        if case .object(let members) = self { members } else { [] }
    }

    package var items: [JSON] {
        if case .array(let items) = self { items } else { [] }
    }

    /// One object with the members of both.
    package static func + (left: JSON, right: JSON) -> JSON { .object(left.members + right.members) }

    /// Nil for a member that is absent or null.
    package subscript(name: String) -> JSON? {
        members.first { $0.name == name && $0.value != .null }?.value
    }

    /// One line, without spaces.
    package var text: String {
        switch self {
        case .null: "null"
        case .bool(let value): String(value)
        case .integer(let value): String(value)
        case .fraction(let value): value.isFinite ? String(value) : "null"
        case .string(let value): Self.quoted(value)
        case .array(let values): "[\(values.map(\.text).joined(separator: ","))]"
        case .object(let members):
            "{\(members.map { "\(Self.quoted($0.name)):\($0.value.text)" }.joined(separator: ","))}"
        }
    }

    /// An object with a member on each line, for files that people may open. A list of objects has one on each line too.
    package var fileText: [UInt8] {
        let lines = members.map { member in
            guard case .array(let items) = member.value, case .object? = items.first else {
                return "  \(Self.quoted(member.name)): \(member.value.text)"
            }
            return "  \(Self.quoted(member.name)): [\n\(items.map { "    \($0.text)" }.joined(separator: ",\n"))\n  ]"
        }
        return Array("{\n\(lines.joined(separator: ",\n"))\n}\n".utf8)
    }

    private static func quoted(_ value: String) -> String {
        if value.utf8.allSatisfy({ (0x20..<0x7F).contains($0) && $0 != 0x22 && $0 != 0x5C }) { return "\"\(value)\"" }
        var text = "\""
        for scalar in value.unicodeScalars {
            if scalar.steersTerminal {
                text += "\\u" + scalar.value.bigEndianBytes(2).hex
            } else {
                if scalar == "\"" || scalar == "\\" { text += "\\" }
                text.unicodeScalars.append(scalar)
            }
        }
        return text + "\""
    }
}

package protocol JSONConvertible {
    var json: JSON { get }
}

extension JSON: JSONConvertible {
    package var json: JSON { self }
}

extension String: JSONConvertible {
    package var json: JSON { .string(self) }
}

extension Bool: JSONConvertible {
    package var json: JSON { .bool(self) }
}

extension JSONConvertible where Self: FixedWidthInteger {
    package var json: JSON { .integer(Int(self)) }
}

extension Int: JSONConvertible {}

extension UInt32: JSONConvertible {}

extension Int64: JSONConvertible {}

extension UID: JSONConvertible {
    package var json: JSON { .string(description) }
}

extension Array: JSONConvertible where Element: JSONConvertible {
    package var json: JSON { .array(map { $0.json }) }
}

extension Optional where Wrapped: JSONConvertible {
    /// Keeps a member in an object when it has no value.
    package var orNull: JSON { self?.json ?? .null }
}
