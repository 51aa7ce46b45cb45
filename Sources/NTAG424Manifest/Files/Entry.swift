package import NTAG424IO

/// One card as a file or a service describes it: a CSV row or a JSON object, under any spelling of its field names.
///
/// A flaw names the place and the field, and never the value, which may be a key.
package struct Entry {
    /// "line 3" or "entry 2".
    package let place: String
    let fields: [(name: String, value: JSON)]

    package init(place: String, fields: [JSON.Member]) {
        self.init(place: place, named: fields.map { ($0.name.foldedName, $0.value) })
    }

    /// For names that are folded already. A field without one is left out.
    init(place: String, named fields: [(name: String?, value: JSON)]) {
        self.place = place
        self.fields = fields.compactMap { name, value in
            value == .null || value == .string("") ? nil : name.map { ($0, value) }
        }
    }

    package var names: [String] { fields.map(\.name) }

    package func flaw(_ cause: String) -> FormatFlaw { FormatFlaw("\(place): \(cause)") }

    func value(_ name: String) throws(FormatFlaw) -> JSON? { try value([name]) }

    package func text(_ name: String) throws(FormatFlaw) -> String? { try text([name]) }

    func text(_ spellings: [String]) throws(FormatFlaw) -> String? {
        switch try value(spellings) {
        case nil: return nil
        case .string(let text): return text.trimmed.isEmpty ? nil : text.trimmed
        case .integer(let number): return String(number)
        default: throw flaw("\(spellings[0]) is no text")
        }
    }

    func number<Value: FixedWidthInteger>(_ name: String, upTo limit: Value = .max) throws(FormatFlaw) -> Value? {
        try number([name], upTo: limit)
    }

    private func number<Value: FixedWidthInteger>(_ spellings: [String], upTo limit: Value) throws(FormatFlaw) -> Value?
    {
        guard let text = try text(spellings) else { return nil }
        guard let number = Value(text.hasSuffix(".0") ? text.dropLast(2) : text[...]),
            (0...limit).contains(number)
        else {
            throw flaw("\(spellings[0]) is no whole number from 0 to \(limit)")
        }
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
        guard let value = try value(name) else { return nil }
        guard case .string(let text) = value, let bytes = Hex.decode(spaced: text.trimmed) else {
            throw flaw("\(name) is not hex; in a spreadsheet, format that column as text")
        }
        return bytes
    }

    package func flag(_ name: String) throws(FormatFlaw) -> Bool? {
        if case .bool(let flag) = try value(name) { return flag }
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
        guard let value = try value(FieldNames.uid) else { return nil }
        guard case .string(let spelled) = value else { throw mangled }
        let text = spelled.asHexCell.lowercased()
        let isNumber = text.allSatisfy { $0.isNumber || ".,e+".contains($0) }
        // Every NXP UID starts with 04, and no number does.
        guard !isNumber || text.hasPrefix("0") else { throw mangled }
        guard let uid = UID(text) else {
            throw flaw("the uid is not 14 hex digits; four bytes are a Random ID and no UID")
        }
        return uid
    }

    /// The highest counter that the card's earlier verifier has accepted.
    func counter() throws(FormatFlaw) -> UInt32? {
        guard let text = try text(FieldNames.counter) else {
            // Passing over it would let the card's earlier taps pass again.
            let isNumber: (JSON) -> Bool = { $0.text.contains(where: \.isNumber) }
            guard let name = fields.first(where: { FieldNames.resemblesCounter($0.name) && isNumber($0.value) })?.name
            else { return nil }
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
        return try number(FieldNames.counter, upTo: DNATag.lastCounter)
    }

    var isFromLNbits: Bool { names.contains("externalid") }

    /// Whether the field is a Bolt service's own, and says nothing about the card.
    package func isServiceField(_ name: String) -> Bool {
        (isFromLNbits && FieldNames.lnbits.contains(name))
            || (name == "id" && names.contains(where: FieldNames.keys.contains))
    }

    package func label() throws(FormatFlaw) -> String? { try firstText(FieldNames.label) }

    /// A Bolt service's base URL always gets `p` and `c`, whatever its scheme. A `url` is read as `--url` or `--template`.
    package func template() throws(FormatFlaw) -> URLTemplate? {
        let boltBase = try firstText(FieldNames.boltBase)
        let url = try text(FieldNames.url)
        do throws(NTAGError) {
            if let boltBase { return try URLTemplate(base: boltBase, parameters: URLTemplate.boltParameters) }
            guard let url else { return nil }
            guard !url.lowercased().hasPrefix("boltcard:") else {
                throw NTAGError(.badTemplate, "the url is a deep link", hint: "call that column link")
            }
            // A note below the rows, such as "Printed: 3", would pass for a URL with a scheme of its own.
            let isText = url.contains(where: \.isWhitespace) || Int(url.drop { $0 != ":" }.dropFirst()) != nil
            guard url.contains("{") || !isText else {
                throw NTAGError(
                    .badTemplate, "its url is text and no URL", hint: "remove the line, or write a space as %20")
            }
            return url.contains("{") ? try URLTemplate(url) : try URLTemplate(base: url)
        } catch {
            throw flaw("\(error.message); \(error.hint)")
        }
    }

    private func firstText(_ names: [String]) throws(FormatFlaw) -> String? {
        for name in names {
            if let text = try text(name) { return text }
        }
        return nil
    }

    /// The value under any of the names. Two that differ are a flaw.
    func value(_ spellings: [String]) throws(FormatFlaw) -> JSON? {
        let values = fields.filter { spellings.contains($0.name) }.map(\.value)
        guard values.dropFirst().allSatisfy({ $0.text.lowercased() == values[0].text.lowercased() }) else {
            throw flaw("\(spellings[0]) is given twice, with different values")
        }
        return values.first
    }
}
