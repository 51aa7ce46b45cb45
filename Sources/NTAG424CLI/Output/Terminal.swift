import NTAG424IO

/// How text looks on a terminal: its colours, and where its lines break.
struct Terminal {
    /// The numbers of ECMA-48's colours.
    enum Colour: Int {
        case failure = 31
        case success = 32
        case warning = 33
    }

    let width: Int
    let hasColour: Bool

    init(width: Int, hasColour: Bool) {
        self.width = width
        self.hasColour = hasColour
    }

    /// Nil unless the output goes to a terminal.
    init?(_ output: Descriptor) {
        guard output.isTerminal else { return nil }
        var size = winsize()
        let isSized = ioctl(output.number, UInt(TIOCGWINSZ), &size) == 0 && size.ws_col > 0
        self.init(
            width: isSized ? Int(size.ws_col) : 80,
            hasColour: environmentValue("NO_COLOR") == nil && environmentValue("TERM") != "dumb")
    }

    func paint(_ text: String, _ colour: Colour?) -> String {
        guard hasColour, let colour else { return text }
        return "\u{1B}[\(colour.rawValue)m\(text)\u{1B}[0m"
    }

    /// Breaks a line between its cells, which two spaces set apart.
    func lines(of text: String) -> [String] {
        lines(of: text.split(separator: "  ", omittingEmptySubsequences: false).map(String.init), gap: "  ")
    }

    /// Joins parts with a gap, and breaks lines between them. Only a part that is longer than a line is broken between its
    /// words, and no word is broken at all. So a name stays whole.
    func lines(of parts: [String], gap: String) -> [String] {
        let text = parts.joined(separator: gap)
        guard Self.columns(of: text) >= width else { return [text] }
        let indent = "  "
        var lines = [String(text.prefix { $0 == " " })]
        for part in parts.map(\.trimmed) where !part.isEmpty {
            let pieces = Self.columns(of: indent + part) < width ? [part] : part.split(separator: " ").map(String.init)
            for (index, piece) in pieces.enumerated() {
                let last = lines.removeLast()
                let isBlank = last.allSatisfy { $0 == " " }
                let joined = last + (isBlank ? "" : index == 0 ? gap : " ") + piece
                lines += isBlank || Self.columns(of: joined) < width ? [joined] : [last, indent + piece]
            }
        }
        return lines
    }

    /// East Asian characters and emoji take two columns. Counting a narrow one as wide only breaks a line early.
    private static func columns(of text: String) -> Int {
        text.reduce(0) {
            $0 + ($1.unicodeScalars.contains { $0.value >= 0x2E80 || $0.properties.isEmojiPresentation } ? 2 : 1)
        }
    }
}
