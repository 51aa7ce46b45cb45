/// The text between {mac_start} and the next field, where it holds {any} and so cannot be counted off.
///
/// The text alone decides where the range starts: at the last place from which it reads as the template does. The MAC
/// plays no part in that.
struct VaryingLead: Sendable {
    /// What comes before `pieces`.
    private enum Origin: Sendable {
        case field(TapField)
        /// One of these bytes, or nothing at all.
        case separator([UInt8])
        /// They start with a separator of their own.
        case anything
    }

    /// From the start of the segment or parameter that holds {mac_start}, up to the field.
    private let pieces: [TemplatePiece]
    private let origin: Origin
    private let lead: [TemplatePiece]

    /// Nil unless `lead` holds {any}.
    init?(_ lead: [TemplatePiece], after before: ArraySlice<TemplatePiece>) {
        guard lead.contains(.anyText) else { return nil }
        let inQuery = before.flatMap { $0.blank(.aes) }.last(where: "?#".utf8.contains) == UInt8(ascii: "?")
        let separates: (UInt8) -> Bool = { URLTokens.separates($0, inQuery: inQuery) }
        var context: [TemplatePiece] = []
        var origin: Origin?
        if lead.firstFixedByte.map(separates) == true { origin = .anything }
        for piece in before.reversed() where origin == nil {
            if let field = piece.field {
                origin = .field(field)
            } else if case .text(let text) = piece, let cut = text.lastIndex(where: separates) {
                origin = .separator(text[cut] == UInt8(ascii: "/") ? [text[cut]] : Array("?&#".utf8))
                context.insert(.text(Array(text[(cut + 1)...])), at: 0)
            } else {
                context.insert(piece, at: 0)
            }
        }
        self.lead = lead
        self.origin = origin ?? .separator([])
        pieces = context + [.macStart] + lead
    }

    /// Where the range starts in `front`, which is a URL up to that field. It is negative if the URL is only a path, and
    /// lacks so many bytes of the template's text.
    func start(in front: UnsafeRawBufferPointer, _ ranges: FieldRanges) -> Int? {
        for place in (0...front.count).suffix(2 * URLTemplate.anyLengthLimit).reversed() {
            let mayStart =
                switch origin {
                case .field(let field): place == ranges[field]?.upperBound
                case .separator(let bytes): place == 0 || bytes.contains(front[place - 1])
                case .anything: true
                }
            if mayStart, let start = Self.read(pieces, in: front, from: place) { return start }
        }
        guard case .text(let text) = lead.first else { return nil }
        return text.indices.first { cut in
            text[cut] == front.first
                && Self.read([.text(Array(text[cut...]))] + lead.dropFirst(), in: front, from: 0) != nil
        }.map { -$0 }
    }

    /// Where {mac_start} comes to lie, if the pieces take up all the rest of `front`.
    private static func read(_ pieces: [TemplatePiece], in front: UnsafeRawBufferPointer, from place: Int) -> Int? {
        var cursor = place
        var start = place
        for index in pieces.indices {
            switch pieces[index] {
            case .text(let text):
                guard front.holds(text, at: cursor) else { return nil }
                cursor += text.count
            case .anyText:
                let stop = pieces[(index + 1)...].firstFixedByte
                guard
                    let end = front[cursor...].prefix(URLTemplate.anyLengthLimit + 1).firstIndex(where: { $0 == stop })
                else { return nil }
                cursor = end
            case .macStart:
                start = cursor
            case .field:
                return nil
            }
        }
        return cursor == front.count ? start : nil
    }
}
