/// The text of a URL that the MAC covers: from so many bytes before the first field after {mac_start}, up to the MAC.
final class MACRange: Sendable {
    /// The fields under the MAC.
    let fields: [TapField]
    /// The template's text between {mac_start} and the first field or {any}.
    private let lead: [UInt8]
    /// Nil unless {any} comes before the first field.
    private let varyingLead: VaryingLead?
    /// The parameters that hold {any} under the MAC.
    private let varyingNames: [[UInt8]]
    /// Whether a separator comes before it in the template.
    private let startsToken: Bool

    /// Nil if the MAC's input is empty.
    init?(_ template: URLTemplate) {
        let before = template.pieces.prefix { $0 != .macStart }
        let covered = template.pieces[before.endIndex...].dropFirst().prefix {
            $0.field != .mac
        }
        guard !covered.isEmpty else { return nil }
        fields = covered.compactMap(\.field)
        lead = covered.prefix { $0.field == nil && $0 != .anyText }.flatMap { $0.blank(.aes) }
        varyingLead = VaryingLead(Array(covered.prefix { $0.field == nil }), after: before)
        let start = before.reduce(0) { $0 + $1.blank(.aes).count }
        varyingNames = (before + covered).flatMap { $0.blank(.aes) }.withUnsafeBytes { text in
            URLTokens(text).compactMap { token in
                let isVarying = text[token.range.clamped(to: start..<text.count)].contains(TemplatePiece.anyBlank)
                return isVarying ? token.equals.map { Array(text[token.range.lowerBound..<$0]) } : nil
            }
        }
        startsToken = before.last?.blank(.aes).last.map { URLTokens.separates($0, inQuery: false) } == true
    }

    /// Fills `input` with the text as the tag wrote it: as received, but with its hex in upper case.
    func read(_ url: UnsafeRawBufferPointer, _ ranges: FieldRanges, into input: inout [UInt8]) throws(TapRejection) {
        input.removeAll(keepingCapacity: true)
        let moved: TapRejection = .invalid("the text under the MAC was moved or cut")
        guard let anchor = ranges[fields.first ?? .mac]?.lowerBound, let end = ranges[.mac]?.lowerBound
        else { throw moved }
        var start = anchor - lead.count
        if let varyingLead {
            guard let found = varyingLead.start(in: url.part(0..<anchor), ranges) else { throw moved }
            start = found
        }
        if start < 0 {
            // A web server sees only the path, so the template supplies what went before.
            guard url.first == UInt8(ascii: "/") || url.first == UInt8(ascii: "?") else { throw moved }
            input += lead.prefix(-start)
        }
        guard anchor <= end, start <= 0 || !startsToken || URLTokens.separates(url[start - 1], inQuery: false)
        else { throw moved }
        if !varyingNames.isEmpty { try checkNoNamesake(outside: max(start, 0)..<end, of: url) }
        input += url.part(max(start, 0)..<end)
        for field in fields {
            guard let range = ranges[field], range.lowerBound >= anchor, range.upperBound <= end else {
                throw moved
            }
            for index in range { input[index - start] = url[index].asciiUppercased }
        }
    }

    /// Whoever reads such a parameter from a valid URL must get the one that the MAC covers.
    private func checkNoNamesake(outside range: Range<Int>, of url: UnsafeRawBufferPointer) throws(TapRejection) {
        for token in URLTokens(url) where !token.range.overlaps(range) {
            if let name = varyingNames.first(where: { token.value(named: $0, in: url) != nil }) {
                throw .invalid("\(String(decoding: name, as: UTF8.self)) is repeated outside the MAC's range")
            }
        }
    }
}
