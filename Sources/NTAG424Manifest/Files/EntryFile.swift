internal import NTAG424IO

/// What a label alone on a line stands for, which depends on what the file is read for.
package enum LabelUse {
    /// A card that is to be programmed.
    case makeRows
    /// A card on record. Such a file needs no header.
    case nameCards
    /// Nothing, since a row needs a UID or keys.
    case needCards
}

/// Streams the entries of a key, list or import file, however it was saved: a JSON object, array or lines, or CSV.
package final class EntryFile {
    /// A piece holds more than the lines in which a table's header is looked for.
    private static let pieceSize: Int = 4 << 20
    /// Bounds what is remembered of the names in a JSON file.
    private static let nameLimit: Int = 1000

    private let path: String
    private let hint: String
    private let columns: ColumnMap
    private var stream: TextStream
    /// Nil for JSON, which `outline` cuts into pieces.
    private var table: Table?
    private var outline: JSONOutline = JSONOutline([])
    /// The objects of the last piece of JSON that are still to come, and the number of those before.
    private var objects: ArraySlice<JSON> = []
    private var objectCount: Int = 0
    /// Our name for each of the JSON file's.
    private var fields: [String: String?] = [:]
    private var remarks: Remarks = Remarks()

    /// - Parameters:
    ///   - path: `-` stands for stdin.
    ///   - hint: Goes with every flaw of the file.
    ///   - columns: The file's names for our fields, each as FIELD=NAME.
    ///   - limit: The most bytes that it may hold.
    ///   - labels: What a line with nothing but a label stands for.
    package init(
        _ path: String, hint: String, columns: [String] = [], limit: Int = Files.sizeLimit, labels: LabelUse = .makeRows
    ) throws(NTAGError) {
        self.path = path
        self.hint = hint
        self.columns = try ColumnMap(
            columns, fields: FieldNames.all, synonyms: FieldNames.synonyms,
            hint: "write it like --column uid=cid; fields are uid, label, url, link, k0 to k4 and those of an export")
        stream = try TextStream(path == "-" ? .standardInput : Descriptor(path: path), limit: limit)
        let text = try stream.next(atLeast: Self.pieceSize) ?? []
        do { try begin(text, labels: labels) } catch { throw failure(error) }
    }

    /// What has been passed over so far, and might have been meant.
    package var warnings: [String] { (table?.remarks.texts ?? []) + remarks.texts }

    /// In a file of names, the cells that were taken for something else than a name.
    var passedOver: [(text: String, line: Int)] { table?.passedOver ?? [] }

    /// Converts every entry that is left. A file without any is refused.
    package func all<Value>(_ convert: (Entry) throws -> Value) throws(NTAGError) -> [Value] {
        let values = try next(.max, convert)
        guard !values.isEmpty else { throw failure(FormatFlaw("it holds no card")) }
        return values
    }

    /// Converts up to `count` entries, each as it is read. The first flaw ends the work.
    func next<Value>(_ count: Int, _ convert: (Entry) throws -> Value) throws(NTAGError) -> [Value] {
        var values: [Value] = []
        do {
            while values.count < count, let entry = try table == nil ? nextObject() : nextRow() {
                try entry.checkNothingIsPassedOver(noting: &remarks)
                values.append(try convert(entry))
            }
        } catch {
            throw failure(error)
        }
        return values
    }

    private func begin(_ text: [UInt8], labels: LabelUse) throws(FormatFlaw) {
        try FormatFlaw.checkIsText(text)
        let content = text.trimmed
        guard !content.isEmpty else { throw FormatFlaw("it is empty") }
        if content.first == UInt8(ascii: "[") {
            // A title may start with a bracket too, but in JSON an object comes next.
            let isJSON = content.dropFirst().trimmed.first == UInt8(ascii: "{")
            table = isJSON ? nil : try? Table(text, columns: columns, labels: labels)
        } else if content.first != UInt8(ascii: "{") {
            table = try Table(text, columns: columns, labels: labels)
        }
        if table == nil { outline = JSONOutline(text) }
    }

    private func nextRow() throws -> Entry? {
        while true {
            table?.rows.skipBlankRows()
            if table?.rows.mayNeedMore == true, let more = try stream.next(atLeast: Self.pieceSize) {
                table?.rows.append(more)
                continue
            }
            guard let entry = try table?.nextRow() else { return nil }
            if !entry.names.isEmpty { return entry }
        }
    }

    private func nextObject() throws -> Entry? {
        while objects.isEmpty {
            if let value = try outline.nextPiece().map(parse) {
                objects = if case .array(let cards) = value["cards"] { cards[...] } else { [value] }
            } else if let more = try stream.next(atLeast: Self.pieceSize) {
                try outline.append(more)
            } else {
                try outline.checkIsComplete()
                if objectCount > 0 { try columns.checkAllFound(among: fields.values) }
                return nil
            }
        }
        objectCount += 1
        guard case .object(let members) = objects.removeFirst() else {
            throw FormatFlaw("entry \(objectCount) is no JSON object")
        }
        return Entry(place: "entry \(objectCount)", named: members.map { (field(for: $0.name), $0.value) })
    }

    private func parse(_ piece: [UInt8]) throws(FormatFlaw) -> JSON {
        _ = try String(validatingCell: piece)
        do {
            return try JSON(parsing: piece)
        } catch {
            // The decoder's line number counts from the start of the piece.
            throw objectCount == 0 && !outline.isArray
                ? error : FormatFlaw("entry \(objectCount + 1) is not valid JSON")
        }
    }

    private func field(for name: String) -> String? {
        if let known = fields[name] { return known }
        let field = columns.field(for: name)
        if fields.count < Self.nameLimit { fields[name] = field }
        return field
    }

    private func failure(_ cause: any Error) -> NTAGError {
        cause as? NTAGError ?? NTAGError(.badFile, "\(path) cannot be used: \(cause)", hint: hint)
    }
}
