typealias PlacedField = (field: TapField, range: Range<Int>)

/// Where each field lies in a URL. It is a fixed-size value, so matching allocates nothing.
struct FieldRanges: Hashable {
    private var starts: SIMD8<Int32> = SIMD8(repeating: -1)
    private var ends: SIMD8<Int32> = SIMD8(repeating: -1)

    init() {}

    subscript(field: TapField) -> Range<Int>? {
        get { starts[field.rawValue] < 0 ? nil : Int(starts[field.rawValue])..<Int(ends[field.rawValue]) }
        set {
            starts[field.rawValue] = Int32(truncatingIfNeeded: newValue?.lowerBound ?? -1)
            ends[field.rawValue] = Int32(truncatingIfNeeded: newValue?.upperBound ?? -1)
        }
    }

    /// Each field that has a place, from left to right.
    var placed: [PlacedField] {
        TapField.allCases.compactMap { field in self[field].map { (field, $0) } }
            .sorted { $0.range.lowerBound < $1.range.lowerBound }
    }
}

/// The fields of a template that share one token of the URL, and how to find that token again.
struct FieldGroup: Sendable {
    enum Anchor: Sendable {
        /// A parameter, by its name in either case.
        case name([UInt8])
        /// A token without a name. Paths count from their end, since scheme, host and prefix may change on the way.
        case position(URLToken.Section, Int)
    }

    let anchor: Anchor
    /// What to call it in a reason.
    let label: String
    /// Any of its fields: once that is placed, the group has been seen.
    let firstField: TapField
    /// The token or the parameter's value up to its first {any}, and what follows each {any}.
    private let head: Stretch
    private let tails: [Stretch]

    init?(anchor: Anchor, pieces: [TemplatePiece], name: String?) {
        let fields = pieces.compactMap(\.field)
        guard let first = fields.first else { return nil }
        let label = name ?? fields.map(\.placeholder).joined()
        let stretches = pieces.split(separator: .anyText, omittingEmptySubsequences: false).map {
            Stretch(Array($0), label: label)
        }
        self.anchor = anchor
        self.label = label
        firstField = first
        head = stretches[0]
        tails = Array(stretches.dropFirst())
    }

    /// Splits `value` among the pieces.
    func place(
        _ value: Range<Int>, of url: UnsafeRawBufferPointer, into ranges: inout FieldRanges
    ) throws(TapRejection) {
        guard !tails.isEmpty else { return try head.place(value, of: url, into: &ranges) }
        var stretch = head
        var cursor = value.lowerBound
        for next in tails {
            let start = try stretch.place(atFrontOf: cursor..<value.upperBound, of: url, into: &ranges)
            let stop = next.pieces.firstFixedByte
            let end = url[start..<value.upperBound].firstIndex { $0 == stop } ?? value.upperBound
            guard end - start <= URLTemplate.anyLengthLimit else {
                throw .malformed("{any} in \(label) is longer than \(URLTemplate.anyLengthLimit) bytes")
            }
            guard stop == nil || end < value.upperBound else { throw next.misfit }
            stretch = next
            cursor = end
        }
        try stretch.place(cursor..<value.upperBound, of: url, into: &ranges)
    }
}

/// Fields and fixed text that follow each other, with no {any} among them.
private struct Stretch: Sendable {
    let pieces: [TemplatePiece]
    private let label: String
    /// The length with AES and one block of file data.
    private let shortestLength: Int
    private let hasPICC: Bool
    private let hasOpenData: Bool

    init(_ pieces: [TemplatePiece], label: String) {
        self.pieces = pieces
        self.label = label
        shortestLength = pieces.reduce(0) { $0 + $1.blank(.aes).count }
        hasPICC = pieces.contains { $0.field == .picc }
        hasOpenData = pieces.contains(.field(.fileData, length: nil))
    }

    var misfit: TapRejection { .malformed("\(label) is not laid out as the template is") }

    /// Places it at the start of `value`, and says where it ends. A template has a character that is no hex digit
    /// between a field of varying length and {any}, so at most one length fits.
    func place(
        atFrontOf value: Range<Int>, of url: UnsafeRawBufferPointer, into ranges: inout FieldRanges
    ) throws(TapRejection) -> Int {
        let longest = shortestLength + (hasOpenData ? TagFile.ndef.size : hasPICC ? 16 : 0)
        for length in stride(from: shortestLength, through: min(longest, value.count), by: 16) {
            let front = value.prefix(length)
            if (try? place(front, of: url, into: &ranges)) != nil { return front.upperBound }
        }
        throw misfit
    }

    /// Splits all of `value` among the pieces. Its length tells the mode and the size of a bare {enc}.
    func place(
        _ value: Range<Int>, of url: UnsafeRawBufferPointer, into ranges: inout FieldRanges
    ) throws(TapRejection) {
        let surplus = value.count - shortestLength
        let piccSurplus = hasPICC && surplus % 32 == 16 ? 16 : 0
        let dataSurplus = surplus - piccSurplus
        guard dataSurplus == 0 || (hasOpenData && dataSurplus > 0 && dataSurplus.isMultiple(of: 32)) else {
            let unit =
                pieces.count == 1 && pieces[0].field != .tamper && value.allSatisfy { Hex.value(of: url[$0]) != nil }
                ? "digits" : "characters"
            let more = hasOpenData ? " plus a multiple of 32" : ""
            throw .malformed("\(label) has \(value.count) \(unit), not \(shortestLength)\(more)")
        }
        var cursor = value.lowerBound
        for index in pieces.indices {
            switch pieces[index] {
            case .macStart, .anyText:
                break
            case .text(let text):
                guard url.holds(text, at: cursor) else { throw misfit }
                cursor += text.count
            case .field(let field, let fixed):
                let length = fixed ?? 32 + (field == .picc ? piccSurplus : dataSurplus)
                let range = cursor..<cursor + length
                guard field == .tamper || url[range].allSatisfy({ Hex.value(of: $0) != nil }) else {
                    throw .malformed("\(label) holds a character that is no hex digit")
                }
                ranges[field] = range
                cursor += length
            }
        }
    }
}

extension UnsafeRawBufferPointer {
    /// Compares in either letter case.
    func holds(_ text: [UInt8], at offset: Int) -> Bool {
        guard offset + text.count <= count else { return false }
        for index in text.indices where self[offset + index].asciiUppercased != text[index].asciiUppercased {
            return false
        }
        return true
    }

    func part(_ range: Range<Int>) -> UnsafeRawBufferPointer {
        UnsafeRawBufferPointer(rebasing: self[range])
    }
}
