internal import NTAG424Tables

/// Streams the URLs of a job's input in batches: one for each record, except those of a log that hold no tap.
struct TapInput {

    /// How many records show what the input is, and which column has the URL.
    private static let sampleSize: Int = 1000
    /// A batch also ends once it has read this many bytes for each URL that it may hold.
    private static let usualLineLength: Int = 128
    /// The columns that a line has, for --keep.
    private static let lineColumns: [String] = ["url", "text"]

    let isRegularFile: Bool
    /// The most URLs in the next batch.
    var batchSize: Int
    /// Records up to this number have had their verdicts.
    var resumesAfter: Int = 0
    /// How many lines plainly hold no tap: a log's other lines, comments and totals.
    private(set) var passedOver: Int = 0

    private let options: InputOptions
    private let notices: Notices
    private var reader: RecordReader
    private var columns: URLColumns
    /// Read at once, so that an input that cannot be used is refused before an output is touched.
    private var first: Batch?
    /// A flaw that has ended the input. It is kept until the records before it have been passed on.
    private var failure: (any Error)?
    private var isLog: Bool = false
    private var isList: Bool?
    /// Whether a tap or a request has shown what the input is.
    private var isStudied: Bool = false
    private var warnings: Set<String> = []

    /// It waits for the first record.
    init(_ input: Descriptor, options: InputOptions, batchSize: Int, notices: Notices) throws(NTAGError) {
        self.options = options
        self.notices = notices
        self.batchSize = batchSize
        isRegularFile = input.isRegularFile
        columns = URLColumns(options: options, notices: notices)
        do {
            reader = try RecordReader(input, about: options, isLive: !isRegularFile)
        } catch {
            throw .inputFailed(error)
        }
        first = try next()
    }

    /// What a resumed job must find again, beside the same bytes. It is empty for lines that are read without options.
    var identity: [String] { options.identity + (isList == true ? ["list"] : []) }

    /// Whatever has arrived, which may be nothing. Nil at the end.
    mutating func next() throws(NTAGError) -> Batch? {
        do {
            guard var batch = try first.take() ?? read() else { return nil }
            let finished = batch.numbers.prefix { $0 <= resumesAfter }.count
            if finished > 0 { batch.remove { $0 < finished } }
            return batch
        } catch {
            throw .inputFailed(error)
        }
    }

    private mutating func read() throws -> Batch? {
        if !isRegularFile { reader.readSize = batchSize * Self.usualLineLength }
        var batch = Batch()
        var sample: [Record] = []
        var size = 0
        while failure == nil, batch.lines.count + sample.count < batchSize,
            size < max(1 << 20, batchSize * Self.usualLineLength)
        {
            if isStudied && !isLog && !columns.isChosen && options.kept.isEmpty { size += takeWords(into: &batch) }
            guard batch.lines.count < batchSize, let record = nextRecord(waits: isRegularFile || size == 0) else {
                break
            }
            size += record.text.count + 1
            guard try getsVerdict(record) else { continue }
            guard !isStudied else {
                add(record, to: &batch)
                continue
            }
            sample.append(record)
            if sample.count.isMultiple(of: Self.sampleSize) { try study(sample.suffix(Self.sampleSize)) }
            guard isStudied else { continue }
            for record in sample { add(record, to: &batch) }
            sample = []
        }
        if !isStudied { try study(sample.suffix(sample.count % Self.sampleSize)) }
        for record in sample { add(record, to: &batch) }
        if let failure, batch.lines.isEmpty { throw failure }
        return size == 0 ? nil : batch
    }

    private mutating func nextRecord(waits: Bool) -> Record? {
        do { return try reader.next(waits: waits) } catch { failure = error }
        return nil
    }

    /// - Returns: The size of the text that has been taken.
    private mutating func takeWords(into batch: inout Batch) -> Int {
        let offset = batch.text.count
        let text = reader.takeWords(limit: batchSize - batch.lines.count) { number, line in
            batch.lines.append(line.lowerBound + offset..<line.upperBound + offset)
            batch.numbers.append(number)
        }
        batch.text += text
        return text.count
    }

    private mutating func getsVerdict(_ record: Record) throws(FormatFlaw) -> Bool {
        isList = isList ?? (record.isEntry || record.role == .envelope)
        switch record.role {
        case .row: return true
        case .comment where record.text.resemblesTap: return true
        case .comment, .total: passedOver += 1
        case .header where record.number == record.columns.line && !isStudied:
            notices.note("The taps are read from below the header in line \(record.number).")
        case .envelope: try check(envelope: record)
        case .header, .title, .filler: break
        }
        return false
    }

    /// A saved body of `POST /v1/verify` may ask for a dry run. Overlooking that would spend the taps, so any spelling
    /// of `dry_run` asks for one, with any value but `false`.
    private mutating func check(envelope: Record) throws(FormatFlaw) {
        for (column, name) in envelope.columns.names.enumerated() where !envelope[column].isEmpty {
            guard name.lowercased().filter(\.isLetter) == "dryrun" else {
                warn("the member \(name.quotedName) beside the list of URLs is not read")
                continue
            }
            guard options.isDryRun || envelope[column].elementsEqual("false".utf8) else {
                throw FormatFlaw("it asks for a dry run; give --dry-run, or remove \(name.quotedName)")
            }
        }
    }

