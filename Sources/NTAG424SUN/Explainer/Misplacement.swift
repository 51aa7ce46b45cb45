/// Offsets that miss their placeholders, and the right ones.
///
/// The tag hides what lies under its fields, but the filler that they have missed still shows. A placeholder is a stretch
/// of its field's length that holds only such filler and hidden bytes, with a separator at each end.
struct Misplacement {
    let cause: String = "the tag's mirror offsets miss the URL's placeholders"
    private let moves: [(name: String, from: Int, to: Int)]

    /// Nil if the fields are in their places, or no placeholder shows.
    ///
    /// - Parameters:
    ///   - mirrored: Where the tag writes, which may be past the end of `text`.
    ///   - macInput: Where the MAC's range starts, if that is known.
    init?(of mirrored: FieldRanges, macInput: Int?, in text: [UInt8]) {
        let fields = mirrored.placed
        let view = MaskedText(text, hiding: fields.map(\.range))
        let strays = fields.filter { !view.isInPlace($0.range) }
        guard !fields.allSatisfy({ view.followsName($0.range) }) else { return nil }

        // Mostly all offsets are off by the same amount. File data and tamper letters need not have filler.
        let filled = fields.filter { $0.field != .fileData && $0.field != .tamper }
        let common = view.bestShift(of: filled.map(\.range), avoiding: [])
        var shifts: [TapField: Int] = [:]
        var taken = fields.map(\.range).filter(view.isInPlace)
        for (field, range) in strays.sorted(by: { $0.range.count > $1.range.count }) where common == nil {
            guard let shift = view.bestShift(of: [range], avoiding: taken) else { continue }
            shifts[field] = shift
            taken.append(range.shifted(by: shift))
        }

        var moves: [(name: String, from: Int, to: Int)] = []
        for (field, range) in fields {
            if field == .mac, let macInput {
                let leader = fields.first { $0.range.lowerBound == macInput }
                let shift = common ?? leader.flatMap { shifts[$0.field] } ?? 0
                moves.append(("SDMMACInputOffset", macInput, max(0, macInput + shift)))
            }
            moves.append((field.offsetName, range.lowerBound, range.lowerBound + (common ?? shifts[field] ?? 0)))
        }
        self.moves = moves.filter { $0.from != $0.to }
        if self.moves.isEmpty { return nil }
    }

    /// Each wrong offset with the right one.
    func corrections(shiftedBy shift: Int = 0) -> String {
        moves.map { "\($0.name) is \($0.from + shift) and should be \($0.to + shift)" }.joined(separator: ", ")
    }
}

/// A text of which the tag has overwritten some bytes.
private struct MaskedText {
    private var bytes: [UInt8?]

    init(_ text: [UInt8], hiding ranges: [Range<Int>]) {
        // A star is filler too, and would otherwise pass for a separator.
        bytes = text.map { $0 == UInt8(ascii: "*") ? UInt8(ascii: "X") : $0 }
        for index in ranges.joined() where index < text.count { bytes[index] = nil }
    }

    /// Nil where it is hidden, and beyond the ends.
    private subscript(index: Int) -> UInt8? { bytes.indices.contains(index) ? bytes[index] : nil }

    func followsName(_ range: Range<Int>) -> Bool { self[range.lowerBound - 1] == UInt8(ascii: "=") }

    /// A field right after its name or TagWriter's `x` is in place, even if its placeholder was too long.
    func isInPlace(_ range: Range<Int>) -> Bool {
        let before = range.lowerBound - 1
        let isAnnounced =
            followsName(range) || (self[before] == UInt8(ascii: "x") && self[before - 1] == nil)
        return range.upperBound <= bytes.count && (isAnnounced || (separates(before) && separates(range.upperBound)))
    }

    /// The move that lays all these ranges on placeholders and covers the most filler; of several, the shortest.
    func bestShift(of ranges: [Range<Int>], avoiding taken: [Range<Int>]) -> Int? {
        guard let first = ranges.first else { return nil }
        let scored = bytes.indices.compactMap { start -> (shift: Int, filler: Int)? in
            let shift = start - first.lowerBound
            let targets = ranges.map { $0.shifted(by: shift) }
            guard targets.allSatisfy({ isPlaceholder($0) && !taken.contains(where: $0.overlaps) }) else { return nil }
            let filler = targets.flatMap { bytes[$0].compactMap { $0 } }
            return Set(filler).count == 1 ? (shift, filler.count) : nil
        }
        return scored.max { ($0.filler, abs($1.shift)) < ($1.filler, abs($0.shift)) }?.shift
    }

    private func isPlaceholder(_ range: Range<Int>) -> Bool {
        range.upperBound <= bytes.count && separates(range.lowerBound - 1) && separates(range.upperBound)
            && bytes[range].allSatisfy { $0?.isFiller ?? true }
    }

    /// Whether a placeholder can end beside this byte.
    private func separates(_ index: Int) -> Bool {
        guard let byte = self[index], byte.isASCIIAlphanumeric else { return true }
        return byte == UInt8(ascii: "x") && self[index - 1] != byte && self[index + 1] != byte
    }
}

extension Range<Int> {
    fileprivate func shifted(by shift: Int) -> Range<Int> { lowerBound + shift..<upperBound + shift }
}
