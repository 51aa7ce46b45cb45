package import NTAG424IO

/// Reads the entries of a key, list or import file, however it was saved: a JSON object, array or lines, or CSV.
package enum EntryFile {
    /// The compiler overlooks a type that only a closure throws, and would call the import above unused without this.
    package typealias Flaw = FormatFlaw
    private typealias Visitor = (Entry) throws(FormatFlaw) -> Void

    private static let rowLimit: Int = 64 << 10
    /// A header has one of these cells; what stands above it is a title.
    private static let headerNames: Set<String> = [
        "uid", "carduid", "url", "link", "template", "lnurlwbase", "lnurlw", "k0", "key0",
    ]

    /// Converts each entry as it is read. The first flaw ends the work, and is reported with the file's path.
    package static func read<Value>(
        _ path: String, hint: String, needsCard: Bool = true, _ convert: (Entry) throws(Flaw) -> Value
    )
        throws(NTAGError) -> [Value]
    {
        let text = try Files.readText(path == "-" ? "/dev/stdin" : path)
        var values: [Value] = []
        do throws(FormatFlaw) {
            try forEachEntry(in: text) { (entry) throws(FormatFlaw) in values.append(try convert(entry)) }
            guard !values.isEmpty || !needsCard else { throw FormatFlaw("it holds no card") }
        } catch {
            throw NTAGError(.badFile, "\(path) cannot be used: \(error)", hint: hint)
        }
        return values
    }

    private static func forEachEntry(in text: [UInt8], _ visit: Visitor) throws(FormatFlaw) {
        guard !text.starts(with: "PK\u{3}\u{4}".utf8), !text.starts(with: [0xD0, 0xCF, 0x11, 0xE0]) else {
            throw FormatFlaw("it is a workbook; save it as CSV")
        }
        guard String(validating: text, as: UTF8.self) != nil else {
            throw FormatFlaw("it is not UTF-8; save it as \"CSV UTF-8\"")
        }
        let first = text.trimmed.first
        guard first != nil else { throw FormatFlaw("it is empty") }
        // A title may start with a bracket too, but in JSON an object comes next.
        let isBracketed = first == UInt8(ascii: "[")
        let isTitled =
            isBracketed && text.trimmed.dropFirst().trimmed.first != UInt8(ascii: "{")
            && (try? table(in: text)) != nil
        if first == UInt8(ascii: "{") || (isBracketed && !isTitled) {
            try objects(in: text, visit)
        } else {
            try rows(in: text, visit)
        }
    }

    private static func objects(in text: [UInt8], _ visit: Visitor) throws(FormatFlaw) {
        var count = 0
        try JSONOutline.forEachPiece(of: text) { (piece) throws(FormatFlaw) in
            var values: [JSON]
            do throws(FormatFlaw) {
                values = [try JSON(parsing: piece)]
            } catch {
                throw piece.count == text.trimmed.count ? error : FormatFlaw("entry \(count + 1) is not valid JSON")
            }
            if case .array(let cards) = values[0]["cards"] { values = cards }
            for value in values {
                count += 1
                guard case .object(let members) = value else { throw FormatFlaw("entry \(count) is no JSON object") }
                try visit(Entry(place: "entry \(count)", fields: members))
            }
        }
    }

    private static func rows(in text: [UInt8], _ visit: Visitor) throws(FormatFlaw) {
        var (rows, header) = try table(in: text)
        let names = header.map(\.foldedName).filter(Entry.allNames.contains)
        guard Set(names).count == names.count else { throw FormatFlaw("line \(rows.line): a column occurs twice") }

        while let row = try rows.nextWithContent() {
            let cells = row.map { CSV.unescaped(String(utf8: $0).trimmedOfSpace) }
            guard cells.contains(where: { !$0.isEmpty }) else { continue }
            guard cells.dropFirst(header.count).allSatisfy(\.isEmpty) else {
                throw FormatFlaw(
                    "line \(rows.line) has more cells than the header; quote a cell that holds the separator")
            }
            try visit(
                Entry(place: "line \(rows.line)", fields: zip(header, cells).map { JSON.Member($0, .string($1)) }))
        }
    }

    /// The column names and the rows below them. The header is the row with the most known names.
    private static func table(in text: [UInt8]) throws(FormatFlaw) -> (rows: CSV.Rows, header: [String]) {
        var mentionsLNbits = false
        let header = CSV.findHeader(in: text[...], lengthLimit: rowLimit) { cells in
            let names = Set(cells.map { String(utf8: $0).foldedName })
            if names.contains("dailytxlimit") { mentionsLNbits = true }
            return names.isDisjoint(with: headerNames) ? 0 : names.intersection(Entry.allNames).count
        }
        if let header { return (header.rows, header.cells.map(String.init(utf8:))) }
        if mentionsLNbits {
            throw FormatFlaw("LNbits' CSV export holds no UIDs and no keys; use the JSON of /boltcards/api/v1/cards")
        }
        if String(utf8: text.trimmed.prefix(16)).resemblesLink {
            throw FormatFlaw(
                "it starts with a link; give one link to --link, or put a line \"link\" above a list of them")
        }
        throw FormatFlaw("it is neither JSON nor CSV with a header that names a uid, url, link or k0 column")
    }
}
