/// Converts a file or stream to UTF-8, a chunk at a time. The byte order mark chooses the encoding, and is dropped.
///
/// UTF-8 passes through unchecked, so that the caller can refuse invalid bytes.
package struct TextDecoder: Sendable {
    /// Nil until enough bytes have arrived to tell.
    private var encoding: TextEncoding?
    /// The start of a byte order mark or of a character, kept until the rest arrives.
    private var held: [UInt8] = []

    init() {}

    package static func utf8(from bytes: [UInt8]) -> [UInt8] {
        var decoder = TextDecoder()
        return decoder.decode(bytes, isLast: true)
    }

    mutating func decode(_ chunk: [UInt8], isLast: Bool) -> [UInt8] {
        var bytes = (held.isEmpty ? chunk : held + chunk)[...]
        if encoding == nil, isLast || Self.showsEncoding(bytes) {
            encoding = TextEncoding.takeMark(from: &bytes) ?? Self.encodingWithoutMark(of: bytes)
        }
        guard let encoding else {
            held = Array(bytes)
            return []
        }
        guard encoding != .utf8 else {
            held = []
            return Array(bytes)
        }
        let end = isLast ? bytes.endIndex : encoding.endOfWholeUTF16(in: bytes)
        held = Array(bytes[end...])
        return Array(encoding.decode(bytes[..<end]).utf8)
    }

    /// A mark shows within three bytes, and UTF-16 without one within four. A lone line feed is taken for UTF-8, so
    /// that an empty first line from a slow pipe is not held back.
    private static func showsEncoding(_ start: ArraySlice<UInt8>) -> Bool {
        let needed = start.prefix(3).contains(0) ? 4 : 3
        return start.count >= needed || start == [0x0A]
    }

    /// Text without a mark is UTF-8, unless it starts with two Latin-1 characters in UTF-16. Some tools write UTF-16
    /// that way, and the zero bytes rule out UTF-8 text.
    private static func encodingWithoutMark(of bytes: ArraySlice<UInt8>) -> TextEncoding {
        switch bytes.prefix(4).map({ $0 == 0 }) {
        case [true, false, true, false]: .utf16BigEndian
        case [false, true, false, true]: .utf16LittleEndian
        default: .utf8
        }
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

    /// Without the spaces around it, the invisible ones that come with pasted text included.
    package var trimmedOfSpace: String {
        let isSpace: (Unicode.Scalar) -> Bool = { $0.properties.isWhitespace || $0 == "\u{200B}" || $0 == "\u{FEFF}" }
        var scalars = self[...].unicodeScalars.drop(while: isSpace)
        while scalars.last.map(isSpace) == true { scalars.removeLast() }
        return String(scalars)
    }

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
