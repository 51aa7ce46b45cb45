internal import NTAG424IO

/// Says which of a file's columns or JSON fields hold which of ours, where the file has other names for them.
package struct ColumnMap: Sendable {
    private var pairs: [(field: String, column: String)] = []

    /// - Parameter assignments: Each is FIELD=NAME.
    package init(_ assignments: [String] = []) throws(NTAGError) {
        for assignment in assignments {
            let field = String(assignment.prefix { $0 != "=" }).foldedName
            let column = String(assignment.drop { $0 != "=" }.dropFirst()).trimmedOfSpace
            guard FieldNames.all.contains(field), !column.isEmpty else {
                throw NTAGError(
                    .usage, "--column takes FIELD=NAME, with one of our fields first and the file's name for it second",
                    hint:
                        "write it like --column uid=cid; fields are uid, label, url, link, k0 to k4 and those of an export"
                )
            }
            guard
                !pairs.contains(where: {
                    Self.isSame(field: $0.field, field) || Self.key($0.column) == Self.key(column)
                })
            else { throw NTAGError(.usage, "--column names a field or a column twice", hint: "give each once") }
            pairs.append((field, column))
        }
    }

    package static let none: ColumnMap = ColumnMap(pairs: [])

    private init(pairs: [(field: String, column: String)]) {
        self.pairs = pairs
    }

    /// Our name for a column, folded. Nil if another column has taken its place.
    func field(for column: String) -> String? {
        if let pair = pairs.first(where: { Self.key($0.column) == Self.key(column) }) { return pair.field }
        let own = column.foldedName
        return pairs.contains { Self.isSame(field: $0.field, own) } ? nil : own
    }

    func isNamed(_ column: String) -> Bool { pairs.contains { Self.key($0.column) == Self.key(column) } }

    /// - Parameter fields: What `field(for:)` has made of all the file's columns.
    func checkAllFound(among fields: some Sequence<String?>) throws(FormatFlaw) {
        guard let lacking = pairs.first(where: { !fields.contains($0.field) }) else { return }
        throw FormatFlaw("it has no column \"\(lacking.column.prefix(24))\", which --column names for \(lacking.field)")
    }

    private static func isSame(field left: String, _ right: String) -> Bool {
        left == right || FieldNames.synonyms.contains { $0.contains(left) && $0.contains(right) }
    }

    /// A name such as `#` has nothing left once it is folded.
    private static func key(_ column: String) -> String {
        column.foldedName.isEmpty ? column.trimmedOfSpace : column.foldedName
    }
}
