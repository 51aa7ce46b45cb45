package import NTAG424IO

/// Makes a job resumable. Each group's verdicts are committed together with its counters, and only then written out, so
/// a run that dies at any moment can put the last group's text back and go on. That text may hold decrypted file data,
/// so it is sealed.
package struct JobJournal {
    /// Comes before sealed text. No verdict starts with this byte, so the plain text of earlier releases still opens.
    private static let sealedMark: UInt8 = 0

    private let output: Descriptor
    private let sealer: Sealer
    private var checkpoint: JobCheckpoint
    /// The last group's verdicts, which the checkpoint holds sealed.
    private var text: [UInt8] = []

    /// Reads the job's checkpoint, and brings the output up to it.
    ///
    /// `choices` says how the input is read, which must be the same in every run.
    package init(
        name: String, input: Descriptor, choices: [String] = [], output: Descriptor, outputPath: String,
        spelling: VerdictText, registry: Registry, sealer: Sealer
    ) throws(NTAGError) {
        self.output = output
        self.sealer = sealer
        guard input.isRegularFile, output.isRegularFile else {
            throw NTAGError(
                .usage, "a job can be resumed only from one file into another",
                hint: "give --input and --output ordinary files")
        }
        guard flock(output.number, LOCK_EX | LOCK_NB) == 0 else { throw .jobRunsElsewhere(name) }
        let identity =
            try Self.digest(of: input) + [spelling.format.rawValue]
            + SystemCrypto.digest(Array((outputPath.split(separator: "/").last ?? "").utf8))
            + (choices.isEmpty ? [] : SystemCrypto.digest(Array(choices.json.text.utf8)))
        checkpoint = try registry.checkpoint(ofJob: name) ?? JobCheckpoint(name: name, identity: identity)
        guard checkpoint.identity == identity else {
            throw NTAGError(
                .jobMismatch, "job \(name) was begun with another input, output, format or choice of columns",
                hint: "run it as it was begun, or give this input a new --job name")
        }
        text = try checkpoint.stamp == nil ? spelling.header : openVerdicts()
        guard checkpoint.stamp == nil || isOutputIntact else {
            throw NTAGError(
                .jobMismatch, "the output does not hold what job \(name) has written",
                hint:
                    "give the same --output as before; its verdicts cannot be made again, since their counters are spent"
            )
        }
        guard ftruncate(output.number, off_t(checkpoint.outputSize)) == 0, lseek(output.number, 0, SEEK_END) >= 0 else {
            throw .outputFailed(SystemError())
        }
        try write(text)
    }

    package var lastLine: Int { checkpoint.line }
    package var isFinished: Bool { checkpoint.stamp != nil && text.isEmpty }
    var totals: Totals { Totals(counts: checkpoint.totals) }

    /// Call it inside the transaction that spends the group's counters.
    mutating func record(_ verdicts: [UInt8], upTo line: Int, totals: Totals, in registry: Registry) throws(NTAGError) {
        (checkpoint.line, checkpoint.totals) = (line, totals.counts)
        moveOn(to: verdicts)
        try registry.save(&checkpoint)
    }

    /// Drops the registry's copy of the last group, so that an output that has been taken away is not given again.
    mutating func finish(in registry: Registry) throws(NTAGError) {
        guard !text.isEmpty else { return }
        moveOn(to: [])
        try registry.commit(&checkpoint)
    }

    /// The text must be on disk before the next checkpoint replaces the registry's copy.
    func write(_ text: [UInt8]) throws(NTAGError) {
        do {
            try output.writeAll(text)
            try output.synchronize()
        } catch {
            var failure = NTAGError.outputFailed(error)
            failure.hint = "no verdict is lost; check the disk, then run the same --job again"
            throw failure
        }
    }

    /// The last group's text has been written by now, so it joins the output that the checkpoint counts.
    private mutating func moveOn(to verdicts: [UInt8]) {
        checkpoint.outputSize += text.count
        checkpoint.outputDigest = outputDigest
        text = verdicts
        checkpoint.verdicts = text.isEmpty ? [] : [Self.sealedMark] + sealer.seal(text, context: context)
    }

    private var context: [UInt8] { "job \(checkpoint.name)".utf8 + checkpoint.identity }

    private func openVerdicts() throws(NTAGError) -> [UInt8] {
        guard checkpoint.verdicts.first == Self.sealedMark else { return checkpoint.verdicts }
        guard let text = sealer.open(Array(checkpoint.verdicts.dropFirst()), context: context) else {
            throw NTAGError(
                .jobMismatch, "job \(checkpoint.name) was begun with other keys",
                hint: "run it with the profile or the keys that it was begun with")
        }
        return text
    }

    private var isOutputIntact: Bool {
        let beyond = Int(lseek(output.number, 0, SEEK_END)) - checkpoint.outputSize
        return (0...text.count).contains(beyond)
            && (checkpoint.outputDigest == nil || checkpoint.outputDigest == outputDigest)
    }

    /// A digest of the output's last bytes before the checkpoint, which tells it from another file.
    private var outputDigest: [UInt8] {
        var tail: [UInt8] = .zeros(min(checkpoint.outputSize, 1 << 16))
        let (count, start) = (tail.count, off_t(checkpoint.outputSize - tail.count))
        return SystemCrypto.digest(pread(output.number, &tail, count, start) == count ? tail : [])
    }

    /// A chain of SHA-256 over the chunks of the whole file, after which it is back where it was.
    private static func digest(of input: Descriptor) throws(NTAGError) -> [UInt8] {
        let position = lseek(input.number, 0, SEEK_CUR)
        defer { lseek(input.number, position, SEEK_SET) }
        lseek(input.number, 0, SEEK_SET)
        var digest: [UInt8] = .zeros(32)
        do {
            while case let chunk = try input.readAvailable(upTo: 1 << 20), !chunk.isEmpty {
                digest = SystemCrypto.digest(digest + SystemCrypto.digest(chunk))
            }
        } catch {
            throw .inputFailed(error)
        }
        return digest
    }
}
