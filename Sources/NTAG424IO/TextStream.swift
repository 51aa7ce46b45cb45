/// Reads a file or pipe as UTF-8, a piece at a time. The byte order mark chooses the encoding, and is dropped.
///
/// UTF-8 passes through unchecked, so that the caller can refuse invalid bytes.
package struct TextStream: Sendable {
    fileprivate static let marks: [[UInt8]] = [[0xEF, 0xBB, 0xBF], [0xFE, 0xFF], [0xFF, 0xFE]]

    private let input: Descriptor
    private let limit: Int
    private var count: Int = 0
    /// Empty if the text has none, and nil until enough bytes have arrived to tell.
    private var mark: [UInt8]?
    /// The start of the mark or of a UTF-16 character, kept until the rest arrives.
    private var held: [UInt8] = []

    /// - Parameter limit: The most bytes that the input may hold.
    package init(_ input: Descriptor, limit: Int = .max) throws(NTAGError) {
        self.input = input
        self.limit = limit
        try checkSize(input.size)
    }

    /// The text of what has arrived, up to `size` bytes of it. Nil at the end.
    package mutating func next(upTo size: Int) throws(NTAGError) -> [UInt8]? {
        let chunk = try input.readAvailable(upTo: size)
        count += chunk.count
        try checkSize(count)
        guard !chunk.isEmpty || !held.isEmpty else { return nil }
        guard mark != [] else { return chunk }
        var bytes = held + chunk
        held = []
        if mark == nil {
            guard chunk.isEmpty || !Self.marks.contains(where: { $0.starts(with: bytes) && $0 != bytes }) else {
                held = bytes
                return []
            }
            mark = Self.marks.first(where: bytes.starts) ?? []
            bytes.removeFirst(mark?.count ?? 0)
        }
        guard let mark, mark.count == 2 else { return bytes }
        var end = bytes.count / 2 * 2
        let endsInsidePair = end > 0 && bytes[mark[0] == 0xFE ? end - 2 : end - 1] & 0xFC == 0xD8
        if endsInsidePair && !chunk.isEmpty { end -= 2 }
        if !chunk.isEmpty { held = Array(bytes[end...]) }
        return (mark + bytes[..<end]).asUTF8
    }

    /// Waits for `size` bytes of text, and gives fewer only before the end. Nil at the end.
    package mutating func next(atLeast size: Int) throws(NTAGError) -> [UInt8]? {
        var text: [UInt8] = []
        while text.count < size, let more = try next(upTo: 1 << 20) { text += more }
        return text.isEmpty ? nil : text
    }

    private func checkSize(_ size: Int) throws(NTAGError) {
        guard size > limit else { return }
        var error = NTAGError.cannotRead(input.name, EFBIG)
        error.hint = "such a file holds at most \(limit >= 1 << 20 ? "\(limit >> 20) MiB" : "\(limit) bytes")"
        throw error
    }
}

extension [UInt8] {
    /// A whole text as UTF-8, without the byte order mark that names its encoding.
    package var asUTF8: [UInt8] {
        guard let mark = TextStream.marks.first(where: starts) else { return self }
        return mark.count == 2 ? Array(String(utf16: self).utf8) : Array(dropFirst(mark.count))
    }
}
