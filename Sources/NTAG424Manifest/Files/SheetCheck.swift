internal import NTAG424Tables

/// Decides what becomes of each record of a file of cards. What may be a card is read or refused, and never passed over
/// on a guess.
struct SheetCheck {
    private static let remarkLimit: Int = 20

    private let labels: LabelUse
    private let subject: CardSubject
    /// In a file of names, the cells that were taken for a header, a title or a comment. Only the registry can tell
    /// whether one of them is a card's label.
    private(set) var passedOver: [(text: String, line: Int)] = []
    private var remarks: [(text: String, place: String, count: Int)] = []
    /// The titles that no row has been like so far. One is set off if an empty line comes between it and the header.
    private var titles: [(entry: Entry, isSetOff: Bool)] = []
    private var lastLine: Int = 0
    /// The line of the first card, or 0.
    private var firstLine: Int = 0

    init(labels: LabelUse, subject: CardSubject) {
        self.labels = labels
        self.subject = subject
    }

    /// What has been passed over so far, and might have been meant. Each remark is made once, with its first place.
    var warnings: [String] {
        remarks.map { "\($0.place)\($0.count > 1 ? " and \($0.count - 1) more" : ""): \($0.text)" }
    }

    /// Whether the record is a card.
    mutating func isCard(_ entry: Entry) throws(FormatFlaw) -> Bool {
        let record = entry.record
        if let flaw = record.flaw { throw FormatFlaw("\(record.place) \(flaw)") }
        let isAboveHeader = record.number < record.columns.line
        if record.number <= record.columns.line && record.number > lastLine + 1 {
            titles = titles.map { ($0.entry, true) }
        }
        lastLine = record.number
        let doubt = { (kind: String) in
            FormatFlaw("\(record.place) may be \(kind) or a card; remove the line, or give such a label in a JSON file")
        }
        switch record.role {
        case .row:
            try check(row: entry, isAboveHeader: isAboveHeader)
            if firstLine == 0 { firstLine = record.number }
            return true
        case .title:
            titles.append((entry, false))
        case .header where record.number == record.columns.line:
            try check(header: entry)
        case .header:
            if labels == .makeRows && entry.isOnlyLabel && record.cells.count == 1 { throw doubt("the header again") }
        case .comment where isAboveHeader:
            let words = record.text.split { "# ".utf8.contains($0) || CSV.separators.contains($0) }
            if words.contains(where: \.resemblesUID) || subject.holdsData(record) { note(asNoCard: "a comment", entry) }
        case .comment:
            let isInLabelColumn = FieldNames.labels.contains { entry.layout[$0].contains(0) }
            guard !isInLabelColumn || !subject.holdsData(record) else { throw doubt("a comment") }
            note(asNoCard: "a comment", entry)
        case .total where !isAboveHeader:
            if entry.isOnlyLabel && labels == .nameCards { return true }
            guard !entry.isOnlyLabel || labels == .needCards else { throw doubt("a total") }
            note(asNoCard: "a total", entry)
        case .envelope:
            // Such a member may be meant for all the cards, which would then be stored without it.
            let fields = FieldNames.keys.union(["state"] + FieldNames.enabled + FieldNames.disabled)
            // A number there, as in "revoked": 3, counts the cards.
            let isMeant = { (name: String) in fields.contains(name) && (try? entry.number(name, upTo: Int.max)) == nil }
            if let name = entry.names.first(where: isMeant) {
                throw FormatFlaw(
                    "it has \(name) beside its list, where that is not read; give it to each card, or remove it")
            }
            return false
        case .total, .filler:
            break
        }
        // A header of several cells is no name.
        if record.role != .header || entry.filledCount == 1 { passOver(record.texts, in: record.number) }
        return false
    }

    private func check(header: Entry) throws(FormatFlaw) {
        let layout = header.layout
        for (name, _) in layout.fields where FieldNames.all.contains(name) {
            let columns = layout[name]
            guard Set(columns.map { header.record.columns.keys[$0] }).count < columns.count else { continue }
            throw header.flaw("the column \(name) occurs twice")
        }
        // A card's file data, read limit and seal lie in that export's bytes, where nothing here would read them.
        let isForFactory = Manifest.factoryColumns.allSatisfy { !layout[$0.foldedName].isEmpty }
        guard !isForFactory || labels == .nameCards else {
            throw FormatFlaw("it is an export for a factory's own tools; use an export in the format csv")
        }
        guard layout["dailytxlimit"].isEmpty || FieldNames.identifying.contains(where: { !layout[$0].isEmpty }) else {
            throw FormatFlaw("LNbits' CSV export holds no UIDs and no keys; use the JSON of /boltcards/api/v1/cards")
        }
    }

    private mutating func check(row entry: Entry, isAboveHeader: Bool) throws(FormatFlaw) {
        let record = entry.record
        guard record.text.isUTF8 else { throw FormatFlaw("\(record.place) is not UTF-8; save it as \"CSV UTF-8\"") }
        guard !record.isEntry || record.columns.source == .json else {
            throw FormatFlaw("\(record.place) is no JSON object")
        }
        if record.columns.source != .json { try check(cellsOf: entry) }
        if isAboveHeader {
            // Sorting a sheet by UID puts its header among the rows.
            let hasUID = entry.layout["uid"].contains { record[$0].resemblesUID }
            guard hasUID, titles.isEmpty, record.cells.count == record.columns.names.count else {
                throw mayBeCard(hasUID ? titles.first?.entry ?? entry : entry, cure: "put the header first")
            }
            note("the rows above this header are read as cards too", at: "line \(record.columns.line)", counts: false)
        }
        if !titles.isEmpty { try compareTitles(with: entry) }
        try checkRivals(in: entry)
    }

