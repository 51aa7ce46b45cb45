/// Where the parts of one JSON value lie in a text. It decodes nothing, and leaves escapes and fractions to Foundation.
///
/// Foundation can neither stream a document, nor tell a value's type short of failing to decode it as each other type.
package struct JSONOutline {
    package enum Kind {
        case object
        case array
        case string
        /// A number, `true`, `false` or `null`.
        case literal
    }

    /// Which of the inner values are listed. The grammar of the others is checked all the same.
    package enum Reach {
        case all
        case outsideArrays
        case firstLevel
    }

    package struct Node {
        package let kind: Kind
        package let depth: Int
        /// A member's name, with its quotes. Empty for an item of an array, and for the outermost value.
        package let name: Range<Int>
        /// An object or an array that the text does not close goes on to the end of the text.
        package fileprivate(set) var range: Range<Int>
    }

    private static let nestingLimit: Int = 32
    /// A parsed value takes many times the memory of its text.
    private static let valueLimit: Int = 1 << 19
    private static let words: [[UInt8]] = ["true", "false", "null"].map { Array($0.utf8) }

    /// The outermost value comes first, and each value is followed by those inside it.
    package private(set) var nodes: [Node] = []
    /// After the value, or else at its flaw or at the end of the text.
    package private(set) var position: Int
    /// Nil if the value is whole, or only cut short.
    package private(set) var flaw: String?
    package private(set) var isWhole: Bool = false
    private let reach: Reach

    /// Outlines the first value from `start` on.
    package init(_ text: [UInt8], from start: Int = 0, reach: Reach = .all) {
        position = start
        self.reach = reach
        nodes.reserveCapacity(16)
        isWhole = text.withUnsafeBufferPointer { passValue(in: $0, named: 0..<0, depth: 0, isListed: true) }
        if !isWhole && position < text.count { flaw = flaw ?? "is not valid JSON" }
    }

    /// Like the other methods that pass something, it returns false at a flaw and at the end of the text.
    private mutating func passValue(
        in text: UnsafeBufferPointer<UInt8>, named name: Range<Int>, depth: Int, isListed: Bool
    )
        -> Bool
    {
        guard let first = nextMark(in: text) else { return false }
        let kind: Kind =
            switch first {
            case UInt8(ascii: "{"): .object
            case UInt8(ascii: "["): .array
            case UInt8(ascii: "\""): .string
            default: .literal
            }
        guard nodes.count < Self.valueLimit else { return fail("has over \(Self.valueLimit) values") }
        let start = position
        let index = nodes.count
        if isListed { nodes.append(Node(kind: kind, depth: depth, name: name, range: start..<text.count)) }
        let listsInner = isListed && (reach == .all || (reach == .firstLevel ? depth == 0 : kind == .object))
        let isWhole =
            switch kind {
            case .string: passString(in: text)
            case .literal: passLiteral(in: text)
            case .object, .array: passInnerValues(of: kind, in: text, depth: depth + 1, areListed: listsInner)
            }
        if isListed && isWhole { nodes[index].range = start..<position }
        return isWhole
    }

    /// A comma may follow the last value, as Foundation allows too.
    private mutating func passInnerValues(
        of kind: Kind, in text: UnsafeBufferPointer<UInt8>, depth: Int, areListed: Bool
    )
        -> Bool
    {
        guard depth <= Self.nestingLimit else { return fail("nests deeper than \(Self.nestingLimit) levels") }
        let closer: Unicode.Scalar = kind == .object ? "}" : "]"
        position += 1
        while !pass(closer, in: text) {
            var name = 0..<0
            if kind == .object {
                let start = position
                guard nextMark(in: text) == UInt8(ascii: "\""), passString(in: text) else { return false }
                name = start..<position
                guard pass(":", in: text) else { return false }
            }
            guard passValue(in: text, named: name, depth: depth, isListed: areListed) else { return false }
            guard pass(",", in: text) else { return pass(closer, in: text) }
        }
        return true
    }

    private mutating func passString(in text: UnsafeBufferPointer<UInt8>) -> Bool {
        var end = position + 1
        while end < text.count, text[end] != UInt8(ascii: "\""), text[end] >= 0x20 {
            end += text[end] == UInt8(ascii: "\\") ? 2 : 1
        }
        let isClosed = end < text.count && text[end] == UInt8(ascii: "\"")
        position = isClosed ? end + 1 : min(end, text.count)
        return isClosed
    }

    private mutating func passLiteral(in text: UnsafeBufferPointer<UInt8>) -> Bool {
        let word = text[position...].prefix { $0 > 0x2C && $0 | 0x20 != UInt8(ascii: "}") || $0 == UInt8(ascii: "+") }
        position = word.endIndex
        let digits = word.first == UInt8(ascii: "-") ? word.dropFirst() : word
        let isNumber = digits.first?.isASCIIDigit == true
        // More text may continue a word that reaches the end.
        return position < text.count && (isNumber || Self.words.contains { $0.elementsEqual(word) })
    }

    private mutating func pass(_ mark: Unicode.Scalar, in text: UnsafeBufferPointer<UInt8>) -> Bool {
        guard nextMark(in: text) == UInt8(ascii: mark) else { return false }
        position += 1
        return true
    }

    /// Moves to the next byte that is no space, and gives it.
    private mutating func nextMark(in text: UnsafeBufferPointer<UInt8>) -> UInt8? {
        while position < text.count, text[position].isASCIISpace { position += 1 }
        return position < text.count ? text[position] : nil
    }

    private mutating func fail(_ cause: String) -> Bool {
        flaw = cause
        return false
    }
}
