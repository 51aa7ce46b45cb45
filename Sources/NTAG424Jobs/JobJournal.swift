package import NTAG424IO

/// Makes a job resumable. Each group's verdicts are committed together with its counters, and only then written out, so
/// a run that dies at any moment can put the last group's text back and go on. That text may hold decrypted file data,
/// so it is sealed.
package struct JobJournal {
    private struct Checkpoint {
        /// The last input line that has its verdict.
        var line: Int = 0
        /// The size of the output before `text`.
        var offset: Int = 0
        var totals: Totals = Totals()
        var text: [UInt8] = []
    }

    private let title: String
    private let name: [UInt8]
    /// Stands for the input, and for the form and file name of the output.
    private let identity: [UInt8]
    private let output: Descriptor
    private let sealer: Sealer
    private var checkpoint: Checkpoint = Checkpoint()
    /// Changes with each checkpoint, so that two runs of one job cannot both go on.
    private var stamp: [UInt8]?

    /// Reads the job's checkpoint, and brings the output up to it.
    package init(
        name title: String, input: Descriptor, output: Descriptor, outputPath: String, isJSON: Bool, registry: Registry,
        keys: Keyring
    )
        throws(NTAGError)
    {
        self.title = title
        self.output = output
        sealer = Sealer(keys)
        name = Array("job \(title)".utf8)
        guard input.isRegularFile, output.isRegularFile else {
            throw NTAGError(
                .usage, "a job can be resumed only from one file into another",
                hint: "give --input and --output ordinary files")
        }
        guard flock(output.number, LOCK_EX | LOCK_NB) == 0 else { throw Self.runsElsewhere(title) }
        identity =
            try Self.digest(of: input) + [isJSON ? 1 : 0]
            + SystemCrypto.digest(Array((outputPath.split(separator: "/").last ?? "").utf8))
        // The stamp comes first: if another run moves on between the two reads, this one's next commit then fails.
        stamp = try registry.store.note(name)
        if let note = try registry.store.note(name + Self.textSuffix) { try load(note) }
        let seal = try registry.store.note(name + Self.sealSuffix)
        guard stamp == nil || isOutputIntact(seal: seal) else {
            throw NTAGError(
                .jobMismatch, "the output does not hold what job \(title) has written",
                hint:
                    "give the same --output as before; its verdicts cannot be made again, since their counters are spent"
            )
        }
        guard ftruncate(output.number, off_t(checkpoint.offset)) == 0, lseek(output.number, 0, SEEK_END) >= 0 else {
            throw .outputFailed(SystemError())
        }
        try write(checkpoint.text)
    }

    private static let textSuffix: [UInt8] = [0]
    private static let sealSuffix: [UInt8] = [1]
    /// Comes before sealed text. No verdict starts with this byte, so a note with plain text still opens.
    private static let sealedMark: UInt8 = 0

    package var lastLine: Int { checkpoint.line }
    package var isFinished: Bool { stamp != nil && checkpoint.text.isEmpty }
    var totals: Totals { checkpoint.totals }
    /// What a transaction locks to have the job to itself.
    var lock: UID { UID(lockFor: name) }

    /// Call it inside the transaction that spends the group's counters.
    mutating func record(_ text: [UInt8], upTo line: Int, totals: Totals, in registry: Registry) throws(NTAGError) {
        guard try registry.store.note(name) == stamp else { throw Self.runsElsewhere(title) }
        checkpoint = Checkpoint(
            line: line, offset: checkpoint.offset + checkpoint.text.count, totals: totals, text: text)
        stamp = SystemCrypto.randomBytes(16)
        let numbers = ([line, checkpoint.offset] + totals.counts).flatMap { $0.bigEndianBytes(8) }
        try registry.store.save(note: name, stamp)
        let sealed = text.isEmpty ? [] : [Self.sealedMark] + sealer.seal(text, context: name + identity)
        try registry.store.save(note: name + Self.textSuffix, identity + numbers + sealed)
        try registry.store.save(note: name + Self.sealSuffix, currentSeal())
    }

    /// Drops the registry's copy of the last group, so that an output that has been taken away is not given again.
    mutating func finish(in registry: Registry) throws(NTAGError) {
        guard !checkpoint.text.isEmpty else { return }
        try registry.store.transaction(locking: [lock]) { () throws(NTAGError) in
            try record([], upTo: checkpoint.line, totals: checkpoint.totals, in: registry)
        }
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

    private func isOutputIntact(seal: [UInt8]?) -> Bool {
        let beyond = Int(lseek(output.number, 0, SEEK_END)) - checkpoint.offset
        return (0...checkpoint.text.count).contains(beyond) && (seal == nil || seal == currentSeal())
    }

    /// A digest of the output's last bytes before the checkpoint, which tells it from another file.
    private func currentSeal() -> [UInt8] {
        var tail: [UInt8] = .zeros(min(checkpoint.offset, 1 << 16))
        let (count, start) = (tail.count, off_t(checkpoint.offset - tail.count))
        return SystemCrypto.digest(pread(output.number, &tail, count, start) == count ? tail : [])
    }

    private mutating func load(_ note: [UInt8]) throws(NTAGError) {
        var reader = ByteReader(note)
        let isSame = reader.bytes(identity.count) == identity
        let numbers = (0..<2 + TapStatus.allCases.count).compactMap { _ in reader.bigEndian(8) }
        guard isSame, numbers.count == 2 + TapStatus.allCases.count, numbers.allSatisfy({ (0..<1 << 60).contains($0) })
        else {
            throw NTAGError(
                .jobMismatch, "job \(title) was begun with another input, output or choice of --json",
                hint: "run it as it was begun, or give this input a new --job name")
        }
        let isSealed = reader.rest.first == Self.sealedMark
        guard
            let text = isSealed
                ? sealer.open(Array(reader.rest.dropFirst()), context: name + identity) : Array(reader.rest)
        else {
            throw NTAGError(
                .jobMismatch, "job \(title) was begun with other keys",
                hint: "run it with the profile or the keys that it was begun with")
        }
        checkpoint = Checkpoint(
            line: numbers[0], offset: numbers[1], totals: Totals(counts: Array(numbers[2...])), text: text)
    }

    /// A chain of SHA-256 over the chunks, after which the file is back at its start.
    private static func digest(of input: Descriptor) throws(NTAGError) -> [UInt8] {
        defer { lseek(input.number, 0, SEEK_SET) }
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

    private static func runsElsewhere(_ title: String) -> NTAGError {
        NTAGError(
            .jobMismatch, "job \(title) is running in another process",
            hint: "wait for that one, or stop it and run this again")
    }
}