    /// A title that is like a row may be one. Only the first rows are compared, which bounds the work.
    private mutating func compareTitles(with row: Entry) throws(FormatFlaw) {
        for (title, isSetOff) in titles {
            let isAsFull = title.filledCount >= row.filledCount
            let mayBeLabel = (title.isOnlyLabel && row.isOnlyLabel) || (labels == .nameCards && isAsFull)
            guard !mayBeLabel || !isAsFull || isSetOff else {
                throw mayBeCard(title, cure: "put the header first, or an empty line below a title")
            }
            guard mayBeLabel || (isAsFull && row.filledCount > 1) else { continue }
            note(
                "it stands above the header, and is taken for a title and not for a card", at: title.place,
                counts: false)
        }
        if row.record.number > row.record.columns.line + 200 { titles = [] }
    }

    private mutating func check(cellsOf entry: Entry) throws(FormatFlaw) {
        let record = entry.record
        guard !record.hasLoneQuote else {
            throw FormatFlaw(
                "\(record.place) has a lone quote, which is never closed or would make a cell go on over another card's row; remove "
                    + "it, and if it is a ditto mark, write the value out")
        }
        let hasHeader = record.columns.source != .numbers
        if !hasHeader && labels != .nameCards && firstLine == 0 && UID(String(utf8: record[0]).asHexCell) == nil {
            throw Self.noHeader(startingWith: record)
        }
        guard record.cells.dropFirst(hasHeader ? record.columns.names.count : 1).allSatisfy(\.text.isEmpty) else {
            throw FormatFlaw(
                hasHeader
                    ? "\(record.place) has more cells than the header; quote a cell that holds the separator"
                    : "\(record.place) has several cells, and no header names them; put one first, such as uid,label")
        }
        if hasHeader || firstLine > 0, !subject.holdsData(record) {
            let cells =
                hasHeader
                ? record.texts : record.text.split(whereSeparator: CSV.separators.contains).map(String.init(utf8:))
            let names = cells.count { subject.evidence(forHeader: [$0]) != nil }
            guard names < (hasHeader ? min(2, entry.filledCount) : 2) else {
                throw FormatFlaw(
                    hasHeader
                        ? "\(record.place) is another header, with other columns; give the joined files one by one"
                        : "line \(firstLine) may be a card, but stands above the header in \(record.place); put the header first"
                )
            }
        }
        for (name, column) in entry.layout.fields {
            guard let flaw = String(utf8: record[column]).cellFlaw, FieldNames.all.contains(name) else { continue }
            guard name == "label" && entry.layout.isOwnExport else { throw entry.flaw("its \(name) holds \(flaw)") }
        }
        // Two stray quotes make one cell of the rows between them.
        for cell in record.cells where cell.text.has(0x0A) && !entry.layout.isOwnExport {
            let further = cell.text.drop { $0 != 0x0A }
            guard further.contains(where: CSV.separators.contains) else { continue }
            passOver(
                further.split { $0 == 0x0A || CSV.separators.contains($0) }.map(String.init(utf8:)), in: record.number)
            note("a quoted cell goes on over the next line; if that is a row, remove the quotes", at: record.place)
        }
    }

    /// Refuses an entry in which a UID or a URL would be passed over, and notes any other value that has a rival.
    private mutating func checkRivals(in entry: Entry) throws(FormatFlaw) {
        let urls = entry.layout.urlColumns.filter(entry.record.isFilled)
        if let other = urls.first(where: { !entry.record[$0].isSameInAnyCase(as: entry.record[urls[0]]) }) {
            let keys = entry.record.columns.keys
            throw entry.flaw(
                "it has two different URLs, in the columns \(keys[urls[0]]) and \(keys[other]); remove one")
        }
        let labels = entry.layout.labelColumns.filter { entry.record.isFilled($0.column) }
        for other in labels.dropFirst() where entry.record[other.column] != entry.record[labels[0].column] {
            note("the column \(other.name) is ignored, since \(labels[0].name) gives the label", at: entry.place)
        }
        for (name, column) in entry.layout.unknown where entry.record[column].resemblesUID {
            let shown = "the column \"\(FieldNames.shown(name))\""
            guard let own = try entry.uid() else {
                throw entry.flaw("\(shown) holds a UID; \(FieldNames.cure("uid")), or remove it")
            }
            if own != UID(String(utf8: entry.record[column]).asHexCell) {
                note("\(shown) holds another UID, and is ignored", at: entry.place)
            }
        }
    }

    private static func noHeader(startingWith record: Record) -> FormatFlaw {
        FormatFlaw(
            String(utf8: record[0].prefix(16)).resemblesLink
                ? "it starts with a link; put a line \"link\" above a list of them"
                : "\(record.place) is neither a JSON object nor a header that names a uid, label, url, link or k0 column; "
                    + "rename its columns, or remove the text above its JSON")
    }

    private func mayBeCard(_ entry: Entry, cure: String) -> FormatFlaw {
        FormatFlaw(
            "\(entry.place) may be a card, but stands above the header in line \(entry.record.columns.line); \(cure)")
    }

    private mutating func passOver(_ cells: [String], in line: Int) {
        if labels == .nameCards { passedOver += cells.map(\.trimmed).filter { !$0.isEmpty }.map { ($0, line) } }
    }

    private mutating func note(asNoCard kind: String, _ entry: Entry) {
        note("it is taken for \(kind), and not for a card", at: entry.place)
    }

    /// - Parameter counts: False if the same place may be noted again.
    mutating func note(_ text: String, at place: String, counts: Bool = true) {
        if let index = remarks.firstIndex(where: { $0.text == text }) {
            if counts { remarks[index].count += 1 }
        } else if remarks.count < Self.remarkLimit {
            remarks.append((text, place, 1))
        }
    }
}
