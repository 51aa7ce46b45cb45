/// Tells the lines of a table that are no rows.
extension Record {
    private static let totalWords: Set<Substring> = [
        "total", "totals", "subtotal", "sum", "count", "summe", "gesamt", "anzahl",
    ]
    private static let units: Set<Substring> = ["row", "rows", "record", "records", "card", "cards", "tag", "tags"]
    private static let joiningWords: Set<Substring> = ["grand", "number", "of", "in", "affected"]

    /// `#5` and `# 5` are labels, and `#` is the name of a column.
    var isComment: Bool {
        guard self[0].first == UInt8(ascii: "#") else { return text.starts(with: "// ".utf8) }
        let rest = self[0].drop { $0 == UInt8(ascii: "#") }
        guard let first = rest.first else { return cells.dropFirst().allSatisfy(\.text.isEmpty) }
        return first.isASCIISpace && !rest.dropFirst().allSatisfy(\.isASCIIDigit)
    }

    /// A lone dash is a label.
    var isFiller: Bool {
        let isRule = cells.allSatisfy { $0.text.allSatisfy("-+=|: ".utf8.contains) }
        return (isRule && cells.reduce(0) { $0 + $1.text.count } > 1) || text.allSatisfy(CSV.separators.contains)
            || text.starts(with: "```".utf8)
            || self[0].lazy.map(\.asciiUppercased).starts(with: "SEP=".utf8)
    }

    /// A total has a word for a total, and no other words than those of counting unless it ends like `: 3`. Or it is one
    /// cell with a number and a unit.
    var isTotal: Bool {
        let filled = texts.filter { !$0.isEmpty }
        let text = filled.joined(separator: " ").lowercased()
        let words = text.split { !$0.isLetter }.filter { !Self.joiningWords.contains($0) }
        let others = words.filter { !Self.totalWords.contains($0) }
        let isCounting = others.allSatisfy(Self.units.contains)
        guard others.count == words.count else {
            let end = text.drop { $0 != ":" }.dropFirst()
            return isCounting || (end.contains(where: \.isNumber) && !end.contains(where: \.isLetter))
        }
        return filled.count == 1 && isCounting && words.count == 1 && text.trimmingPrefix("(").first?.isNumber == true
    }
}
