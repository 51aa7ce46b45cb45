/// What a tag may change in a URL besides its identity and its MAC: encrypted file data, and tamper letters.
///
/// A template that had either as fixed text would still verify, since the MAC is checked over the URL as it comes. It would
/// only never read them, and an opened seal would pass.
struct ChangingText {

    /// The given fields, and those that have been found.
    private(set) var ranges: FieldRanges
    /// Says where a field could as well be at another place.
    private(set) var doubt: String?

    /// - Parameters:
    ///   - url: A genuine tap.
    ///   - known: The fields that it was read with.
    ///   - macStart: Where the MAC's range starts, or any place after the MAC. File data can only lie in that range.
    init(in url: [UInt8], beside known: FieldRanges, macStart: Int) {
        ranges = known
        let end = known[.mac]?.lowerBound ?? 0
        let covered = min(macStart, end)..<end
        if known[.fileData] == nil && known.hasWholeIdentity {
            let runs = masked(url)[covered].split { Hex.value(of: $0) == nil || $0 != $0.asciiUppercased }
            let blocks = runs.map(\.indices).filter { $0.count >= 32 }.map { run in
                run.lowerBound == macStart ? run.prefix(run.count / 32 * 32) : run.suffix(run.count / 32 * 32)
            }
            place(.fileData, among: blocks, likely: blocks.filter { $0.lowerBound == macStart })
        }
        guard known[.tamper] == nil else { return }
        let text = masked(url)
        let pairs = Self.tamperLetters(in: text) { $0.isASCIIAlphanumeric && $0 != UInt8(ascii: "x") }
        let named = pairs.filter { pair in
            ["tt=", "tamper=", "t="].contains { text[..<pair.lowerBound].reversed().starts(with: $0.utf8.reversed()) }
        }
        let inside = pairs.filter(covered.overlaps)
        place(
            .tamper, among: inside.isEmpty ? pairs : inside,
            likely: named.filter { inside.isEmpty || inside.contains($0) })
    }

    /// Where a text has two letters that may be a seal's status, and are no part of a longer word.
    private static func tamperLetters(in text: [UInt8], joins: (UInt8) -> Bool) -> [Range<Int>] {
        text.split(whereSeparator: { !joins($0) }).filter { TamperStatus.letters.contains(Array($0)) }.map(\.indices)
    }

    /// Where decrypted file data has what may be a seal's status. Only capitals join the letters, since filler may follow.
    static func tamperOffset(in fileData: [UInt8]) -> Int? {
        TamperStatus.letters.contains(where: fileData.starts) && Hex.decode(fileData) == nil
            ? 0 : tamperLetters(in: fileData) { $0.isASCIILetter && $0 == $0.asciiUppercased }.first?.lowerBound
    }

    /// The URL with a separator in place of each field's characters.
    private func masked(_ url: [UInt8]) -> [UInt8] {
        var text = url
        for index in ranges.placed.flatMap(\.range) { text[index] = UInt8(ascii: "&") }
        return text
    }

    private mutating func place(_ field: TapField, among places: [Range<Int>], likely: [Range<Int>]) {
        ranges[field] = likely.first ?? places.last
        if places.count > 1 && likely.count != 1 {
            doubt = "the URL has several places that could be \(field.placeholder)"
        }
    }
}

extension FieldRanges {
    /// Whether they give both the UID and the counter.
    var hasWholeIdentity: Bool { self[.picc] != nil || (self[.uid] != nil && self[.counter] != nil) }
}
