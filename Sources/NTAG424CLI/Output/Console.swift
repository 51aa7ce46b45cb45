import NTAG424Bolt
import NTAG424IO

/// Results go to stdout, as JSON or for people. Progress, warnings and errors for people go to stderr.
struct Console: Sendable {
    /// Takes away what `live` has shown.
    private static let erase: String = "\r\u{1B}[J"

    let isJSON: Bool

    /// One result, in whichever form was asked for.
    func emit(_ json: JSON, _ lines: @autoclosure () -> [String]) throws(NTAGError) {
        try write(isJSON ? [json.text] : lines().map(\.printable))
    }

    /// One result of a run of cards. On a terminal, its line has a colour and breaks between its cells.
    func emit(_ json: JSON, line: String, _ colour: Terminal.Colour, below: [String] = []) throws(NTAGError) {
        guard !isJSON, let terminal = Terminal(.standardOutput) else { return try emit(json, [line] + below) }
        try write(terminal.lines(of: line.printable).map { terminal.paint($0, colour) } + below.map(\.printable))
    }

    /// Lines that hold nothing from a card or a file.
    func write(_ lines: [String]) throws(NTAGError) {
        if Descriptor.standardOutput.isTerminal { live() }
        try Descriptor.standardOutput.writeAll(Array(lines.lazy.map { $0 + "\n" }.joined().utf8))
    }

    /// White on black, whatever the terminal's own colours.
    /// The caption stands to the right of the code's last lines.
    func write(_ code: QRCode, caption: [String] = []) throws(NTAGError) {
        let (before, after) = Descriptor.standardOutput.isTerminal ? ("\u{1B}[97;40m", "\u{1B}[0m") : ("", "")
        var lines = code.lines.map { before + $0 + after }
        for (index, words) in zip(lines.indices.suffix(caption.count), caption) { lines[index] += "  \(words)" }
        try write(lines)
    }

    func note(_ line: String) { note(line, nil) }

    func note(_ line: String, _ colour: Terminal.Colour?) { note(parts: [line], colour) }

    /// One line of parts with a gap between them. A terminal breaks it only there, as far as each part fits its width.
    func note(parts: [String], gap: String = " ", _ colour: Terminal.Colour? = nil) {
        let parts = parts.map(\.printable)
        let shown = Terminal(.standardError).map { terminal in
            Self.erase + terminal.paint(terminal.lines(of: parts, gap: gap).joined(separator: "\n"), colour)
        }
        try? Descriptor.standardError.writeAll(Array("\(shown ?? parts.joined(separator: gap))\n".utf8))
    }

    func warn(_ line: String) { note("warning: \(line.inCommandTerms)", .warning) }

    var notices: Notices {
        var notices = Notices(note: { note($0) }, warn: { warn($0) })
        notices.progress = { work, done, total in
            let line = "\(work): \(done) of \(total)"
            if done == total || (done.isMultiple(of: 25) && !Descriptor.standardError.isTerminal) {
                note(line)
            } else {
                live(line)
            }
        }
        return notices
    }

    /// A line that only a person at a terminal sees.
    func status(_ line: String) {
        if Descriptor.standardError.isTerminal { note(line) }
    }

    /// Like `status`, but whatever comes next takes their place. The terminal itself must not wrap them, or the cursor could
    /// not go back to the first.
    func live(_ lines: String...) { live(lines) }

    func live(_ texts: [String]) {
        guard let terminal = Terminal(.standardError) else { return }
        let lines = texts.flatMap { terminal.lines(of: $0.printable) }
        let back = lines.count > 1 ? "\u{1B}[\(lines.count - 1)A" : ""
        let text = lines.isEmpty ? "" : "\u{1B}[?7l\(lines.joined(separator: "\n"))\u{1B}[?7h\(back)\r"
        try? Descriptor.standardError.writeAll(Array((Self.erase + text).utf8))
    }

    func ring(times: Int) {
        guard Descriptor.standardError.isTerminal else { return }
        try? Descriptor.standardError.writeAll([UInt8](repeating: 0x07, count: times))
    }

    func report(_ error: NTAGError, reader: String? = nil) {
        var error = error
        error.message = error.message.inCommandTerms
        error.hint = error.hint.inCommandTerms
        Transcript.note(error)
        let json = JSON([
            "status": "error", "code": error.code.name, "message": error.message, "hint": error.hint, "uid": error.uid,
            "instruction": error.instruction, "status_word": error.statusWord?.bigEndianBytes(2).hex,
            "card": error.cardKind, "reader": reader, "label": error.label,
        ])
        if isJSON && (try? write([json.text])) != nil { return }
        let uid = error.uid.flatMap { error.message.contains($0.description) ? nil : "card \($0)" }
        let card = [uid, error.label].compactMap { $0 }.joined(separator: ", ")
        let cause = "\(reader.map { "[\($0)] " } ?? "")error: \(error.message)"
        note(parts: [cause] + (card.isEmpty ? [] : ["(\(card))"]), .failure)
        note("hint: \(error.hint)")
    }

    /// Two columns.
    static func table(_ rows: [(String, String?)]) -> [String] {
        let width = rows.map(\.0.count).max() ?? 0
        return rows.compactMap { name, value in value.map { "\(name.padded(to: width))  \($0)" } }
    }
}

extension String {
    func padded(to width: Int) -> String { self + String(repeating: " ", count: max(0, width - count)) }
}
