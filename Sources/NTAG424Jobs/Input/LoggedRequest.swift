/// An HTTP request, as a line or a cell of a log tells of it.
struct LoggedRequest {
    /// A request with one of these only looks at a URL, as a link preview or a browser's preflight does. It is no tap.
    private static let lookingMethods: [[UInt8]] = ["HEAD", "OPTIONS"].map { Array($0.utf8) }
    private static let usualMethods: [[UInt8]] = ["GET", "POST"].map { Array($0.utf8) } + lookingMethods

    let method: ArraySlice<UInt8>
    let target: ArraySlice<UInt8>

    /// Finds any method before a target and a version, or else a usual method before a path.
    init?(in text: ArraySlice<UInt8>) {
        guard text.contains(0x20) else { return nil }
        let word = { (end: Int) in text[(text[..<end].lastIndex { $0 &- 0x41 >= 26 } ?? text.startIndex - 1) + 1..<end]
        }
        let spaces = text.indices.lazy.filter { text[$0] == 0x20 }
        if let end = spaces.first(where: { text[$0...].starts(with: " HTTP/".utf8) }) {
            guard let space = text[..<end].lastIndex(of: 0x20), !word(space).isEmpty else { return nil }
            method = word(space)
            target = text[space + 1..<end]
        } else {
            guard let space = spaces.first(where: { text[$0...].starts(with: " /".utf8) && Self.isMethod(word($0)) })
            else { return nil }
            method = word(space)
            target = text[(space + 1)...].prefix { $0 != 0x20 && $0 != UInt8(ascii: "\"") }
        }
    }

    var isLook: Bool { Self.isLook(method) }

    /// Whether the word is one of the usual methods, in either case.
    static func isMethod(_ word: ArraySlice<UInt8>) -> Bool { contains(word, usualMethods) }

    /// Whether the word is a method that only looks, in either case.
    static func isLook(_ word: ArraySlice<UInt8>) -> Bool { contains(word, lookingMethods) }

    private static func contains(_ word: ArraySlice<UInt8>, _ methods: [[UInt8]]) -> Bool {
        methods.contains { $0.count == word.count && $0.elementsEqual(word.lazy.map(\.asciiUppercased)) }
    }
}
