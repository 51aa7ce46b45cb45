/// A URL with placeholders, from which both a card's layout and a verifier's parser are made.
///
/// | Placeholder | The tag writes |
/// |---|---|
/// | `{picc}` | its UID and read counter, encrypted |
/// | `{uid}`, `{ctr}` | the same in plain |
/// | `{enc}`, `{enc:N}` | N bytes of encrypted file data |
/// | `{tt}` | its two tamper letters |
/// | `{mac}` | the MAC |
/// | `{mac_start}` | nothing; the MAC covers the text from here up to `{mac}` |
/// | `{any}` | nothing; for verifying, it is text that differs from tag to tag, up to the next fixed character |
///
/// One that starts with `{text}` is written as a text record, and `{binary:HEX}{picc}{mac}` as a ``PaymentRecord``.
public struct URLTemplate: Hashable, Sendable, CustomStringConvertible {
    /// The longest URL that is looked at as a tap.
    package static let tapLengthLimit: Int = 64 << 10

    /// The template as it was given.
    public let description: String
    /// The NDEF record that holds it.
    enum Record: Hashable, Sendable {
        case url
        case text
        case binary(head: [UInt8])
    }

    /// Begins a template for a text record.
    public static let textMark: String = "{text}"
    private static let binaryMark: String = "{binary:"

    let record: Record
    /// What a verifier sees. For a binary record that is its text form.
    let pieces: [TemplatePiece]

    /// Refuses a template whose taps could not be verified. ``CardLayout`` checks that it fits a card.
    public init(_ text: String) throws(NTAGError) {
        try self.init(stored: text)
        try checkForMistakes()
    }

    /// For a template that a profile, a registry or a card already holds.
    package init(stored text: String) throws(NTAGError) {
        description = text
        let body: String
        (record, body) = try Self.unmark(text)
        pieces = try Self.cut(Array(body.utf8))
        try checkCombination()
        try checkAnyText()
        try URLMatcher(self).checkReadsBack()
    }

    /// Adds the usual parameters to `base`: `p` and `c` for `lnurlw://`, else `picc_data` and `cmac`.
    ///
    /// A URL with the runs of one character that other tools use as placeholders gets its fields in their places instead.
    public init(base: String) throws(NTAGError) {
        try Self.check(base: base)
        if let meant = try Placeholders(in: Array(base.utf8))?.certainTemplate() {
            guard !["&amp;", "&#"].contains(where: base.lowercased().contains) else {
                throw Self.flaw(
                    "the URL is HTML-escaped", hint: "replace each entity, such as &amp;, with its character")
            }
            try self.init(meant)
            return
        }
        try Self.checkIsNoTap(base)
        let isBolt = base.lowercased().hasPrefix("lnurlw://")
        try self.init(base: base, parameters: isBolt ? Self.boltParameters : Self.dnaParameters)
    }

    /// A text record of these words and `?picc_data={picc}&cmac={mac}`, as DnaCommunicator writes it.
    ///
    /// Words that hold other tools' placeholders are read as by ``init(base:)``.
    public init(text: String) throws(NTAGError) {
        let marked = Self.textMark + text
        try self.init(Placeholders(in: Array(marked.utf8))?.certainTemplate() ?? "\(marked)?\(Self.dnaParameters)")
    }

    /// DnaCommunicator's binary record.
    public init(_ payment: PaymentRecord) throws(NTAGError) {
        try self.init("\(Self.binaryMark)\(payment.head.hex)}{picc}{mac}")
    }

    static let dnaParameters: String = "picc_data={picc}&cmac={mac}"
    package static let boltParameters: String = "p={picc}&c={mac}"

    package init(base: String, parameters: String) throws(NTAGError) {
        try Self.check(base: base)
        let added = Array(parameters.utf8).withUnsafeBytes { text in
            URLTokens(text).compactMap { token in token.equals.map { Array(text[token.range.lowerBound..<$0]) } }
        }
        let repeated = Array(base.utf8).withUnsafeBytes { url in
            added.first { name in URLTokens(url).contains { $0.value(named: name, in: url) != nil } }
        }
        if let repeated {
            throw Self.flaw(
                "the base URL already has the parameter \(String(decoding: repeated, as: UTF8.self))",
                hint: "leave it out, since \(parameters) is added; or write a template")
        }
        try self.init(Self.adding(parameters, to: base))
    }

    /// Puts parameters at the end of a URL's query.
    static func adding(_ parameters: String, to url: String) -> String {
        let address = url.prefix { $0 != "#" }
        let separator = !address.contains("?") ? "?" : address.last == "?" || address.last == "&" ? "" : "&"
        return address + separator + parameters + url[address.endIndex...]
    }

    /// Each card would repeat that one tap's fields before its own.
    private static func checkIsNoTap(_ base: String) throws(NTAGError) {
        let url = Array(base.utf8)
        guard let shape = url.withUnsafeBytes({ try? Dialects.match($0) })?.matcher.template else { return }
        throw flaw(
            "the base URL is a tap, with its fields filled in",
            hint: "leave them out; or write a template with \(shape)")
    }

    private static func check(base: String) throws(NTAGError) {
        guard !base.utf8.contains(where: "{}".utf8.contains) else {
            throw flaw(
                "a base URL holds no placeholders",
                hint: "give it as a template")
        }
        guard base.prefix(while: { $0 != "/" && $0 != "?" }).dropFirst().contains(":") else {
            throw flaw("the base URL has no scheme", hint: "start it with https:// or lnurlw://")
        }
    }

    /// Whether it has this field's placeholder.
    public func has(_ field: TapField) -> Bool { position(of: field) != nil }

