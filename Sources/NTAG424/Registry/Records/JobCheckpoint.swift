/// How far a resumable verification job has come.
package struct JobCheckpoint: Sendable {
    package let name: String
    /// Stands for the input, and for the form and file name of the output.
    package let identity: [UInt8]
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
}
