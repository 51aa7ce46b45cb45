internal import NTAG424Tables

/// What the columns of a table or of a JSON object mean to a job.
final class RowLayout {
    /// Our name for each column; nil for one whose place --column has given to another.
    let fields: [String?]
    /// The columns that may hold the URL. What a log has of a request's headers may repeat other URLs.
    let candidates: [Int]
    /// The forms whose parameters all have a column.
    let splits: [(form: TapShapes.Form, columns: [Int])]
    /// The column of each name in --keep.
    let kept: [Int?]
    /// The two columns into which a log has split the URL, such as `cs-uri-stem` and `cs-uri-query`.
    private let halves: (path: Int, query: Int)?
    /// A column without a name may hold the method too.
    private let methodColumns: [Int]
    /// `read --json` gives a text or binary record as "tap", beside a null "url".
    private let tapColumn: Int?
    private let options: InputOptions

    init(_ columns: Columns, options: InputOptions) {
        let keys = columns.keys
        let fields = keys.map { options.columns.fields(ofColumn: $0, own: $0).first }
        // In a JSON log the parameters may be the fields of an inner object.
        let leaves = zip(columns.names, fields).map { name, field in
            name.contains(".") && !options.columns.isNamed(name)
                ? name.split(separator: ".").last.map { String($0).foldedName } : field
        }
        let candidates = keys.indices.filter { !InputOptions.holdsHeaders(keys[$0]) }
        let ending = { (ends: [String]) in
            ends.lazy.compactMap { end in candidates.first { keys[$0].hasSuffix(end) } }.first
        }
        self.fields = fields
        self.candidates = candidates
        self.options = options
        tapColumn = columns.source == .json ? keys.firstIndex(of: "tap") : nil
        splits = zip(options.shapes.forms, options.parameters).compactMap { form, parameters in
            let columns = parameters.compactMap { fields.firstIndex(of: $0) ?? leaves.firstIndex(of: $0) }
            return columns.count == parameters.count ? (form, columns) : nil
        }
        kept = options.kept.map { keys.firstIndex(of: ColumnMap.key($0)) }
        halves = ending(["stem", "path", "uri", "url"]).flatMap { path in
            ending(["query", "querystring", "args"]).map { (path, $0) }
        }
        methodColumns = candidates.filter {
            ["method", "verb", "request"].contains(where: keys[$0].contains) || Int(keys[$0]) != nil
        }
    }

    /// The URL in a cell, which may be a log's request or half of the URL.
    func url(at column: Int, of row: Record) -> ArraySlice<UInt8> {
        if let halves, column == halves.path || column == halves.query,
            let whole = row[halves.path].withQuery(row[halves.query])
        {
            return whole
        }
        var text = row[column]
        if text.isEmpty, let tapColumn, fields[column] == "url", row[tapColumn].mayHoldMAC { text = row[tapColumn] }
        return options.loggedURL(in: text)?.url ?? text.withoutPadding
    }

    /// Nil unless the cell has a tap of a known shape.
    func tap(at column: Int, of row: Record) -> ArraySlice<UInt8>? {
        guard row[column].resemblesTap, case let url = url(at: column, of: row), options.shapes.fit(url) else {
            return nil
        }
        return url
    }

    /// A column with a tap that is not the one in the column `own`.
    func otherTap(in row: Record, than own: Int?) -> Int? {
        candidates.first { column in
            guard column != own, let other = tap(at: column, of: row) else { return false }
            let url = own.map { self.url(at: $0, of: row) } ?? []
            return !url.mayHoldMAC || !(other.suffix(url.count) == url || url.suffix(other.count) == other)
        }
    }

    /// Uses the first form whose cells are all filled, since a column such as `enc` may be there for some cards only.
    func joinedURL(of row: Record) -> ArraySlice<UInt8>? {
        let filled = splits.first { $0.columns.allSatisfy { !row[$0].isEmpty } }
        return (filled ?? splits.first).map { $0.form.url($0.columns.map { Array(row[$0].withoutPadding) })[...] }
    }

    /// Whether the row is a log's: a W3C log's, one with a request, or one without a header whose tap is only a path.
    func isOfLog(_ row: Record) -> Bool {
        let hasPath = { self.candidates.contains { self.tap(at: $0, of: row)?.first == UInt8(ascii: "/") } }
        return row.columns.source == .w3cLog || method(of: row) != nil || (row.columns.source == .numbers && hasPath())
    }

    /// Nil unless the row tells of an HTTP request, in a column of methods or in a cell that holds the request.
    func method(of row: Record) -> LoggedURL.Method? {
        for column in methodColumns {
            let word = row[column]
            let isLowerCase = word.count <= 7 && word.first.map { $0 != $0.asciiUppercased } == true
            if let method = LoggedURL.Method(isLowerCase ? word.map(\.asciiUppercased)[...] : word) { return method }
        }
        return candidates.lazy.compactMap { [options] in options.loggedURL(in: row[$0])?.method }.first
    }
}
