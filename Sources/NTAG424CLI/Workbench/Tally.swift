import NTAG424Bolt
import NTAG424IO
import Synchronization

/// Prints each result of a bulk run, the running count, and the summary.
final class Tally: Sendable {
    private static let namedLimit: Int = 20

    private let console: Console
    private let goal: Int?
    private let goesOn: @Sendable (NTAGError) -> Bool
    private let start: ContinuousClock.Instant = .now
    /// Of every error that was printed, since scripts rely on that.
    private let worstStatus: Mutex<Int32> = Mutex(0)
    private let hasNews: Atomic<Bool> = Atomic(true)

    /// - Parameter goesOn: Whether the run takes further cards after this failure.
    init(console: Console, goal: Int?, goesOn: @escaping @Sendable (NTAGError) -> Bool) {
        self.goesOn = goesOn
        self.console = console
        self.goal = goal
    }

    @Sendable func record(_ result: Result<CardOutcome, NTAGError>, reader: String?, counts _: BatchRun.Counts)
        throws(NTAGError)
    {
        defer { hasNews.store(true, ordering: .relaxed) }
        switch result {
        case .success(let outcome):
            try console.emit(outcome, reader: reader ?? "", namesReader: true)
            console.ring(times: 1)
        case .failure(var error):
            if goesOn(error) { error.hint = error.hint.inBatchTerms }
            console.report(error, reader: reader)
            console.ring(times: 2)
            worstStatus.withLock { $0 = max($0, error.code.category.rawValue) }
        }
    }

    /// Whether a result has been printed since the last call, and so has taken the place of the count.
    func takeNews() -> Bool { hasNews.exchange(false, ordering: .relaxed) }

    /// Shows the count, and reserves and shows the label of each reader's next card.
    func show(_ counts: BatchRun.Counts, at station: Station, readers: [String]) {
        // A registry that fails here will fail the next card too, which reports it.
        let forecasts = readers.compactMap { reader in
            (try? station.forecast(for: reader)).map { "  \(reader)  next: \($0)" }
        }
        let summary = summary(counts, failed: counts.failed, rowsLeft: try? station.rowsLeft())
        console.live([summary.joined(separator: " "), "  Lay the next card; Ctrl-C ends."] + forecasts)
    }

    /// Prints the summary, and throws the exit status unless all went well.
    ///
    /// - Parameter unfinished: The last failure of each card that this run has not finished.
    func close(_ counts: BatchRun.Counts, unfinished: [UID: NTAGError], at station: Station) throws(ExitStatus) {
        let records = (try? station.registry?.cards(Array(unfinished.keys))) ?? [:]
        let isBegun: (UID) -> Bool? = { records[$0].map { [.pending, .wiping].contains($0.state) } }
        // Another process may have finished a card that was lifted here.
        let failures = unfinished.filter { !($1.code == .cardLost && $1.isHalfDone && isBegun($0) == false) }
        let rowsLeft = try? station.rowsLeft(naming: Self.namedLimit)
        let failed = counts.failed - unfinished.count + failures.count
        console.note(parts: ["Finished:"] + summary(counts, failed: failed, rowsLeft: rowsLeft))

        for (uid, error) in failures.sorted(by: { $0.key < $1.key }) {
            let state =
                if isBegun(uid) ?? error.isHalfDone {
                    "Half done, lay it again"
                } else if error.code == .cardLost {
                    "Lifted too early, lay it again"
                } else {
                    "Failed"
                }
            console.note(parts: ["\(state): \(uid)", records[uid]?.label ?? error.label].compactMap { $0 }, gap: "  ")
        }
        if let (count, _, names) = rowsLeft, count > 0 {
            let items = names + (count > names.count ? ["and \(count - names.count) more"] : [])
            console.note(
                parts: ["\(count.counted("row")) left over:"] + items.dropLast().map { "\($0)," } + items.suffix(1))
        }
        if let reminder = try? station.registry?.backupReminder() { console.note(reminder, .warning) }
        if case let code = worstStatus.withLock({ $0 }), code != 0 { throw ExitStatus(code: code) }
    }

    /// A sentence, in the parts between which a line may break.
    private func summary(_ counts: BatchRun.Counts, failed: Int, rowsLeft: (count: Int, outOf: Int, names: [String])?)
        -> [String]
    {
        let tenths = Int(Double(counts.done) * 600 / max(1, (ContinuousClock.now - start) / .seconds(1)))
        let rows = rowsLeft.map { ["\($0.outOf - $0.count) of \($0.outOf) rows,"] } ?? []
        return rows + [
            "\(counts.done)\(goal.map { " of \($0)" } ?? "") done,", "\(failed) failed,",
            "\(counts.repeated) shown again,",
            "\(tenths / 10).\(tenths % 10) cards a minute.",
        ]
    }
}