    /// Learns from the first records what the input is, before any of its taps is spent.
    private mutating func study(_ sample: ArraySlice<Record>) throws(FormatFlaw) {
        let rows = sample.filter { line(of: $0) == nil }
        let lines = sample.compactMap(line)
        // A log's first messages may have a path and an id in them, so only a request or a known shape tells.
        let telling = lines.first {
            options.loggedURL(in: $0)?.method != nil || options.shapes.areHinted(by: $0) || options.shapes.fit($0)
        }
        // A word before the URL shows a log. So does a path beside other words, since only a server sees a tap as a path.
        let isLogged = { [options] (line: ArraySlice<UInt8>) in
            options.loggedURL(in: line) != nil && (!line.resemblesURL || line.first == UInt8(ascii: "/"))
        }
        isLog =
            isLog || telling.map(isLogged) == true || rows.contains { columns.layouts[$0.columns].isOfLog($0) } == true
            || rows.contains { $0.columns.source == .w3cLog || columns.layouts[$0.columns].method(of: $0) != nil }
        // A header has all the names. Of JSON objects, those without a tap may have others.
        let hasNames = rows.contains { $0.columns.source != .json || $0.cells.contains(where: \.text.mayHoldMAC) }
        guard hasNames || lines.contains(where: \.mayHoldMAC) else { return try columns.choose(from: rows) }
        try columns.checkNames(among: rows.isEmpty ? [Self.lineColumns] : Set(rows.map(\.columns.names)))
        guard !rows.isEmpty || options.columns.pairs.allSatisfy({ $0 == ("url", "url") }) else {
            throw FormatFlaw("it has no columns for --column to name")
        }
        try columns.choose(from: rows)
        isStudied = rows.isEmpty ? telling != nil : columns.isChosen
    }

    /// The text of a record that has no columns to choose from. Nil for a row.
    private func line(of record: Record) -> ArraySlice<UInt8>? {
        switch record.columns.source {
        case .numbers where record.columns.names.count == 1 || record.cells.count == 1: break
        case .header where record.columns.names.count == 1 && !options.needsColumn(record.columns.keys[0]): break
        default: return nil
        }
        // A tool such as jq writes a URL as a JSON string, and some encoders escape its slashes and ampersands.
        let isJSON = !record.isEntry && record.text.count > 1 && [record.text.first, record.text.last] == [0x22, 0x22]
        let text = (isJSON ? JSON.unquoted(record.text) : nil) ?? (record.cells.count == 1 ? record[0] : record.text)
        let isQuoted = text.count > 1 && text.first == UInt8(ascii: "'") && text.last == text.first
        return (isQuoted ? text.dropFirst().dropLast() : text).withoutPadding
    }

    private mutating func add(_ record: Record, to batch: inout Batch) {
        var url: ArraySlice<UInt8> = []
        var flaw = record.flaw.map { "the \(record.isEntry ? "entry" : "line") \($0)" }
        let kept: [JSON]
        if let line = line(of: record) {
            let logged = options.loggedURL(in: line)
            url = logged?.method == .looking ? [] : logged?.url ?? line
            if logged?.hasRival == true { flaw = "the line holds several taps; put each on a line of its own" }
            if isLog && logged == nil && line.has(0x20) {
                flaw = options.shapes.areHinted(by: line) ? "no word of the log's line is a whole URL or path" : nil
                url = []
            }
            kept = options.kept.map { name in
                let column = record.flaw == nil ? Self.lineColumns.firstIndex(of: name.foldedName) : nil
                return column.map { String(utf8: $0 == 0 ? url : record.text.withoutPadding) }.orNull
            }
            if logged?.method == .looking {
                passedOver += 1
                return
            }
        } else {
            let layout = columns.layouts[record.columns]
            if isLog && layout.method(of: record) == .looking {
                passedOver += 1
                return
            }
            do { url = try columns.url(of: record, with: layout) } catch { flaw = error.description }
            if url.isEmpty && !isLog { flaw = flaw ?? "the row's URL column is empty or missing" }
            kept = layout.kept.map { $0.map(record.json) ?? .null }
        }
        if isLog && flaw == nil && !options.shapes.areHinted(by: url) {
            guard url.mayHoldMAC else {
                passedOver += 1
                return
            }
            batch.doubtful.append(batch.lines.count)
        }
        if let flaw { batch.flaws[batch.lines.count] = flaw }
        batch.lines.append(batch.text.count..<batch.text.count + (flaw == nil ? url.count : 0))
        batch.numbers.append(record.number)
        if flaw == nil { batch.text += url }
        batch.kept += kept
        if let loss = kept.lazy.compactMap(\.loss).first { warn(loss, at: record.place + " ") }
    }

    /// Says each thing once, with its first place.
    private mutating func warn(_ text: String, at place: String = "") {
        if warnings.count < 20, warnings.insert(text).inserted { notices.warn(place + text) }
    }
}

extension Record {
    /// A cell with the type that it has in the file.
    fileprivate func json(at column: Int) -> JSON {
        guard column < cells.count, cells[column].kind != .string else { return .string(String(utf8: self[column])) }
        let text = String(utf8: cells[column].text)
        return (try? JSON(parsing: Array(text.utf8))) ?? .string(text)
    }
}

extension JSON {
    /// What has been lost of a cell in reading it.
    fileprivate var loss: String? {
        switch self {
        case .string(let text) where text.utf8.contains(0xEF) && text.unicodeScalars.contains("\u{FFFD}"):
            "is not UTF-8, so characters in kept cells are replaced; save the input as UTF-8"
        case .fraction(let number) where number.magnitude >= 0x1p53:
            "has a number that is too long to keep exactly; write it as a string"
        default: nil
        }
    }
}

extension NTAGError {
    fileprivate static func inputFailed(_ cause: any Error) -> NTAGError {
        cause as? NTAGError
            ?? NTAGError(
                .badFile, "the input cannot be used: \(cause)",
                hint:
                    "give --input a file of URLs, CSV, JSON or an access log; only taps with a verdict have been spent")
    }
}
