/// A line of a table that is no card.
enum SkippedRow {
    /// It is empty, a rule of dashes or a Markdown fence, or tells a spreadsheet the separator.
    case filler
    case comment
    /// Such as `Total: 3`, or psql's `(3 rows)`.
    case total

    private static let totalWords: Set<Substring> = [
        "total", "totals", "subtotal", "sum", "count", "summe", "gesamt", "anzahl",
    ]
    private static let units: Set<Substring> = ["row", "rows", "record", "records", "card", "cards", "tag", "tags"]
    private static let joiningWords: Set<Substring> = ["grand", "number", "of", "in", "affected"]

    /// Nil for a line that may be a card.
    init?(_ cells: [String]) {
        let filled = cells.filter { !$0.isEmpty }
        let text = filled.joined(separator: " ").lowercased()
        if text.hasPrefix("sep=") || text.hasPrefix("```")
            || (text.utf8.count != 1 && text.utf8.allSatisfy("-+=|: ".utf8.contains))
        {
            self = .filler
        } else if Self.isComment(cells) {
            self = .comment
        } else if Self.isTotal(text, isOneCell: filled.count == 1),
            !cells.contains(where: \.resemblesUID)
        {
            self = .total
        } else {
            return nil
        }
    }

    /// `#5` and `# 5` are labels, and `#` is the name of a column.
    static func isComment(_ cells: [String]) -> Bool {
        guard let first = cells.first, first.hasPrefix("#") else { return false }
        let rest = first.drop { $0 == "#" }
        guard !rest.isEmpty else { return cells.dropFirst().allSatisfy(\.isEmpty) }
        return rest.first?.isWhitespace == true && !rest.dropFirst().allSatisfy(\.isNumber)
    }

    /// It has a word for a total, and no other words than those of counting unless it ends like `: 3`. Or it is one cell
    /// with a number and a unit.
    private static func isTotal(_ text: String, isOneCell: Bool) -> Bool {
        let words = text.split { !$0.isLetter }.filter { !joiningWords.contains($0) }
        let others = words.filter { !totalWords.contains($0) }
        let isCounting = others.allSatisfy(units.contains)
        guard others.count == words.count else {
            let end = text.drop { $0 != ":" }.dropFirst()
            return isCounting || (end.contains(where: \.isNumber) && !end.contains(where: \.isLetter))
        }
        return isOneCell && isCounting && words.count == 1 && text.trimmingPrefix("(").first?.isNumber == true
    }
}
