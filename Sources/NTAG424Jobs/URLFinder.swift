package import NTAG424IO

/// Finds the URL in each line of a job's input: a plain line, a row of CSV, or a JSON object.
package struct URLFinder {
    private struct Table {
        let separator: UInt8
        /// The column that holds the URL.
        let column: Int
        /// The header's line, or empty if there is none.
        let header: [UInt8]
    }

    private static let columnNames: [String] = ["url", "uri", "link", "lnurlw", "lnurl"]
    /// How many lines a title, or a quoted cell, may take.
    private static let reach: Int = 20

    private let lengthLimit: Int
    /// Nil unless the input is CSV.
    private var table: Table?
    /// A header counts only before the first tap.
    private var awaitsHeader: Bool = true

    /// The lines of a row whose quoted cell was still open at the end of the last batch.
    private var carried: [(text: [UInt8], number: Int)] = []

    package init(lengthLimit: Int) {
        self.lengthLimit = lengthLimit
    }

    /// Narrows each line to its URL. A header and the title above it are dropped.
    ///
    /// - Returns: Why there is no URL, by position in the batch.
    package mutating func narrow(_ batch: inout LineReader.Batch) -> [Int: String] {
        if awaitsHeader { readTableStart(in: &batch) }
        if !carried.isEmpty { putBackCarried(into: &batch) }
        let isPlain: (Range<Int>) -> Bool = { [text = batch.text] in
            text[$0.lowerBound] > UInt8(ascii: "'") && text[$0.lowerBound] != UInt8(ascii: "{")
        }
        guard table != nil || !batch.lines.allSatisfy(isPlain) else { return [:] }
        var found = LineReader.Batch()
        var flaws: [Int: String] = [:]
        var index = 0
        while index < batch.lines.count {
            let number = batch.numbers[index]
            let start = found.text.count
            do {
                guard let url = try url(in: batch, at: &index) else { continue }
                found.text += url
            } catch {
                flaws[found.lines.count] = error.description
            }
            found.lines.append(start..<found.text.count)
            found.numbers.append(number)
        }
        batch = found
        return flaws
    }

    /// Takes one record, which in CSV may span lines. Nil for one that is no tap: an empty row, or the header again.
    private mutating func url(in batch: LineReader.Batch, at index: inout Int) throws(FormatFlaw) -> ArraySlice<UInt8>?
    {
        let line = batch.text[batch.lines[index]]
        index += 1
        guard line.count <= lengthLimit else { return line }
        guard let table else {
            if line.first == UInt8(ascii: "{") { return try Self.url(inObject: line) }
            let isQuoted = line.count > 1 && line.first == line.last && "\"'".utf8.contains(line[line.startIndex])
            return isQuoted ? line.dropFirst().dropLast().trimmed : line
        }
        guard !line.elementsEqual(table.header) else { return nil }
        let start = Self.start(of: line.indices, in: batch.text)
        let row: (Int, [UInt8]) -> [[UInt8]]? = { last, ending in
            var rows = CSV.Rows(
                batch.text[start..<batch.lines[last].upperBound] + ending, separator: table.separator)
            return try? rows.next()
        }
        let (first, reach) = (index - 1, min(index + Self.reach, batch.lines.count))
        var closed: (last: Int, cells: [[UInt8]])?
        for last in first..<reach where closed == nil { closed = row(last, []).map { (last, $0) } }
        if closed == nil && reach < index + Self.reach && !batch.isLast {
            carried = Self.lines(first..<reach, of: batch)
            index = reach
            return nil
        }
        let cells: [[UInt8]]?
        // A stray quote must not swallow the rows after it, so a cell that spans a tap is closed at its line's end.
        if let closed, !closed.cells.contains(where: { $0.contains(0x0A) && Self.resemblesTap($0[...]) }) {
            (index, cells) = (closed.last + 1, closed.cells)
        } else {
            cells = row(first, [UInt8(ascii: "\"")])
        }
        guard let cells, cells.contains(where: { !$0.isEmpty }) else { return nil }
        if table.header.isEmpty && cells.count == 1 { return cells[0][...] }
        let column = table.column
        guard column < cells.count, !cells[column].isEmpty else { throw FormatFlaw("the row's URL column is empty") }
        return cells[column][...]
    }

    private mutating func putBackCarried(into batch: inout LineReader.Batch) {
        var joined = LineReader.Batch()
        for (text, number) in carried + Self.lines(batch.lines.indices, of: batch) {
            joined.lines.append(joined.text.count..<joined.text.count + text.count)
            joined.numbers.append(number)
            joined.text += text + [0x0A]
        }
        joined.isLast = batch.isLast
        (batch, carried) = (joined, [])
    }

    private static func lines(_ indices: Range<Int>, of batch: LineReader.Batch) -> [(text: [UInt8], number: Int)] {
        indices.map { index in
            let line = batch.lines[index]
            return (Array(batch.text[start(of: line, in: batch.text)..<line.upperBound]), batch.numbers[index])
        }
    }

    /// Where the line began before it was trimmed. Its leading tabs matter, because they separate empty cells.
    private static func start(of line: Range<Int>, in text: [UInt8]) -> Int {
        text[..<line.lowerBound].lastIndex { $0 != 0x09 && $0 != 0x20 }.map { $0 + 1 } ?? 0
    }

    private static func resemblesTap(_ text: ArraySlice<UInt8>) -> Bool {
        text.contains(where: "/=".utf8.contains) && text.split { Hex.value(of: $0) == nil }.contains { $0.count >= 16 }
    }

    private static func url(inObject line: ArraySlice<UInt8>) throws(FormatFlaw) -> ArraySlice<UInt8> {
        let text = Array(line.last == UInt8(ascii: ",") ? line.dropLast() : line)
        guard let object = try? JSON(parsing: text) else {
            try JSONOutline.checkLimits(of: text)
            throw FormatFlaw("the line is not valid JSON")
        }
        // `read` gives a text or binary record as "tap".
        let field = object.members.first { $0.name.foldedName == "url" && $0.value != .null }?.value
        guard case .string(let url) = field ?? object["tap"] else {
            throw FormatFlaw("the line has no url field")
        }
        return Array(url.utf8).trimmed
    }

    /// Sets `table` from the header or the first tap, and drops the header and the title above it.
    ///
    /// Each line is judged by itself, so that a slow pipe is never kept waiting for the next.
    private mutating func readTableStart(in batch: inout LineReader.Batch) {
        for (index, range) in batch.lines.prefix(Self.reach).enumerated()
        where range.count <= lengthLimit {
            let line = batch.text[range]
            awaitsHeader = !Self.resemblesTap(line) && line.first != UInt8(ascii: "{")
            guard awaitsHeader else {
                table = Self.table(firstRow: line)
                return
            }
            table = Self.table(headedBy: line)
            guard table != nil else { continue }
            awaitsHeader = false
            batch.lines.removeFirst(index + 1)
            batch.numbers.removeFirst(index + 1)
            return
        }
    }

    /// Without a header, the column is the one that holds a whole URL. A plain URL with a comma in it splits into
    /// cells of which none does, so it is not taken for a table.
    private static func table(firstRow line: ArraySlice<UInt8>) -> Table? {
        guard line.first != UInt8(ascii: "{"), let row = CSV.findHeader(in: line), row.cells.count > 1,
            row.cells.count(where: { resemblesTap($0[...]) }) == 1,
            let column = row.cells.firstIndex(where: { resemblesTap($0[...]) })
        else { return nil }
        let afterScheme = row.cells[column].drop { $0.asciiUppercased &- 0x41 < 26 }
        return afterScheme.starts(with: "://".utf8) ? Table(separator: row.separator, column: column, header: []) : nil
    }

    /// Picks the column with one of `columnNames`, or else one whose name ends in "url", such as "Scanned URL".
    private static func table(headedBy line: ArraySlice<UInt8>) -> Table? {
        guard let header = CSV.findHeader(in: line) else { return nil }
        let names = header.cells.map { $0.contains(UInt8(ascii: "/")) ? "" : String(utf8: $0).foldedName }
        let exact = columnNames.lazy.compactMap(names.firstIndex).first
        let similar = names.count > 1 ? names.firstIndex { $0.hasSuffix("url") } : nil
        return (exact ?? similar).map { Table(separator: header.separator, column: $0, header: Array(line)) }
    }
}
