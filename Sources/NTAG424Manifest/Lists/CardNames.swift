package import NTAG424IO

package enum CardNames {
    private static let limit: Int = 1_000_000

    /// The UIDs and labels in a file: one on each line, or a column or JSON field of them.
    package static func read(path: String, columns: ColumnMap) throws(NTAGError) -> (
        names: [String], warnings: [String]
    ) {
        let hint = "nothing was changed; give a UID or a label on each line, or CSV or JSON with a uid or a label field"
        var count = 0
        let file = try EntryFile(path, hint: hint, columns: columns, lineField: "label")
        let names = try file.all { (entry) throws(FormatFlaw) in
            count += 1
            guard count <= limit else { throw FormatFlaw("it names over \(limit) cards") }
            if let uid = try entry.uid() { return uid.description }
            guard let label = try entry.label() else { throw entry.flaw("it has neither a uid nor a label") }
            return label
        }
        return (names, file.warnings)
    }
}