    /// Whether taps name their card and their count, without which a replay cannot be told from a new tap.
    public var isReplayProof: Bool { has(.picc) || (has(.uid) && has(.counter)) }

    func position(of field: TapField) -> Int? { pieces.firstIndex { $0.field == field } }

    static func flaw(_ cause: String, hint: String) -> NTAGError {
        NTAGError(.badTemplate, cause, hint: hint)
    }

    /// Splits off a leading `{text}` or `{binary:…}`, which chooses the kind of record.
    private static func unmark(_ text: String) throws(NTAGError) -> (Record, String) {
        if text.utf8.starts(with: textMark.utf8) {
            return (.text, String(decoding: text.utf8.dropFirst(textMark.utf8.count), as: UTF8.self))
        }
        guard text.hasPrefix(binaryMark) else { return (.url, text) }
        let ending = "}{picc}{mac}"
        guard text.hasSuffix(ending),
            let head = Hex.decode(text.dropFirst(binaryMark.count).dropLast(ending.count).utf8),
            head.starts(with: PaymentRecord.magic)
        else {
            throw flaw(
                "a binary template has the form {binary:E180…}{picc}{mac}",
                hint: "let a `PaymentRecord` make it")
        }
        guard !PaymentRecord.endsInDigits(head[...], count: CipherMode.lrp.piccDigits - CipherMode.aes.piccDigits)
        else {
            throw flaw(
                "the offer or address ends in sixteen hex digits, which would be read as part of the PICC data",
                hint: "write the address in lower case, or use another offer")
        }
        return (.binary(head: head), PaymentRecord.text(head: head, picc: "{picc}", mac: "{mac}"))
    }

    private static func cut(_ text: [UInt8]) throws(NTAGError) -> [TemplatePiece] {
        guard !text.contains(where: { $0 < 0x20 || $0 == 0x7F }), text.first != 0x20, text.last != 0x20 else {
            throw flaw("the template holds a control character, or starts or ends in a space", hint: "remove it")
        }
        var pieces: [TemplatePiece] = []
        var rest = text[...]
        while !rest.isEmpty {
            let literal = rest.prefix { !"{}".utf8.contains($0) }
            if !literal.isEmpty {
                pieces.append(.text(Array(literal)))
                rest = rest[literal.endIndex...]
                continue
            }
            guard rest.first == UInt8(ascii: "{"), let close = rest.firstIndex(of: UInt8(ascii: "}")) else {
                throw flaw("the template has a brace without its partner", hint: "write literal braces as %7B and %7D")
            }
            let name = String(decoding: rest[...close], as: UTF8.self)
            // Later errors quote the name. A long one may be pasted JSON that holds keys, so it is refused unquoted.
            guard name.utf8.count < 24 else {
                throw flaw(
                    "the template has text in braces that is too long to be a placeholder",
                    hint: "write literal braces as %7B and %7D; {binary:…} can only come first")
            }
            let piece = try placeholder(name)
            let isRepeated = pieces.contains { $0 == piece || ($0.field != nil && $0.field == piece.field) }
            guard piece == .anyText || !isRepeated else {
                throw flaw("the template has \(name) twice", hint: "the tag fills each placeholder in once")
            }
            pieces.append(piece)
            rest = rest[(close + 1)...]
        }
        return pieces
    }

    private static func placeholder(_ name: String) throws(NTAGError) -> TemplatePiece {
        if name == "{mac_start}" { return .macStart }
        if name == "{any}" { return .anyText }
        if let field = TapField.allCases.first(where: { $0.placeholder == name }) {
            return .field(field, length: field.fixedLength)
        }
        guard name.hasPrefix("{enc:") else {
            throw flaw(
                "the template has the unknown placeholder \(name)",
                hint:
                    "use {picc}, {uid}, {ctr}, {enc}, {enc:N}, {tt}, {mac}, {mac_start} or {any}; {text} can only come first"
            )
        }
        guard let count = Int(name.dropFirst(5).dropLast()), (16...112).contains(count), count.isMultiple(of: 16)
        else { throw flaw("\(name) has an impossible size", hint: "use a multiple of 16 bytes, from 16 to 112") }
        return .field(.fileData, length: 2 * count)
    }

    private func checkCombination() throws(NTAGError) {
        guard let mac = position(of: .mac) else {
            if let placeholders = Placeholders(in: Array(description.utf8)) {
                throw placeholders.refusal("the template has runs of one character where placeholders in braces belong")
            }
            throw Self.flaw(
                "the template has no {mac}, so its taps would prove nothing",
                hint:
                    "write it like https://example.com/t?p={picc}&c={mac}, or give a plain base URL to `URLTemplate(base:)`"
            )
        }
        let start = pieces.firstIndex(of: .macStart) ?? mac
        guard start <= mac else {
            throw Self.flaw("{mac_start} comes after {mac}", hint: "the MAC covers text before it; move {mac_start}")
        }
        guard !(has(.picc) && (has(.uid) || has(.counter))) else {
            throw Self.flaw(
                "the tag mirrors its UID and counter either encrypted or in plain",
                hint: "use {picc}, or {uid} and {ctr}")
        }
        guard let data = position(of: .fileData) else { return }
        guard (start..<mac).contains(data) else {
            throw Self.flaw("{enc} lies outside the MAC's range", hint: "put {mac_start} before it and {mac} after it")
        }
        guard isReplayProof else {
            throw Self.flaw("{enc} needs both the UID and the counter", hint: "add {picc}, or {uid} and {ctr}")
        }
    }
}
