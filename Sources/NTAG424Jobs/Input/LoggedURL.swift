internal import NTAG424Tables

/// The URL among the words of a log's line: a word that begins with `/` or a scheme.
///
/// It is the one right after an HTTP method. Otherwise it is the first that may be a tap, and is not called a referrer.
struct LoggedURL {
    enum Method {
        case fetching
        /// The request only looks at a URL, as a link preview or a browser's preflight does. It is no tap.
        case looking

        init?(_ word: ArraySlice<UInt8>) {
            guard (3...7).contains(word.count), word.allSatisfy({ $0 &- 0x41 < 26 }) else { return nil }
            switch String(utf8: word) {
            case "GET", "POST", "PUT", "PATCH", "DELETE": self = .fetching
            case "HEAD", "OPTIONS": self = .looking
            default: return nil
            }
        }
    }

    private static let escape: UInt8 = 0x1B

    /// Empty for a request in whose line no word may be a tap.
    private(set) var url: ArraySlice<UInt8> = []
    /// The first method in the line.
    private(set) var method: Method?
    /// Whether another word could as well be the tap.
    private(set) var hasRival: Bool = false

    /// Nil if the line has neither a request nor such a word.
    init?(in line: ArraySlice<UInt8>, shapes: TapShapes) {
        guard line.has(0x20) || line.has(0x09) else { return nil }
        var index = line.startIndex
        // The byte before the next word, or nil inside a word.
        var opener: UInt8? = 0x20
        var lastName: ArraySlice<UInt8> = []
        var followsMethod = false
        var hasURL = false
        while index < line.endIndex {
            let byte = line[index]
            guard let before = opener, byte == UInt8(ascii: "/") || byte.isASCIILetter else {
                // A terminal's colour code ends in m.
                if byte == Self.escape { index = line[index...].firstIndex(of: UInt8(ascii: "m")) ?? index }
                opener = byte.isASCIIDigit || byte.isASCIILetter || byte == UInt8(ascii: ".") ? nil : byte
                index += 1
                continue
            }
            opener = nil
            let name = line[index...].prefix { $0.isASCIILetter || $0 == UInt8(ascii: "_") }
            guard name.isEmpty || line[name.endIndex...].starts(with: "://".utf8) else {
                let named = method == nil ? Method(name) : nil
                method = method ?? named
                followsMethod = named != nil
                lastName = name
                index = name.endIndex
                continue
            }
            let word = Self.word(at: index, in: line, after: before, shapes: shapes)
            index = max(word.endIndex, index + 1)
            hasURL = true
            if followsMethod {
                url = Self.joiningQuery(to: word, from: line[index...], shapes: shapes)
                hasRival = false
                return
            }
            if word.mayHoldMAC, !String(utf8: lastName).lowercased().contains("refer") { offer(word, shapes: shapes) }
            lastName = []
        }
        if url.isEmpty && (method == nil || !hasURL) { return nil }
    }

    /// A word of a known shape outranks others. Beside a path, a whole URL is that of the page which has linked to it.
    private mutating func offer(_ word: ArraySlice<UInt8>, shapes: TapShapes) {
        guard !url.isEmpty else {
            url = word
            return
        }
        guard word != url, shapes.fit(word) else { return }
        guard shapes.fit(url) else {
            url = word
            return
        }
        if (word.first == UInt8(ascii: "/")) == (url.first == UInt8(ascii: "/")) { hasRival = true }
    }

    /// Some servers write the query apart from the path, as in a W3C log whose header has been cut off.
    private static func joiningQuery(to path: ArraySlice<UInt8>, from rest: ArraySlice<UInt8>, shapes: TapShapes)
        -> ArraySlice<UInt8>
    {
        guard !path.has(UInt8(ascii: "?")), rest.mayHoldMAC else { return path }
        let words = rest.split { $0.isASCIISpace || $0 == UInt8(ascii: "\"") }
        return words.lazy.filter { $0.mayHoldMAC && ($0.first == UInt8(ascii: "?") || !$0.resemblesURL) }
            .compactMap(path.withQuery).first(where: shapes.fit) ?? path
    }

    /// A word ends at a space or a quote, or at the partner of the mark that has opened it. A comma ends it only after a tap.
    private static func word(at start: Int, in line: ArraySlice<UInt8>, after opener: UInt8, shapes: TapShapes)
        -> ArraySlice<UInt8>
    {
        let closer = "'|".utf8.contains(opener) ? opener : 0x20
        var word = line[start...].prefix { $0 > 0x20 && $0 != UInt8(ascii: "\"") && $0 != closer }
        while word.last.map(".,;:)]>\\".utf8.contains) == true { word.removeLast() }
        guard word.has(UInt8(ascii: ",")), !shapes.fit(word) else { return word }
        let front = word.prefix { $0 != UInt8(ascii: ",") }
        return shapes.fit(front) ? front : word
    }
}
