internal import NTAG424IO

/// The rows of a CSV file below its header, as entries.
struct Table {
    private static let rowLimit: Int = 64 << 10
    /// A header has one of these cells; what stands above it is a title.
    private static let headerNames: Set<String> = Set(
        FieldNames.uid + FieldNames.url + FieldNames.boltBase + FieldNames.key(.master) + ["link"])
    /// A title may hold these too, so they make a header only where no row has one of the others.
    private static let labelNames: Set<String> = Set(FieldNames.label)

    var rows: CSV.Rows
    /// Our name for each column.
    private let fields: [String?]

    /// - Parameter text: The start of the file.
    init(_ text: [UInt8], columns: ColumnMap, lineField: String?) throws(FormatFlaw) {
        var mentionsLNbits = false
        let header = CSV.findHeader(in: text[...], lengthLimit: Self.rowLimit) { cells in
            let cells = cells.map(String.init(utf8:))
            let names = Set(cells.compactMap(columns.field))
            if names.contains("dailytxlimit") { mentionsLNbits = true }
            guard !names.isDisjoint(with: Self.headerNames) || cells.contains(where: columns.isNamed) else {
                return mentionsLNbits || names.isDisjoint(with: Self.labelNames) ? 0 : 1
            }
            return 1 + names.intersection(FieldNames.all).count
        }
        fields = header?.cells.map { columns.field(for: String(utf8: $0)) } ?? [lineField ?? "uid"]
        try columns.checkAllFound(among: header == nil ? [] : fields)
        if let header {
            rows = header.rows
            let isCertain = lineField == nil && fields.contains { $0.map(Self.headerNames.contains) == true }
            try Self.checkOnlyTitle(in: text, above: header, isCertain: isCertain)
            let known = fields.compactMap { $0 }.filter(FieldNames.all.contains)
            guard Set(known).count == known.count else { throw FormatFlaw("line \(rows.line): a column occurs twice") }
        } else if lineField != nil {
            // No text holds this separator, so a comma stays in its label.
            rows = CSV.Rows(text[...], separator: 0, lengthLimit: Self.rowLimit)
        } else if let first = CSV.findHeader(in: text.trimmed, lengthLimit: Self.rowLimit),
            first.cells.first.flatMap({ UID(String(utf8: $0)) }) != nil
        {
            rows = CSV.Rows(text[...], separator: first.separator, lengthLimit: Self.rowLimit)
        } else if mentionsLNbits {
            throw FormatFlaw("LNbits' CSV export holds no UIDs and no keys; use the JSON of /boltcards/api/v1/cards")
        } else if String(utf8: text.trimmed.prefix(16)).resemblesLink {
            throw FormatFlaw(
                "it starts with a link; \(command: "give one link to --link, or ")put a line \"link\" above a list of them"
            )
        } else {
            throw FormatFlaw(
                "it is neither JSON nor CSV with a header that names a uid, label, url, link or k0 column; "
                    + "\(command: "--column says what other names stand for", library: "rename its columns")")
        }
    }

    /// Passing over a card would lose it in silence, as where two files have been joined.
    ///
    /// - Parameter isCertain: False if the header could be a row of labels. A title must then have fewer cells than it,
    ///   or an empty row below.
    private static func checkOnlyTitle(in text: [UInt8], above header: CSV.Header, isCertain: Bool) throws(FormatFlaw) {
        var rows = CSV.Rows(text[...], separator: header.separator, lengthLimit: rowLimit)
        let (width, line) = (header.cells.count { !$0.isEmpty }, header.rows.line)
        while let cells = try rows.next()?.filter({ !$0.isEmpty }), rows.line < line {
            let hasUID = cells.contains { UID(String(utf8: $0))?.bytes.first == 0x04 }
            let isLikeRow = !isCertain && cells.count >= width && cells.first?.starts(with: "sep=".utf8) == false
            guard hasUID || (isLikeRow && rows.line == line - 1) else { continue }
            throw FormatFlaw(
                "line \(rows.line) may be a card, but stands above the header in line \(line); put the header first")
        }
    }

    /// Nil at the end of the text so far.
    mutating func nextRow() throws(FormatFlaw) -> Entry? {
        guard let row = try rows.next() else { return nil }
        let cells = try row.map { (cell) throws(FormatFlaw) in
            guard let text = TextEncoding.strictUTF8(cell) else { throw .notUTF8 }
            return CSV.unescaped(text.trimmedOfSpace)
        }
        guard cells.dropFirst(fields.count).allSatisfy(\.isEmpty) else {
            throw FormatFlaw("line \(rows.line) has more cells than the header; quote a cell that holds the separator")
        }
        return Entry(place: "line \(rows.line)", named: zip(fields, cells).map { ($0, .string($1)) })
    }
}

extension FormatFlaw {
    static let notUTF8: FormatFlaw = FormatFlaw("it is not UTF-8; save it as \"CSV UTF-8\"")
}
