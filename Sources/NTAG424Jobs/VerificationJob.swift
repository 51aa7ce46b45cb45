internal import Dispatch
package import NTAG424IO
internal import Synchronization

/// Streams URLs from a file or pipe to verdicts, in groups and in bounded memory.
///
/// Several lanes check MACs at once. They take turns to commit, and turns to write, so counters are spent in input order
/// and no verdict leaves before its commit.
package final class VerificationJob: Sendable {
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
        var reader: LineReader
        var finder: URLFinder = URLFinder(lengthLimit: TapVerifier.lengthLimit)
        /// Those of the last group.
        var turns: (commit: Turn, write: Turn)?
    }

    private struct Writing {
        var totals: Totals
        var journal: JobJournal?
    }

    private struct Work {
        var batch: LineReader.Batch
        let flaws: [Int: String]
        let turns: (commit: Turn, write: Turn)
    }

    /// What stays in a core's cache. Without a registry, that is a whole group.
    private static let linesAtOnce: Int = 1200
    /// The first groups are smaller, since the registry has nothing to do until one is checked.
    private static let firstGroupSize: Int = 20_000
    /// A resumable job keeps the text of a whole group, in memory and in the registry.
    private static let resumableGroupSize: Int = 80_000
    private static let usualLineLength: Int = 84

    private let laneCount: Int
    private let groupSize: Int
    private let output: Descriptor
    private let isJSON: Bool
    private let resumesAfter: Int
    private let reading: Mutex<Reading>
    private let writing: Mutex<Writing>
    private let failure: Mutex<DeliveryFailure?> = Mutex(nil)

    /// - Parameter groupSize: That of the registry; nil without one.
    package init(input: Descriptor, output: Descriptor, isJSON: Bool, groupSize: Int?, journal: JobJournal?) {
        // A lane that waits on a pipe could not be called back when another fails.
        laneCount =
            input.isRegularFile ? max(1, min(groupSize == nil ? 8 : 2, sysconf(Int32(_SC_NPROCESSORS_ONLN)))) : 1
        self.groupSize = min(groupSize ?? Self.linesAtOnce, journal == nil ? .max : Self.resumableGroupSize)
        self.output = output
        self.isJSON = isJSON
        resumesAfter = journal?.lastLine ?? 0
        let size = Self.batchSize(lines: min(self.groupSize, Self.firstGroupSize))
        reading = Mutex(Reading(reader: LineReader(input, lengthLimit: TapVerifier.lengthLimit, batchSize: size)))
        writing = Mutex(Writing(totals: journal?.totals ?? Totals(), journal: journal))
    }

    /// - Parameters:
    ///   - makeChecker: Called once for each lane.
    ///   - progress: Called after each group, with the totals so far.
    package func run(
        makeChecker: @Sendable () throws -> TapChecker, progress: @Sendable (Totals) -> Void
    ) throws(NTAGError) -> Totals {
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
        if let failure = failure.withLock({ $0 }) { throw failure.error }
        return writing.withLock { $0.totals }
    }

    /// Ends a resumable job after a `run` that went through.
    package func finish(in registry: Registry) throws(NTAGError) {
        var journal = writing.withLock { $0.journal }
        try journal?.finish(in: registry)
    }

    private var hasFailed: Bool { failure.withLock { $0 != nil } }

    private static func batchSize(lines: Int) -> (bytes: Int, lines: Int) { (lines * usualLineLength, lines) }

    private func process(_ work: inout Work, with checker: TapChecker, _ progress: (Totals) -> Void) throws(NTAGError) {
        let group = try checker.authenticate(work.batch.lines, of: work.batch.text, flaws: work.flaws)
        (work.batch.lines, work.batch.text) = ([], [])
        let totals: Totals
        if let registry = checker.registry, writing.withLock({ $0.journal != nil }) {
            work.turns.write.begin()
            guard !hasFailed else { return }
            totals = try commitToJournal(group, numbers: work.batch.numbers, with: checker, in: registry)
        } else {
            if checker.registry != nil { work.turns.commit.begin() }
            guard checker.registry == nil || !hasFailed else { return }
            let verdicts = try checker.spend(group)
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
        _ group: TapChecker.Group, numbers: [Int], with checker: TapChecker, in registry: Registry
    ) throws(NTAGError) -> Totals {
        var (state, spelling) = (writing.withLock { $0 }, VerdictText(isJSON: isJSON))
        var (text, totals): ([UInt8], Totals) = ([], Totals())
        _ = try checker.commit(group) { (verdicts) throws(NTAGError) in
            (text, totals) = (spelling.lines(verdicts, numbers: numbers[...]), Totals(verdicts))
            let sum = state.totals + totals
            try state.journal?.record(text, upTo: numbers.last ?? 0, totals: sum, in: registry)
        }
        try state.journal?.write(text)
        writing.withLock { [state] in $0 = state }
        return totals
    }

    /// Once the output has failed, it only counts the taps that are lost.
    private func write(_ verdicts: consuming Verdicts, of work: Work) -> Totals {
        var (totals, spelling, numbers) = (Totals(), VerdictText(isJSON: isJSON), work.batch.numbers[...])
        while case let part = verdicts.take(Self.linesAtOnce), !part.isEmpty {
            let text = spelling.lines(part, numbers: numbers)
            (totals, numbers) = (totals + Totals(part), numbers.dropFirst(part.count))
            work.turns.write.begin()
            if hasFailed {
                failure.withLock { $0?.count(asLost: part) }
                continue
            }
            do { try output.deliver(text, of: part) } catch { failure.withLock { $0 = error } }
        }
        return totals
    }

    private func nextWork() -> Work? {
        reading.withLock { reading in
            do throws(SystemError) {
                while !hasFailed, var batch = try reading.reader.next() {
                    reading.reader.batchSize = Self.batchSize(lines: min(groupSize, 2 * reading.reader.batchSize.lines))
                    var flaws = reading.finder.narrow(&batch)
                    let finished = batch.numbers.prefix { $0 <= resumesAfter }.count
                    guard finished < batch.lines.count else { continue }
                    batch.lines.removeFirst(finished)
                    batch.numbers.removeFirst(finished)
                    flaws = Dictionary(flaws.filter { $0.key >= finished }.map { ($0.key - finished, $0.value) }) { $1 }
                    let turns = (commit: Turn(after: reading.turns?.commit), write: Turn(after: reading.turns?.write))
                    reading.turns = turns
                    return Work(batch: batch, flaws: flaws, turns: turns)
                }
            } catch {
                // What has been read still gets its verdicts.
                Turn(after: reading.turns?.write).end()
                fail(.inputFailed(error))
            }
            return nil
        }
    }

    private func fail(_ error: NTAGError) {
        failure.withLock { $0 = $0 ?? DeliveryFailure(cause: error) }
    }
}

extension NTAGError {
    static func inputFailed(_ cause: SystemError) -> NTAGError {
        NTAGError(.badFile, "cannot read the input: \(cause)", hint: "give --input a file of URLs")
    }
}
