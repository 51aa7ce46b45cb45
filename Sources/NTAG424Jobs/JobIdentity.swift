internal import NTAG424IO

/// What makes two runs the same job: the input's bytes, how they are read, and the output's format and name.
struct JobIdentity {
    /// The name under which the registry has the job's checkpoint.
    let name: String
    /// Stored checkpoints hold these bytes, so their layout must never change.
    let digest: [UInt8]
    /// False if the name was made up from the output's path and the digest.
    let isNamed: Bool
    /// How the made-up names of all jobs with this output begin.
    let outputPrefix: String

    /// - Parameters:
    ///   - name: Nil unless the user has given one.
    ///   - choices: How the input is read.
    init(name: String?, input: Descriptor, choices: [String], output: VerdictFile, format: VerdictFormat)
        throws(NTAGError)
    {
        guard input.isRegularFile, output.descriptor.isRegularFile else {
            throw NTAGError(
                .usage, "a job can be resumed only from one file into another",
                hint: "give --input and --output ordinary files")
        }
        digest =
            try Self.digest(of: input) + [format.rawValue]
            + SystemCrypto.digest(Array((output.path.split(separator: "/").last ?? "").utf8))
            + (choices.isEmpty ? [] : SystemCrypto.digest(Array(choices.json.text.utf8)))
        outputPrefix = Self.shortDigest(Array(Files.resolved(output.path).utf8)) + "-"
        self.name = name ?? outputPrefix + Self.shortDigest(digest)
        isNamed = name != nil
    }

    /// The job, as a message calls it.
    var title: String { isNamed ? "job \(name)" : "the job with this input and output" }

    /// Refuses a run that spends nothing if it would take the place of the job's own verdicts.
    func checkHasNotBegun(in registry: Registry) throws(NTAGError) {
        guard try registry.checkpoint(ofJob: name).map(isBound) == true else { return }
        throw NTAGError(
            .jobMismatch, "\(title) has spent taps, and this run would replace their verdicts",
            hint: "give this run \(isNamed ? "another --job and " : "")another --output")
    }

    /// Whether a run must go on from this checkpoint. A job without a name that has accepted no tap starts again, since
    /// its input may be another night's, or its keys may have been corrected.
    func isBound(to checkpoint: JobCheckpoint) -> Bool { isNamed || Totals(counts: checkpoint.totals).fresh > 0 }

    private static func shortDigest(_ bytes: [UInt8]) -> String { Array(SystemCrypto.digest(bytes).prefix(16)).hex }

    /// A chain of SHA-256 over the chunks of the whole file, after which it is back where it was.
    private static func digest(of input: Descriptor) throws(NTAGError) -> [UInt8] {
        let position = lseek(input.number, 0, SEEK_CUR)
        defer { lseek(input.number, position, SEEK_SET) }
        lseek(input.number, 0, SEEK_SET)
        var digest: [UInt8] = .zeros(32)
        while case let chunk = try input.readAvailable(upTo: 1 << 20), !chunk.isEmpty {
            digest = SystemCrypto.digest(digest + SystemCrypto.digest(chunk))
        }
        return digest
    }
}
