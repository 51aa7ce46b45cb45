import NTAG424
import NTAG424IO
import Synchronization

/// Prints each result of a bulk run, and the running count.
final class Tally: Sendable {
    private let console: Console
    private let start: ContinuousClock.Instant = .now
    private let worstStatus: Mutex<Int32> = Mutex(0)

    init(console: Console) {
        self.console = console
    }

    @Sendable func record(_ result: Result<CardOutcome, NTAGError>, reader: String?, counts: BatchRun.Counts)
        throws(NTAGError)
    {
        switch result {
        case .success(let outcome):
            try console.emit(outcome, reader: reader ?? "")
            console.ring(times: 1)
        case .failure(let error):
            console.report(error, reader: reader)
            console.ring(times: 2)
            worstStatus.withLock { $0 = max($0, error.code.category.rawValue) }
        }
        show(counts)
    }

    func show(_ counts: BatchRun.Counts) { console.live("\(summary(counts)). Lay the next card; Ctrl-C ends.") }

    /// Prints the summary and gives the exit status.
    func close(_ counts: BatchRun.Counts) -> Int32 {
        console.note("Finished: \(summary(counts)).")
        return worstStatus.withLock { $0 }
    }

    private func summary(_ counts: BatchRun.Counts) -> String {
        let tenths = Int(Double(counts.done) * 600 / max(1, (ContinuousClock.now - start) / .seconds(1)))
        return "\(counts.done) done, \(counts.failed) failed, \(counts.repeated) shown again, "
            + "\(tenths / 10).\(tenths % 10) cards a minute"
    }
}
