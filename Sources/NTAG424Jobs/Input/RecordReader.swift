internal import NTAG424IO

/// Cuts batches of lines into records, in whichever form the input proves to have.
struct RecordReader {
    /// How many lines a quoted cell may take.
    private static let reach: Int = 20
    /// A longer line is no lone header.
    private static let headerLength: Int = 32

    private let options: InputOptions
    /// Nil until a line has told.
    private(set) var form: InputForm?
    private var batch: LineReader.Batch = LineReader.Batch()
    private var index: Int = 0
    /// Lines that cannot be read without those of the next batch: a header, or a row whose quoted cell is still open.
    private var carried: LineReader.Batch = LineReader.Batch()

    init(options: InputOptions, form: InputForm?) {
        self.options = options
        self.form = form
    }

    /// Goes on to the next batch, and drops a header and the title above it.
    ///
    /// - Returns: The number of the last line that it has dropped.
    mutating func load(_ next: LineReader.Batch) -> Int? {
        batch = next
        index = 0
        if !carried.lines.isEmpty {
            carry(from: 0)
            carried.isLast = next.isLast
            batch = carried
            index = 0
            carried = LineReader.Batch()
        }
        guard form == nil else { return nil }
        let lines = batch.lines.lazy.map { [text = batch.text] in text[$0].withoutPadding }
        var found = InputForm.find(in: lines, options: options)
        if found == nil {
            let start = Array(lines.prefix(InputForm.titleLimit))
            let canWait = !batch.isLast && start.count < InputForm.titleLimit
            if canWait && start.contains(where: { InputForm.mayBeHeader($0, options: options) }) {
                carry(from: 0)
                return nil
            }
            found = InputForm.settle(start, options: options)
        }
        form = found?.0
        let heading = batch.numbers.prefix(found?.heading ?? 0)
        batch.removeFirst(heading.count)
        return heading.last
    }

    /// The batch, if each of its lines is a bare URL. That is far quicker than making records.
    mutating func takePlainLines() -> LineReader.Batch? {
        guard case .lines = form else { return nil }
        let isPlain = batch.text.withUnsafeBufferPointer { text in
            batch.lines.allSatisfy {
                (UInt8(ascii: "(")...UInt8(ascii: "z")).contains(text[$0.lowerBound]) && text[$0.upperBound - 1] < 0x80
                    && $0.count > Self.headerLength
            }
        }
        guard isPlain else { return nil }
        defer { batch = LineReader.Batch() }
        return batch
    }

    /// The next records of the batch, with their lines' numbers. Empty after the last.
    mutating func take(_ limit: Int) -> [(number: Int, record: Record)] {
        var records: [(number: Int, record: Record)] = []
        while index < batch.lines.count && records.count < limit {
            let number = batch.numbers[index]
            if let record = nextRecord() { records.append((number, record)) }
        }
        if records.isEmpty { batch = LineReader.Batch() }
        return records
    }

    /// Nil for a line that is none: an empty row, or a header.
    private mutating func nextRecord() -> Record? {
        let whole = batch.text[batch.lines[index]]
        let line = whole.withoutPadding
        index += 1
        guard whole.count <= URLTemplate.tapLengthLimit else { return .flaw("the line is longer than 64 KiB") }
        switch form {
        case .list:
            return Record(line: line)
        case _ where line.isEmpty:
            return nil
        case .table(let table):
            return row(of: table)
        case .log where line.first != UInt8(ascii: "{"):
            if let request = line.request { return .line(url: request.isLook ? [] : request.target, text: line) }
            return options.shapes.areHinted(by: line)
                ? .flaw("the line of the log holds no request") : .line(url: [], text: line)
        case .lines(let header) where line.count <= Self.headerLength && ColumnMap.key(String(utf8: line)) == header:
            return nil
        default:
            return Record(line: line)
        }
    }

    private mutating func row(of table: InputForm.Table) -> Record? {
        guard let cells = cells(from: index - 1, of: table), cells.contains(where: { !$0.isEmpty }) else { return nil }
        if let next = table.headed(by: cells, options: options) {
            form = .table(next)
            return nil
        }
        guard table.urlColumn == nil || cells.count > 1 else { return Record(line: cells[0][...]) }
        return .row(Row(names: table.names, cells: cells))
    }

    /// Reads a row, which may span lines. Nil if it has been carried over to the next batch.
    private mutating func cells(from first: Int, of table: InputForm.Table) -> [[UInt8]]? {
        let start = start(ofLine: first)
        let reach = min(index + Self.reach, batch.lines.count)
        let line = batch.text[start..<batch.lines[first].upperBound]
        for last in first..<reach {
            var rows = CSV.Rows(batch.text[start..<batch.lines[last].upperBound], separator: table.separator)
            guard let cells = try? rows.next() else { continue }
            // Stray quotes, such as ditto marks, must not swallow the taps between them.
            let isJoined = last > first || cells.count < table.names.count
            guard !isJoined || !cells.contains(where: { Self.holdsRow($0[...], separator: table.separator) }) else {
                return Self.bareCells(of: line, in: table)
            }
            index = last + 1
            return cells
        }
        guard reach < index + Self.reach && !batch.isLast else { return Self.bareCells(of: line, in: table) }
        carry(from: first)
        return nil
    }

    /// Whether a quoted cell has a tap in it, or a tap's field, and goes on past the end of that one's cell.
    private static func holdsRow(_ cell: ArraySlice<UInt8>, separator: UInt8) -> Bool {
        let parts = cell.split(omittingEmptySubsequences: false) { $0 == separator || $0 == 0x0A }
        let isField = { (part: ArraySlice<UInt8>) in part.mayHoldMAC && Hex.decode(part.trimmed) != nil }
        return parts.count > 1 && parts.contains { $0.resemblesTap || (cell.contains(separator) && isField($0)) }
    }

    /// Splits a line whose quotes do not pair up. They are taken for text if that gives the header's number of cells.
    private static func bareCells(of line: ArraySlice<UInt8>, in table: InputForm.Table) -> [[UInt8]] {
        let parts = line.split(separator: table.separator, omittingEmptySubsequences: false)
        if parts.count != table.names.count {
            var rows = CSV.Rows(line + "\"".utf8, separator: table.separator)
            if let cells = try? rows.next() { return cells }
        }
        return parts.map { part in
            var rows = CSV.Rows(part, separator: table.separator)
            return (try? rows.next())?.first ?? Array(part.trimmed)
        }
    }

    private mutating func carry(from first: Int) {
        for place in first..<batch.lines.count {
            let line = batch.lines[place]
            carried.text += batch.text[min(start(ofLine: place), line.lowerBound)..<line.lowerBound]
            carried.append(batch.text[line], number: batch.numbers[place])
        }
        index = batch.lines.count
    }

    /// Where the line began before it was trimmed, and after a byte order mark. Leading tabs separate empty cells.
    private func start(ofLine index: Int) -> Int {
        let line = batch.lines[index]
        let mark = "\u{FEFF}".utf8
        guard !batch.text[line].starts(with: mark) else { return line.lowerBound + mark.count }
        return batch.text[..<line.lowerBound].lastIndex { $0 != 0x09 && $0 != 0x20 }.map { $0 + 1 } ?? 0
    }
}
