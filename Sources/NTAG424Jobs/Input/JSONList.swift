internal import NTAG424IO

/// Streams JSON that is not one value a line: an array, `{"urls":[…]}`, or objects that are spread over lines.
struct JSONList {
    private enum Opening: Equatable {
        case lines
        case list(headLength: Int)
    }

    private var outline: JSONOutline
    /// The text before the array of `urls`.
    private let head: [UInt8]
    /// The object around that array, as far as it is known and has not been taken.
    private var envelope: JSON?
    private var taken: Set<String> = ["urls"]
    private var count: Int = 0
    private var isAtEnd: Bool = false
    /// Kept until the entries before it have been passed on.
    private var flaw: FormatFlaw?

    /// Reads as far as it takes to tell. Nil if the input is to be read as lines.
    init?(_ reader: inout LineReader) throws(NTAGError) {
        var opening = Self.opening(of: reader.unread)
        while opening == nil, reader.unread.count <= URLTemplate.tapLengthLimit, try reader.readAhead() {
            opening = Self.opening(of: reader.unread)
        }
        guard case .list(let headLength) = opening, let text = try reader.nextText() else { return nil }
        head = Array(text[..<headLength])
        outline = JSONOutline(Array(text[headLength...]))
        envelope = head.isEmpty ? nil : try? JSON(parsing: head + "[]}".utf8)
    }

    /// The members beside `urls` that have come to light since the last call.
    mutating func takeOtherMembers() -> [JSON.Member] {
        envelope.take()?.members.filter { taken.insert($0.name).inserted } ?? []
    }

    /// The entries that have arrived, each as a line that is numbered by its place in the list. Nil at the end.
    ///
    /// - Parameter fillsBatch: Whether to read on for more entries. A pipe could keep the first ones waiting.
    mutating func next(from reader: inout LineReader, fillsBatch: Bool) throws -> LineReader.Batch? {
        var batch = LineReader.Batch()
        while flaw == nil, !isAtEnd, batch.lines.count < reader.batchSize.lines,
            batch.text.count < reader.batchSize.bytes
        {
            do {
                if let piece = try outline.nextPiece() {
                    count += 1
                    batch.append(piece, number: count)
                } else if !fillsBatch && !batch.lines.isEmpty {
                    break
                } else if let more = try reader.nextText() {
                    try outline.append(more)
                } else {
                    envelope = try outline.checkIsComplete(after: head)
                    isAtEnd = true
                }
            } catch let error as FormatFlaw {
                flaw = FormatFlaw("after entry \(count), \(error)")
            }
        }
        if batch.lines.isEmpty, let flaw { throw flaw }
        return batch.lines.isEmpty ? nil : batch
    }

    /// Nil while more text is needed to tell.
    private static func opening(of text: ArraySlice<UInt8>) -> Opening? {
        let content = text.trimmed
        guard let first = content.first else { return nil }
        // A title or a log line may start with a bracket too.
        if first == UInt8(ascii: "[") {
            return content.dropFirst().trimmed.first.map { #""{]"#.utf8.contains($0) ? .list(headLength: 0) : .lines }
        }
        guard first == UInt8(ascii: "{") else { return .lines }
        let start = text.prefix(URLTemplate.tapLengthLimit)
        var outline = JSONOutline(Array(start))
        let piece = try? outline.nextPiece()
        let whole = piece.flatMap { try? JSON(parsing: $0) }
        if whole?["url"] == nil, let name = start.firstRange(of: #""urls""#.utf8),
            let bracket = start[name.upperBound...].firstIndex(of: UInt8(ascii: "[")),
            let object = try? JSON(parsing: Array(start[..<bracket]) + "[]}".utf8), object["urls"] == .array([]),
            object["url"] == nil
        {
            return .list(headLength: start[..<bracket].count)
        }
        // An object that is still open where the next one starts a line is a broken line.
        guard let piece else { return content.contains("\n{".utf8) ? .lines : nil }
        return piece.contains(0x0A) && whole != nil ? .list(headLength: 0) : .lines
    }
}
