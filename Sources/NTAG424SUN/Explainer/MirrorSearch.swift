/// Looks for a tap's fields at every place in a URL, for a tag that has written them beside their placeholders.
///
/// Such a tag overwrites names and separators, and what it writes past the end of the message is lost.
struct MirrorSearch {
    private typealias Mirror = (ranges: FieldRanges, macInput: Int?)

    /// How many places are tried for each of the UID and the MAC.
    private static let uidLimit: Int = 8
    private static let macLimit: Int = 64

    let url: [UInt8]
    let keys: Keyring
    let cipher: CipherMode
    let generation: UInt32
    let sdm: SDMCipher = SDMCipher()

    /// - Parameter mayGuess: Whether lengths alone may tell a field that no key confirms.
    func find(mayGuess: Bool) throws(NTAGError) -> Misplacement? {
        var mirrors: [Mirror] = []
        for keys in [keys, Keyring(metaKey: .factory, fileKey: .factory)] {
            mirrors += try encryptedMirrors(under: keys) + plainMirrors(under: keys)
        }
        // A plain mirror that is far too late has lost its MAC, and only its UID is left to go by.
        let uids: [Mirror] = mirrors.isEmpty ? uidWindows.map { (FieldRanges(.uid, at: $0), nil) } : []
        let guesses = mayGuess ? [guessedMirror()] + uids : []
        return (mirrors + guesses).lazy
            .compactMap { Misplacement(of: $0.ranges, macInput: $0.macInput, in: url) }.first
    }

    /// What turns a place in the URL into an offset in the file, and what that takes for granted.
    static func fileOffsets(of url: [UInt8]) -> (shift: Int, note: String) {
        guard url.prefix(while: { !"/?".utf8.contains($0) }).contains(UInt8(ascii: ":")) else {
            return (0, " (counted from the start of this text, so add what comes before it in the file)")
        }
        let record = NDEFRecord(uri: url, abbreviatingAtMost: .max)
        let prefix = url.prefix(url.count + 1 - record.payload.count)
        // NLEN, four bytes of record header and the prefix code come before the rest of the URL.
        let note = " (if the record spells out \(String(decoding: prefix, as: UTF8.self)), add \(prefix.count) to each)"
        return (7 - prefix.count, prefix.isEmpty ? "" : note)
    }

    private var uidWindows: ArraySlice<Range<Int>> {
        windows(of: 14).filter { url.startsLikeUID(at: $0.lowerBound) }.prefix(Self.uidLimit)
    }

    private func encryptedMirrors(under keys: Keyring) throws(NTAGError) -> [Mirror] {
        guard let decryptor = keys.metaKey.map(PICCCipher.init(key:)) else { return [] }
        let places = CipherMode.allCases.flatMap { windows(of: $0.piccDigits) }
        return try places.map { (window) throws(NTAGError) -> Mirror? in
            guard let cryptogram = url[window].withUnsafeBytes(PICCCryptogram.init(digits:)),
                let picc = decryptor.decrypt(cryptogram), let uid = picc.uid, picc.counter != nil,
                uid.bytes.first == 0x04
            else { return nil }
            let ranges = FieldRanges(.picc, at: window)
            guard try rekey(keys, for: uid) else { return (ranges, nil) }
            return withEmptyRange(ranges, picc, cryptogram.mode) ?? withRange(ranges, picc, cryptogram.mode) ?? (
                ranges, nil
            )
        }.compactMap { $0 }
    }

    private func plainMirrors(under keys: Keyring) throws(NTAGError) -> [Mirror] {
        let number = { (window: Range<Int>) in url[window].withUnsafeBytes(Hex.number) }
        // A tag that has never verified has had few taps. Trying fewer counters also makes four digits of a MAC count.
        let counters = windows(of: 6).filter { url[$0].starts(with: "00".utf8) }
        return try uidWindows.map { (window) throws(NTAGError) -> [Mirror] in
            guard let uid = number(window).map(UID.init(number:)), try rekey(keys, for: uid) else { return [] }
            return counters.filter { !$0.overlaps(window) }.compactMap { counter in
                var ranges = FieldRanges(.uid, at: window)
                ranges[.counter] = counter
                let picc = PICCData(uid: uid, counter: number(counter).map(UInt32.init(truncatingIfNeeded:)))
                return withEmptyRange(ranges, picc, cipher)
            }
        }.flatMap { $0 }
    }

