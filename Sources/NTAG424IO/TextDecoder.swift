/// Turns text as people save it into UTF-8, a chunk at a time: it drops a byte order mark and converts UTF-16.
package struct TextDecoder: Sendable {
    private enum Encoding {
        case utf8
        case utf16(bigEndian: Bool)
    }

    private var encoding: Encoding?
    /// Bytes that cannot be judged yet: the start of a mark, or part of a character.
    private var held: [UInt8] = []

    package init() {}

    package static func utf8(from bytes: [UInt8]) -> [UInt8] {
        var decoder = TextDecoder()
        return decoder.decode(bytes, isLast: true)
    }

    package mutating func decode(_ chunk: [UInt8], isLast: Bool) -> [UInt8] {
        var bytes = held.isEmpty ? chunk : held + chunk
        held = []
        if encoding == nil {
            // A mark shows within three bytes, and UTF-16 without one within four.
            guard isLast || bytes.count >= (bytes.prefix(3).contains(0) ? 4 : 3) || bytes == [0x0A] else {
                held = bytes
                return []
            }
            encoding = Self.detect(&bytes)
        }
        guard case .utf16(let isBigEndian) = encoding else { return bytes }
        var units = stride(from: 0, to: bytes.count - 1, by: 2).map {
            let unit = UInt16(bytes[$0]) << 8 | UInt16(bytes[$0 + 1])
            return isBigEndian ? unit : unit.byteSwapped
        }
        if !isLast, let last = units.last, UTF16.isLeadSurrogate(last) { units.removeLast() }
        held = Array(bytes[(2 * units.count)...])
        return Array(String(decoding: units, as: UTF16.self).utf8)
    }

    /// Without a mark, UTF-16 shows in the zero byte of its first character.
    private static func detect(_ bytes: inout [UInt8]) -> Encoding {
        let marks: [([UInt8], Encoding)] = [
            ([0xEF, 0xBB, 0xBF], .utf8), ([0xFF, 0xFE], .utf16(bigEndian: false)),
            ([0xFE, 0xFF], .utf16(bigEndian: true)),
        ]
        for (mark, encoding) in marks where bytes.starts(with: mark) {
            bytes.removeFirst(mark.count)
            return encoding
        }
        let zeros = bytes.prefix(4).map { $0 == 0 }
        let isUTF16 = zeros == [true, false, true, false] || zeros == [false, true, false, true]
        return isUTF16 ? .utf16(bigEndian: zeros[0]) : .utf8
    }
}

extension BidirectionalCollection<UInt8> {
    @inlinable
    package var trimmed: SubSequence {
        var rest = drop(while: \.isASCIISpace)
        while rest.last?.isASCIISpace == true { rest = rest.dropLast() }
        return rest
    }
}

extension String {
    package init(utf8 bytes: some Collection<UInt8>) {
        self.init(decoding: bytes, as: UTF8.self)
    }

    /// Without the ASCII space around it.
    package var trimmed: String { String(utf8: Array(utf8).trimmed) }

    /// Safe to show on a terminal: control and direction characters are spelled out.
    package var printable: String {
        var text = ""
        for scalar in unicodeScalars {
            text += scalar.steersTerminal ? "\\u{\(String(scalar.value, radix: 16, uppercase: true))}" : String(scalar)
        }
        return text
    }
}

extension Unicode.Scalar {
    var steersTerminal: Bool {
        value < 0x20 || (0x7F...0x9F).contains(value) || (0x2028...0x202E).contains(value)
            || (0x2066...0x2069).contains(value)
    }
}
