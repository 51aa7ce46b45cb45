internal import NTAG424IO

/// Reads the entries of a key, list or import file, however it was saved: a JSON object, array or lines, or CSV.
enum EntryFile {
    /// A row with any of these cells is the header; what stands above it is a title.
    private static let headerNames: Set<String> = [
        "uid", "carduid", "url", "link", "template", "lnurlwbase", "lnurlw", "k0", "key0",
    ]

    /// Any flaw that `body` finds is reported as this file's.
    static func read<Value>(_ path: String, hint: String, _ body: ([Entry]) throws(FormatFlaw) -> Value)
        throws(NTAGError) -> Value
    {
        let text: [UInt8] = try Files.readText(path == "-" ? "/dev/stdin" : path)
        do {
            let entries: [Entry] = try entries(in: text)
            guard !entries.isEmpty else { throw FormatFlaw("it holds no card") }
            return try body(entries)
        } catch {
            throw NTAGError(.badFile, "\(path) cannot be used: \(error)", hint: hint)
        }
    }

    static func entries(in text: [UInt8]) throws(FormatFlaw) -> [Entry] {
        guard !text.starts(with: "PK\u{3}\u{4}".utf8), !text.starts(with: [0xD0, 0xCF, 0x11, 0xE0]) else {
            throw FormatFlaw("it is a workbook; save it as CSV")
        }
        guard String(validating: text, as: UTF8.self) != nil else {
            throw FormatFlaw("it is not UTF-8; save it as \"CSV UTF-8\"")
        }
        let first: UInt8? = text.trimmed.first
        guard first != nil else { throw FormatFlaw("it is empty") }
        guard first == UInt8(ascii: "{") || first == UInt8(ascii: "[") else { return try rows(in: text) }
        // A title may start with a bracket too, but in JSON an object comes next.
        let second: UInt8? = text.trimmed.dropFirst().trimmed.first
        if first == UInt8(ascii: "["), second != UInt8(ascii: "{"), let entries: [Entry] = try? rows(in: text) {
            return entries
        }
        return try objects(in: text)
    }

    private static func objects(in text: [UInt8]) throws(FormatFlaw) -> [Entry] {
        var values: [JSON] = []
        do {
            values = [try JSON(parsing: text)]
        } catch {
            let lines: [ArraySlice<UInt8>] = text.split { $0 == 0x0A || $0 == 0x0D }.filter { !$0.trimmed.isEmpty }
            guard lines.count > 1, (try? JSON(parsing: Array(lines[0]))) != nil else { throw error }
            for line: ArraySlice<UInt8> in lines {
                guard let value: JSON = try? JSON(parsing: Array(line)) else {
                    throw FormatFlaw("entry \(values.count + 1) is not valid JSON")
                }
                values.append(value)
            }
        }
        if values.count == 1, case .array(let elements) = values[0]["cards"] ?? values[0] { values = elements }
        return try values.enumerated().map { (index, value) throws(FormatFlaw) in
            guard case .object(let members) = value else { throw FormatFlaw("entry \(index + 1) is no JSON object") }
            return Entry(place: "entry \(index + 1)", fields: members)
        }
    }

    private static func rows(in text: [UInt8]) throws(FormatFlaw) -> [Entry] {
        var (rows, header): (CSV.Rows, [String]) = try findHeader(in: text)
        let names: [String] = header.map(\.foldedName).filter { !$0.isEmpty }
        guard Set(names).count == names.count else { throw FormatFlaw("line \(rows.line): a column occurs twice") }
        var entries: [Entry] = []
        while let row: [[UInt8]] = try rows.next() {
            let cells: [String] = row.map { CSV.unescaped(String(utf8: $0).trimmedOfSpace) }
            guard cells.contains(where: { !$0.isEmpty }) else { continue }
            guard cells.dropFirst(header.count).allSatisfy(\.isEmpty) else {
                throw FormatFlaw(
                    "line \(rows.line) has more cells than the header; quote a cell that holds the separator")
            }
            entries.append(
                Entry(place: "line \(rows.line)", fields: zip(header, cells).map { JSON.Member($0, .string($1)) }))
        }
        return entries
    }

    /// The separator is the one that splits the header into the most cells.
    private static func findHeader(in text: [UInt8]) throws(FormatFlaw) -> (CSV.Rows, [String]) {
        var best: (rows: CSV.Rows, header: [String])?
        var mentionsLNbits: Bool = false
        for separator: UInt8 in CSV.separators {
            var rows: CSV.Rows = CSV.Rows(text[...], separator: separator)
            while rows.line < 50, let row: [[UInt8]] = try? rows.next() {
                let cells: [String] = row.map(String.init(utf8:))
                mentionsLNbits = mentionsLNbits || cells.contains { $0.foldedName == "dailytxlimit" }
                guard cells.contains(where: { headerNames.contains($0.foldedName) }) else { continue }
                if cells.count > best?.header.count ?? 0 { best = (rows, cells) }
                break
            }
        }
        if let best { return best }
        if mentionsLNbits {
            throw FormatFlaw("LNbits' CSV export holds no UIDs and no keys; use the JSON of /boltcards/api/v1/cards")
        }
        if BoltLink.resembles(String(utf8: text.trimmed.prefix(16))) {
            throw FormatFlaw(
                "it starts with a link; give one link to --link, or put a line \"link\" above a list of them")
        }
        throw FormatFlaw("it is neither JSON nor CSV with a header that names a uid, url, link or k0 column")
    }
}
