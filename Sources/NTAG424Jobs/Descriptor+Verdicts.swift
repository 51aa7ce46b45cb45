internal import NTAG424IO

/// Output has failed, perhaps for taps whose counters are spent already.
struct DeliveryFailure: Error {
    var cause: NTAGError
    /// How many valid taps were spent with no verdict.
    var lostCount: Int = 0

    var error: NTAGError {
        guard lostCount > 0 else { return cause }
        var error = cause
        error.message += "; \(lostCount) valid \(lostCount == 1 ? "tap was" : "taps were") spent with no verdict"
        error.hint =
            "from now on those count as replayed; check the disk or the program that reads the output, and next "
            + "time give --input and --output a file each, which loses no verdict"
        return error
    }

    mutating func count(asLost verdicts: some Sequence<Verdict>) {
        lostCount += verdicts.count { $0.status.isFresh && $0.isReplayChecked }
    }
}

extension Descriptor {
    /// Writes a line for each verdict.
    func deliver(_ lines: [UInt8], of verdicts: [Verdict], as format: VerdictFormat)
        throws(DeliveryFailure)
    {
        var done = 0
        do {
            try writeAll(lines, done: &done)
        } catch {
            var failure = DeliveryFailure(cause: error)
            // A quoted cell may hold a line break.
            var isQuoted = false
            let written = lines[..<done].count { byte in
                if format == .csv && byte == UInt8(ascii: "\"") { isQuoted.toggle() }
                return byte == 0x0A && !isQuoted
            }
            failure.count(asLost: verdicts.dropFirst(written))
            throw failure
        }
    }
}
