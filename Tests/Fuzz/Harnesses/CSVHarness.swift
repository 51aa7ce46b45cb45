import NTAG424IO

@testable import NTAG424Jobs
@testable import NTAG424Tables

/// The input as records, and as a list or an import. Its length chooses the size of reads.
@Sendable func fuzzCSV(_ bytes: [UInt8]) async throws -> Bool {
    let scratch = Scratch()
    let path = try scratch.write("input", bytes)
    let text = bytes.asUTF8
    try requireRowSurvivesWriting(text)
    try requireLinesAreCounted(path, text: text)
    let whole = try records(at: path, readSize: 1 << 20)
    try require(
        whole == records(at: path, readSize: [1, 2, 3, 5, 64][bytes.count % 5] + bytes.count / 64),
        "the size of reads matters")
    return try await readAsCards(path, bytes, in: scratch)
}

private func requireRowSurvivesWriting(_ text: [UInt8]) throws {
    let texts = { (text: [UInt8]) in
        CSV.Row(text[...], separator: UInt8(ascii: ",")).cells.map { String(utf8: $0.text) }
    }
    let cells = texts(text)
    try require(texts(Array(CSV.row(cells).utf8)).map(CSV.unescaped) == cells, "a row comes back changed")
}

/// Holds the streaming window to a plain split of the whole text.
private func requireLinesAreCounted(_ path: String, text: [UInt8]) throws {
    let unified = text.indices.filter { text[$0] != 0x0A || $0 == 0 || text[$0 - 1] != 0x0D }.map { text[$0] }
    var expected = unified.split(omittingEmptySubsequences: false, whereSeparator: \.isLineBreak).enumerated()
        .filter { !$1.isEmpty }[...]
    guard var window = try? TextWindow(TextStream(Descriptor(path: path)), readSize: 3) else { return }
    while true {
        window.takeAll(where: \.isLineBreak)
        if let line = window.line(at: window.start) {
            let next = expected.popFirst()
            try require(
                next?.offset == window.line - 1 && next?.element == window.text[line], "line \(window.line) differs")
            window.take(upTo: line.upperBound, mayHoldBreak: false)
        } else if window.isComplete {
            return try require(expected.isEmpty, "lines are lost")
        } else {
            try window.readMore()
        }
    }
}

/// Each record as text, and then whether the input was refused.
private func records(at path: String, readSize: Int) throws -> [String] {
    var found: [String] = []
    do {
        var reader = try RecordReader(Descriptor(path: path), about: InputOptions(), readSize: readSize)
        while let record = try reader.next() {
            found.append("\(record.place) \(record.role) \(record.flaw != nil) \(record.columns.names) \(record.texts)")
        }
    } catch is FormatFlaw {
        found.append("refused")
    }
    return found
}
