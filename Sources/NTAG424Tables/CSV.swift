/// Delimited text as spreadsheets write it (RFC 4180, with any of four separators).
package enum CSV {
    /// The cells of one row. A quoted cell may hold separators, doubled quotes and line breaks.
    struct Row {
        private(set) var cells: [Record.Cell] = []
        /// Where the row's line break is, or the end of the text.
        private(set) var end: Int
        /// Whether the text ends inside a quoted cell.
        private(set) var isOpen: Bool = false
        /// Whether a pair of quotes looks like two that have nothing to do with each other, such as ditto marks.
        private(set) var hasOddQuotes: Bool = false

        /// - Parameter separator: Nil for lines that are one cell each.
        init(_ text: ArraySlice<UInt8>, separator: UInt8?) {
            end = text.startIndex
            cells.reserveCapacity(separator == nil ? 1 : 8)
            while true {
                cells.append(Record.Cell(text: nextCell(of: text, separator: separator).withoutPadding))
                guard end < text.endIndex, text[end] == separator else { return }
                end += 1
            }
        }

        private mutating func nextCell(of text: ArraySlice<UInt8>, separator: UInt8?) -> ArraySlice<UInt8> {
            while end < text.endIndex, text[end] == 0x20 { end += 1 }
            // A spreadsheet keeps digits as text in the form ="0412".
            if end + 1 < text.endIndex, text[end] == UInt8(ascii: "="), text[end + 1] == quote { end += 1 }
            let start = end
            var quoted: ArraySlice<UInt8> = []
            while end < text.endIndex, text[end] == quote {
                let close = text[(end + 1)...].firstIndex(of: quote)
                isOpen = close == nil
                // Of a doubled quote, the first half has closed the last part, and the second half is kept.
                let part = text[(end == start ? end + 1 : end)..<(close ?? text.endIndex)]
                if end == start { quoted = part } else { quoted += part }
                end = close.map { $0 + 1 } ?? text.endIndex
            }
            let stop = separator ?? 0x0A
            let bare = text[
                end..<text.withUnsafeBytes { $0.endOfCell(from: end - text.startIndex, separator: stop) }
                    + text.startIndex]
            defer { end = bare.endIndex }
            guard end > start else { return bare }
            let edges = [quoted.first { $0 != 0x20 }, quoted.last { $0 != 0x20 }]
            let areAlone = edges.allSatisfy { $0 == stop || $0?.isLineBreak == true }
            let isOutOfPlace = (edges[0] == stop || !bare.trimmed.isEmpty) && quoted.contains(where: \.isLineBreak)
            hasOddQuotes = hasOddQuotes || areAlone || isOutOfPlace
            return bare.isEmpty ? quoted : quoted + bare
        }
    }

    /// Begins a file for a spreadsheet, which would otherwise read it in the system's own encoding and garble its accents.
    package static let byteOrderMark: [UInt8] = Array("\u{FEFF}".utf8)
    /// Comma, semicolon, tab and bar.
    package static let separators: [UInt8] = Array(",;\t|".utf8)
    static let quote: UInt8 = UInt8(ascii: "\"")

    /// One row. A cell that a spreadsheet would run as a formula gets a leading apostrophe, which keeps it text.
    package static func row(_ cells: [String]) -> String {
        cells.map { cell in
            let text = looksLikeFormula(cell) ? "'" + cell : cell
            guard text.utf8.contains(where: (separators + [quote, 0x0A, 0x0D]).contains) else { return text }
            return "\"" + String(utf8: text.utf8.flatMap { $0 == quote ? [quote, quote] : [$0] }) + "\""
        }.joined(separator: ",")
    }

    /// Takes off the apostrophe that `row` adds.
    package static func unescaped(_ cell: String) -> String {
        cell.utf8.first == UInt8(ascii: "'") && looksLikeFormula(cell) ? String(utf8: cell.utf8.dropFirst()) : cell
    }

    private static func looksLikeFormula(_ cell: String) -> Bool {
        cell.utf8.first { $0 != UInt8(ascii: "'") && $0 != 0x20 }.map("=+-@\t\r".utf8.contains) == true
    }
}
