import NTAG424
import NTAG424IO

/// Results go to stdout, as JSON or for people. Progress, warnings and errors for people go to stderr.
struct Console: Sendable {
    let isJSON: Bool

    /// One result, in whichever form was asked for.
    func emit(_ json: JSON, _ lines: @autoclosure () -> [String]) throws(NTAGError) {
        try write(isJSON ? [json.text] : lines().map(\.printable))
    }

    /// Lines that hold nothing from a card or a file.
    func write(_ lines: [String]) throws(NTAGError) {
        if Descriptor.standardOutput.isTerminal { live("") }
        try Descriptor.standardOutput.deliver(Array(lines.lazy.map { $0 + "\n" }.joined().utf8))
    }

    func note(_ line: String) {
        let prefix = Descriptor.standardError.isTerminal ? "\r\u{1B}[K" : ""
        try? Descriptor.standardError.writeAll(Array("\(prefix)\(line.printable)\n".utf8))
    }

    func warn(_ line: String) { note("warning: \(line)") }

    /// A line that only a person at a terminal sees.
    func status(_ line: String) {
        if Descriptor.standardError.isTerminal { note(line) }
    }

    /// Like `status`, but the next line takes its place.
    func live(_ line: String) {
        guard Descriptor.standardError.isTerminal else { return }
        try? Descriptor.standardError.writeAll(Array("\r\u{1B}[K\(line)".utf8))
    }

    func show(step: String, number: Int, of count: Int) { live("Step \(number) of \(count): \(step)") }

    func ring(times: Int) {
        guard Descriptor.standardError.isTerminal else { return }
        try? Descriptor.standardError.writeAll([UInt8](repeating: 0x07, count: times))
    }

    func report(_ error: NTAGError, reader: String? = nil) {
        Transcript.note(error)
        let json = JSON([
            "status": "error", "code": error.code.name, "message": error.message, "hint": error.hint, "uid": error.uid,
            "instruction": error.instruction, "status_word": error.statusWord?.bigEndianBytes(2).hex,
            "card": error.cardKind, "reader": reader,
        ])
        if isJSON && (try? write([json.text])) != nil { return }
        let card = error.uid.map { error.message.contains($0.description) ? "" : " (card \($0))" } ?? ""
        note("error: \(error.message)\(card)")
        note("hint: \(error.hint)")
    }

    /// Two columns.
    static func table(_ rows: [(String, String?)]) -> [String] {
        let width = rows.map(\.0.count).max() ?? 0
        return rows.compactMap { name, value in value.map { "\(name.padded(to: width))  \($0)" } }
    }
}
