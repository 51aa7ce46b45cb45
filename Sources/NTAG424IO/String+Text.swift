extension BidirectionalCollection<UInt8> {
    @inlinable
    package var trimmed: SubSequence {
        var rest = drop(while: \.isASCIISpace)
        while rest.last?.isASCIISpace == true { rest = rest.dropLast() }
        return rest
    }
}

extension UnsafeRawBufferPointer {
    /// The index of the first such byte in the range, or the end of the range if there is none.
    @inlinable
    package func position(of byte: UInt8, in range: Range<Int>) -> Int {
        guard let base = baseAddress, let found = memchr(base + range.lowerBound, Int32(byte), range.count) else {
            return range.upperBound
        }
        return UnsafeRawPointer(found) - base
    }
}

extension ArraySlice<UInt8> {
    /// Like `contains`, and several times quicker on a long text.
    @inlinable
    package func has(_ byte: UInt8) -> Bool { withUnsafeBytes { $0.position(of: byte, in: $0.indices) < $0.count } }

    package var isUTF8: Bool { reduce(0, |) < 0x80 || String(utf8: self).utf8.elementsEqual(self) }

    /// With each escape such as `%2F` replaced by its byte. A stray `%` stays, where `URLComponents` would decode nothing.
    package var percentDecoded: [UInt8] {
        let parts = split(separator: UInt8(ascii: "%"), omittingEmptySubsequences: false)
        return parts.dropFirst().reduce(into: Array(parts[0])) { decoded, part in
            let byte = part.count < 2 ? nil : Hex.decode(part.prefix(2))
            decoded += byte.map { $0 + part.dropFirst(2) } ?? "%".utf8 + part
        }
    }
}

extension String {
    @inlinable
    package init(utf8 bytes: some Collection<UInt8>) {
        self.init(decoding: bytes, as: UTF8.self)
    }

    package init(nulTerminated characters: some Collection<CChar>) {
        self.init(utf8: characters.prefix { $0 != 0 }.map { UInt8(bitPattern: $0) })
    }

    /// Without the spaces around it, the invisible ones that come with pasted text included.
    package var trimmed: String {
        if let first = utf8.first, let last = utf8.last, (0x21..<0x80).contains(first), (0x21..<0x80).contains(last) {
            return self
        }
        let isSpace: (Unicode.Scalar) -> Bool = { $0.properties.isWhitespace || $0 == "\u{200B}" || $0 == "\u{FEFF}" }
        var scalars = self[...].unicodeScalars.drop(while: isSpace)
        while scalars.last.map(isSpace) == true { scalars.removeLast() }
        return String(scalars)
    }

    /// What stands before and after the first such mark. It goes by bytes, so a combining accent cannot hide the mark.
    package func cut(at mark: Unicode.Scalar) -> (front: String, back: String?) {
        let parts = utf8.split(separator: UInt8(ascii: mark), maxSplits: 1, omittingEmptySubsequences: false)
        return (String(utf8: parts[0]), parts.dropFirst().first.map { String(utf8: $0) })
    }

    /// A column or field name without its case, spaces and punctuation, so that `Card Name` is `card_name`.
    package var foldedName: String { lowercased().filter { $0.isLetter || $0.isNumber } }

    /// With all but the unreserved characters of RFC 3986 escaped.
    package var percentEncoded: String {
        replacing(/[^A-Za-z0-9._~-]/.matchingSemantics(.unicodeScalar)) {
            $0.output.utf8.map { "%" + [$0].hex }.joined()
        }
    }

    /// Safe as text in a page, and as the value of an attribute.
    package var htmlEscaped: String {
        replacing(/[&<>"']/.matchingSemantics(.unicodeScalar)) { "&#\($0.output.utf8.first ?? 0);" }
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
