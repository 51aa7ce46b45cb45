/// Remembers where the fields of the last URL were.
///
/// A URL that differs from it only in the hex digits of those fields parses the same, and checking that eight bytes at
/// a time is several times quicker than parsing. Most URLs of a job are like their predecessor. The text of {any}
/// is compared like fixed text, and where the MAC's range starts is not remembered.
struct LayoutMemo {
    private var located: TapVerifier.Located?
    private var length: Int = -1
    /// Words that cover the text between the fields, and words that cover their digits. Neighbours may overlap.
    private var text: [(offset: Int, mask: UInt64, word: UInt64)] = []
    private var digits: [(offset: Int, mask: UInt64)] = []

    func fields(of url: UnsafeRawBufferPointer) -> TapVerifier.Located? {
        guard url.count == length else { return nil }
        var misfits: UInt64 = 0
        for (offset, mask, word) in text { misfits |= (url.word(at: offset) ^ word) & mask }
        for (offset, mask) in digits { misfits |= Hex.nonDigits(in: url.word(at: offset) & mask) & mask }
        return misfits == 0 ? located : nil
    }

    mutating func remember(_ fields: TapVerifier.Located, of url: UnsafeRawBufferPointer) {
        located = fields
        length = url.count >= 8 ? url.count : -1
        text.removeAll(keepingCapacity: true)
        digits.removeAll(keepingCapacity: true)
        var cursor = 0
        while cursor < length {
            let field = Self.hexFields.lazy.compactMap { fields.ranges[$0] }
                .filter { $0.lowerBound >= cursor }.min { $0.lowerBound < $1.lowerBound }
            Self.forEachWord(of: cursor..<(field?.lowerBound ?? length), within: length) {
                text.append(($0, $1, url.word(at: $0)))
            }
            Self.forEachWord(of: field ?? 0..<0, within: length) { digits.append(($0, $1)) }
            cursor = field?.upperBound ?? length
        }
    }

    private static let hexFields: [TapField] = [.picc, .uid, .counter, .fileData, .mac]

    /// Gives the offset of each word that holds part of `range`, and a mask for that part.
    private static func forEachWord(of range: Range<Int>, within length: Int, _ body: (Int, UInt64) -> Void) {
        for start in stride(from: range.lowerBound, to: range.upperBound, by: 8) {
            let offset = min(start, length - 8)
            let count = min(8, range.upperBound - start)
            body(offset, (UInt64.max >> (64 - 8 * count)) << (8 * (start - offset)))
        }
    }
}

extension UnsafeRawBufferPointer {
    func word(at offset: Int) -> UInt64 {
        UInt64(littleEndian: loadUnaligned(fromByteOffset: offset, as: UInt64.self))
    }
}
