/// A stretch of a URL between separators: a host, a path segment or a parameter.
struct URLToken {
    /// The part of a URL that a token lies in.
    enum Section: Sendable {
        case path
        case query
        case fragment
    }

    let range: Range<Int>
    let section: Section
    /// Counts tokens from the start of the section. In a query only those without `=` count, so that extra
    /// parameters move nothing.
    let index: Int
    /// The position of the first `=`.
    let equals: Int?

    /// Its value, if it is a parameter of this name in either case.
    func value(named name: [UInt8], in url: UnsafeRawBufferPointer) -> Range<Int>? {
        guard let equals, equals - range.lowerBound == name.count, url.holds(name, at: range.lowerBound)
        else { return nil }
        return equals + 1..<range.upperBound
    }
}

/// Walks over the tokens of a URL without allocating. Empty tokens are passed over.
struct URLTokens: Sequence, IteratorProtocol {
    private let url: UnsafeRawBufferPointer
    private var cursor: Int = 0
    private var section: URLToken.Section = .path
    private var counts: (path: Int, query: Int, fragment: Int) = (0, 0, 0)

    init(_ url: UnsafeRawBufferPointer) {
        self.url = url
    }

    /// A slash is an ordinary character in a query.
    static func separates(_ byte: UInt8, inQuery: Bool) -> Bool {
        byte == UInt8(ascii: "&") || byte == UInt8(ascii: "?") || byte == UInt8(ascii: "#")
            || (byte == UInt8(ascii: "/") && !inQuery)
    }

    mutating func next() -> URLToken? {
        while cursor < url.count, Self.separates(url[cursor], inQuery: section == .query) {
            if url[cursor] == UInt8(ascii: "?") { section = .query }
            if url[cursor] == UInt8(ascii: "#") { section = .fragment }
            cursor += 1
        }
        guard cursor < url.count else { return nil }
        let start = cursor
        var equals: Int?
        while cursor < url.count, !Self.separates(url[cursor], inQuery: section == .query) {
            if url[cursor] == UInt8(ascii: "="), equals == nil { equals = cursor }
            cursor += 1
        }
        let index = count(in: section)
        switch section {
        case .path: counts.path += 1
        case .query: counts.query += equals == nil ? 1 : 0
        case .fragment: counts.fragment += 1
        }
        return URLToken(range: start..<cursor, section: section, index: index, equals: equals)
    }

    /// How many tokens of a section have been counted so far.
    func count(in section: URLToken.Section) -> Int {
        switch section {
        case .path: counts.path
        case .query: counts.query
        case .fragment: counts.fragment
        }
    }

    /// The state after the last token, which knows how many each section has.
    var exhausted: URLTokens {
        var tokens = self
        while tokens.next() != nil {}
        return tokens
    }
}
