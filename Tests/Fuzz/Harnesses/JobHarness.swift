import NTAG424IO

@testable import NTAG424Jobs
@testable import NTAG424Tables

/// The input as the file of a verification job, after two bytes that choose the options and the size of batches.
@Sendable func fuzzJob(_ bytes: [UInt8]) async throws -> Bool {
    var input = ByteReader(bytes)
    let (columns, kept, name) = input.pick(
        [
            ([], [], "in"), ([], [], "in.csv"), ([], ["id", "text"], "in"), ([], ["id"], "in"), (["url=a"], [], "in"),
            (["p=a", "c=b"], [], "in"),
        ] as [([String], [String], String)])
    let size = input.pick([1, 3, 2, 20_000])
    let scratch = Scratch()
    let path = try scratch.write(name, Array(input.rest))
    let options = try InputOptions(columns: columns, kept: kept, path: path)
    let checker = TapChecker(verifier: TapVerifier(template: nil, keys: Props.factory), registry: nil)
    let valid = try await unlessRefused {
        var taps = try TapInput(
            Descriptor(path: path, flags: O_RDONLY), options: options, batchSize: size,
            notices: .ignored)
        var (lastNumber, valid) = (0, 0)
        while let batch = try taps.next() {

            try require(batch.lines.count == batch.numbers.count, "a URL lacks its line number")
            try require(batch.kept.count == kept.count * batch.lines.count, "kept cells are out of step")
            for (line, number) in zip(batch.lines, batch.numbers) {
                try require(
                    number > lastNumber && line.upperBound <= batch.text.count, "line \(number) is out of place")
                lastNumber = number
            }
            let verdicts = try checker.settle(checker.authenticate(batch.lines, of: batch.text, flaws: batch.flaws)).all
            try requireWellSpelled(verdicts, of: batch, kept: kept)
            valid += verdicts.count { $0.status == .valid }
        }
        return valid
    }
    return valid ?? 0 > 0
}

/// Each verdict must be one line of JSON, and one row of CSV in which no cell is a formula.
private func requireWellSpelled(_ verdicts: [Verdict], of batch: TapInput.Batch, kept: [String]) throws {
    var (json, csv) = (VerdictText(.json, keeping: kept), VerdictText(.csv, keeping: kept))
    let lines = json.lines(verdicts, numbers: batch.numbers[...], kept: batch.kept[...]).split(separator: 0x0A)
    try require(lines.count == verdicts.count, "a verdict is not one line")
    for line in lines { _ = try JSON(parsing: Array(line)) }
    let table = csv.header + csv.lines(verdicts, numbers: batch.numbers[...], kept: batch.kept[...])
    var (rest, widths): (ArraySlice<UInt8>, [Int]) = (table[...], [])
    while !rest.isEmpty {
        let row = CSV.Row(rest, separator: UInt8(ascii: ","))
        try require(!row.cells.contains { $0.text.first.map("=+-@".utf8.contains) == true }, "a cell is a formula")
        widths.append(row.cells.count)
        rest = rest[row.end...].dropFirst()
    }
    try require(widths.count == verdicts.count + 1 && Set(widths).count == 1, "the CSV has lost its shape")
}
