internal import NTAG424IO

/// What a job has been told about its input.
struct InputOptions: Sendable {
    /// A column with one of these names holds the URL, even if others hold taps too. The first is the surest.
    static let urlNames: [String] = ["url", "uri", "link", "lnurlw", "lnurl"]
    /// Alone on a line, such a word is a header, and so is one with another word before it.
    private static let headings: [String] = urlNames + ["tap", "scan"]

    let shapes: TapShapes
    let columns: ColumnMap
    /// The columns that each verdict repeats.
    let kept: [String]
    var isDryRun: Bool = false
    /// Whether the file's name says that it is a table, so that a lone word on its first line is a header.
    let isTable: Bool
    /// The parameters of each of the shapes' forms, folded.
    let parameters: [[String]]

    /// - Parameters:
    ///   - templates: Those of the profile's key sets.
    ///   - columns: Each is FIELD=NAME.
    ///   - kept: Names of columns.
    ///   - path: That of the input.
    init(templates: [URLTemplate] = [], columns: [String] = [], kept: [String] = [], path: String = "-")
        throws(NTAGError)
    {
        shapes = TapShapes(templates: templates)
        parameters = shapes.forms.map { $0.parameters.map(\.foldedName) }
        self.columns = try ColumnMap(
            columns, fields: Set(parameters.joined()).union(["url"]),
            hint: "write it like --column url=landing; the fields are url and the URL's parameters, such as cmac")
        guard columns.count < 2 || !self.columns.pairs.contains(where: { $0.field == "url" }) else {
            throw NTAGError(.usage, "--column names both the url and a parameter", hint: "give one or the other")
        }
        guard !kept.contains(""), Set(kept.map(ColumnMap.key)).count == kept.count else {
            throw NTAGError(.usage, "--keep has a name that is empty or repeated", hint: "write it like --keep id,time")
        }
        self.kept = kept
        isTable = [".csv", ".tsv"].contains(where: path.lowercased().hasSuffix)
    }

    var namesColumns: Bool { !kept.isEmpty || !columns.pairs.isEmpty }

    /// What a resumed job must be given again. It is empty if no column is named.
    var identity: [String] { columns.pairs.map { "\($0.field)=\($0.column)" }.sorted() + kept.map { "keep \($0)" } }

    /// Whether these cells have a name that only a header would have.
    func isHeader(_ cells: [[UInt8]]) -> Bool {
        guard !cells.contains(where: { $0[...].resemblesTap || $0[...].resemblesURL }) else { return false }
        let names = cells.map { String(utf8: $0) }
        let keys = names.map(ColumnMap.key)
        if names.contains(where: columns.isNamed) || kept.map(ColumnMap.key).contains(where: keys.contains) {
            return true
        }
        if parameters.contains(where: { $0.allSatisfy(keys.contains) }) { return true }
        guard cells.count == 1 else { return keys.contains { Self.urlNames.contains($0) || $0.hasSuffix("url") } }
        let words = names[0].split { !$0.isLetter && !$0.isNumber }
        return words.count <= 2 && Self.headings.contains { keys[0].hasSuffix($0) || keys[0].hasSuffix($0 + "s") }
    }
}
