/// The runs of one character, mostly zeros or x's, that stand for a tag's fields in a URL written for TagWriter, TagXplorer and the like.
///
/// A run is a whole word, or a part of one that a single `x` sets off. Its parameter's name tells its field, or else
/// its length does.
struct Placeholders {
    private struct Run {
        let range: Range<Int>
        /// The field that its parameter is named for.
        let named: TapField?
    }

    private static let lengthLimit: Int = 1024
    private static let names: [String: TapField] = [
        "picc": .picc, "picc_data": .picc, "piccdata": .picc, "uid": .uid, "ctr": .counter, "counter": .counter,
        "enc": .fileData, "tt": .tamper, "mac": .mac, "cmac": .mac,
    ]
    /// What a run of each length holds. A nil stands for the `x` between two fields.
    private static let plainRuns: [Int: [TapField?]] = [
        6: [.counter], 14: [.uid], 16: [.mac], 20: [.uid, .counter], 21: [.uid, nil, .counter],
        36: [.uid, .counter, .mac], 38: [.uid, nil, .counter, nil, .mac],
    ]

    private let text: [UInt8]
    private var ranges: FieldRanges = FieldRanges()
    /// Why the URL could mean something else.
    private var doubt: String?
    /// Whether there is one run, and it has no field's name or is shorter than a counter.
    private let isLoneRun: Bool

    /// Nil if the text has none. Up to 13 zeros, or x's that are as many as no field has, are taken for an id.
    init?(in text: [UInt8]) {
        guard text.count <= Self.lengthLimit else { return nil }
        self.text = text
        let runs = Self.runs(in: Self.withUsualFiller(text))
        let isTelling: (Run) -> Bool = { run in
            let count = run.range.count
            let hasFieldLength = Self.plainRuns[count] != nil || count.isMultiple(of: 16)
            let isZeros = text[run.range.lowerBound] == UInt8(ascii: "0")
            return run.named == nil ? count >= 14 && (hasFieldLength || isZeros || runs.count > 1) : count > 2
        }
        guard runs.contains(where: isTelling) else { return nil }
        isLoneRun = runs.count == 1 && (runs[0].named == nil || runs[0].range.count < 6)
        for run in runs { if let field = run.named { place(field, at: run.range) } }
        // Long runs hold whatever the short ones leave, so they come last.
        let unnamed = runs.filter { $0.named == nil }.map(\.range)
        for run in unnamed.reversed() where run.count < 24 || Self.plainRuns[run.count] != nil { placePlain(run) }
        let long = unnamed.filter { $0.count >= 24 && Self.plainRuns[$0.count] == nil }
        if long.count > 1 { suspect("several long runs could be the PICC data") }
        for run in long { placeEncrypted(run, mayHoldMAC: run == long.last) }
        if ranges[.picc] != nil && (ranges[.uid] != nil || ranges[.counter] != nil) {
            suspect("a tag mirrors its UID and counter either encrypted or in plain")
            (ranges[.uid], ranges[.counter]) = (nil, nil)
        }
    }

    /// The fields of a tap that hold one character over and over. Nil if none does. A counter is left out, since it may
    /// truly be 000000.
    init?(unfilledAmong fields: FieldRanges, in text: [UInt8]) {
        self.text = text
        isLoneRun = false
        for (field, range) in fields.placed where range.count > 6 && Set(text[range]).count == 1 {
            ranges[field] = range
        }
        if ranges.placed.isEmpty { return nil }
    }

    /// LRP if the PICC data has the length that LRP gives it.
    fileprivate var cipher: CipherMode { ranges[.picc]?.count == CipherMode.lrp.piccDigits ? .lrp : .aes }

    /// Whether they include the MAC, and something that it can vouch for.
    var isComplete: Bool { ranges[.mac] != nil && hasIdentity }

    /// Whether the MAC has a placeholder, and no run is too long or too short.
    var hasWholeMAC: Bool { ranges[.mac] != nil && lengthFlaw == nil }

