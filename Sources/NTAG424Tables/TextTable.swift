/// How the lines of a file are cut into cells, and what those are called.
struct TextTable {
    static let lines: TextTable = TextTable(separator: nil, columns: .single)
    /// No total is longer, and no header that is told by its words alone.
    private static let remarkLength: Int = 200

    /// Nil if each line is one cell.
    let separator: UInt8?
    private(set) var columns: Columns

    /// Reads the row that begins with this line.
    ///
    /// - Parameters:
    ///   - line: Where the line lies in `text`.
    ///   - text: As far as a quoted cell may go on.
    ///   - mayGrow: Whether more of that text is to come.
    /// - Returns: Nil if only more text can tell where the row ends.
    func record(at line: Range<Int>, in text: ArraySlice<UInt8>, mayGrow: Bool, about subject: any Subject) -> Record? {
        let separator = columns.source == .w3cLog && text[line].has(0x09) ? 0x09 : separator
        let row = CSV.Row(text[line.lowerBound...], separator: separator)
        let whole = Record(text: text[line.lowerBound..<row.end], columns: columns, cells: row.cells)
        guard row.isOpen || row.hasOddQuotes || row.end > line.upperBound else { return whole }

        let width = columns.names.count
        let bare = { Record(text: $0, columns: columns, cells: Self.bareCells(of: $0, at: separator)) }
        let lines = whole.text.split(whereSeparator: \.isLineBreak).map(bare)
        let swallowsRow = row.cells.flatMap { $0.text.split(whereSeparator: \.isLineBreak).dropFirst() }.map(bare)
            .contains { ($0.cells.count > 1 || width == 1) && subject.holdsData($0) }
        if row.isOpen && mayGrow && !swallowsRow { return nil }
        let fitsOnlyQuoted = row.cells.count == width && !lines.contains { $0.cells.count == width }
        guard row.isOpen || (!fitsOnlyQuoted && (row.hasOddQuotes || swallowsRow)) else { return whole }
        // The line is a row by itself. If its quotes cannot all be text, the last quoted cell ends with the line.
        let cells = lines[0].cells.count == width ? lines[0].cells : CSV.Row(text[line], separator: separator).cells
        return Record(text: text[line], columns: columns, cells: cells, hasLoneQuote: true)
    }

    /// Says what the record is. A header that comes again with its columns in another order counts from there on.
    mutating func role(of record: Record, about subject: any Subject) -> Record.Role {
        if record.number == columns.line { return .header }
        if record.isComment { return .comment }
        if subject.holdsData(record) { return .row }
        if record.isFiller { return .filler }
        let isShort = record.text.count <= Self.remarkLength
        if isShort && record.isTotal { return .total }
        if record.number < columns.line { return .title }
        guard columns.source == .header else {
            guard isShort, case .certain = subject.evidence(forHeader: record.texts) else { return .row }
            return .header
        }
        guard record[0].isEmpty || columns.keys.contains(ColumnMap.key(String(utf8: record[0]))) else { return .row }
        let next = Columns(record.texts, source: .header, line: columns.line)
        let named = { (columns: Columns) in columns.keys.filter { Int($0) == nil }.sorted() }
        guard named(next) == named(columns) else { return .row }
        columns = next
        return .header
    }

    /// Cuts a line at every separator, also inside quotes.
    static func bareCells(of line: ArraySlice<UInt8>, at separator: UInt8?) -> [Record.Cell] {
        line.split(separator: separator ?? 0x0A, omittingEmptySubsequences: false).map { part in
            let row = CSV.Row(part, separator: nil)
            return row.isOpen ? Record.Cell(text: part.withoutPadding) : row.cells[0]
        }
    }
}

extension TextTable {
    private static let fieldsDirective: [UInt8] = Array("#Fields:".utf8)

    /// Nil unless the line names the columns of a W3C log.
    init?(directive line: ArraySlice<UInt8>, number: Int) {
        guard line.first == UInt8(ascii: "#"), line.starts(with: Self.fieldsDirective) else { return nil }
        let names = line.dropFirst(Self.fieldsDirective.count).split(whereSeparator: \.isASCIISpace)
        self.init(separator: 0x20, columns: Columns(names.map { String(utf8: $0) }, source: .w3cLog, line: number))
    }
}
