/// The checksum of a new key in ChangeKey: IEEE 802.3 without the final inversion, low byte first.
package func crc32(_ bytes: [UInt8]) -> [UInt8] {
    var remainder: UInt32 = .max
    for byte in bytes {
        remainder ^= UInt32(byte)
        // No table and no branch, because the input is a key.
        for _ in 0..<8 { remainder = remainder >> 1 ^ (0xEDB8_8320 & (0 &- (remainder & 1))) }
    }
    return remainder.littleEndianBytes(4)
}
