/// Says which of a file's columns or JSON fields hold which of ours, where the file has other names for them.
package struct ColumnMap: Sendable {

    package private(set) var pairs: [(field: String, column: String)] = []
    private var synonyms: [[String]] = []

    /// - Parameters:
    ///   - assignments: Each is FIELD=NAME.
    ///   - fields: Ours, folded.
    ///   - synonyms: The spellings of each field that has several.
    ///   - hint: Goes with an assignment that cannot be read.
    package init(
        _ assignments: [String], fields: Set<String>, synonyms: [[String]] = [], hint: String
    )
        throws(NTAGError)
    {
        self.synonyms = synonyms
        for assignment in assignments {
            let field = String(assignment.prefix { $0 != "=" }).foldedName
            let column = String(assignment.drop { $0 != "=" }.dropFirst()).trimmed
            guard fields.contains(field), !column.isEmpty else {
                throw NTAGError(
                    .usage, "--column takes FIELD=NAME, with one of our fields first and the file's name for it second",
                    hint: hint)
            }
            guard !pairs.contains(where: { isSame(field: $0.field, field) }), !isNamed(column) else {
                throw NTAGError(.usage, "--column names a field or a column twice", hint: "give each once")
            }
            pairs.append((field, column))
        }
    }

    /// Our name for a column, folded. Nil if another column has taken its place.
    package func field(for column: String) -> String? {
        if let pair = pairs.first(where: { Self.key($0.column) == Self.key(column) }) { return pair.field }
        let own = column.foldedName
        return pairs.contains { isSame(field: $0.field, own) } ? nil : own
    }

    package func isNamed(_ column: String) -> Bool { pairs.contains { Self.key($0.column) == Self.key(column) } }

    private func isSame(field left: String, _ right: String) -> Bool {
        left == right || synonyms.contains { $0.contains(left) && $0.contains(right) }
    }

    /// What two spellings of a name have in common. A name such as `#` has nothing left once it is folded.
    package static func key(_ column: String) -> String {
        column.foldedName.isEmpty ? column.trimmed : column.foldedName
    }
}
