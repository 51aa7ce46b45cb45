/// Says which of a file's columns or JSON fields hold which of ours, where the file has other names for them.
package struct ColumnMap: Sendable {
    package private(set) var pairs: [(field: String, column: String)] = []

    package init() {}

    /// One column may hold several fields, as for a tag that has one key for both jobs.
    ///
    /// - Parameters:
    ///   - assignments: Each is FIELD=NAME.
    ///   - hint: Goes with an assignment that cannot be read.
    ///   - field: Our name for a folded name, or nil if it is none of our fields.
    package init(_ assignments: [String], hint: String, field: (String) -> String?) throws(NTAGError) {
        for assignment in assignments {
            let parts = assignment.cut(at: "=")
            guard let field = field(parts.front.foldedName), let column = parts.back?.trimmed, !column.isEmpty else {
                throw NTAGError(
                    .usage, "--column takes FIELD=NAME, with one of our fields first and the file's name for it second",
                    hint: hint)
            }
            guard !pairs.contains(where: { $0.field == field }) else {
                throw NTAGError(.usage, "--column names a field twice", hint: "give each once")
            }
            pairs.append((field, column))
        }
    }

    /// The fields that a column holds: those that are assigned to it, or else its own unless another column has that.
    ///
    /// - Parameters:
    ///   - key: The column's name, as `key(_:)` gives it.
    ///   - own: The field that this name stands for.
    package func fields(ofColumn key: String, own: String) -> [String] {
        let assigned = pairs.filter { Self.key($0.column) == key }.map(\.field)
        return !assigned.isEmpty || pairs.contains { $0.field == own } ? assigned : [own]
    }

    package func isNamed(_ column: String) -> Bool { pairs.contains { Self.key($0.column) == Self.key(column) } }

    /// What two spellings of a name have in common. A name such as `#` has nothing left once it is folded.
    package static func key(_ column: String) -> String {
        let folded = column.foldedName
        return folded.isEmpty ? column.trimmed : folded
    }
}

extension String {
    /// A column's name for a message, cut short so that it cannot be a key.
    package var quotedName: String { "\"\(prefix(24))\"" }
}
