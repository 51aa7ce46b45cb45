/// Finds the header and the separator of a file, by cutting its first lines at each separator in turn.
struct HeaderSearch {
    /// A line, cut at one separator.
    private struct Cut {
        let record: Record
        let separator: UInt8?

        func isAlike(_ other: Cut) -> Bool {
            separator == other.separator && record.cells.count == other.record.cells.count
        }
    }

    /// How many lines a title may take.
    private static let titleLimit: Int = 50
    /// How far down a header is looked for that sorting has moved among the rows.
    private static let lineLimit: Int = 10_000
    private static let sizeLimit: Int = 4 << 20
    /// Longer text is no column's name.
    private static let nameLimit: Int = 64

    /// Whether more of the file could not change the table.
    private(set) var isFinal: Bool = true
    /// Whether a line may yet turn out to be a header, so that it cannot be given out as a row.
    private(set) var hasCandidate: Bool = false
    private let subject: any Subject
    private var best: (cut: Cut, evidence: HeaderEvidence)?
    /// The first line whose data shows the separator. A broken URL before it is data, and shows none.
    private var firstRow: Cut?
    private var hasMetData: Bool = false
    private var linesAbove: [[Cut]] = []
    private var w3cLog: TextTable?

    init(in window: TextWindow, about subject: any Subject) {
        self.subject = subject
        var window = window
        let origin = window.start
        for count in 0..<Self.lineLimit where window.start - origin < Self.sizeLimit {
            window.takeAll(where: \.isLineBreak)
            let beginsJSON = firstRow == nil && JSONCutter.begins(window.unread.prefix(Record.cellLimit)) == true
            // Below a likely header, a row may begin with a cell of JSON.
            let line = window.line(at: window.start)
            let last = line.flatMap { window.text[$0].trimmed.last }
            if beginsJSON && !isCertain && (best == nil || last.map("[]{}".utf8.contains) != false) {
                best = nil
                return
            }
            guard let line else {
                isFinal = window.isComplete || window.unread.count > Record.cellLimit
                return
            }
            if best == nil && firstRow == nil { w3cLog = TextTable(directive: window.text[line], number: window.line) }
            let isDeep = count >= Self.titleLimit
            guard w3cLog == nil, best == nil || !isDeep else { return }
            guard let cuts = line.count > Record.cellLimit ? [] : cuts(of: line, in: window) else {
                isFinal = false
                hasCandidate = true
                return
            }
            consider(cuts, isDeep: isDeep)
            if let firstRow, firstRow.separator == nil || isCertain || unknownHeader != nil { return }
            window.take(upTo: line.upperBound, mayHoldBreak: false)
        }
    }

    /// Whether the lines so far are enough to go by, where waiting for more would hold verdicts back.
    var isClear: Bool {
        hasMetData || (isCertain && best?.cut.separator != nil) || linesAbove.count >= Self.titleLimit
    }

    var table: TextTable {
        if let w3cLog { return w3cLog }
        // A header of one cell above rows of several is a title.
        guard let separator = firstRow?.separator, let count = firstRow?.record.cells.count, best?.cut.separator == nil
        else { return best.map { Self.table(headedBy: $0.cut) } ?? .lines }
        return unknownHeader.map(Self.table(headedBy:))
            ?? TextTable(separator: separator, columns: Columns(count: count, line: best?.cut.record.number ?? 0))
    }

    /// Where no name is known, the header is a line with as many cells as the first row, and with names in them.
    private var unknownHeader: Cut? {
        let names = { (cut: Cut) in
            cut.record.texts.count {
                $0.utf8.count <= Self.nameLimit && $0.contains(where: \.isLetter) && !$0.hasPrefix("/")
                    && !$0.contains("://")
            }
        }
        return linesAbove.joined().filter { cut in firstRow?.isAlike(cut) == true && names(cut) > 1 }.max {
            names($0) < names($1)
        }
    }

    private var isCertain: Bool { if case .certain = best?.evidence { true } else { false } }

    private static func table(headedBy cut: Cut) -> TextTable {
        TextTable(
            separator: cut.separator ?? CSV.separators[0],
            columns: Columns(cut.record.texts, source: .header, line: cut.record.number))
    }

    /// The line at each separator that gives several cells, and then as one cell. Nil if a quoted cell may go on in text
    /// that has not arrived.
    private func cuts(of line: Range<Int>, in window: TextWindow) -> [Cut]? {
        let text = window.unread.withoutByteOrderMark.prefix(Record.cellLimit)
        let rows = (CSV.separators + [nil]).map { ($0, CSV.Row(text, separator: $0)) }
        guard window.isComplete || text.count == Record.cellLimit || rows.allSatisfy({ $1.end < text.endIndex }) else {
            return nil
        }
        return rows.compactMap { separator, row in
            let cells =
                row.isOpen || row.hasOddQuotes ? TextTable.bareCells(of: window.text[line], at: separator) : row.cells
            guard separator == nil || cells.count > 1 else { return nil }
            return Cut(
                record: Record(number: window.line, text: window.text[line], columns: .single, cells: cells),
                separator: separator)
        }
    }

    /// Whether a line far down, or below a row, can be a header that sorting has put there: it has as many cells as the rows,
    /// and a known name for their data.
    private func isAmongItsRows(_ cut: Cut) -> Bool {
        guard let firstRow else { return linesAbove.first?.contains(where: cut.isAlike) == true }
        let names = zip(firstRow.record.cells, cut.record.texts).filter { cell, _ in
            subject.holdsData(Record(text: cell.text, columns: .single, cells: [cell]))
        }
        return firstRow.isAlike(cut) && subject.evidence(forHeader: names.map(\.1)) != nil
    }

    private mutating func consider(_ cuts: [Cut], isDeep: Bool) {
        guard !cuts.contains(where: { subject.holdsData($0.record) }) else {
            hasMetData = true
            // A tab at the end of a line is only a space.
            firstRow =
                firstRow
                ?? cuts.filter {
                    ($0.separator != 0x09 || $0.record.text.trimmed.has(0x09)) && subject.isWellCut($0.record)
                }.max { $0.record.cells.count < $1.record.cells.count }
            return
        }
        for cut in cuts where !isDeep && firstRow == nil || isAmongItsRows(cut) {
            guard var evidence = subject.evidence(forHeader: cut.record.texts) else { continue }
            // A comment may name the columns too, and is the header only where there is no other.
            if cut.record.isComment {
                guard case .certain = evidence else { continue }
                evidence = .likely(rank: .min)
            }
            if hasMetData, case .likely = evidence { continue }
            if best.map({ evidence > $0.evidence }) ?? true { best = (cut, evidence) }
        }
        hasCandidate = hasCandidate || best != nil || cuts.count > 1
        if !hasMetData && !isDeep { linesAbove.append(cuts) }
    }
}
