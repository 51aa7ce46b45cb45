extension CSV {
    /// The row that names a table's columns.
    package struct Header {
        package let separator: UInt8
        package let cells: [[UInt8]]
        /// The rows below it.
        package let rows: Rows
    }

    /// Finds the header and the separator of a table, by reading its first rows with each separator in turn.
    ///
    /// The row with the highest score wins. Among equals the earliest wins, split by the separator that gives it the
    /// most cells.
    ///
    /// - Parameters:
    ///   - text: The table, perhaps with a title above it.
    ///   - lengthLimit: The search under a separator ends at a longer row, and so does reading the rows below.
    ///   - lineLimit: How many lines to search.
    ///   - score: How well the cells fit a header, or 0 if they cannot be one. By default every row fits equally.
    /// - Returns: Nil if no row scores.
    package static func findHeader(
        in text: ArraySlice<UInt8>, lengthLimit: Int = .max, lineLimit: Int = 50, score: ([[UInt8]]) -> Int = { _ in 1 }
    ) -> Header? {
        var best: Header?
        var bestRank = (score: 0, earliness: 0, cells: 0)
        for separator in separators {
            var rows = Rows(text, separator: separator, lengthLimit: lengthLimit)
            while rows.line < lineLimit, let cells = try? rows.next() {
                let rank = (score: score(cells), earliness: -rows.line, cells: cells.count)
                guard rank.score > 0, rank > bestRank else { continue }
                best = Header(separator: separator, cells: cells, rows: rows)
                bestRank = rank
            }
        }
        return best
    }
}
