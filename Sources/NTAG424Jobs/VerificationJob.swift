internal import Dispatch
internal import NTAG424IO
internal import Synchronization

/// Streams URLs from a file or pipe to verdicts, in groups and in bounded memory.
///
/// Several lanes check MACs at once. They take turns to commit, and turns to write, so counters are spent in input order
/// and no verdict leaves before its commit.
final class VerificationJob: Sendable {
    /// A group's place in the order in which groups do one thing.
    private final class Turn: Sendable {
        private let previous: DispatchGroup
        private let own: DispatchGroup = DispatchGroup()
        private let isOver: Atomic<Bool> = Atomic(false)

        init(after previous: Turn?) {
            self.previous = previous?.own ?? DispatchGroup()
            own.enter()
        }

        func begin() { previous.wait() }

        /// It may be called without `begin`, and more than once.
        func end() {
            begin()
            if !isOver.exchange(true, ordering: .relaxed) { own.leave() }
        }
    }

    private struct Reading {
        var input: TapInput
        /// The turns of the last group that was read.
        var turns: (commit: Turn, write: Turn)?
    }

    private struct Writing {
        var totals: Totals
        var journal: JobJournal?
    }

    private struct Work {
        var batch: TapInput.Batch
        let turns: (commit: Turn, write: Turn)
    }

    /// What stays in a core's cache. Without a registry, that is a whole group.
    private static let linesAtOnce: Int = 1200
    /// The first groups are smaller, since the registry has nothing to do until one is checked.
    private static let firstGroupSize: Int = 20_000
    /// A resumable job keeps the text of a whole group, in memory and in the registry.
    private static let resumableGroupSize: Int = 80_000

    private let laneCount: Int
    private let groupSize: Int
    private let output: Descriptor
    private let spelling: VerdictText
    /// A `Mutex` would spin for as long as another lane reads.
    private let reading: Locked<Reading>
    private let writing: Mutex<Writing>
    private let failure: Mutex<DeliveryFailure?> = Mutex(nil)
    private let otherRequests: Atomic<Int> = Atomic(0)

    /// `groupSize` is the registry's, and nil without one.
    init(input: sending TapInput, output: Descriptor, spelling: VerdictText, groupSize: Int?, journal: JobJournal?) {
        // A lane that waits on a pipe could not be called back when another fails.
        laneCount =
            input.isRegularFile ? max(1, min(groupSize == nil ? 8 : 2, sysconf(Int32(_SC_NPROCESSORS_ONLN)))) : 1
        self.groupSize = min(groupSize ?? Self.linesAtOnce, journal == nil ? .max : Self.resumableGroupSize)
        self.output = output
        self.spelling = spelling
        var input = input
        input.resumesAfter = journal?.lastLine ?? 0
        reading = Locked(Reading(input: input))
        writing = Mutex(Writing(totals: journal?.totals ?? Totals(), journal: journal))
    }

    /// What to open the input with.
    static func firstBatchSize(hasRegistry: Bool) -> Int { hasRegistry ? firstGroupSize : linesAtOnce }

    /// How many lines of a log have held no tap.
    var passedOver: Int { reading.withLock { $0.input.passedOver } + otherRequests.load(ordering: .relaxed) }

    /// - Parameters:
    ///   - makeChecker: Called once for each lane.
    ///   - progress: Called after each group, with the totals so far.
    func run(
        makeChecker: @Sendable () throws -> TapChecker, progress: @Sendable (Totals) -> Void
    ) throws(DeliveryFailure) -> Totals {
        DispatchQueue.concurrentPerform(iterations: laneCount) { _ in
            var checker: TapChecker?
            while var work = nextWork() {
                do {
                    let lane = try checker ?? makeChecker()
                    checker = lane
                    try process(&work, with: lane, progress)
                } catch {
                    // Groups before this one still get their verdicts.
                    work.turns.write.begin()
                    fail(NTAGError(wrapping: error, as: .registryUnavailable, hint: "run the command again"))
                }
                work.turns.commit.end()
                work.turns.write.end()
            }
        }
        if let failure = failure.withLock({ $0 }) { throw failure }
        return writing.withLock { $0.totals }
    }