    /// What it means that a card's URL still has them.
    var cause: String {
        let fields = ranges.placed.map(\.field.placeholder).joined(separator: ", ")
        return "the URL still holds the placeholders for \(fields), so the tag's mirror is off for them"
            + (lengthFlaw.map { ", and \($0)" } ?? "")
    }

    /// The file settings that would fill them in.
    func offsets(shiftedBy shift: Int = 0) -> String {
        ranges.placed.flatMap { field, range -> [String] in
            let input = field == .mac ? [("SDMMACInputOffset", (ranges[.fileData] ?? range).lowerBound)] : []
            return (input + [(field.offsetName, range.lowerBound)]).map { "\($0) \($1 + shift)" }
        }.joined(separator: ", ")
    }

    /// Nil if none is left.
    func keeping(where isKept: (TapField, Range<Int>) -> Bool) -> Placeholders? {
        var kept = self
        for (field, range) in ranges.placed where !isKept(field, range) { kept.ranges[field] = nil }
        return kept.ranges.placed.isEmpty ? nil : kept
    }

    /// The template that was meant. Where that is in doubt, the error offers the likeliest. Nil for a lone run that is too
    /// short for a whole tap, such as the first of a series of serial numbers.
    func certainTemplate() throws(NTAGError) -> String? {
        guard isComplete || !isLoneRun else { return nil }
        let gap = ranges[.mac] == nil ? "none is the MAC's" : hasIdentity ? nil : "none is the PICC data's or the UID's"
        if let flaw = lengthFlaw ?? doubt ?? gap {
            throw refusal("the URL has runs of one character that look like placeholders, but \(flaw)")
        }
        return template
    }

    /// An error whose cure is the likeliest template.
    func refusal(_ cause: String) -> NTAGError {
        var offer = template
        if !hasIdentity && !text.contains(UInt8(ascii: "{")) {
            offer = URLTemplate.adding("picc_data={picc}", to: offer)
        }
        if ranges[.mac] == nil { offer = URLTemplate.adding("cmac={mac}", to: offer) }
        // Digits that are as many as a key's are not repeated.
        let bytes = Array(offer.utf8)
        let secrets = bytes.split { Hex.value(of: $0) == nil }.filter { $0.count >= 32 }
        offer = URLTemplate.text(bytes, with: secrets.map { ($0.indices, "…") })
        return URLTemplate.flaw(
            cause,
            hint: "give the template '\(offer)' if that is meant; runs beside "
                + "a template's own placeholders stay as they are")
    }

    private var hasIdentity: Bool { [.picc, .uid, .counter].contains { ranges[$0] != nil } }

    /// The MAC's range starts at the file data, as in AN12196, and is otherwise empty.
    private var template: String {
        let marks = ranges.placed.map { field, range -> (range: Range<Int>, text: String) in
            guard field == .fileData else { return (range, field.placeholder) }
            let size = max(1, (range.count + 16) / 32) * 16
            return (range, size == 16 ? "{mac_start}{enc}" : "{mac_start}{enc:\(size)}")
        }
        return URLTemplate.text(text, with: marks)
    }

    private var lengthFlaw: String? {
        ranges.placed.lazy.compactMap { field, range -> String? in
            let lengths = field == .picc ? CipherMode.allCases.map(\.piccDigits) : field.fixedLength.map { [$0] }
            guard !(lengths?.contains(range.count) ?? range.count.isMultiple(of: 32)) else { return nil }
            let right = lengths?.map(String.init).joined(separator: " or ") ?? "a multiple of 32"
            return "the run for \(field.placeholder) has \(range.count) characters, not \(right)"
        }.first
    }

    private mutating func suspect(_ reason: String) { doubt = doubt ?? reason }

    private mutating func place(_ field: TapField, at range: Range<Int>) {
        guard ranges[field] == nil else { return suspect("two runs could be \(field.placeholder)") }
        ranges[field] = range
    }

