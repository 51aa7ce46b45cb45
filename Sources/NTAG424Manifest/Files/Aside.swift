/// A line of a table that is no card.
enum Aside {
    /// It is empty or a rule of dashes, or tells a spreadsheet the separator.
    case filler
    case comment
    /// Such as `Total: 3`, or psql's `(3 rows)`.
    case total

    private static let totalWords: Set<String> = [
        "total", "totals", "subtotal", "grand total", "sum", "count", "summe", "gesamt", "anzahl",
    ]
    private static let units: Set<String> = [
        "row", "rows", "rows affected", "record", "records", "card", "cards", "tag", "tags",
    ]

    /// Nil for a line that may be a card.
    init?(_ cells: [String]) {
        let filled = cells.filter { !$0.isEmpty }
        let text = filled.joined(separator: " ").lowercased()
        if text.hasPrefix("sep=") || (text.utf8.count != 1 && text.utf8.allSatisfy("-+=|: ".utf8.contains)) {
            self = .filler
        } else if Self.isComment(cells) {
            self = .comment
        } else if Self.isTotal(text) || (filled.count == 1 && Self.isCount(text)),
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

    /// Apart from numbers and punctuation, it is a word for a total, perhaps with a unit.
    private static func isTotal(_ text: String) -> Bool {
        var words = text.split { !$0.isLetter }
        if let last = words.last, units.contains(String(last)) { words.removeLast() }
        return totalWords.contains(words.joined(separator: " "))
    }

    /// A number and a unit, perhaps in brackets.
    private static func isCount(_ text: String) -> Bool {
        let count = text.filter { !"()".contains($0) }
        return count.first?.isNumber == true && units.contains(String(count.drop { $0.isNumber || " ,.".contains($0) }))
    }
}
