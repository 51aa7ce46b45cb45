internal import NTAG424IO

/// Streams the lines of a file or pipe in batches, each holding whatever had arrived, in bounded memory.
struct LineReader: Sendable {
    struct Batch: Sendable {
        var text: [UInt8] = []
        /// Without surrounding space. Blank lines are left out.
        var lines: [Range<Int>] = []
        /// The number of each line in the input, from 1.
        var numbers: [Int] = []

        var isLast: Bool = false

        mutating func append(_ line: some Collection<UInt8>, number: Int) {
            lines.append(text.count..<text.count + line.count)
            numbers.append(number)
            text += line
            text.append(0x0A)
        }

        mutating func removeFirst(_ count: Int) {
            lines.removeFirst(count)
            numbers.removeFirst(count)
        }
    }

    /// The most that the next batch holds.
    var batchSize: (bytes: Int, lines: Int)

    private let isRegularFile: Bool
    private let lengthLimit: Int
    private var stream: TextStream
    private var text: [UInt8] = []
    /// Where the part of `text` begins that has not been returned in a batch yet.
    private var start: Int = 0
    private var hasWholeLines: Bool = false
    private var lineNumber: Int = 0
    private var followsReturn: Bool = false
    private var isAtEnd: Bool = false

    /// A line over `lengthLimit` may be shortened, but stays longer than the limit, so that the caller can refuse it.
    init(_ input: Descriptor, lengthLimit: Int, batchSize: (bytes: Int, lines: Int) = (1 << 20, .max)) throws(NTAGError)
    {
        stream = try TextStream(input)
        isRegularFile = input.isRegularFile
        self.lengthLimit = lengthLimit
        self.batchSize = batchSize
    }

    /// Nil at the end. A line may end in LF, CRLF or CR.
    mutating func next() throws(NTAGError) -> Batch? {
        // A file fills up what the last batch has left, so that batches are of one size. A pipe could keep it waiting.
        if !hasWholeLines || (!isAtEnd && text.count - start < batchSize.bytes / 2 && isRegularFile) {
            guard !isAtEnd else { return nil }
            let rest = unread.prefix(hasWholeLines ? .max : lengthLimit + 1)
            try read(upTo: batchSize.bytes - (hasWholeLines ? rest.count : 0), after: rest)
        }
        var batch = Batch()
        batch.text = text
        batch.text.withUnsafeBytes { bytes in (batch.lines, batch.numbers) = split(bytes) }
        hasWholeLines = batch.lines.count == batchSize.lines
        batch.isLast = isAtEnd && !hasWholeLines
        return batch
    }

    /// The text that has arrived, and that no batch has taken.
    var unread: ArraySlice<UInt8> { text[start...] }

    /// Waits for more of `unread`, for a caller that must see how the input begins. False if there is no more.
    mutating func readAhead() throws(NTAGError) -> Bool {
        guard !isAtEnd else { return false }
        try read(upTo: batchSize.bytes, after: unread)
        hasWholeLines = true
        return true
    }

    /// The next piece of the text, for a caller that does not cut it into lines. Nil at the end.
    mutating func nextText() throws(NTAGError) -> [UInt8]? {
        if unread.isEmpty, try !readAhead() { return nil }
        defer { start = text.count }
        return Array(unread)
    }

    private mutating func read(upTo limit: Int, after kept: ArraySlice<UInt8>) throws(NTAGError) {
        let more = try stream.next(upTo: limit)
        isAtEnd = more == nil
        text = Array(kept) + (more ?? [0x0A])
        start = 0
    }

    private mutating func split(_ bytes: UnsafeRawBufferPointer) -> ([Range<Int>], [Int]) {
        var lines: [Range<Int>] = []
        var numbers: [Int] = []
        var feed = -1
        var carriageReturn = -1
        while lines.count < batchSize.lines {
            if feed < start { feed = bytes.position(of: 0x0A, from: start) }
            if carriageReturn < start { carriageReturn = bytes.position(of: 0x0D, from: start) }
            let end = min(feed, carriageReturn)
            guard end < bytes.count else { break }
            if !(end == feed && end == start && followsReturn) {
                lineNumber += 1
                var (lower, upper) = (start, end)
                while lower < upper, end - start <= lengthLimit, bytes[lower].isASCIISpace { lower += 1 }
                while lower < upper, end - start <= lengthLimit, bytes[upper - 1].isASCIISpace { upper -= 1 }
                if lower < upper {
                    lines.append(lower..<upper)
                    numbers.append(lineNumber)
                }
            }
            followsReturn = end == carriageReturn
            start = end + 1
        }
        return (lines, numbers)
    }
}

extension UnsafeRawBufferPointer {
    /// The index of the next `byte`, or `count` if there is none.
    fileprivate func position(of byte: UInt8, from start: Int) -> Int {
        guard let base = baseAddress,
            let found = memchr(base + start, Int32(byte), count - start)
        else { return count }
        return UnsafeRawPointer(found) - base
    }
}
