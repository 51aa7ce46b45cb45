internal import NTAG424IO

/// Tells a title from the cards that sorting or joining has put above the header.
extension Table {
    /// How many rows below the header show what a row looks like.
    private static let sampleSize: Int = 200

    /// Goes back to the top if every line there is a row with a UID, and refuses any other line that may be a card.
    mutating func readLines(above header: CSV.Header, in text: [UInt8]) throws(FormatFlaw) {
        let top = CSV.Rows(text[...], separator: header.separator, lengthLimit: Self.rowLimit)
        var reader = top
        let headerLine = header.rows.line
        var lastEmptyLine = 0
        var lines: [(number: Int, cells: [String])] = []
        var comments: [Int] = []
        var linesAbove: [(number: Int, cells: [String])] = []
        while let row = try reader.next(), reader.line < headerLine {
            let cells = row.map { String(utf8: $0).trimmed }
            if cells.allSatisfy(\.isEmpty) { lastEmptyLine = reader.line }
            linesAbove.append((reader.line, cells))
            switch SkippedRow(cells) {
            case nil: lines.append((reader.line, cells))
            case .comment where showsCard([String(cells[0].drop { $0 == "#" }).trimmed] + cells.dropFirst()):
                comments.append(reader.line)
            default: break
            }
        }
        if let uidColumn, let first = lines.first,
            lines.allSatisfy({ $0.cells.count == fields.count && $0.cells[uidColumn].resemblesUID })
        {
            remarks.note(
                "the rows above this header are read as cards too, from line \(first.number) on",
                at: "line \(headerLine)")
            rows = top
            return
        }
        for (number, cells) in linesAbove { passOver(cells, in: number) }
        for line in comments { remarks.note("it is taken for a comment, and not for a card", at: "line \(line)") }
        guard !lines.isEmpty else { return }

        let sample = sampleOfRows()
        let fewest = sample.map(\.filled).min() ?? 0
        let takesLabels =
            sample.isEmpty
            || sample.contains(
                where: isOnlyLabel
            )
        for (number, cells) in lines {
            let isLikeRow = cells.filled >= fewest
            // A file of names could be a label on each line, one of which looks like a header.
            let mayBeLabel = (takesLabels && isOnlyLabel(cells)) || (labels == .nameCards && isLikeRow)
            guard !showsCard(cells), !(mayBeLabel && isLikeRow && number > lastEmptyLine) else {
                throw FormatFlaw(
                    "line \(number) may be a card, but stands above the header in line \(headerLine); put the header first\(showsCard(cells) ? "" : ", or an empty line below a title")"
                )
            }
            if mayBeLabel || (isLikeRow && fewest > 1) {
                remarks.note(
                    "it stands above the header, and is taken for a title and not for a card", at: "line \(number)")
            }
        }
    }

    /// A flaw ends the sample, and is reported when that row is read.
    private func sampleOfRows() -> [[String]] {
        var below = rows
        var sample: [[String]] = []
        below.skipBlankRows()
        for _ in 0..<Self.sampleSize {
            guard let cells = try? Self.nextCells(of: &below) else { break }
            if SkippedRow(cells) == nil { sample.append(cells) }
        }
        return sample
    }

    /// Whether it has a UID or a key, or a URL where one belongs.
    func showsCard(_ cells: [String]) -> Bool {
        cells.contains { $0.resemblesUID || Hex.decode(spaced: $0)?.count == Block.size }
            || zip(fields, cells).contains { $0.map(Self.headerNames.contains) == true && $1.contains("://") }
    }

    /// Whether it has a label, and no UID, key, URL or link.
    func isOnlyLabel(_ cells: [String]) -> Bool {
        let filled = zip(fields, cells).compactMap { $1.isEmpty ? nil : $0 }
        return !Self.labelNames.isDisjoint(with: filled) && Self.headerNames.isDisjoint(with: filled)
    }
}

extension [String] {
    fileprivate var filled: Int { count { !$0.isEmpty } }
}
