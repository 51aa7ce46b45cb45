/// The part of a file or a pipe that has arrived, and has not been taken yet. A line may end in LF, CRLF or CR.
struct TextWindow {
    /// The most that one read takes from the input.
    var readSize: Int
    private(set) var text: [UInt8] = []
    /// Where the part of `text` begins that has not been taken.
    private(set) var start: Int = 0
    /// The number of the line at `start`, from 1.
    private(set) var line: Int = 1
    /// Whether `text` has all the rest of the input. It then ends in a line feed.
    private(set) var isComplete: Bool = false
    private var stream: TextStream
    private var followsReturn: Bool = false

    /// Waits for the first bytes, and refuses the archives and workbooks that are given in place of text.
    init(_ stream: TextStream, readSize: Int) throws {
        self.stream = stream
        self.readSize = readSize
        // A short first line may be all that a slow pipe has to give.
        while !isComplete && text.count < 8 && !text.contains(0x0A) { try readMore() }
        let packed = { (tool: String) in "it is packed with \(tool); unpack it, or pipe it in from `\(tool) -dc`" }
        let kinds: [(signature: [UInt8], flaw: String)] = [
            ([0x50, 0x4B, 0x03, 0x04], "it is a workbook or a zip archive; save it as CSV, or unpack it"),
            ([0xD0, 0xCF, 0x11, 0xE0], "it is a workbook; save it as CSV"),
            ([0x1F, 0x8B], packed("gzip")), ([0x28, 0xB5, 0x2F, 0xFD], packed("zstd")),
            ([0xFD, 0x37, 0x7A, 0x58], packed("xz")), (Array("BZh91AY".utf8), packed("bzip2")),
        ]
        if let kind = kinds.first(where: { text.starts(with: $0.signature) }) { throw FormatFlaw(kind.flaw) }
        guard text.prefix(2).count(where: { $0 == 0 }) != 1 else {
            throw FormatFlaw("it has zero bytes, as UTF-16 without a byte order mark has; save it as UTF-8")
        }
    }

    var unread: ArraySlice<UInt8> { text[start...] }

    /// A long record is looked at anew after each read, so the window then waits until it has doubled.
    mutating func readMore() throws(NTAGError) {
        let isLong = unread.count > Record.cellLimit
        let more = try isLong ? stream.next(atLeast: unread.count) : stream.next(upTo: readSize)
        isComplete = more == nil
        text = Array(unread) + (more ?? [0x0A])
        start = 0
    }

    /// The line that begins at this place, without its break. Nil if the break has not arrived.
    func line(at place: Int) -> Range<Int>? {
        let end = text.withUnsafeBytes { $0.endOfCell(from: place) }
        return end < text.count ? place..<end : nil
    }

    /// Where a later line begins, or `limit` if that comes first.
    func start(ofLine number: Int, before limit: Int) -> Int {
        var ahead = self
        while ahead.line < number, ahead.start < limit { ahead.take(upTo: ahead.start + 1) }
        return ahead.start
    }

    /// Takes the text up to a place, and counts its lines unless the caller knows that it has no break.
    mutating func take(upTo end: Int, mayHoldBreak: Bool = true) {
        for index in start..<(mayHoldBreak ? end : start) {
            if text[index] == 0x0D || (text[index] == 0x0A && !followsReturn) { line += 1 }
            followsReturn = text[index] == 0x0D
        }
        if !mayHoldBreak && end > start { followsReturn = false }
        start = end
    }

    mutating func takeAll(where isTaken: (UInt8) -> Bool) {
        var end = start
        while end < text.count, isTaken(text[end]) { end += 1 }
        take(upTo: end)
    }

    /// Takes the next line if it has no space, starts like a URL, and is too long to be a header or a total.
    mutating func takeWord() -> Range<Int>? {
        takeAll(where: \.isLineBreak)
        guard start < text.count, text[start].isASCIILetter || text[start] == UInt8(ascii: "/"),
            let line = line(at: start),
            (33...Record.cellLimit).contains(line.count), (0x21..<0x80).contains(text[line.upperBound - 1]),
            text.withUnsafeBytes({ $0.position(of: 0x20, in: line) }) == line.upperBound
        else { return nil }
        take(upTo: line.upperBound, mayHoldBreak: false)
        return line
    }

    /// Puts text back before what has not been taken.
    mutating func restore(_ front: [UInt8]) {
        text = front + unread
        start = 0
    }
}

extension UnsafeRawBufferPointer {
    /// The index of the next line break or separator, or `count` if there is none.
    func endOfCell(from start: Int, separator: UInt8 = 0x0A) -> Int {
        // In blocks, or a text with one kind of break would be searched to its end for the other kind each time.
        for block in stride(from: start, to: count, by: 256) {
            let limit = Swift.min(block + 256, count)
            var end = position(of: separator, in: block..<limit)
            if separator != 0x0A { end = position(of: 0x0A, in: block..<end) }
            end = position(of: 0x0D, in: block..<end)
            if end < limit { return end }
        }
        return count
    }
}

extension UInt8 {
    var isLineBreak: Bool { self == 0x0A || self == 0x0D }
}

extension ArraySlice<UInt8> {
    /// Spaces that do not show: no-break, narrow, of zero width, and the byte order mark of a file that was appended.
    private static let padding: [[UInt8]] = ["\u{A0}", "\u{202F}", "\u{200B}", "\u{FEFF}"].map { [UInt8]($0.utf8) }

    package var withoutPadding: ArraySlice<UInt8> {
        // Nearly every cell begins and ends in ASCII, and is spared the comparisons.
        let isBeyondASCII = { (byte: UInt8?) in byte.map { $0 > 0x7F } == true }
        var rest = trimmed
        while isBeyondASCII(rest.first), let space = Self.padding.first(where: rest.starts) {
            rest = rest.dropFirst(space.count).trimmed
        }
        while isBeyondASCII(rest.last), let space = Self.padding.first(where: { rest.suffix($0.count) == $0[...] }) {
            rest = rest.dropLast(space.count).trimmed
        }
        return rest
    }

    var withoutByteOrderMark: ArraySlice<UInt8> {
        first == 0xEF && starts(with: CSV.byteOrderMark) ? dropFirst(CSV.byteOrderMark.count) : self
    }
}
