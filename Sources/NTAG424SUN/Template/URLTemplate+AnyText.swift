/// `{any}`, which stands for text that differs from tag to tag.
extension URLTemplate {
    /// No text on a tag is longer than its file.
    static let anyLengthLimit: Int = TagFile.ndef.size
    private static let anyCountLimit: Int = 8

    /// Whether it has {any}, and so can verify taps but not be written to a card.
    public var hasAnyText: Bool { pieces.contains(.anyText) }

    /// The template of a made-up tag, with these letters and digits in place of each {any}.
    ///
    /// One that would end an {any} gives way to a letter that does not, so that a verifier reads the text back.
    package func filling(any text: String) throws(NTAGError) -> URLTemplate {
        guard hasAnyText else { return self }
        let stops = pieces.indices.filter { pieces[$0] == .anyText }.compactMap { pieces[($0 + 1)...].firstFixedByte }
        var spare = UInt8(ascii: "Z")
        while stops.contains(spare) { spare -= 1 }
        let text = String(decoding: text.utf8.map { stops.contains($0) ? spare : $0 }, as: UTF8.self)
        let bytes = Array(description.utf8)
        let mark = "{any}".utf8
        let places = bytes.indices.filter { bytes[$0...].starts(with: mark) }
        return try URLTemplate(stored: Self.text(bytes, with: places.map { ($0..<$0 + mark.count, text) }))
    }

    /// Refuses an {any} of which a verifier could not tell where it starts or ends.
    func checkAnyText() throws(NTAGError) {
        let visible = pieces.filter { $0 != .macStart }
        let places = visible.indices.filter { visible[$0] == .anyText }
        guard places.count <= Self.anyCountLimit else {
            throw Self.flaw(
                "the template has {any} more than \(Self.anyCountLimit) times",
                hint: "text outside the MAC's range is not compared, so it needs none unless it stands beside a field")
        }
        for place in places {
            guard place == visible.count - 1 || visible[(place + 1)...].firstFixedByte != nil else {
                throw Self.flaw(
                    "a placeholder comes right after {any}, so nothing shows where that ends",
                    hint: "write the fixed character that stands between them")
            }
            let digits = visible[..<place].reversed().prefix { $0.blank(.aes).allSatisfy { Hex.value(of: $0) != nil } }
            guard !digits.contains(where: { if case .field(_, nil) = $0 { true } else { false } }) else {
                throw Self.flaw(
                    "{any} follows {picc} or {enc}, whose length varies, so nothing shows where it starts",
                    hint: "write a fixed character between them that is no hex digit, or give the size as {enc:N}")
            }
        }
    }
}
