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

    package init(nulTerminated characters: some Collection<CChar>) {
        self.init(utf8: characters.prefix { $0 != 0 }.map { UInt8(bitPattern: $0) })
    }

    /// Without the spaces around it, the invisible ones that come with pasted text included.
    package var trimmed: String {
        let isSpace: (Unicode.Scalar) -> Bool = { $0.properties.isWhitespace || $0 == "\u{200B}" || $0 == "\u{FEFF}" }
        var scalars = self[...].unicodeScalars.drop(while: isSpace)
        while scalars.last.map(isSpace) == true { scalars.removeLast() }
        return String(scalars)
    }

    /// A column or field name without its case, spaces and punctuation, so that `Card Name` is `card_name`.
    package var foldedName: String { lowercased().filter { $0.isLetter || $0.isNumber } }

    /// With all but the unreserved characters of RFC 3986 escaped.
    package var percentEncoded: String {
        replacing(/[^A-Za-z0-9._~-]/.matchingSemantics(.unicodeScalar)) {
            $0.output.utf8.map { "%" + [$0].hex }.joined()
        }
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
