internal import NTAG424IO

/// Makes a job resumable. Each group's verdicts are committed together with its counters, and only then written out, so
/// a run that dies at any moment can put the last group's text back and go on. That text may hold decrypted file data,
/// so it is sealed.
struct JobJournal {
    /// Comes before sealed text. No verdict starts with this byte, so the plain text of earlier releases still opens.
    private static let sealedMark: UInt8 = 0

    private let output: VerdictFile
    private let sealer: Sealer
    private var checkpoint: JobCheckpoint
    /// The last group's verdicts, which the checkpoint holds sealed.
    private var text: [UInt8] = []

    /// Reads the job's checkpoint, and brings the output up to it. Nil if the job is to start from its first line.
    init?(resuming job: JobIdentity, output: VerdictFile, registry: Registry, sealer: Sealer) throws(NTAGError) {
        guard let stored = try registry.checkpoint(ofJob: job.name), job.isBound(to: stored) else { return nil }
        guard stored.identity == job.digest else {
            throw NTAGError(
                .jobMismatch, "\(job.title) was begun with another input, output, format or choice of columns",
                hint: "run it as it was begun, or give this input a new --job name")
        }
        guard let opened = Self(stored, output: output, sealer: sealer) else {
            throw NTAGError(
                .jobMismatch, "\(job.title) was begun with other keys",
                hint: "run it with the profile or the keys that it was begun with")
        }
        self = opened
        guard writtenText != nil else {
            throw NTAGError(
                .jobMismatch, "\(output.path) does not hold what \(job.title) has written",
                hint: "put that file back; its verdicts cannot be made again, since their counters are spent. With "
                    + "another --output\(job.isNamed ? " and --job" : ""), those taps are checked anew, and are replayed"
            )
        }
        try writeLastGroup()
    }

    /// Starts a job from its first line, in an output that is empty.
    init(starting job: JobIdentity, header: [UInt8], output: VerdictFile, registry: Registry, sealer: Sealer)
        throws(NTAGError)
    {
        self.output = output
        self.sealer = sealer
        checkpoint = JobCheckpoint(name: job.name, identity: job.digest)
        // A checkpoint that binds no run is replaced, which takes its stamp.
        if let stored = try registry.checkpoint(ofJob: job.name), !job.isBound(to: stored) {
            checkpoint.stamp = stored.stamp
        }
        text = header
        try write(text)
    }

    /// Nil if the checkpoint's verdicts are sealed under other keys.
    private init?(_ checkpoint: JobCheckpoint, output: VerdictFile, sealer: Sealer) {
        self.output = output
        self.sealer = sealer
        self.checkpoint = checkpoint
        let isSealed = checkpoint.verdicts.first == Self.sealedMark
        let opened =
            isSealed ? sealer.open(Array(checkpoint.verdicts.dropFirst()), context: context) : checkpoint.verdicts
        guard let opened else { return nil }
        text = opened
    }

    /// Gives the output the last verdicts of a job without a name that died while writing it. That job's input may have
    /// been replaced since, and then no run would resume it.
    ///
    /// - Returns: The last line of its input that the dead job has checked; nil if there is no such job.
    static func completeOutput(
        _ output: VerdictFile, before job: JobIdentity, registry: Registry, sealer: Sealer
    ) throws(NTAGError) -> Int? {
        guard !output.isNew else { return nil }
        for name in try registry.unfinishedJobNames() where name.hasPrefix(job.outputPrefix) {
            // Another machine on the same registry may have a file of its own at this path.
            guard let stored = try registry.checkpoint(ofJob: name),
                var dead = JobJournal(stored, output: output, sealer: sealer), let written = dead.writtenText,
                zip(written, dead.text).allSatisfy({ $0 == $1 || $0 == 0 })
            else { continue }
            try dead.writeLastGroup()
            try dead.finish(in: registry)
            return dead.lastLine
        }
        return nil
    }

    var lastLine: Int { checkpoint.line }
    var isFinished: Bool { lastLine > 0 && text.isEmpty }
    var totals: Totals { Totals(counts: checkpoint.totals) }

    /// Call it inside the transaction that spends the group's counters.
    mutating func record(_ verdicts: [UInt8], upTo line: Int, totals: Totals, in registry: Registry) throws(NTAGError) {
        checkpoint.line = line
        checkpoint.totals = totals.counts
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
            try output.descriptor.writeAll(text)
            try output.descriptor.synchronize()
        } catch var error {
            error.hint = "no verdict is lost; check the disk, then run the same command again"
            throw error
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

    private func writeLastGroup() throws(NTAGError) {
        try output.cut(to: checkpoint.outputSize)
        try write(text)
    }

    /// What the output has in the place of the last group's text; after a crash that may be a part of it, or zeros. Nil
    /// if the output is not the job's.
    private var writtenText: [UInt8]? {
        let size = output.descriptor.size
        guard (0...text.count).contains(size - checkpoint.outputSize),
            checkpoint.outputDigest == nil || checkpoint.outputDigest == outputDigest
        else { return nil }
        return output.bytes(in: checkpoint.outputSize..<size)
    }

    /// A digest of the output's last bytes before the checkpoint, which tells it from another file.
    private var outputDigest: [UInt8] {
        SystemCrypto.digest(output.bytes(in: max(0, checkpoint.outputSize - (1 << 16))..<checkpoint.outputSize))
    }
}
