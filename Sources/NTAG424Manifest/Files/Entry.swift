package import NTAG424IO
internal import NTAG424Tables

/// One card as a file or a service describes it: a CSV row or a JSON object, under any spelling of its field names.
///
/// A flaw names the place and the field, and never the value, which may be a key.
package final class Entry {
    let record: Record
    let layout: EntryLayout
    /// Stands for the record's own place in a flaw.
    private let name: String?

    init(_ record: Record, layout: EntryLayout) {
        self.record = record
        self.layout = layout
        name = nil
    }

    /// Reads one card's JSON, which a flaw calls `place`.
    package init(json: [UInt8], place: String) throws(FormatFlaw) {
        record = try Record(json: json)
        layout = EntryLayout(record.columns, map: ColumnMap(), unnamed: "uid")
        name = place
    }

    /// "line 3" or "entry 2".
    package var place: String { name ?? record.place }

    /// The fields that have a value.
    package var names: [String] { layout.fields.filter { record.isFilled($0.column) }.map(\.name) }

    /// The fields that have a value, and whose names mean nothing here.
    var unknownNames: [String] { layout.unknown.filter { record.isFilled($0.column) }.map(\.name) }

    var filledCount: Int { record.cells.indices.count(where: record.isFilled) }

    /// Whether it has a label, and no UID, key, URL or link.
    var isOnlyLabel: Bool { FieldNames.labels.contains(where: has) && !FieldNames.identifying.contains(where: has) }

    package func has(_ name: String) -> Bool { layout[name].contains { record.isFilled($0) } }

    /// Whether the file has a column with this very spelling.
    package func spells(_ name: String) -> Bool { record.columns.keys.contains(name) }

    package func flaw(_ cause: String) -> FormatFlaw { FormatFlaw("\(place): \(cause)") }

    /// The field's value. Two that differ are a flaw.
    func cell(_ name: String) throws(FormatFlaw) -> Record.Cell? {
        var found: Record.Cell?
        for column in layout[name] where record.isFilled(column) {
            guard found?.text.isSameInAnyCase(as: record.cells[column].text) != false else {
                throw flaw("\(name) is given twice, with different values")
            }
            found = record.cells[column]
        }
        return found
    }

    package func text(_ name: String) throws(FormatFlaw) -> String? {
        guard let cell = try cell(name) else { return nil }
        guard cell.kind == .string || cell.kind == .literal else { throw flaw("\(name) is no text") }
        let text = String(utf8: cell.text).trimmed
        return text.isEmpty ? nil : record.columns.source == .json ? text : CSV.unescaped(text)
    }

    /// The items of a list in our JSON export. Nil if the entry lacks it.
    func list(_ name: String) throws(FormatFlaw) -> [JSON]? {
        guard let cell = try cell(name) else { return nil }
        guard cell.kind == .array else { throw flaw("its \(name) are no list") }
        return cell.text.count == "[]".utf8.count ? [] : try JSON(parsing: Array(cell.text)).items
    }

    func number<Value: FixedWidthInteger>(_ name: String, upTo limit: Value = .max) throws(FormatFlaw) -> Value? {
        guard let text = try text(name) else { return nil }
        guard let number = Value(text) ?? Value(text.hasSuffix(".0") ? text.dropLast(2) : ""),
            (0...limit).contains(number)
        else { throw flaw("\(name) is no whole number from 0 to \(limit)") }
        return number
    }

    func time(_ name: String) throws(FormatFlaw) -> Int64? {
        guard let text = try text(name) else { return nil }
        guard let time = Timestamp.parse(text) else {
            throw flaw("\(name) is no time like 2026-12-25T15:52:26Z; in a spreadsheet, format that column as text")
        }
        return time
    }

    func bytes(_ name: String) throws(FormatFlaw) -> [UInt8]? {
        guard let text = try text(name) else { return nil }
        guard try cell(name)?.kind == .string, let bytes = Hex.decode(spaced: text) else {
            throw flaw("\(name) is not hex; in a spreadsheet, format that column as text")
        }
        return bytes
    }

    package func flag(_ name: String) throws(FormatFlaw) -> Bool? {

        guard let word = try text(name)?.lowercased() else { return nil }
        let isYes = ["y", "yes", "t", "true", "1"].contains(word)
        guard isYes || ["n", "no", "f", "false", "0"].contains(word) else {
            throw flaw("\(name) is neither yes nor no")
        }
        return isYes
    }

    /// Digits that a spreadsheet has rounded or cut cannot be told from another card's, so they are never repaired.
    package func uid() throws(FormatFlaw) -> UID? {
        var mangled: FormatFlaw {
            flaw("the uid has been turned into a number; format that column as text and enter it again")
        }
        guard let text = try text("uid")?.asHexCell, !text.isDatabaseNull else { return nil }
        // Every NXP UID starts with 04, and no number does.
        guard try cell("uid")?.kind == .string,
            text.hasPrefix("0") || !text.utf8.allSatisfy("0123456789.,eE+".utf8.contains)
        else { throw mangled }
        guard let uid = UID(text) else {
            throw flaw("the uid is not 14 hex digits; four bytes are a Random ID and no UID")
        }
        return uid
    }

    /// Some readers show a UID with its last byte first. No tap would ever name that card.
    package func checkIsNotReversed(_ uid: UID) throws(FormatFlaw) {
        guard uid.number >> 48 != 0x04, uid.number & 0xFF == 0x04, !layout.isOwnExport else { return }
        throw flaw(
            "its uid has the bytes in reverse order, since every NXP UID starts with 04; write it as \(Array(uid.bytes.reversed()).hex)"
        )
    }

    /// The highest counter that the card's earlier verifier has accepted.
    func counter() throws(FormatFlaw) -> UInt32? {
        guard let text = try text("counter") else {
            // Passing over it would let the card's earlier taps pass again.
            let rival = layout.unknown.first {
                record[$0.column].contains(where: \.isASCIIDigit) && FieldNames.resemblesCounter($0.name)
            }
            guard let name = rival?.name else { return nil }
            throw flaw(
                "the column \"\(FieldNames.shown(name))\" may be the read counter; \(FieldNames.cure("counter")), or remove it"
            )
        }
        if text.lowercased().hasPrefix("0x"), let number = UInt32(text.dropFirst(2), radix: 16),
            number <= DNATag.lastCounter
        {
            return number
        }
        // A URL shows the counter as six hex digits, which would be too low if they were read as decimal.
        guard text.count != 6 || text.first != "0" || text.hasPrefix("00000") else {
            throw flaw(
                "its counter may be hex, as in a URL; put 0x before it, or write it in decimal without leading zeros")
        }
        return try number("counter", upTo: DNATag.lastCounter)
    }

    var isFromLNbits: Bool { has("externalid") }

    /// Whether the field is a Bolt service's own, and says nothing about the card.
    package func isServiceField(_ name: String) -> Bool {
        (isFromLNbits && FieldNames.lnbits.contains(name))
            || (name == "id" && FieldNames.keys.contains(where: has))
    }

    /// An earlier release has stored longer labels, so an export of ours may have any.
    package func label() throws(FormatFlaw) -> String? {
        for (name, _) in layout.labelColumns {
            guard let label = try text(name) else { continue }
            guard label.utf8.count <= CardRecord.textLimit || label.count <= CardRecord.textLimit || layout.isOwnExport
            else {
                throw flaw("its label has over \(CardRecord.textLimit) characters; shorten it")
            }
            return label
        }
        return nil
    }

    /// A Bolt service's base URL always gets `p` and `c`, whatever its scheme. A `url` is read as `--url` or `--template`.
    package func template() throws(FormatFlaw) -> URLTemplate? {
        let boltBase = try text("lnurlwbase")
        let url = try text("url")
        do throws(NTAGError) {
            if let boltBase { return try URLTemplate(base: boltBase, parameters: URLTemplate.boltParameters) }
            guard let url else { return nil }
            if let last = layout.lastTemplate, last.description == url { return last }
            guard !url.lowercased().hasPrefix("boltcard:") else {
                throw NTAGError(.badTemplate, "the url is a deep link", hint: "call that column link")
            }
            // A note below the rows, such as "Printed: 3", would pass for a URL with a scheme of its own.
            let isText = url.contains(where: \.isWhitespace) || Int(url.drop { $0 != ":" }.dropFirst()) != nil
            guard url.contains("{") || !isText else {
                throw NTAGError(
                    .badTemplate, "its url is text and no URL", hint: "remove the line, or write a space as %20")
            }
            guard url.contains("{") else { return try URLTemplate(base: url) }

            layout.lastTemplate = try layout.isOwnExport ? URLTemplate(stored: url) : URLTemplate(url)
            return layout.lastTemplate
        } catch {
            throw flaw("\(error.message); \(error.hint)")
        }
    }

}

extension ArraySlice<UInt8> {
    func isSameInAnyCase(as other: ArraySlice<UInt8>) -> Bool {
        elementsEqual(other) { $0.asciiUppercased == $1.asciiUppercased }
    }
}
