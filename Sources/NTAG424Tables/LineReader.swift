/// Gives each line of a pipe as soon as it has arrived, for a dialogue in which the other side waits for an answer.
package struct LineReader {
    private var window: TextWindow
    private let limit: Int

    /// Waits for the first line.
    ///
    /// - Parameter limit: The most bytes in a line.
    package init(_ input: Descriptor, limit: Int) throws {
        window = try TextWindow(TextStream(input), readSize: limit)
        self.limit = limit
    }

    /// The next line that is not empty, without its break and the spaces around it. Nil at the end.
    package mutating func next() throws -> (number: Int, text: String)? {
        while true {
            window.takeAll(where: \.isLineBreak)
            let line = window.line(at: window.start)
            guard line?.count ?? window.unread.count <= limit else {
                throw FormatFlaw("line \(window.line) is longer than \(limit) bytes")
            }
            guard let line else {
                if window.isComplete { return nil }
                try window.readMore()
                continue
            }
            window.take(upTo: line.upperBound, mayHoldBreak: false)
            let text = window.text[line].withoutPadding
            if !text.isEmpty { return (window.line, String(utf8: text)) }
        }
    }
}