    private mutating func placePlain(_ run: Range<Int>) {
        guard let fields = Self.plainRuns[run.count] else {
            return place(run.count < 10 ? .counter : run.count < 15 ? .uid : .mac, at: run)
        }
        var rest = run
        for field in fields {
            let length = field?.fixedLength ?? 1
            if let field { place(field, at: rest.prefix(length)) }
            rest = rest.dropFirst(length)
        }
    }

    /// PICC data, file data and MAC, or those of them that have no run of their own.
    private mutating func placeEncrypted(_ run: Range<Int>, mayHoldMAC: Bool) {
        var rest = run
        if mayHoldMAC && ranges[.mac] == nil && rest.count >= 48 {
            place(.mac, at: rest.suffix(16))
            rest = rest.dropLast(16)
        }
        if ranges[.picc] == nil && (ranges[.uid] == nil || ranges[.counter] == nil) {
            let length = rest.count < 64 ? rest.count : 32 + rest.count % 32
            place(.picc, at: rest.prefix(length))
            rest = rest.dropFirst(length)
        }
        if !rest.isEmpty { place(.fileData, at: rest) }
    }

    /// The text with X's in place of each run of another character that is as long as a field, or is a field's value.
    private static func withUsualFiller(_ text: [UInt8]) -> [UInt8] {
        let starts = text.indices.filter { $0 == 0 || text[$0] != text[$0 - 1] }
        let runs = zip(starts, starts.dropFirst() + [text.count]).map { $0..<$1 }.filter { run in
            !text[run.lowerBound].isFiller
                && (run.count >= 6 || (run.count > 1 && field(before: run.lowerBound, in: text) != nil))
        }
        // Alone, a long run of a letter or a digit is more likely text, and a short one an id or a counter.
        let isTelling = { (run: Range<Int>) in
            let isCapitalOrMark =
                text[run.lowerBound] == text[run.lowerBound].asciiUppercased && !text[run.lowerBound].isASCIIDigit
            return (14...96).contains(run.count)
                && (runs.count { $0.count >= 14 } > 1 || isCapitalOrMark
                    || field(before: run.lowerBound, in: text) != nil)
        }
        guard runs.contains(where: isTelling) else { return text }
        var usual = text
        for index in runs.joined() { usual[index] = UInt8(ascii: "X") }
        return usual
    }

    /// The field that a parameter is named for, if its value starts at this place.
    private static func field(before start: Int, in text: [UInt8]) -> TapField? {
        guard text[..<start].last == UInt8(ascii: "=") else { return nil }
        let name = text[..<(start - 1)].reversed().prefix { $0.isASCIIAlphanumeric || $0 == UInt8(ascii: "_") }
        return names[String(decoding: name.reversed(), as: UTF8.self).lowercased()]
    }

    private static func runs(in text: [UInt8]) -> [Run] {
        text.split { !$0.isASCIIAlphanumeric }.filter { $0.allSatisfy(\.isFiller) }.flatMap { word -> [Run] in
            let isSeparator: (Int) -> Bool = { index in
                word.indices.dropFirst().dropLast().contains(index) && word[index] != UInt8(ascii: "0")
                    && word[index - 1] != word[index] && word[index + 1] != word[index]
            }
            let parts = word.indices.split(whereSeparator: isSeparator)
            let field = field(before: word.startIndex, in: text)
            return parts.compactMap { part in
                // TagWriter joins all fields under the name uid.
                let isNamed = field == .uid ? part == parts.first && part.count < 20 : parts.count == 1
                let named = isNamed ? field : nil
                return part.count >= (named == nil ? 6 : 2) ? Run(range: part, named: named) : nil
            }
        }
    }
}

extension URLTemplate {
    /// The mode that a URL's runs of one character call for, as ``init(base:)`` reads them. Nil if it has none.
    public static func cipher(ofPlaceholdersIn base: String) -> CipherMode? {
        Placeholders(in: Array(base.utf8))?.cipher
    }
}

extension UInt8 {
    /// Whether other tools fill placeholders with it.
    var isFiller: Bool { self == UInt8(ascii: "0") || asciiUppercased == UInt8(ascii: "X") }

    var isASCIIAlphanumeric: Bool { isASCIIDigit || isASCIILetter }
}
