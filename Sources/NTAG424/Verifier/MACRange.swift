/// The text of a URL that the MAC covers: from so many bytes before the first field after {mac_start}, up to the MAC.
final class MACRange: Sendable {
    /// The fields under the MAC.
    let fields: [TapField]
    /// The template's text between {mac_start} and the first field.
    private let lead: [UInt8]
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
        lead = covered.prefix { $0.field == nil }.flatMap { $0.blank(.aes) }
        startsToken = before.last?.blank(.aes).last.map { URLTokens.separates($0, inQuery: false) } == true
    }

    /// Fills `input` with the text as the tag wrote it: as received, but with its hex in upper case.
    func read(_ url: UnsafeRawBufferPointer, _ ranges: FieldRanges, into input: inout [UInt8]) throws(TapRejection) {
        input.removeAll(keepingCapacity: true)
        let moved: TapRejection = .invalid("the text under the MAC was moved or cut")
        guard let anchor = ranges[fields.first ?? .mac]?.lowerBound, let end = ranges[.mac]?.lowerBound
        else { throw moved }
        let start = anchor - lead.count
        if start < 0 {
            // A web server sees only the path, so the template supplies what went before.
            guard url.first == UInt8(ascii: "/") || url.first == UInt8(ascii: "?") else { throw moved }
            input += lead.prefix(-start)
        }
        guard anchor <= end, start <= 0 || !startsToken || URLTokens.separates(url[start - 1], inQuery: false)
        else { throw moved }
        input += url.part(max(start, 0)..<end)
        for field in fields {
            guard let range = ranges[field], range.lowerBound >= anchor, range.upperBound <= end else {
                throw moved
            }
            for index in range { input[index - start] = url[index].asciiUppercased }
        }
    }
}
