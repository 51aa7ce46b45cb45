import NTAG424
import NTAG424IO

/// Counts a bulk run's cards, prints each result, and decides when the run is over.
actor Tally {
    private let console: Console
    /// How many cards to finish; nil for no limit.
    private let goal: Int?
    private let start: ContinuousClock.Instant = .now
    private var lastActivity: ContinuousClock.Instant = .now
    private var (done, repeated, failed, inProgress): (Int, Int, Int, Int) = (0, 0, 0, 0)
    private var worstStatus: Int32 = 0
    private(set) var isOver: Bool = false

    init(console: Console, goal: Int?) {
        self.console = console
        self.goal = goal
    }

    /// Whether a card may be begun now. Cards in progress count, so that several readers do not overshoot the goal.
    func admit() -> Bool {
        guard !isOver, done + inProgress < goal ?? .max else { return false }
        inProgress += 1
        return true
    }

    /// - Parameter wasAdmitted: False for a card that failed before any work on it.
    func record(_ result: Result<CardOutcome, NTAGError>, reader: String, wasAdmitted: Bool) {
        if wasAdmitted { inProgress -= 1 }
        lastActivity = .now
        do throws(NTAGError) {
            let outcome: CardOutcome = try result.get()
            if outcome.status == .programmed || outcome.status == .wiped { done += 1 } else { repeated += 1 }
            if done == goal { isOver = true }
            try console.emit(outcome, reader: reader)
            console.ring(times: 1)
        } catch {
            if case .failure = result { failed += 1 }
            // A bad card does not stop the run, but what would fail every card does.
            fail(error, reader: reader, endsRun: error.code.category != .refused && error.code != .readerBusy)
        }
        show()
    }

    func fail(_ error: NTAGError, reader: String?, endsRun: Bool) {
        console.report(error, reader: reader)
        console.ring(times: 2)
        worstStatus = max(worstStatus, error.code.category.rawValue)
        if endsRun { isOver = true }
    }

    func end() { isOver = true }

    func isIdle(for limit: Duration) -> Bool { inProgress == 0 && ContinuousClock.now - lastActivity > limit }

    func show() { console.live("\(counts). \(isOver ? "" : "Lay the next card; Ctrl-C ends.")") }

    /// Prints the summary and gives the exit status.
    func close() -> Int32 {
        console.note("Finished: \(counts).")
        return worstStatus
    }

    private var counts: String {
        let tenths: Int = Int(Double(done) * 600 / max(1, (ContinuousClock.now - start) / .seconds(1)))
        return "\(done) done, \(failed) failed, \(repeated) shown again, \(tenths / 10).\(tenths % 10) cards a minute"
    }
}
