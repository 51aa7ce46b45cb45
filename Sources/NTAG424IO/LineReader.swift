/// Streams the lines of a file or pipe in batches, each holding whatever had arrived, in bounded memory.
package struct LineReader {
    package struct Batch {
        package var text: [UInt8] = []
        /// Without surrounding space. Blank lines are left out.
        package var lines: [Range<Int>] = []
        /// The number of each line in the input, from 1.
        package var numbers: [Int] = []
    }

    private let input: Descriptor
    private let lengthLimit: Int
    private var decoder: TextDecoder = TextDecoder()
    private var partial: [UInt8] = []
    private var lineNumber: Int = 0
    private var followsReturn: Bool = false
    private var isAtEnd: Bool = false

    /// A line over `lengthLimit` is cut, but stays over it, so that the caller can refuse it.
    package init(_ input: Descriptor, lengthLimit: Int) {
        self.input = input
        self.lengthLimit = lengthLimit
    }

    /// Nil at the end. A line may end in LF, CRLF or CR.
    package mutating func next() throws(SystemError) -> Batch? {
        guard !isAtEnd else { return nil }
        let chunk: [UInt8] = try input.readAvailable(upTo: 1 << 20)
        isAtEnd = chunk.isEmpty
        var batch: Batch = Batch(text: partial + decoder.decode(chunk, isLast: isAtEnd))
        var start: Int = 0
        for index: Int in partial.count..<batch.text.count {
            let byte: UInt8 = batch.text[index]
            guard byte == 0x0A || byte == 0x0D else { continue }
            if !(byte == 0x0A && followsReturn && index == start) { add(start..<index, to: &batch) }
            followsReturn = byte == 0x0D
            start = index + 1
        }
        if isAtEnd { add(start..<batch.text.count, to: &batch) }
        partial = Array(batch.text[start...].prefix(lengthLimit + 1))
        return batch
    }

    private mutating func add(_ line: Range<Int>, to batch: inout Batch) {
        lineNumber += 1
        let content: Range<Int> = line.count > lengthLimit ? line : batch.text[line].trimmed.indices
        guard !content.isEmpty else { return }
        batch.lines.append(content)
        batch.numbers.append(lineNumber)
    }
}
