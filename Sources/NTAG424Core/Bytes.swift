/// Takes fields off the front of untrusted bytes. Every read is checked, so a short input gives nil.
package struct ByteReader {
    package private(set) var rest: ArraySlice<UInt8>

    package init(_ bytes: some Collection<UInt8>) {
        rest = ArraySlice(bytes)
    }

    package var isAtEnd: Bool { rest.isEmpty }

    package mutating func byte() -> UInt8? {
        rest.popFirst()
    }

    package mutating func bytes(_ count: Int) -> [UInt8]? {
        guard count >= 0, count <= rest.count else { return nil }
        defer { rest = rest.dropFirst(count) }
        return Array(rest.prefix(count))
    }

    package mutating func littleEndian(_ count: Int) -> Int? {
        bytes(count).map { Int(bigEndianBytes: $0.reversed()) }
    }

    package mutating func bigEndian(_ count: Int) -> Int? {
        bytes(count).map { Int(bigEndianBytes: $0) }
    }
}

extension FixedWidthInteger {
    @inlinable
    package init(bigEndianBytes bytes: some Sequence<UInt8>) {
        self = bytes.reduce(0) { $0 << 8 | Self(truncatingIfNeeded: $1) }
    }

    @inlinable
    package func littleEndianBytes(_ count: Int) -> [UInt8] {
        (0..<count).map { UInt8(truncatingIfNeeded: self >> (8 * $0)) }
    }

    @inlinable
    package func bigEndianBytes(_ count: Int) -> [UInt8] {
        (0..<count).map { UInt8(truncatingIfNeeded: self >> (8 * (count - 1 - $0))) }
    }
}

extension [UInt8] {
    package static func zeros(_ count: Int) -> [UInt8] {
        [UInt8](repeating: 0, count: count)
    }

    /// Writes `bytes` over the same number of bytes at `offset`, which the caller has checked.
    package mutating func overwrite(at offset: Int, with bytes: [UInt8]) {
        replaceSubrange(offset..<offset + bytes.count, with: bytes)
    }
}

extension UInt8 {
    @inlinable
    package var asciiUppercased: UInt8 { self &- 0x61 < 26 ? self &- 0x20 : self }

    /// A space, or a control character from tab to carriage return.
    @inlinable
    package var isASCIISpace: Bool { self == 0x20 || self &- 0x09 < 5 }

    @inlinable
    package var isASCIIDigit: Bool { self &- 0x30 < 10 }

    @inlinable
    package var isASCIILetter: Bool { asciiUppercased &- 0x41 < 26 }
}

extension String {
    /// UTF-16 is big-endian unless a byte order mark says otherwise (RFC 2781). Invalid sequences become U+FFFD.
    package init(utf16 bytes: [UInt8]) {
        var units = bytes.withUnsafeBytes { $0.bindMemory(to: UInt16.self).map(\.bigEndian) }
        if units.first == 0xFFFE { units = units.map(\.byteSwapped) }
        self.init(decoding: units.trimmingPrefix([0xFEFF]), as: UTF16.self)
    }
}