    /// Adds the MAC, if one over no text is in the URL. Four digits of it at the URL's end will do.
    private func withEmptyRange(_ ranges: FieldRanges, _ picc: PICCData, _ mode: CipherMode) -> Mirror? {
        let digits = macDigits(over: 0..<0, picc, mode)
        guard let start = url.indices.dropLast(3).first(where: { shows(digits, at: $0) }) else { return nil }
        var ranges = ranges
        ranges[.mac] = start..<start + 16
        return (ranges, start)
    }

    /// Adds a MAC over some text, and the file data with which that text may start.
    private func withRange(_ ranges: FieldRanges, _ picc: PICCData, _ mode: CipherMode) -> Mirror? {
        let ends = windows(of: 6).map(\.lowerBound).filter { isHex(url[$0...].prefix(16)) }
        for end in ends.filter({ ranges[.picc]?.contains($0) != true }).suffix(Self.macLimit) {
            let starts = (0..<end).suffix(TagFile.ndef.size)
            guard let start = starts.last(where: { shows(macDigits(over: $0..<end, picc, mode), at: end) }) else {
                continue
            }
            var ranges = ranges
            ranges[.mac] = end..<end + 16
            let data = start..<start + url[start..<end].prefix { Hex.value(of: $0) != nil }.count / 32 * 32
            if !data.isEmpty && ranges[.picc]?.overlaps(data) != true { ranges[.fileData] = data }
            return (ranges, start)
        }
        return nil
    }

    /// Without a key, a field shows at one end of a run of upper-case hex digits, with filler beside it.
    private func guessedMirror() -> Mirror {
        var ranges = FieldRanges()
        for run in url.split(whereSeparator: { Hex.value(of: $0) == nil || $0 != $0.asciiUppercased }) {
            let guesses: [FieldRanges] = [(TapField.picc, 32), (.uid, 14), (.mac, 16)].flatMap { field, length in
                [run.suffix(length), run.prefix(length)].compactMap { window -> FieldRanges? in
                    guard ranges[field] == nil, window.count == length, !window.allSatisfy(\.isFiller),
                        field != .uid || url.startsLikeUID(at: window.startIndex)
                    else { return nil }
                    return FieldRanges(field, at: window.indices)
                }
            }
            let best = guesses.first { Misplacement(of: $0, macInput: nil, in: url) != nil }
            for (field, range) in best?.placed ?? [] { ranges[field] = range }
        }
        return (ranges, nil)
    }

    private func rekey(_ keys: Keyring, for uid: UID) throws(NTAGError) -> Bool {
        guard var key = try keys.fileKey(of: uid, generation: generation) else { return false }
        sdm.rekey(key)
        key.wipe()
        return true
    }

    private func macDigits(over range: Range<Int>, _ picc: PICCData, _ mode: CipherMode) -> [UInt8] {
        url[range].withUnsafeBytes { sdm.mac($0, for: picc, mode: mode) }.bytes.hexDigits
    }

    /// Whether the URL has these digits here, as far as it goes.
    private func shows(_ digits: [UInt8], at start: Int) -> Bool {
        url[start].asciiUppercased == digits.first && zip(url[start...], digits).allSatisfy { $0.asciiUppercased == $1 }
    }

    /// Each stretch of so many hex digits that is not all filler.
    private func windows(of length: Int) -> [Range<Int>] {
        url.indices.dropLast(length - 1).map { $0..<$0 + length }
            .filter { isHex(url[$0]) && !url[$0].allSatisfy(\.isFiller) }
    }

    private func isHex(_ text: ArraySlice<UInt8>) -> Bool { text.allSatisfy { Hex.value(of: $0) != nil } }
}

extension FieldRanges {
    fileprivate init(_ field: TapField, at range: Range<Int>) {
        self.init()
        self[field] = range
    }
}
