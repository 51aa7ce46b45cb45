internal import NTAG424IO

/// The escapes and envelopes that a URL has picked up on its way, such as in a web page or an email.
///
/// They are only named. Verifying never takes them off, since the caller's own code would read another URL than the one
/// that was checked.
struct Wrapping {
    private struct Layer: Sendable {
        let name: String
        let cure: String
        /// Nil unless the text has this layer.
        let remove: @Sendable ([UInt8]) -> [UInt8]?
    }

    private static let known: [Layer] = [
        Layer(name: "HTML-escaped", cure: "replace each entity, such as &amp;, with its character") {
            $0.unescaped(by: entities)
        },
        Layer(name: "JSON-escaped", cure: "replace each escape, such as \\u0026, with its character") {
            $0.unescaped(by: jsonEscapes)
        },
        Layer(name: "bech32-encoded, as an LNURL", cure: "decode the bech32") { $0.decodedLNURL },
        Layer(name: "wrapped inside another URL, such as a redirect or a Safe Link", cure: "take the inner URL out") {
            $0.innerURL
        },
        Layer(name: "percent-encoded", cure: "undo the percent-encoding") {
            $0.hasEncodedField ? $0[...].percentDecoded : nil
        },
    ]

    private typealias Escapes = [(escape: String, character: Unicode.Scalar)]

    private static let layerLimit: Int = 6
    private static let entities: Escapes = [
        ("&amp;", "&"), ("&#38;", "&"), ("&#038;", "&"), ("&#x26;", "&"), ("&#61;", "="), ("&#x3D;", "="),
        ("&#47;", "/"), ("&#x2F;", "/"), ("&#63;", "?"), ("&#x3F;", "?"), ("&#58;", ":"), ("&#x3A;", ":"),
    ]
    private static let jsonEscapes: Escapes = [("\\u0026", "&"), ("\\u003D", "="), ("\\u002F", "/"), ("\\/", "/")]

    /// The URL without them.
    private(set) var inner: [UInt8]
    /// From the outside in.
    private var layers: [Layer] = []

    /// Nil if the URL shows none.
    init?(_ url: UnsafeRawBufferPointer) {
        guard url.count <= URLTemplate.tapLengthLimit else { return nil }
        inner = Array(url)
        peeling: while layers.count < Self.layerLimit {
            for layer in Self.known {
                guard let peeled = layer.remove(inner) else { continue }
                inner = peeled
                layers.append(layer)
                continue peeling
            }
            break
        }
        if layers.isEmpty { return nil }
    }

    var cause: String { "the URL is \(list(\.name, joinedBy: ", and "))" }

    var cure: String { list(\.cure, joinedBy: ", then ") }

    private func list(_ words: (Layer) -> String, joinedBy separator: String) -> String {
        let texts = layers.map(words)
        return texts.indices.filter { texts.firstIndex(of: texts[$0]) == $0 }.map { index in
            let count = texts.count { $0 == texts[index] }
            return texts[index] + (count == 1 ? "" : count == 2 ? " twice" : " \(count) times")
        }.joined(separator: separator)
    }

}

extension [UInt8] {
    /// Compares in either letter case.
    private func has(_ text: String, at index: Int) -> Bool {
        self[index...].starts(with: text.utf8) { $0.asciiUppercased == $1.asciiUppercased }
    }

    /// Whether it has as many hex digits in a row as a MAC.
    private var hasField: Bool { split { Hex.value(of: $0) == nil }.contains { $0.count >= 16 } }

    /// Replaces each stretch for which `decode` gives a byte and a length.
    private func decoded(by decode: (Int) -> (byte: UInt8, length: Int)?) -> [UInt8] {
        var result: [UInt8] = []
        var index = 0
        while index < count {
            let (byte, length) = decode(index) ?? (self[index], 1)
            result.append(byte)
            index += length
        }
        return result
    }

    fileprivate func unescaped(by escapes: [(escape: String, character: Unicode.Scalar)]) -> [UInt8]? {
        let mark = escapes.first?.escape.utf8.first
        let result = decoded { index in
            guard self[index] == mark else { return nil }
            return escapes.first { has($0.escape, at: index) }.map {
                (UInt8(ascii: $0.character), $0.escape.utf8.count)
            }
        }
        return result.count < count ? result : nil
    }

    /// Whether a field comes right after an encoded separator. An encoded value elsewhere in a URL is no layer.
    fileprivate var hasEncodedField: Bool {
        indices.contains { index in
            guard self[index] == UInt8(ascii: "%") else { return false }
            var code = index + 1
            while has("25", at: code) { code += 2 }
            return ["3D", "2F", "3F", "23"].contains { has($0, at: code) }
                && self[(code + 2)...].prefix(14).count { Hex.value(of: $0) != nil } == 14
                || has("26", at: code) && Array(self[code...].prefix(32)).hasField
        }
    }

    /// A URL with a field in it that starts within this one's path or query, as it stands there.
    fileprivate var innerURL: [UInt8]? {
        let marks = ["://", "%3A%2F%2F", "%3A//", "%253A%252F%252F"]
        guard let outer = firstIndex(where: "/?".utf8.contains) else { return nil }
        for part in self[outer...].split(separator: UInt8(ascii: "&")) {
            guard let mark = part.indices.first(where: { index in marks.contains { has($0, at: index) } }) else {
                continue
            }
            let scheme = part[..<mark].reversed().prefix(while: \.isASCIIAlphanumeric).count
            let inner = Array(part[(mark - scheme)...])
            // An inner URL that is not encoded at all keeps its parameters.
            let isEncoded = inner.contains(UInt8(ascii: "%"))
            if inner.hasField { return isEncoded ? inner : Array(self[(mark - scheme)...]) }
        }
        return nil
    }

    /// The data of an `lnurl1…` anywhere in the text (BIP 173). Its checksum is left out unchecked: the MAC does that job.
    fileprivate var decodedLNURL: [UInt8]? {
        let prefix = "lnurl1"
        let word = split { !$0.isASCIIAlphanumeric }.first { has(prefix, at: $0.startIndex) }
        guard let letters = word?.dropFirst(prefix.count), letters.count >= 20 else { return nil }
        return Bech32.decode(letters.dropLast(6))?.bytes
    }
}

extension TapRejection {
    /// Adds the layers that a malformed URL shows. The parser's own reason stays, since a layer may be that of some other
    /// parameter.
    package func namingLayers(of url: UnsafeRawBufferPointer) -> TapRejection {
        guard kind == .malformed, let wrapping = Wrapping(url) else { return self }
        return .malformed("\(wrapping.cause): \(wrapping.cure); as it stands, \(reason)")
    }
}
