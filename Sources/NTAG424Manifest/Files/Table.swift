internal import NTAG424IO

/// The rows of a CSV file, as entries.
struct Table {
    static let rowLimit: Int = 64 << 10
    /// How far down a header is looked for that is not near the top, as in a sorted sheet.
    private static let lineLimit: Int = 10_000
    /// A header has one of these cells.
    static let headerNames: Set<String> = FieldNames.keys.union(
        FieldNames.uid + FieldNames.url + FieldNames.boltBase + ["link"])
    /// A title may hold these too, so they make a header only where no row has one of the others.
    static let labelNames: Set<String> = Set(FieldNames.label)

    var rows: CSV.Rows
    var remarks: Remarks = Remarks()
    /// In a file of names, the cells that were taken for a header, a title or a comment. Only the registry can tell
    /// whether one of them is a card's label.
    private(set) var passedOver: [(text: String, line: Int)] = []
    let labels: LabelUse
    /// Our name for each column.
    let fields: [String?]
    let uidColumn: Int?
    private let columns: ColumnMap
    private let hasHeader: Bool

    /// - Parameter text: The start of the file.
    init(_ text: [UInt8], columns: ColumnMap, labels: LabelUse) throws(FormatFlaw) {
        let firstLines = text.prefix(4096).split(separator: 0x0A).prefix(10).map { String(utf8: $0.trimmed) }
        guard
            !firstLines.dropFirst().contains(where: {
                ["[", "{", "[{"].contains($0) || $0.hasPrefix("{\"") || $0.hasPrefix("[{\"")
            })
        else { throw FormatFlaw("it has text above its JSON; remove that") }
        var mentionsLNbits = false
        func score(_ row: [[UInt8]]) -> Int {
            guard !row.contains(where: { $0.count >= 14 && $0.starts(with: "04".utf8) }) else { return 0 }
            let cells = row.map(String.init(utf8:))
            let names = Set(cells.compactMap(columns.field))
            if names.contains("dailytxlimit") { mentionsLNbits = true }
            let isCertain = !names.isDisjoint(with: Self.headerNames) || cells.contains(where: columns.isNamed)
            // A comment may name the columns too, and is the header only where there is no other.
            guard !SkippedRow.isComment(cells) else { return isCertain ? 1 : 0 }
            guard isCertain else { return mentionsLNbits || names.isDisjoint(with: Self.labelNames) ? 0 : 2 }
            return 2 + names.intersection(FieldNames.all).count
        }
        let header =
            CSV.findHeader(in: text[...], lengthLimit: Self.rowLimit, score: score)
            ?? CSV.findHeader(in: text[...], lengthLimit: Self.rowLimit, lineLimit: Self.lineLimit, score: score)
        fields = header?.cells.map { columns.field(for: String(utf8: $0)) } ?? [labels == .nameCards ? "label" : "uid"]
        uidColumn = fields.firstIndex { $0.map(FieldNames.uid.contains) == true }
        self.columns = columns
        self.labels = labels
        hasHeader = header != nil
        try columns.checkAllFound(among: header == nil ? [] : fields)
        if let header {
            rows = header.rows
            let known = fields.compactMap { $0 }.filter(FieldNames.all.contains)
            if let name = known.first(where: { name in known.count { $0 == name } > 1 }) {
                throw FormatFlaw("line \(rows.line): the column \(name) occurs twice")
            }
            try readLines(above: header, in: text)
            passOver(header: header.cells.map { String(utf8: $0).trimmed }, in: header.rows.line)
        } else if labels == .nameCards {
            // No text holds this separator, so a comma stays in its label.
            rows = CSV.Rows(text[...], separator: 0, lengthLimit: Self.rowLimit)
        } else if let first = CSV.findHeader(in: text[...], lengthLimit: Self.rowLimit, score: Self.mayBeCard),
            first.cells.first.flatMap({ UID(String(utf8: $0).asHexCell) }) != nil
        {
            rows = CSV.Rows(text[...], separator: first.separator, lengthLimit: Self.rowLimit)
        } else if mentionsLNbits {
            throw FormatFlaw("LNbits' CSV export holds no UIDs and no keys; use the JSON of /boltcards/api/v1/cards")
        } else if String(utf8: text.trimmed.prefix(16)).resemblesLink {
            throw FormatFlaw(
                "it starts with a link; put a line \"link\" above a list of them"
            )
        } else {
            throw FormatFlaw(
                "it is neither JSON nor CSV with a header that names a uid, label, url, link or k0 column; "
                    + "rename its columns")
        }
    }

    private static func mayBeCard(_ row: [[UInt8]]) -> Int {
        SkippedRow(row.map(String.init(utf8:))) == nil && row.contains { $0.contains { !",;|".utf8.contains($0) } }
            ? 1 : 0
    }

