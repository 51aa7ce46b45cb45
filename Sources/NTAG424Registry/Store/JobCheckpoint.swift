/// How far a resumable verification job has come.
package struct JobCheckpoint: Sendable {
    /// How many totals a checkpoint of version 0.1 has. It lacks that of `tampered`, the last status.
    static let fewestTotals: Int = 6
    /// Adding to a count in this range cannot overflow.
    static let plausibleCounts: Range<Int> = 0..<1 << 60
    static let table: Table<JobCheckpoint> = Table(
        "jobs", key: "name", blank: JobCheckpoint(name: "", identity: []),
        [
            Field("name", \.name), Field("identity", \.identity), Field("stamp", \.stamp), Field("line", \.line),
            Field("output_size", \.outputSize), Field("output_digest", \.outputDigest), Field("totals", \.totalsText),
            Field("verdicts", \.verdicts),
        ]
    ) { job in
        job.totals.count == TapStatus.allCases.count
            && (job.totals + [job.line, job.outputSize]).allSatisfy(plausibleCounts.contains)
    }

    package private(set) var name: String
    /// Stands for the input, and for the form and file name of the output.
    package private(set) var identity: [UInt8]
    /// Differs in each checkpoint, so that two runs of one job cannot both go on. Nil before the first.
    package var stamp: [UInt8]?
    /// The last input line that has its verdict.
    package var line: Int = 0
    /// The size of the output before the last group's verdicts.
    package var outputSize: Int = 0
    /// A digest of the output's end at that size.
    package var outputDigest: [UInt8]?
    /// The number of verdicts of each `TapStatus`.
    package var totals: [Int] = TapStatus.allCases.map { _ in 0 }
    /// The last group's verdicts, as the job has sealed them. Empty once the job is finished.
    package var verdicts: [UInt8] = []

    package init(name: String, identity: [UInt8]) {
        self.name = name
        self.identity = identity
    }

    private var totalsText: String {
        get { totals.map { String($0) }.joined(separator: " ") }
        set {
            totals = newValue.split(separator: " ").compactMap { Int($0) }
            if totals.count == Self.fewestTotals { totals.append(0) }
        }
    }

    func isFurther(than other: JobCheckpoint) -> Bool {
        identity == other.identity && (line > other.line || (line == other.line && verdicts.isEmpty))
    }
}
