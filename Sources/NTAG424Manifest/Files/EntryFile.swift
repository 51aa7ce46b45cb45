internal import NTAG424Tables

/// What a label alone on a line stands for, which depends on what the file is read for.
package enum LabelUse {
    /// A card that is to be programmed.
    case makeRows
    /// A card on record. Such a file needs no header.
    case nameCards
    /// Nothing, since a row needs a UID or keys.
    case needCards

    /// An import streams. A list is held in memory, where a row with keys takes far more than a name.
    fileprivate var limits: (rows: Int, bytes: Int) {
        switch self {
        case .makeRows: (100_000, 256 << 20)
        case .nameCards: (1_000_000, 256 << 20)
        case .needCards: (10_000_000, 16 << 30)
        }
    }
}

/// Streams the cards of a key, list or import file.
package final class EntryFile {
    /// The most bytes in all the labels of a file that is held in memory.
    private static let labelsLimit: Int = 32 << 20

    private let path: String
    private let hint: String
    private let rowLimit: Int
    private let subject: CardSubject
    private var reader: RecordReader
    var check: SheetCheck
    private var ignored: Set<String> = []
    /// The rows so far, and the other records, which have the same limit.
    private var counts: (rows: Int, others: Int) = (0, 0)
    /// The fields that --column names, and that no record has had a column for.
    private var unfound: [(field: String, column: String)]

    /// - Parameters:
    ///   - path: `-` stands for stdin.
    ///   - hint: Goes with every flaw of the file.
    ///   - columns: The file's names for our fields, each as FIELD=NAME.
    ///   - labels: What a line with nothing but a label stands for.
    package init(_ path: String, hint: String, columns: [String] = [], labels: LabelUse = .makeRows) throws(NTAGError) {
        self.path = path
        self.hint = hint
        rowLimit = labels.limits.rows
        subject = try CardSubject(columns: columns, labels: labels)
        check = SheetCheck(labels: labels, subject: subject)
        unfound = subject.map.pairs
        do {
            let input = try path == "-" ? .standardInput : Descriptor(path: path)
            reader = try RecordReader(input, about: subject, limit: labels.limits.bytes)
        } catch {
            throw Self.failure(error, of: path, hint: hint)
        }
    }

    /// What has been passed over so far, and might have been meant.
    package var warnings: [String] {
        (ignored.isEmpty ? [] : ["these columns are ignored: \(ignored.sorted().joined(separator: ", "))"])
            + check.warnings
    }

    /// Adds columns to those that the warnings name as ignored.
    package func noteIgnored(_ names: [String]) {
        for name in names where ignored.count < 20 { ignored.insert(FieldNames.shown(name)) }
    }

    /// Converts every entry that is left. A file without any is refused.
    package func all<Value>(_ convert: (Entry) throws -> Value) throws(NTAGError) -> [Value] {
        var values: [Value] = []
        var size = 0
        try read { entry in
            size += entry.layout.labelColumns.reduce(0) { $0 + entry.record[$1.column].count }
            guard size <= Self.labelsLimit else {
                throw FormatFlaw("its labels have over 32 MiB in all; give it in parts")
            }
            values.append(try convert(entry))
            return true
        }
        guard !values.isEmpty else { throw failure(FormatFlaw("it holds no card")) }
        return values
    }

    /// Visits entries, each as it is read, while `visit` returns true. The first flaw ends the work.
    func read(while visit: (Entry) throws -> Bool) throws(NTAGError) {
        do {
            while let record = try reader.next() {
                let entry = Entry(record, layout: subject.layouts[record.columns])
                if !unfound.isEmpty { try find(columnsIn: entry) }
                let isCard = try check.isCard(entry)
                if isCard { counts.rows += 1 } else { counts.others += 1 }
                guard max(counts.rows, counts.others) <= rowLimit else {
                    throw FormatFlaw("it has over \(rowLimit) rows; give it in parts")
                }
                if isCard, try !visit(entry) { return }
            }
            if counts == (0, 0) && !reader.countsEntries { throw FormatFlaw("it is empty") }
            if counts.rows > 0 { try checkColumnsAreFound() }
        } catch {
            throw failure(error)
        }
    }

    func failure(_ cause: any Error) -> NTAGError { Self.failure(cause, of: path, hint: hint) }

    /// A table has all its names in its header. Of JSON objects, any may be the first to have a name.
    private func find(columnsIn entry: Entry) throws(FormatFlaw) {
        let isNamed = entry.record.columns.source != .numbers
        unfound.removeAll { isNamed && !entry.layout[$0.field].isEmpty }
        if entry.record.columns.source != .json && entry.record.role == .row && entry.record.flaw == nil {
            try checkColumnsAreFound()
        }
    }

    private func checkColumnsAreFound() throws(FormatFlaw) {
        guard let (field, column) = unfound.first else { return }
        throw FormatFlaw("it has no column \(column.quotedName), which --column names for \(field)")
    }

    private static func failure(_ cause: any Error, of path: String, hint: String) -> NTAGError {
        cause as? NTAGError ?? NTAGError(.badFile, "\(path) cannot be used: \(cause)", hint: hint)
    }
}
