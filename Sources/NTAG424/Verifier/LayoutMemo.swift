/// Remembers where the fields of the last URL were.
///
/// A URL that differs from it only in the hex digits of those fields parses the same, and checking that eight bytes at
/// a time is several times quicker than parsing. Most URLs of a job are like their predecessor.
struct LayoutMemo {
    private var located: TapVerifier.Located?
    private var last: [UInt8] = []
    /// FF for each digit of a field, and 00 for the text between.
    private var mask: [UInt8] = []

    func fields(of url: UnsafeRawBufferPointer) -> TapVerifier.Located? {
        guard url.count == last.count, url.count >= 8 else { return nil }
        let fits: Bool = last.withUnsafeBytes { last in
            mask.withUnsafeBytes { mask in
                for word: Int in 0..<(url.count + 7) / 8 {
                    // The last word overlaps the one before it.
                    let offset: Int = min(8 * word, url.count - 8)
                    let seen: UInt64 = url.loadUnaligned(fromByteOffset: offset, as: UInt64.self)
                    let digits: UInt64 = mask.loadUnaligned(fromByteOffset: offset, as: UInt64.self)
                    guard (seen ^ last.loadUnaligned(fromByteOffset: offset, as: UInt64.self)) & ~digits == 0,
                        Hex.areDigits(seen & digits | 0x3030_3030_3030_3030 & ~digits)
                    else { return false }
                }
                return true
            }
        }
        return fits ? located : nil
    }

    mutating func remember(_ fields: TapVerifier.Located, of url: UnsafeRawBufferPointer) {
        located = fields
        last.replaceSubrange(last.indices, with: url)
        mask.replaceSubrange(mask.indices, with: repeatElement(0, count: url.count))
        for field: TapField in [.picc, .uid, .counter, .fileData, .mac] {
            for index: Int in fields.ranges[field] ?? 0..<0 { mask[index] = 0xFF }
        }
    }
}
