/// Sixteen bytes held by value, so that the path of a tap allocates nothing.
package struct Block: Sendable {
    package static let size: Int = 16

    // In memory order; only `doubled` reads them as numbers.
    private var front: UInt64 = 0
    private var back: UInt64 = 0

    init() {}

    /// Takes up to sixteen bytes and fills the rest with zeros.
    package init(_ bytes: some Sequence<UInt8>) {
        withUnsafeMutableBytes(of: &self) { storage in
            for (index, byte) in zip(0..<Self.size, bytes) { storage[index] = byte }
        }
    }

    /// Takes up to sixteen bytes and fills the rest with zeros.
    init(_ bytes: UnsafeRawBufferPointer) {
        if bytes.count >= Self.size {
            self = bytes.loadUnaligned(as: Block.self)
        } else {
            withUnsafeMutableBytes(of: &self) { $0.copyMemory(from: bytes) }
        }
    }

    /// From its two halves as big-endian numbers.
    init(high: UInt64, low: UInt64) {
        front = high.bigEndian
        back = low.bigEndian
    }

    init(repeating byte: UInt8) {
        front = 0x0101_0101_0101_0101 &* UInt64(byte)
        back = front
    }

    package var bytes: [UInt8] { withUnsafeBytes(of: self) { Array($0) } }

    package subscript(index: Int) -> UInt8 {
        get { withUnsafeBytes(of: self) { $0[index] } }
        set { withUnsafeMutableBytes(of: &self) { $0[index] = newValue } }
    }

    package static func ^ (left: Block, right: Block) -> Block {
        var result = left
        result.front ^= right.front
        result.back ^= right.back
        return result
    }

    /// Multiplication by x in GF(2^128), without a branch on the secret top bit (SP 800-38B, 6.1).
    var doubled: Block {
        let high = UInt64(bigEndian: front)
        let low = UInt64(bigEndian: back)
        var result = Block()
        result.front = (high << 1 | low >> 63).bigEndian
        result.back = (low << 1 ^ (0x87 & (0 &- (high >> 63)))).bigEndian
        return result
    }

    /// Every second byte, from index 1 (data sheet 9.1.3).
    package var truncated: ShortMAC {
        var number: UInt64 = 0
        withUnsafeBytes(of: self) { bytes in
            for index in 0..<8 { number = number << 8 | UInt64(bytes[2 * index + 1]) }
        }
        return ShortMAC(number: number)
    }

    package mutating func wipe() {
        withUnsafeMutableBytes(of: &self) { SystemCrypto.wipe($0) }
    }

    /// Replaces each whole block of `bytes`; a partial block at the end is dropped.
    static func map(_ bytes: [UInt8], _ transform: (Block) -> Block) -> [UInt8] {
        var result = Array(bytes.prefix(bytes.count / size * size))
        result.withUnsafeMutableBytes { memory in
            for offset in stride(from: 0, to: memory.count, by: size) {
                let block = transform(memory.loadUnaligned(fromByteOffset: offset, as: Block.self))
                memory.storeBytes(of: block, toByteOffset: offset, as: Block.self)
            }
        }
        return result
    }
}

/// The eight bytes of a MAC that the tag sends.
package struct ShortMAC: Sendable {
    package static let size: Int = 8

    private let number: UInt64

    package init(number: UInt64) {
        self.number = number
    }

    package init?(_ bytes: some Collection<UInt8>) {
        guard bytes.count == Self.size else { return nil }
        number = UInt64(bigEndianBytes: bytes)
    }

    package var bytes: [UInt8] { number.bigEndianBytes(Self.size) }

    /// Compares in constant time, as one machine word.
    package func matches(_ other: ShortMAC) -> Bool { number ^ other.number == 0 }
}
