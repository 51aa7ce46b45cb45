package import NTAG424IO

/// Finds the URL in each line of a job's input: a plain line, a row of CSV, or a JSON object.
package struct URLFinder {
    private static let columnNames: [String] = ["url", "uri", "link", "lnurlw", "lnurl"]
    /// How many lines a title, or a quoted cell, may take.
    private static let reach: Int = 20

    private let lengthLimit: Int
    private var table: (separator: UInt8, column: Int, header: [UInt8])?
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
        if awaitsHeader { findHeader(in: &batch) }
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
        guard let (separator, column, header) = table else {
            if line.first == UInt8(ascii: "{") { return try Self.url(inObject: line) }
            let isQuoted = line.count > 1 && line.first == line.last && "\"'".utf8.contains(line[line.startIndex])
            return isQuoted ? line.dropFirst().dropLast().trimmed : line
        }
        guard !line.elementsEqual(header) else { return nil }
        let start = Self.start(of: line.indices, in: batch.text)
        let row: (Int, [UInt8]) -> [[UInt8]]? = { last, ending in
            var rows = CSV.Rows(
                batch.text[start..<batch.lines[last].upperBound] + ending, separator: separator)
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
        if header.isEmpty && cells.count == 1 { return cells[0][...] }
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

    /// Trimming has taken leading tabs too, and they are empty cells.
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

    /// It looks no further than what has arrived, so that a slow pipe is never kept waiting.
    private mutating func findHeader(in batch: inout LineReader.Batch) {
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

    /// The cells under the separator that gives the most.
    private static func split(_ line: ArraySlice<UInt8>) -> (separator: UInt8, cells: [[UInt8]])? {
        CSV.separators.map { separator in
            var rows = CSV.Rows(line, separator: separator)
            return (separator, (try? rows.next()) ?? [])
        }.max { $0.1.count < $1.1.count }
    }

    /// Without a header, the column is the one that holds a whole URL. A comma inside a URL leaves no such cell.
    private static func table(firstRow line: ArraySlice<UInt8>) -> (separator: UInt8, column: Int, header: [UInt8])? {
        guard line.first != UInt8(ascii: "{"), let (separator, cells) = split(line),
            cells.count > 1,
            cells.count(where: { resemblesTap($0[...]) }) == 1,
            let column = cells.firstIndex(where: { resemblesTap($0[...]) })
        else { return nil }
        let start = cells[column].drop { $0.asciiUppercased &- 0x41 < 26 }
        return start.starts(with: "://".utf8) ? (separator, column, []) : nil
    }

    /// A column named exactly like a URL, else one such as "Scanned URL".
    private static func table(headedBy line: ArraySlice<UInt8>) -> (separator: UInt8, column: Int, header: [UInt8])? {
        guard let (separator, cells) = split(line) else { return nil }
        let names = cells.map { $0.contains(UInt8(ascii: "/")) ? "" : String(utf8: $0).foldedName }
        let exact = columnNames.lazy.compactMap(names.firstIndex).first
        let similar = names.count > 1 ? names.firstIndex { $0.hasSuffix("url") } : nil
        return (exact ?? similar).map { (separator, $0, Array(line)) }
    }
}
