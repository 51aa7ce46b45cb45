/// Hexadecimal text: read in either case, written in upper case as the tag does.
@usableFromInline
package enum Hex {
    @inlinable
    package static func value(of digit: UInt8) -> UInt8? {
        if digit &- 0x30 < 10 { return digit &- 0x30 }
        let letter: UInt8 = (digit | 0x20) &- 0x61
        return letter < 6 ? letter &+ 10 : nil
    }

    @inlinable
    package static func digit(for nibble: UInt8) -> UInt8 {
        nibble < 10 ? 0x30 &+ nibble : 0x37 &+ nibble
    }

    /// Fills `bytes` from exactly twice as many digits. False if the count or a digit is wrong.
    @inlinable
    package static func decode(_ digits: UnsafeRawBufferPointer, into bytes: UnsafeMutableRawBufferPointer) -> Bool {
        guard digits.count == bytes.count * 2 else { return false }
        for index: Int in 0..<bytes.count {
            guard let high: UInt8 = value(of: digits[2 &* index]), let low: UInt8 = value(of: digits[2 &* index &+ 1])
            else { return false }
            bytes[index] = high << 4 | low
        }
        return true
    }

    /// Reads up to sixteen digits as a big-endian number.
    @inlinable
    package static func number(_ digits: UnsafeRawBufferPointer) -> UInt64? {
        var number: UInt64 = 0
        for digit: UInt8 in digits {
            guard let nibble: UInt8 = value(of: digit) else { return nil }
            number = number << 4 | UInt64(nibble)
        }
        return number
    }

    package static func decode(_ digits: some Collection<UInt8>) -> [UInt8]? {
        var bytes: [UInt8] = [UInt8](repeating: 0, count: digits.count / 2)
        let isHex: Bool = Array(digits).withUnsafeBytes { text in
            bytes.withUnsafeMutableBytes { decode(text, into: $0) }
        }
        return isHex ? bytes : nil
    }

    package static func decode(_ text: some StringProtocol) -> [UInt8]? {
        decode(text.utf8)
    }
}

extension Sequence<UInt8> {
    @inlinable
    package var hexDigits: [UInt8] {
        var digits: [UInt8] = []
        digits.reserveCapacity(2 * underestimatedCount)
        for byte: UInt8 in self {
            digits.append(Hex.digit(for: byte >> 4))
            digits.append(Hex.digit(for: byte & 0x0F))
        }
        return digits
    }

    @inlinable
    package var hex: String { String(decoding: hexDigits, as: UTF8.self) }
}
