internal import NTAG424IO

/// Streams the URLs of a job's input, in whichever form it has: lines, CSV, JSON or an access log.
struct TapInput {
    struct Batch {
        /// One line for each verdict.
        var urls: LineReader.Batch = LineReader.Batch()
        /// Why there is no URL, by position in the batch.
        var flaws: [Int: String] = [:]
        /// The cells that --keep names, for one line after another.
        var kept: [JSON] = []
        /// The positions of a log's requests that have none of a tap's parameters, such as for a script with a hash in its
        /// name. A card may have such a URL, so only a verifier can tell.
        var doubtful: [Int] = []

        /// - Parameter isDropped: Gets each position.
        mutating func remove(where isDropped: (Int) -> Bool) {
            let left = urls.lines.indices.filter { !isDropped($0) }
            let width = kept.count / max(1, urls.lines.count)
            let wasDoubtful = Set(doubtful)
            urls.lines = left.map { urls.lines[$0] }
            urls.numbers = left.map { urls.numbers[$0] }
            kept = left.flatMap { kept[$0 * width..<($0 + 1) * width] }
            flaws = Dictionary(left.indices.compactMap { new in flaws[left[new]].map { (new, $0) } }) { $1 }
            doubtful = left.indices.filter { wasDoubtful.contains(left[$0]) }
        }
    }

    /// How many rows are parsed at once. The URL's column is chosen from so many.
    private static let sampleSize: Int = 1000

    let isRegularFile: Bool
    /// Lines up to this number have had their verdicts.
    var resumesAfter: Int = 0
    /// How many lines of a log plainly hold no tap.
    private(set) var passedOver: Int = 0

    private let options: InputOptions
    private let notices: Notices
    private var reader: LineReader
    private var list: JSONList?
    private var records: RecordReader
    private var columns: URLColumns
    /// Read at once, so that an input that cannot be used is refused before an output is touched.
    private var first: Batch?
    private var isLog: Bool = false
    private var areNamesChecked: Bool = false
    private var hasWarnedOfKept: Bool = false

    /// It waits for the first bytes.
    init(_ input: Descriptor, options: InputOptions, batchSize: (bytes: Int, lines: Int), notices: Notices)
        throws(NTAGError)
    {
        self.options = options
        self.notices = notices
        isRegularFile = input.isRegularFile
        reader = try LineReader(input, lengthLimit: URLTemplate.tapLengthLimit, batchSize: batchSize)
        columns = URLColumns(options: options, notices: notices)
        do {
            list = try JSONList(&reader)
            try FormatFlaw.checkIsText(reader.unread)
        } catch {
            throw .inputFailed(error)
        }
        records = RecordReader(options: options, form: list == nil ? nil : .list)
        first = try next()
    }

    /// The most that the next batch holds.
    var batchSize: (bytes: Int, lines: Int) {
        get { reader.batchSize }
        set { reader.batchSize = newValue }
    }

    /// What a resumed job must find again, beside the same bytes. It is empty for lines that are read without options.
    var identity: [String] { options.identity + (list == nil ? [] : ["list"]) }

    /// Whatever has arrived, which may be nothing. Nil at the end.
    mutating func next() throws(NTAGError) -> Batch? {
        if first == nil { first = try read() }
        guard var batch = first.take() else { return nil }
        let finished = batch.urls.numbers.prefix { $0 <= resumesAfter }.count
        if finished > 0 { batch.remove { $0 < finished } }
        return batch
    }

    private mutating func read() throws(NTAGError) -> Batch? {
        do {
            let lines = try list == nil ? reader.next() : list?.next(from: &reader, fillsBatch: isRegularFile)
            try checkEnvelope()
            guard let lines else { return nil }
            if let line = records.load(lines) {
                notices.note("The taps are read from below the header in line \(line).")
            }
            if !options.namesColumns, !isLog, let plain = records.takePlainLines() { return Batch(urls: plain) }
            var batch = Batch()
            while case let sample = records.take(Self.sampleSize), !sample.isEmpty {
                try study(sample.lazy.map(\.record))
                for (number, record) in sample { add(record, number: number, to: &batch) }
            }
            return batch
        } catch {
            throw .inputFailed(error)
        }
    }

    /// A saved body of `POST /v1/verify` may ask for a dry run, which must not be overlooked.
    private mutating func checkEnvelope() throws(FormatFlaw) {
        for member in list?.takeOtherMembers() ?? [] {
            guard member.name == "dry_run" else {
                notices.warn("the member \(member.name.quotedName) beside \"urls\" is not read")
                continue
            }
            guard options.isDryRun || member.value != .bool(true) else {
                throw FormatFlaw("it asks for a dry run; give --dry-run, or remove \"dry_run\"")
            }
        }
    }

    /// Learns from the first records what the input is, before any of its taps is spent.
    private mutating func study(_ sample: some Collection<Record>) throws(FormatFlaw) {
        guard !areNamesChecked || !columns.isChosen else { return }
        let rows = sample.compactMap { if case .row(let row) = $0 { row } else { nil } }
        let lines = sample.compactMap { if case .line(let url, _) = $0 { url } else { nil } }
        let cells = rows.lazy.flatMap(\.cells)
        if case .log = records.form { isLog = true }
        // A header has all the names. Of JSON objects, those without a tap may have others.
        let hasHeader = if case .table = records.form { !rows.isEmpty } else { false }
        isLog = isLog || rows.contains(where: \.isRequest)
        if !areNamesChecked
            && (hasHeader || lines.contains(where: \.mayHoldMAC) || cells.contains { $0[...].mayHoldMAC })
        {
            try columns.checkNames(among: rows.isEmpty ? [Record.lineColumns] : rows.map(\.names))
            guard !rows.isEmpty || options.columns.pairs.allSatisfy({ $0 == ("url", "url") }) else {
                throw FormatFlaw("it has no columns for --column to name")
            }
            areNamesChecked = true
        }
        try columns.choose(from: rows)
    }

    private mutating func add(_ record: Record, number: Int, to batch: inout Batch) {
        var url: ArraySlice<UInt8> = []
        var kept: [JSON] = []
        var flaw: String?
        switch record {
        case .flaw(let cause):
            flaw = cause
            kept = options.kept.map { _ in .null }
        case .line(let own, let text):
            url = own
            kept = options.kept.map { name in
                Record.lineColumns.firstIndex(of: name.foldedName).map { String(utf8: $0 == 0 ? own : text) }.orNull
            }
        case .row(let row) where isLog && row.isLook:
            break
        case .row(let row):
            do { url = try columns.url(of: row) } catch { flaw = error.description }
            if url.isEmpty && !isLog { flaw = flaw ?? "the row's URL column is empty or missing" }
            kept = columns.kept(of: row)
        }
        if isLog && flaw == nil && !options.shapes.areHinted(by: url) {
            guard url.mayHoldMAC else {
                passedOver += 1
                return
            }
            batch.doubtful.append(batch.urls.lines.count)
        }
        if let flaw { batch.flaws[batch.urls.lines.count] = flaw }
        batch.urls.append(flaw == nil ? url : [], number: number)
        batch.kept += kept
        guard !hasWarnedOfKept, let loss = kept.lazy.compactMap(\.loss).first else { return }
        notices.warn("line \(number) \(loss)")
        hasWarnedOfKept = true
    }
}

extension JSON {
    /// What has been lost of a cell in reading it.
    fileprivate var loss: String? {
        switch self {
        case .string(let text) where text.unicodeScalars.contains("\u{FFFD}"):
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
