internal import NTAG424IO
internal import NTAG424Tables

/// Appends to a buffer in place, which is several times quicker than appending to an array.
struct Cursor: ~Copyable {
    private var buffer: UnsafeMutableRawBufferPointer
    private var count: Int = 0

    /// The buffer grows if more is written.
    init(capacity: Int) {
        buffer = .allocate(byteCount: capacity, alignment: 1)
    }

    deinit { buffer.deallocate() }

    var bytes: [UInt8] { Array(UnsafeRawBufferPointer(rebasing: buffer[..<count])) }

    @inline(__always)
    mutating func put(_ text: StaticString) {
        put(UnsafeBufferPointer(start: text.utf8Start, count: text.utf8CodeUnitCount))
    }

    mutating func put(bytes: [UInt8]) {
        bytes.withUnsafeBufferPointer { put($0) }
    }

    /// Most text needs no escapes, and is copied as it is.
    mutating func put(json text: String?) {
        guard var text else { return put("null") }
        let isCopied = text.withUTF8 { bytes in
            let needsNoEscape: (UInt8) -> Bool = { (0x20..<0x7F).contains($0) && $0 != 0x22 && $0 != 0x5C }
            guard bytes.allSatisfy(needsNoEscape) else { return false }
            put("\"")
            put(bytes)
            put("\"")
            return true
        }
        if !isCopied { put(bytes: Array(text.json.text.utf8)) }
    }

    /// A cell of CSV. Most text needs neither quotes nor a guard against formulas.
    mutating func put(cell text: String?) {
        guard var text else { return }
        let isCopied = text.withUTF8 { bytes in
            let isPlain: (UInt8) -> Bool = { (0x2D...0x3A).contains($0) || $0.isASCIILetter }
            guard bytes.first != UInt8(ascii: "-"), bytes.allSatisfy(isPlain) else { return false }
            put(bytes)
            return true
        }
        if !isCopied { put(bytes: Array(CSV.row([text]).utf8)) }
    }

    mutating func put(_ status: TapStatus) {
        guard status != .valid else { return put("valid") }
        var name = status.rawValue
        name.withUTF8 { put($0) }
    }

    mutating func put(_ uid: UID) {
        put(word: Self.digits(of: UInt32(truncatingIfNeeded: uid.number >> 24)), count: 8)
        put(word: Self.digits(of: UInt32(truncatingIfNeeded: uid.number << 8)), count: 6)
    }

    @inline(__always)
    mutating func put(number: Int) {
        let high = number / 100_000_000
        let low = UInt64(number.magnitude % 100_000_000)
        if high > 0 { put(bytes: Array(String(high).utf8)) }
        // Converts eight digits at once: two groups of four, then four pairs, then one digit in each byte of the word.
        // Each multiplication and shift divides all groups together, first by 100 and then by 10.
        var word = (low / 10_000) << 32 | low % 10_000
        let hundreds = (word &* 10_486) >> 20 & 0x7F_0000_007F
        word = hundreds << 16 | (word &- 100 &* hundreds)
        let tens = (word &* 103) >> 10 & 0x000F_000F_000F_000F
        word = tens << 8 | (word &- 10 &* tens)
        let zeros = high > 0 ? 0 : (word | 1).leadingZeroBitCount / 8
        put(word: (word | 0x3030_3030_3030_3030) &<< UInt64(8 &* zeros), count: 8 &- zeros)
    }

    /// Eight hex digits, the first in the top byte.
    private static func digits(of value: UInt32) -> UInt64 {
        let ones: UInt64 = 0x0101_0101_0101_0101
        var word = (UInt64(value) << 16 | UInt64(value)) & 0x0000_FFFF_0000_FFFF
        word = (word << 8 | word) & 0x00FF_00FF_00FF_00FF
        word = (word << 4 | word) & (0x0F &* ones)
        return word &+ 0x30 &* ones &+ 7 &* ((word &+ 6 &* ones) >> 4 & ones)
    }

    /// Stores all eight bytes, top first, and keeps `count` of them.
    @inline(__always)
    private mutating func put(word: UInt64, count kept: Int) {
        if buffer.count &- count < 8 { grow(by: 8) }
        buffer.storeBytes(of: word.bigEndian, toByteOffset: count, as: UInt64.self)
        count &+= kept
    }

    @inline(__always)
    private mutating func put(_ bytes: UnsafeBufferPointer<UInt8>) {
        if buffer.count &- count < bytes.count { grow(by: bytes.count) }
        guard let target = buffer.baseAddress, let source = bytes.baseAddress else { return }
        (target + count).copyMemory(from: source, byteCount: bytes.count)
        count += bytes.count
    }

    private mutating func grow(by more: Int) {
        let larger = UnsafeMutableRawBufferPointer.allocate(byteCount: 2 * buffer.count + more, alignment: 1)
        larger.copyMemory(from: UnsafeRawBufferPointer(buffer))
        buffer.deallocate()
        buffer = larger
    }
}
