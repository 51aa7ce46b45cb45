/// Follows the brackets and values of JSON without parsing it, so that a document can be bounded or cut up first.
package struct JSONOutline {
    private static let nestingLimit: Int = 32
    /// A parsed value takes many times the memory of its text.
    private static let valueLimit: Int = 1 << 19

    private var rest: ArraySlice<UInt8>
    private var depth: Int = 0
    private var values: Int = 0

    private init(_ text: ArraySlice<UInt8>) {
        rest = text
    }

    /// Refuses a document that nests too deeply, or has too many values, to parse in one piece.
    package static func checkLimits(of text: [UInt8]) throws(FormatFlaw) {
        var outline = JSONOutline(text[...])
        while try outline.nextMark() != nil {}
    }

    /// Visits the text of each element of an array, or of each of several values that follow one another.
    package static func forEachPiece(of text: [UInt8], _ visit: ([UInt8]) throws(FormatFlaw) -> Void) throws(FormatFlaw)
    {
        var outline = JSONOutline(text.trimmed)
        let isArray = outline.rest.first == UInt8(ascii: "[")
        if isArray { _ = try outline.nextMark() }
        var start = outline.rest.startIndex
        while let mark = try outline.nextMark() {
            let isComma = mark == UInt8(ascii: ",")
            guard outline.depth == (isArray && isComma ? 1 : 0) else { continue }
            let piece = text[start..<outline.rest.startIndex - (isArray || isComma ? 1 : 0)].trimmed
            if !piece.isEmpty || (isArray && isComma) { try visit(Array(piece)) }
            (start, outline.values) = (outline.rest.startIndex, 0)
            guard isArray && !isComma else { continue }
            guard mark == UInt8(ascii: "]"), outline.rest.isEmpty else {
                throw FormatFlaw("it is not valid JSON at its end")
            }
            return
        }
        guard !isArray, text[start...].trimmed.isEmpty else {
            throw FormatFlaw("it is not valid JSON: it is cut short")
        }
    }

    /// Moves past the next bracket or comma outside a string.
    private mutating func nextMark() throws(FormatFlaw) -> UInt8? {
        var (isInString, isEscaped) = (false, false)
        let found = rest.firstIndex { byte in
            guard isInString else {
                isInString = byte == UInt8(ascii: "\"")
                return byte == UInt8(ascii: ",") || byte | 0x20 == UInt8(ascii: "{") || byte | 0x20 == UInt8(ascii: "}")
            }
            isInString = isEscaped || byte != UInt8(ascii: "\"")
            isEscaped = !isEscaped && byte == UInt8(ascii: "\\")
            return false
        }
        guard let found else { return nil }
        let mark = rest[found]
        rest = rest[(found + 1)...]
        // Setting bit 0x20 turns a square bracket into a curly one, so one comparison covers both.
        let step = mark == UInt8(ascii: ",") ? 0 : mark | 0x20 == UInt8(ascii: "{") ? 1 : -1
        (depth, values) = (depth + step, values + (step < 0 ? 0 : 1))
        guard depth >= 0 else { throw FormatFlaw("it is not valid JSON: a bracket closes nothing") }
        guard depth <= Self.nestingLimit else { throw FormatFlaw("it nests deeper than \(Self.nestingLimit) levels") }
        guard values <= Self.valueLimit else { throw FormatFlaw("it has over \(Self.valueLimit) values in one piece") }
        return mark
    }
}
