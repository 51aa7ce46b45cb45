/// Hexadecimal text: read in either case, written in upper case as the tag does.
@usableFromInline
package enum Hex {
    @inlinable
    package static func value(of digit: UInt8) -> UInt8? {
        if digit &- 0x30 < 10 { return digit &- 0x30 }
        let letter = (digit | 0x20) &- 0x61
        return letter < 6 ? letter &+ 10 : nil
    }

    @inlinable
    package static func digit(for nibble: UInt8) -> UInt8 {
        0x30 &+ nibble &+ 7 &* ((nibble &+ 6) >> 4)
    }

    /// Zero if all eight bytes are hex digits. Random digits would defeat the branch predictor, so none has a branch.
    @inlinable @inline(__always)
    package static func nonDigits(in text: UInt64) -> UInt64 {
        let ones: UInt64 = 0x0101_0101_0101_0101
        let folded = text | 0x20 &* ones
        // In each byte, adding 80 less a bound sets the top bit from that bound on.
        let isDigit = (text &+ 0x50 &* ones) & ~(text &+ 0x46 &* ones)
        let isLetter = (folded &+ 0x1F &* ones) & ~(folded &+ 0x19 &* ones)
        return (~(isDigit | isLetter) | text) & (0x80 &* ones)
    }

    /// Reads sixteen digits at once, as a big-endian number.
    @inlinable @inline(__always)
    package static func eightBytes(_ digits: UnsafeRawBufferPointer, at offset: Int) -> UInt64? {
        guard offset >= 0, offset <= digits.count &- 16 else { return nil }
        let high = UInt64(bigEndian: digits.loadUnaligned(fromByteOffset: offset, as: UInt64.self))
        let low = UInt64(bigEndian: digits.loadUnaligned(fromByteOffset: offset &+ 8, as: UInt64.self))
        return nonDigits(in: high) | nonDigits(in: low) == 0 ? fourBytes(high) << 32 | fourBytes(low) : nil
    }

    @inlinable @inline(__always)
    static func fourBytes(_ text: UInt64) -> UInt64 {
        let ones: UInt64 = 0x0101_0101_0101_0101

        var value = (text & (0x0F &* ones)) &+ 9 &* ((text >> 6) & ones)
        value = (value | value >> 4) & 0x00FF_00FF_00FF_00FF
        value = (value | value >> 8) & 0x0000_FFFF_0000_FFFF
        return (value | value >> 16) & 0xFFFF_FFFF
    }

    /// Fills `bytes` from exactly twice as many digits. False if the count or a digit is wrong.
    @inlinable
    static func decode(_ digits: UnsafeRawBufferPointer, into bytes: UnsafeMutableRawBufferPointer) -> Bool {
        guard digits.count == bytes.count * 2 else { return false }
        for index in 0..<bytes.count {
            guard let high = value(of: digits[2 * index]), let low = value(of: digits[2 * index + 1])
            else { return false }
            bytes[index] = high << 4 | low
        }
        return true
    }

    /// Reads up to sixteen digits as a big-endian number.
    @inlinable
    package static func number(_ digits: UnsafeRawBufferPointer) -> UInt64? {
        var number: UInt64 = 0
        for index in digits.indices {
            guard let nibble = value(of: digits[index]) else { return nil }
            number = number << 4 | UInt64(nibble)
        }
        return number
    }

    package static func decode(_ digits: some Collection<UInt8>) -> [UInt8]? {
        var bytes = [UInt8](repeating: 0, count: digits.count / 2)
        let isHex = Array(digits).withUnsafeBytes { text in
            bytes.withUnsafeMutableBytes { decode(text, into: $0) }
        }
        return isHex ? bytes : nil
    }

    /// As people paste it; see `digits(inSpaced:)`.
    package static func decode(spaced text: String) -> [UInt8]? {
        decode(text.utf8) ?? digits(inSpaced: text).flatMap { decode($0) }
    }

    /// The digits of hex with spaces, colons or hyphens in it. Whole bytes may follow `0x`, or PostgreSQL's `\x`, and
    /// commas may then separate them. Nil if the text holds anything else.
    package static func digits(inSpaced text: String) -> [UInt8]? {
        let isList = text.utf8.contains(UInt8(ascii: ","))
        var digits: [UInt8] = []
        for group in text.split(whereSeparator: { $0.isWhitespace || $0 == ":" || $0 == "-" || $0 == "," }) {
            let hasPrefix = ["0x", "0X", "\\x"].contains(where: group.hasPrefix)
            let own = group.utf8.dropFirst(hasPrefix ? 2 : 0)
            guard hasPrefix ? own.count.isMultiple(of: 2) : !isList, own.allSatisfy({ value(of: $0) != nil }) else {
                return nil
            }
            digits += own
        }
        return digits
    }

    /// Whether the text is a key in base64. Without padding only the lengths of 16 and 32 bytes count, since hex with a
    /// slip in it is base64 too.
    package static func isBase64Key(_ text: String) -> Bool {
        let body = text.prefix { $0.isASCII && ($0.isLetter || $0.isNumber || "+/-_".contains($0)) }
        let padding = text[body.endIndex...]
        guard padding.isEmpty else { return body.count >= 22 && ["=", "=="].contains(padding) }
        return [22, 43].contains(body.count) && digits(inSpaced: text) == nil
    }

}

extension Sequence<UInt8> {
    @inlinable
    package var hexDigits: [UInt8] {
        var digits: [UInt8] = []
        digits.reserveCapacity(2 * underestimatedCount)
        for byte in self {
            digits.append(Hex.digit(for: byte >> 4))
            digits.append(Hex.digit(for: byte & 0x0F))
        }
        return digits
    }

    @inlinable
    package var hex: String { String(decoding: hexDigits, as: UTF8.self) }
}
