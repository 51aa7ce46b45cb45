/// Where each field lies in a URL. It is a fixed-size value, so matching allocates nothing.
struct FieldRanges {
    private var starts: SIMD8<Int32> = SIMD8(repeating: -1)
    private var ends: SIMD8<Int32> = SIMD8(repeating: -1)

    subscript(field: TapField) -> Range<Int>? {
        get { starts[field.rawValue] < 0 ? nil : Int(starts[field.rawValue])..<Int(ends[field.rawValue]) }
        set {
            starts[field.rawValue] = Int32(truncatingIfNeeded: newValue?.lowerBound ?? -1)
            ends[field.rawValue] = Int32(truncatingIfNeeded: newValue?.upperBound ?? -1)
        }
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
    /// The token, or the parameter's value.
    let pieces: [TemplatePiece]
    /// What to call it in a reason.
    let label: String
    /// Any of its fields: once that is placed, the group has been seen.
    let firstField: TapField
    /// The length with AES and one block of file data.
    private let shortestLength: Int
    private let hasPICC: Bool
    private let hasOpenData: Bool

    init?(anchor: Anchor, pieces: [TemplatePiece], name: String?) {
        let fields = pieces.compactMap(\.field)
        guard let first = fields.first else { return nil }
        self.anchor = anchor
        self.pieces = pieces
        label = name ?? fields.map(\.placeholder).joined()
        firstField = first
        shortestLength = pieces.reduce(0) { $0 + $1.blank(.aes).count }
        hasPICC = fields.contains(.picc)
        hasOpenData = pieces.contains(.field(.fileData, length: nil))
    }

    /// Splits `value` among the pieces. Its length tells the mode and the size of a bare {enc}.
    func place(
        _ value: Range<Int>, of url: UnsafeRawBufferPointer, into ranges: inout FieldRanges
    ) throws(TapRejection) {
        let surplus = value.count - shortestLength
        let piccSurplus = hasPICC && surplus % 32 == 16 ? 16 : 0
        let dataSurplus = surplus - piccSurplus
        guard dataSurplus == 0 || (hasOpenData && dataSurplus > 0 && dataSurplus.isMultiple(of: 32)) else {
            let unit =
                pieces.count == 1 && firstField != .tamper && value.allSatisfy { Hex.value(of: url[$0]) != nil }
                ? "digits" : "characters"
            let more = hasOpenData ? " plus a multiple of 32" : ""
            throw .malformed("\(label) has \(value.count) \(unit), not \(shortestLength)\(more)")
        }
        var cursor = value.lowerBound
        for index in pieces.indices {
            switch pieces[index] {
            case .macStart:
                break
            case .text(let text):
                guard url.holds(text, at: cursor) else {
                    throw .malformed("\(label) is not laid out as the template is")
                }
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
