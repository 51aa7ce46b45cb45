/// Delimited text as spreadsheets write it (RFC 4180, with any of four separators).
package enum CSV {
    /// Comma, semicolon, tab and bar.
    static let separators: [UInt8] = Array(",;\t|".utf8)
    private static let quote: UInt8 = UInt8(ascii: "\"")

    /// Reads one row after another. A quoted cell may hold separators, doubled quotes and line breaks.
    package struct Rows {
        private var rest: ArraySlice<UInt8>
        package let separator: UInt8
        private let lengthLimit: Int
        /// The line on which the last row began, from 1.
        package private(set) var line: Int = 0
        /// Whether the last row has a quoted cell that is more likely the text between two quotes which have nothing to do
        /// with each other, such as ditto marks. It is read as a quoted cell all the same.
        package private(set) var hasStrayQuote: Bool = false
        private var nextLine: Int = 1
        private var rowStart: Int = 0

        package init(_ text: ArraySlice<UInt8>, separator: UInt8, lengthLimit: Int = .max) {
            self.lengthLimit = lengthLimit
            rest = text
            self.separator = separator
        }

        package mutating func next() throws(FormatFlaw) -> [[UInt8]]? {
            guard !rest.isEmpty else { return nil }
            line = nextLine
            hasStrayQuote = false
            rowStart = rest.startIndex
            var cells: [[UInt8]] = []
            while true {
                cells.append(try cell())
                guard let end = rest.popFirst() else { return cells }
                guard end != separator else { continue }
                if end == 0x0D && rest.first == 0x0A { rest = rest.dropFirst() }
                nextLine += 1
                return cells
            }
        }

        /// Whether the text so far may end inside a row that is within the limit.
        package var mayNeedMore: Bool { rest.count / 2 <= lengthLimit }

        package mutating func append(_ more: [UInt8]) { rest = (Array(rest) + more)[...] }

        /// Passes quickly over rows of nothing but separators, of which a spreadsheet may save a million.
        package mutating func skipBlankRows() {
            let blank = rest.prefix { [separator] in $0 == separator || $0.isASCIISpace }
            guard let end = blank.lastIndex(of: 0x0A) else { return }
            nextLine += blank.count { $0 == 0x0A }
            rest = rest[(end + 1)...]
        }

        private func checkLength(upTo end: Int) throws(FormatFlaw) {
            guard end - rowStart <= lengthLimit else {
                throw FormatFlaw("line \(line) is longer than \(lengthLimit >> 10) KiB")
            }
        }

        private mutating func cell() throws(FormatFlaw) -> [UInt8] {
            rest = rest.drop { $0 == 0x20 }
            // A spreadsheet keeps digits as text in the form ="0412".
            if rest.starts(with: [UInt8(ascii: "="), quote]) { rest = rest.dropFirst() }
            var cell: [UInt8] = []
            let start = rest
            while rest.first == quote {
                guard let close = rest.dropFirst().firstIndex(of: quote) else {
                    throw FormatFlaw("line \(line) opens a quote that is never closed")
                }
                try checkLength(upTo: close)
                let quoted = rest[..<close].dropFirst()
                nextLine += quoted.count { $0 == 0x0A }
                rest = rest[(close + 1)...]
                cell += quoted + (rest.first == quote ? [quote] : [])
            }
            let bare = rest.prefix { [separator] in $0 != separator && $0 != 0x0A && $0 != 0x0D }
            try checkLength(upTo: bare.endIndex)
            if start.first == quote, isStray(start[..<rest.startIndex].dropFirst().dropLast(), before: bare) {
                hasStrayQuote = true
            }
            rest = rest[bare.endIndex...]
            return Array((cell + bare).trimmed)
        }

        /// Each quote would be a cell of its own; or they span lines, and one of them is out of place.
        private func isStray(_ quoted: ArraySlice<UInt8>, before bare: ArraySlice<UInt8>) -> Bool {
            let (first, last) = (quoted.first { $0 != 0x20 }, quoted.last { $0 != 0x20 })
            let ends: [UInt8?] = [separator, 0x0A, 0x0D]
            if ends.contains(first) && ends.contains(last) { return true }
            return (first == separator || !bare.trimmed.isEmpty) && quoted.contains { $0 == 0x0A || $0 == 0x0D }
        }
    }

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