    /// Ends a resumable job after a `run` that went through.
    func finish(in registry: Registry) throws(NTAGError) {
        var journal = writing.withLock { $0.journal }
        try journal?.finish(in: registry)
    }

    private var hasFailed: Bool { failure.withLock { $0 != nil } }

    private func process(_ work: inout Work, with checker: TapChecker, _ progress: (Totals) -> Void) throws(NTAGError) {
        var group = try checker.authenticate(work.batch.lines, of: work.batch.text, flaws: work.batch.flaws)
        let others = group.removeMalformed(among: work.batch.doubtful)
        if !others.isEmpty {
            work.batch.remove(where: others.contains)
            otherRequests.add(others.count, ordering: .relaxed)
            guard !group.findings.isEmpty else { return }
        }
        work.batch.lines = []
        work.batch.text = []
        let totals: Totals
        if let registry = checker.registry, writing.withLock({ $0.journal != nil }) {
            work.turns.write.begin()
            guard !hasFailed else { return }
            totals = try commitToJournal(group, of: work.batch, with: checker, in: registry)
        } else {
            if checker.registry != nil { work.turns.commit.begin() }
            guard checker.registry == nil || !hasFailed else { return }
            let verdicts = try checker.settle(group)
            if checker.registry != nil { work.turns.commit.end() }
            totals = write(verdicts, of: work)
        }
        progress(
            writing.withLock {
                $0.totals = $0.totals + totals
                return $0.totals
            })
    }

    private func commitToJournal(
        _ group: TapChecker.Group, of batch: TapInput.Batch, with checker: TapChecker, in registry: Registry
    ) throws(NTAGError) -> Totals {
        var state = writing.withLock { $0 }
        var spelling = spelling
        var text: [UInt8] = []
        var totals = Totals()
        _ = try checker.settle(group) { judged in
            let verdicts = judged.all
            text = spelling.lines(verdicts, numbers: batch.numbers[...], kept: batch.kept[...])
            totals = Totals(verdicts)
            let sum = state.totals + totals
            try state.journal?.record(text, upTo: batch.numbers.last ?? 0, totals: sum, in: registry)
        }
        try state.journal?.write(text)
        writing.withLock { [state] in $0 = state }
        return totals
    }

    /// Once the output has failed, it only counts the taps that are lost.
    private func write(_ verdicts: consuming Verdicts, of work: Work) -> Totals {
        var totals = Totals()
        var spelling = spelling
        var numbers = work.batch.numbers[...]
        var kept = work.batch.kept[...]
        while case let part = verdicts.take(Self.linesAtOnce), !part.isEmpty {
            let text = spelling.lines(part, numbers: numbers, kept: kept)
            numbers = numbers.dropFirst(part.count)
            kept = kept.dropFirst(part.count * spelling.keptNames.count)
            totals = totals + Totals(part)
            work.turns.write.begin()
            if hasFailed {
                failure.withLock { $0?.count(asLost: part) }
                continue
            }
            do { try output.deliver(text, of: part, as: spelling.format) } catch { failure.withLock { $0 = error } }
        }
        return totals
    }

    private func nextWork() -> Work? {
        reading.withLock { reading in
            do throws(NTAGError) {
                while !hasFailed, let batch = try reading.input.next() {
                    reading.input.batchSize = min(groupSize, 2 * reading.input.batchSize)
                    guard !batch.lines.isEmpty else { continue }
                    let turns = (commit: Turn(after: reading.turns?.commit), write: Turn(after: reading.turns?.write))
                    reading.turns = turns
                    return Work(batch: batch, turns: turns)
                }
            } catch {
                // What has been read still gets its verdicts.
                Turn(after: reading.turns?.write).end()
                fail(error)
            }
            return nil
        }
    }

    private func fail(_ error: NTAGError) {
        failure.withLock { $0 = $0 ?? DeliveryFailure(cause: error) }
    }
}
