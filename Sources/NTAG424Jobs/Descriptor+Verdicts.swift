package import NTAG424IO

extension Descriptor {
    /// Writes a line for each verdict. Their counters are spent already, so a failure says how many taps it has cost.
    package func deliver(_ lines: [UInt8], of verdicts: [Verdict]) throws(NTAGError) {
        var done = 0
        do {
            try writeAll(lines, done: &done)
        } catch {
            var failure = NTAGError.outputFailed(error)
            let lost = verdicts.dropFirst(lines[..<done].count { $0 == 0x0A })
                .count { $0.status == .valid && $0.isReplayChecked }
            guard lost > 0 else { throw failure }
            failure.message += "; \(lost) valid \(lost == 1 ? "tap was" : "taps were") spent with no verdict"
            failure.hint =
                "from now on those count as replayed; check the disk or the program that reads the output, and next "
                + "time give --job with --input and --output, which loses no verdict"
            throw failure
        }
    }
}
