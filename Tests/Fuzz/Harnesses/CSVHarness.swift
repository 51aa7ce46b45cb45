import NTAG424IO

@testable import NTAG424Jobs

/// The input as lines, and as a list or an import. Its length chooses the size of chunks.
@Sendable func fuzzCSV(_ bytes: [UInt8]) async throws -> Bool {
    let scratch = Scratch()
    let path = try scratch.write("input", bytes)
    let text = bytes.asUTF8
    try requireRowsSurviveWriting(text)
    // A lone line feed is passed on at once, for a slow pipe's sake, before it could show itself to be UTF-16.
    let chunkSize = bytes.first == 0x0A ? 64 : [1, 2, 3, 5, 64, 4096][bytes.count % 6]
    try readLines(path, text: text, batchSize: (chunkSize, [1, 3, .max, .max, .max][bytes.count % 5]))
    return try await readAsCards(path, bytes, in: scratch)
}

private func requireRowsSurviveWriting(_ text: [UInt8]) throws {
    var rows = CSV.Rows(text[...], separator: UInt8(ascii: ","))
    while let row = try? rows.next() {
        let cells = row.map(String.init(utf8:))
        var again = CSV.Rows(Array("\(CSV.row(cells))\n".utf8)[...], separator: UInt8(ascii: ","))
        try require(again.next()?.map { CSV.unescaped(String(utf8: $0)) } == cells, "a row comes back changed")
    }
}

/// Holds the streaming reader to a plain split of the whole text.
private func readLines(_ path: String, text: [UInt8], batchSize: (bytes: Int, lines: Int)) throws {
    let limit = 200
    let unified = text.indices.filter { text[$0] != 0x0A || $0 == 0 || text[$0 - 1] != 0x0D }.map { text[$0] }
    var expected = unified.split(omittingEmptySubsequences: false) { $0 == 0x0A || $0 == 0x0D }.enumerated()
        .map { (number: $0 + 1, text: $1.count > limit ? $1.prefix(limit + 1) : $1.trimmed) }
        .filter { !$0.text.isEmpty }[...]
    var reader = try LineReader(Descriptor(path: path, flags: O_RDONLY), lengthLimit: limit, batchSize: batchSize)
    while let batch = try reader.next() {
        for (line, number) in zip(batch.lines, batch.numbers) {
            let next = expected.popFirst()
            try require(
                next?.number == number && next?.text == batch.text[line].prefix(limit + 1), "line \(number) differs")
        }
    }
    try require(expected.isEmpty, "lines are lost")
}
