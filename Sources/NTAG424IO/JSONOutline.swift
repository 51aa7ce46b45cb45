/// Follows the brackets and values of JSON without parsing it, so that a document can be bounded or cut up first.
package struct JSONOutline {
    private static let nestingLimit: Int = 32
    /// A parsed value takes many times the memory of its text.
    private static let valueLimit: Int = 1 << 19

    private var text: [UInt8]
    /// Where the next piece begins, and how far the text has been looked at.
    private var start: Int = 0
    private var position: Int = 0
    private var depth: Int = 0
    private var values: Int = 0
    private var isInString: Bool = false
    private var isEscaped: Bool = false
    /// Whether the pieces are the elements of an array, and not several values that follow one another.
    package let isArray: Bool
    private var isArrayClosed: Bool = false

    /// - Parameter text: The start of the document, or all of it.
    package init(_ text: [UInt8]) {
        self.text = text
        let content = text.trimmed
        isArray = content.first == UInt8(ascii: "[")
        if isArray { (start, position, depth, values) = (content.startIndex + 1, content.startIndex + 1, 1, 1) }
    }

    /// Refuses a document that nests too deeply, or has too many values, to parse in one piece.
    package static func checkLimits(of text: [UInt8]) throws(FormatFlaw) {
        var outline = JSONOutline(text)
        while try outline.nextMark() != nil {}
    }

    package mutating func append(_ more: [UInt8]) throws(FormatFlaw) {
        text.removeFirst(start)
        position -= start
        start = 0
        guard text.count <= Files.sizeLimit else {
            throw FormatFlaw("it has over \(Files.sizeLimit >> 20) MiB in one piece")
        }
        text += more
    }

    /// Nil if the text so far holds no further whole piece. Then append more, or call `checkIsComplete`.
    package mutating func nextPiece() throws(FormatFlaw) -> [UInt8]? {
        while !isArrayClosed, let mark = try nextMark() {
            let isComma = mark == UInt8(ascii: ",")
            guard depth == (isArray && isComma ? 1 : 0) else { continue }
            let piece = text[start..<position - (isArray || isComma ? 1 : 0)].trimmed
            start = position
            values = 0
            isArrayClosed = isArray && !isComma
            guard !isArrayClosed || mark == UInt8(ascii: "]") else { throw Self.badEnd }
            if !piece.isEmpty || (isArray && isComma) { return Array(piece) }
        }
        return nil
    }

    /// - Parameter head: If the array is a member of an object, the text of that object before it.
    /// - Returns: That object, with the array emptied.
    @discardableResult
    package func checkIsComplete(after head: [UInt8] = []) throws(FormatFlaw) -> JSON? {
        let rest = text[start...].trimmed
        let object = head.isEmpty ? nil : try? JSON(parsing: head + "[]".utf8 + rest)
        let endsWell = head.isEmpty ? rest.isEmpty : object != nil
        guard isArray == isArrayClosed, endsWell else {
            throw isArrayClosed ? Self.badEnd : FormatFlaw("it is not valid JSON: it is cut short")
        }
        return object
    }

    private static let badEnd: FormatFlaw = FormatFlaw("it is not valid JSON at its end")

    /// Moves past the next bracket or comma outside a string.
    private mutating func nextMark() throws(FormatFlaw) -> UInt8? {
        var isInString = isInString
        var isEscaped = isEscaped
        let found = text[position...].firstIndex { byte in
            guard isInString else {
                isInString = byte == UInt8(ascii: "\"")
                return byte == UInt8(ascii: ",") || byte | 0x20 == UInt8(ascii: "{") || byte | 0x20 == UInt8(ascii: "}")
            }
            isInString = isEscaped || byte != UInt8(ascii: "\"")
            isEscaped = !isEscaped && byte == UInt8(ascii: "\\")
            return false
        }
        self.isInString = isInString
        self.isEscaped = isEscaped
        position = found.map { $0 + 1 } ?? text.count
        guard let found else { return nil }
        let mark = text[found]
        // Setting bit 0x20 turns a square bracket into a curly one, so one comparison covers both.
        let step = mark == UInt8(ascii: ",") ? 0 : mark | 0x20 == UInt8(ascii: "{") ? 1 : -1
        depth = depth + step
        values = values + (step < 0 ? 0 : 1)
        guard depth >= 0 else { throw FormatFlaw("it is not valid JSON: a bracket closes nothing") }
        guard depth <= Self.nestingLimit else { throw FormatFlaw("it nests deeper than \(Self.nestingLimit) levels") }
        guard values <= Self.valueLimit else { throw FormatFlaw("it has over \(Self.valueLimit) values in one piece") }
        return mark
    }
}