    /// Nil at the end of the text so far. A line that is no card gives an entry without fields.
    mutating func nextRow() throws(FormatFlaw) -> Entry? {
        guard let cells = try Self.nextCells(of: &rows) else { return nil }
        let place = "line \(rows.line)"
        // A UID shows a card at once, and that is the usual row of a long file.
        let startsLikeUID =
            uidColumn.flatMap { cells.dropFirst($0).first }.map {
                $0.hasPrefix("04") || Hex.decode($0.utf8)?.count == 7
            } == true
        if !startsLikeUID || SkippedRow.isComment(cells), try isNoCard(cells, at: place) {
            return Entry(place: place, named: [])
        }
        guard cells.dropFirst(fields.count).allSatisfy(\.isEmpty) else {
            throw FormatFlaw(
                hasHeader
                    ? "\(place) has more cells than the header; quote a cell that holds the separator"
                    : "\(place) has several cells, and no header names them; put one first, such as uid,label")
        }
        let entry = Entry(place: place, named: zip(fields, cells).map { ($0, .string($1)) })
        guard !entry.fields.isEmpty else { throw entry.flaw("it has nothing in the columns that are read") }
        for (field, cell) in zip(fields, cells) {
            if let field, let flaw = cell.cellFlaw, FieldNames.all.contains(field) {
                throw entry.flaw("its \(field) holds \(flaw)")
            }
            if cell.utf8.drop(while: { $0 != 0x0A }).contains(rows.separator) { try checkHoldsNoRow(cell, at: place) }
        }
        return entry
    }

    static func nextCells(of rows: inout CSV.Rows) throws(FormatFlaw) -> [String]? {
        guard let row = try rows.next() else { return nil }
        guard !rows.hasStrayQuote else {
            throw FormatFlaw(
                "line \(rows.line) has a lone quote, which would join cells or rows; if it is a ditto mark, write the value out"
            )
        }
        return try row.map(String.init(validatingCell:)).map { CSV.unescaped($0.trimmed) }
    }

    mutating func passOver(_ cells: [String], in line: Int) {
        if labels == .nameCards { passedOver += cells.filter { !$0.isEmpty }.map { ($0, line) } }
    }

    /// A header of several cells is no name.
    private mutating func passOver(header cells: [String], in line: Int) {
        if cells.count(where: { !$0.isEmpty }) == 1 { passOver(cells, in: line) }
    }

    /// Two stray quotes make one cell of the rows between them.
    private mutating func checkHoldsNoRow(_ cell: String, at place: String) throws(FormatFlaw) {
        for line in cell.utf8.split(separator: 0x0A).dropFirst() {
            let cells = line.split(separator: rows.separator, omittingEmptySubsequences: false)
                .map { String(utf8: $0).trimmed }
            guard !showsCard(cells) else {
                throw FormatFlaw("\(place) has a quoted cell that goes on over another card's row; remove the quotes")
            }
            passOver(cells, in: rows.line)
        }
        remarks.note("a quoted cell goes on over the next line; if that is a row, remove the quotes", at: place)
    }

    /// A line that would do as a row is never passed over on a guess. Files that were joined repeat their header, and
    /// under another header the rows below would be misread.
    private mutating func isNoCard(_ cells: [String], at place: String) throws(FormatFlaw) -> Bool {
        let aside = SkippedRow(cells)
        guard aside != .filler else {
            passOver(cells, in: rows.line)
            return true
        }
        let names = cells.map(columns.field)
        let doubt = { (kind: String) in
            FormatFlaw("\(place) may be \(kind) or a card; remove the line, or give such a label in a JSON file")
        }
        if hasHeader, names.filter({ $0 != "" }) == fields.filter({ $0 != "" }), zip(names, fields).allSatisfy(==) {
            if labels == .makeRows && isOnlyLabel(cells) && cells.count == 1 { throw doubt("the header again") }
            passOver(header: cells, in: rows.line)
            return true
        }
        if let aside {
            let kind = aside == .total ? "a total" : "a comment"
            // The words of a total or a comment may be a label, if they stand in its column.
            let label = zip(fields, cells).first { field, cell in !cell.isEmpty && Self.labelNames.contains(field ?? "")
            }
            let isLabelledCard = showsCard(cells) && label != nil && (aside == .total || label?.1 == cells.first)
            let isLoneLabel = aside == .total && labels != .needCards && isOnlyLabel(cells)
            if isLoneLabel && labels == .nameCards { return false }
            guard !isLabelledCard && !isLoneLabel else { throw doubt(kind) }
            remarks.note("it is taken for \(kind), and not for a card", at: place)
            passOver(cells, in: rows.line)
            return true
        }
        let known = names.compactMap { $0 }.filter { Self.headerNames.contains($0) || Self.labelNames.contains($0) }
        guard hasHeader, known.count >= min(2, cells.count { !$0.isEmpty }) else { return false }
        throw FormatFlaw("\(place) is another header, with other columns; give the joined files one by one")
    }
}
