internal import NTAG424Tables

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
    private let hasSpacedTemplate: Bool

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
        hasSpacedTemplate = templates.contains { $0.description.contains(" ") }
        let fields = Set(parameters.joined()).union(["url"])
        self.columns = try ColumnMap(
            columns,
            hint: "write it like --column url=landing; the fields are url and the URL's parameters, such as cmac",
            field: { fields.contains($0) ? $0 : nil })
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

    /// Whether the only column of a table matters by its name, so that its rows are not just lines.
    func needsColumn(_ key: String) -> Bool {
        columns.isNamed(key) || kept.map(ColumnMap.key).contains(key) || parameters.contains([key])
    }

    /// What a resumed job must be given again. It is empty if no column is named.
    var identity: [String] { columns.pairs.map { "\($0.field)=\($0.column)" }.sorted() + kept.map { "keep \($0)" } }

    /// The URL among a text's words. Where a template has a space of its own, only a request counts, since the tap may too.
    func loggedURL(in text: ArraySlice<UInt8>) -> LoggedURL? {
        LoggedURL(in: text, shapes: shapes).flatMap { $0.method == nil && hasSpacedTemplate ? nil : $0 }
    }

    /// Whether a log's column of this name holds a request's headers, in which a client may have put anything.
    static func holdsHeaders(_ key: String) -> Bool {
        ["referer", "referrer", "headers", "useragent"].contains(where: key.contains)
    }
}

extension InputOptions: Subject {
    var listName: String { "urls" }
    var jsonReach: JSONOutline.Reach { .all }

    func evidence(forHeader names: [String]) -> HeaderEvidence? {
        guard !names.contains(where: { ArraySlice($0.utf8).resemblesURL }) else { return nil }
        let keys = names.map(ColumnMap.key)
        let isAskedFor =
            names.contains(where: columns.isNamed) || kept.map(ColumnMap.key).contains(where: keys.contains)
        let hasURL = keys.contains {
            Self.urlNames.contains($0) || (keys.count > 1 && ["url", "uristem"].contains(where: $0.hasSuffix))
        }
        if isAskedFor || hasURL || parameters.contains(where: { $0.allSatisfy(keys.contains) }) {
            return .certain(rank: min(names.count, 2))
        }
        guard names.count == 1, names[0].utf8.count <= 64, names[0].contains(where: \.isLetter) else { return nil }
        let isShort = names[0].split { !$0.isLetter && !$0.isNumber }.count <= 2
        let heading = Self.headings.firstIndex { keys[0].hasSuffix($0) || keys[0].hasSuffix($0 + "s") }
        if isShort, let heading { return .likely(rank: Self.headings.count - heading) }
        return isTable ? .likely(rank: 0) : nil
    }

    /// A tap, one of its fields, a request, or a broken URL at the start.
    func holdsData(_ record: Record) -> Bool {

        guard record.columns.source == .json else {
            return record[0].resemblesURL || record.cells.contains { $0.text.resemblesTap || $0.text.isField }
                || loggedURL(in: record.text) != nil
        }
        // An object's ids may look like a tap's fields, and its other URLs like broken taps.
        return record.cells.indices.contains {
            !Self.holdsHeaders(record.columns.keys[$0]) && (shapes.areHinted(by: record[$0]) || shapes.fit(record[$0]))
        }
    }

    /// A URL with a comma in it is no table, since none of its cells is a tap.
    func isWellCut(_ record: Record) -> Bool {
        guard record.cells.count > 1 else { return record.text.resemblesTap || loggedURL(in: record.text) != nil }
        return record.cells.contains { cell in
            let text = cell.text
            guard text.resemblesURL else {
                let isRequest = LoggedURL.Method(text.prefix { $0 != 0x20 }) != nil && loggedURL(in: text) != nil
                let isQuery = !text.has(UInt8(ascii: "/")) && shapes.fit(text) && !shapes.fit(record.text)
                return isRequest || isQuery || (text.isField && !record.text.resemblesTap)
            }
            let isOneCell = !text.contains(where: CSV.separators.contains)
            return shapes.fit(text) || (text.mayHoldMAC && isOneCell && !shapes.fit(record.text))
        }
    }
}
