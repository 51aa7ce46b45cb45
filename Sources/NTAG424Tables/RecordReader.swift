/// Streams the records of a file or a pipe in bounded memory, whether it holds lines, a table or JSON.
///
/// A bad line is a record with a flaw, and reading goes on. Only JSON that cannot be followed any further throws.
package struct RecordReader {
    private enum Step {
        case record(Record)
        /// Some text has been taken that is no record.
        case advanced
        case needsText
    }

    private var window: TextWindow
    private let subject: any Subject
    private let isLive: Bool
    /// Nil until the first lines have shown it.
    private var table: TextTable?
    private var cutter: JSONCutter = JSONCutter()
    /// While the items of a JSON array are read: the text of the object around the array up to there, if there is one.
    private var listHead: [UInt8]?
    /// Whether the next object is the envelope of the list that has just ended.
    private var followsList: Bool = false
    /// Whether records are numbered as the entries of a list, and not by their lines.
    package private(set) var countsEntries: Bool = false
    private var isInLongLine: Bool = false
    /// The number of the last row.
    private var number: Int = 0

    /// Waits for the first bytes.
    ///
    /// - Parameters:
    ///   - input: The file or pipe.
    ///   - subject: What its records are.
    ///   - limit: The most bytes that it may hold.
    ///   - isLive: Whether a line must be given out as soon as it has arrived, before later lines can show a header.
    ///   - readSize: The most that one read takes from the input.
    package init(
        _ input: Descriptor, about subject: any Subject, limit: Int = .max, isLive: Bool = false,
        readSize: Int = 1 << 18
    ) throws {
        window = try TextWindow(TextStream(input, limit: limit), readSize: readSize)
        self.subject = subject
        self.isLive = isLive
    }

    /// The most that one read takes from the input.
    package var readSize: Int {
        get { window.readSize }
        set { window.readSize = newValue }
    }

    /// Nil at the end. Without `waits`, also where the next record has not arrived yet.
    package mutating func next(waits: Bool = true) throws -> Record? {
        while true {
            switch try listHead == nil ? nextOutsideList() : nextItem() {
            case .record(let record): return record
            case .advanced: continue
            case .needsText where window.isComplete:
                guard listHead == nil else { throw listFlaw("is not valid JSON: it is cut short") }
                return nil
            case .needsText:
                guard waits else { return nil }
                try window.readMore()
            }
        }
    }

    /// Takes the next lines while each is one long word, which is far quicker than making records of them.
    ///
    /// - Parameters:
    ///   - limit: The most lines to take.
    ///   - take: Gets each line's number, and its place in the text that is returned.
    package mutating func takeWords(limit: Int, _ take: (_ number: Int, Range<Int>) -> Void) -> ArraySlice<UInt8> {
        let start = window.start
        var count = 0
        while count < limit, table?.columns.names.count == 1, !countsEntries, !isInLongLine,
            let word = window.takeWord()
        {
            number = window.line
            take(number, word.lowerBound - start..<word.upperBound - start)
            count += 1
        }
        return window.text[start..<window.start]
    }

    private mutating func nextOutsideList() throws(FormatFlaw) -> Step {
        if isInLongLine { window.takeAll { !$0.isLineBreak } }
        guard !window.unread.isEmpty else { return .needsText }
        isInLongLine = false
        window.takeAll(where: \.isLineBreak)
        if table == nil && !countsEntries {
            let search = HeaderSearch(in: window, about: subject)
            if search.isFinal || (isLive && search.isClear) { table = search.table }
            guard table != nil || (isLive && !search.hasCandidate) else { return .needsText }
        }
        window.take(upTo: window.unread.withoutByteOrderMark.startIndex, mayHoldBreak: false)
        if table?.separator == nil {
            let beginsJSON = JSONCutter.begins(window.unread.prefix(Record.cellLimit))
            if beginsJSON == nil && !window.isComplete { return .needsText }
            if beginsJSON ?? true, let step = try nextValue() { return step }
        }
        return try nextLine()
    }

    private mutating func nextLine() throws(FormatFlaw) -> Step {
        guard let line = window.line(at: window.start), line.count <= Record.cellLimit else {
            return window.unread.count > Record.cellLimit ? try refuseLine("is longer than 64 KiB") : .needsText
        }
        var current = table ?? .lines
        if current.columns.source != .header, let log = TextTable(directive: window.text[line], number: window.line) {
            current = log
            table = log
        }
        var text = window.unread.prefix(Record.cellLimit + 1)
        // A quote in a title must not swallow the header.
        let isAboveHeader = window.line < current.columns.line && text[line].has(CSV.quote)
        if isAboveHeader { text = text[..<window.start(ofLine: current.columns.line, before: text.endIndex)] }
        let mayGrow = !isAboveHeader && !window.isComplete && text.count <= Record.cellLimit
        guard var record = current.record(at: line, in: text, mayGrow: mayGrow, about: subject)
        else { return .needsText }
        guard record.text.endIndex < text.endIndex else {
            return mayGrow ? .needsText : try refuseLine("is longer than 64 KiB")
        }
        record.number = window.line
        window.take(upTo: record.text.endIndex, mayHoldBreak: record.text.endIndex > line.upperBound)
        guard record.cells.contains(where: { !$0.text.isEmpty }) else { return .advanced }
        record.role = current.role(of: record, about: subject)
        if record.role == .header && table != nil { table = current }
        if record.role == .title && number > 0 { record.role = .row }
        guard !countsEntries || record.role == .filler else { throw listFlaw("is not valid JSON") }
        if record.role == .row { number = record.number }
        return .record(record)
    }

    /// Nil for an array among the lines of a log, which is read as a line.
    private mutating func nextValue() throws(FormatFlaw) -> Step? {
        let mayOpenList = (number == 0 || countsEntries) && !followsList
        if window.unread.first(where: { !$0.isASCIISpace }) == UInt8(ascii: "[") {
            guard mayOpenList else { return nil }
            window.takeAll(where: \.isASCIISpace)
            openList(at: window.start)
            return .advanced
        }
        let outline = JSONOutline(window.text, from: window.start, reach: subject.jsonReach)
        let isCutShort = !outline.isWhole && outline.flaw == nil
        let isArriving = isCutShort && !window.isComplete
        let hasArray = outline.nodes.contains { $0.kind == .array }
        if hasArray && (mayOpenList || followsList) && (!isArriving || isLive || window.unread.count > Record.cellLimit)
        {
            var outer = cutter.record(
                of: JSONOutline(window.text, from: window.start, reach: .outsideArrays), in: window.text)
            let list = try cutter.list(in: outer, of: window.text, about: subject).map { outer.cells[$0].text }
            if let list, !followsList {
                outer.role = .envelope
                openList(at: list.startIndex)
                return .record(outer)
            }
            // The list that has been read stands in its envelope as [], so a longer one is another.
            let hasOtherList = list.map { $0.count > "[]".count } == true
            guard !hasOtherList else {
                throw listFlaw("is a second list; give one alone, as `jq .NAME` does")
            }
        }
        if isArriving && window.unread.count <= JSONCutter.sizeLimit { return .needsText }
        guard outline.isWhole, outline.position - window.start <= JSONCutter.sizeLimit else {
            let lines = window.text[window.start..<outline.position].dropLast().count { $0 == 0x0A }
            let place = lines == 0 || countsEntries ? "" : " (near line \(window.line + lines))"
            return try refuseLine(Self.flaw(of: outline, isComplete: window.isComplete) + place)
        }
        var record = cutter.record(of: outline, in: window.text)
        let value = window.text[window.start..<outline.position]
        let spansLines = value.has(0x0A) || value.has(0x0D)
        let rest = window.text[outline.position...].drop { $0 == UInt8(ascii: ",") || $0 == 0x20 || $0 == 0x09 }
        let line = window.line
        if rest.isEmpty { return .needsText }
        if rest.first == UInt8(ascii: "{") || (spansLines && number == 0) { countsEntries = true }
        guard countsEntries || rest.first?.isLineBreak == true else { return try refuseLine("is not valid JSON") }
        window.take(upTo: rest.startIndex, mayHoldBreak: spansLines)
        if followsList { record.role = .envelope } else { number(&record, line: line) }
        followsList = false
        return .record(record)
    }

    private mutating func openList(at bracket: Int) {
        listHead = Array(window.text[window.start..<bracket])
        countsEntries = true
        window.take(upTo: bracket + 1)
    }

    private mutating func nextItem() throws(FormatFlaw) -> Step {
        window.takeAll(where: \.isASCIISpace)
        if window.unread.first == UInt8(ascii: "]"), let head = listHead.take() {
            followsList = !head.isEmpty
            // The object around the list is read again without it, for the members that come after it.
            if followsList { window.restore(head + "[".utf8) } else { window.take(upTo: window.start + 1) }
            return .advanced
        }
        let outline = JSONOutline(window.text, from: window.start, reach: subject.jsonReach)
        guard outline.flaw == nil, outline.position - window.start <= JSONCutter.sizeLimit else {
            throw listFlaw(Self.flaw(of: outline, isComplete: false))
        }
        guard outline.isWhole else { return .needsText }
        var record = cutter.record(of: outline, in: window.text)
        let rest = window.text[outline.position...].drop(while: \.isASCIISpace)
        if rest.isEmpty && !window.isComplete && window.unread.count <= JSONCutter.sizeLimit { return .needsText }
        let isComma = rest.first == UInt8(ascii: ",")
        guard isComma || rest.first ?? UInt8(ascii: "]") == UInt8(ascii: "]") else {
            throw listFlaw("is not valid JSON")
        }
        window.take(upTo: rest.startIndex + (isComma ? 1 : 0), mayHoldBreak: false)
        number(&record, line: 0)
        return .record(record)
    }

    private mutating func number(_ record: inout Record, line: Int) {
        number = countsEntries ? number + 1 : line
        record.number = number
        record.isEntry = countsEntries
    }

    /// Gives the line as a record with a flaw, and passes over the rest of it.
    private mutating func refuseLine(_ flaw: String) throws(FormatFlaw) -> Step {
        guard !countsEntries else { throw listFlaw(flaw) }
        var record = Record(flaw: flaw)
        number(&record, line: window.line)
        isInLongLine = true
        return .record(record)
    }

    private func listFlaw(_ flaw: String) -> FormatFlaw {
        FormatFlaw(number == 0 ? "entry 1 \(flaw)" : "what comes after entry \(number) \(flaw)")
    }

    private static func flaw(of outline: JSONOutline, isComplete: Bool) -> String {
        let isCutShort = isComplete && !outline.isWhole
        return outline.flaw ?? (isCutShort ? "is not valid JSON: it is cut short" : "is longer than 16 MiB")
    }
}
