internal import Dispatch
package import NTAG424IO
internal import Synchronization

/// Streams URLs from a file or pipe to verdicts, in groups and in bounded memory.
///
/// Several lanes check MACs at once. They take turns to commit and to write, so counters are spent in input order and
/// no verdict leaves before its commit.
package final class VerificationJob: Sendable {
    private struct Reading {
        var reader: LineReader
        var finder: URLFinder = URLFinder(lengthLimit: TapVerifier.lengthLimit)
        /// Signalled when the group before the next has been written.
        var turn: DispatchSemaphore?
    }

    private struct Writing {
        var totals: Totals
        var journal: JobJournal?
    }

    private struct Work {
        var batch: LineReader.Batch
        let flaws: [Int: String]
        let turn: DispatchSemaphore?
        let done: DispatchSemaphore = DispatchSemaphore(value: 0)
    }

    private let laneCount: Int
    private let output: Descriptor
    private let isJSON: Bool
    private let resumesAfter: Int
    private let reading: Mutex<Reading>
    private let writing: Mutex<Writing>
    private let failure: Mutex<NTAGError?> = Mutex(nil)

    /// - Parameter commits: Whether there is a registry. Its commits are dear, so groups are then larger.
    package init(input: Descriptor, output: Descriptor, isJSON: Bool, commits: Bool, journal: JobJournal?) {
        // A lane that waits on a pipe could not be called back when another fails.
        laneCount = input.isRegularFile ? max(1, min(commits ? 2 : 8, sysconf(Int32(_SC_NPROCESSORS_ONLN)))) : 1
        self.output = output
        self.isJSON = isJSON
        resumesAfter = journal?.lastLine ?? 0
        let groupSize: (bytes: Int, lines: Int) = commits ? (6 << 20, 80_000) : (80 << 10, 1_200)
        reading = Mutex(Reading(reader: LineReader(input, lengthLimit: TapVerifier.lengthLimit, batchSize: groupSize)))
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
            while let work = nextWork() {
                var hasWaited = false
                do {
                    let lane = try checker ?? makeChecker()
                    checker = lane
                    try process(work, lane, progress) {
                        work.turn?.wait()
                        hasWaited = true
                    }
                } catch {
                    // Groups before this one still get their verdicts.
                    if !hasWaited { work.turn?.wait() }
                    fail(NTAGError(wrapping: error, as: .registryUnavailable, hint: "run the command again"))
                }
                work.done.signal()
            }
        }
        if let error = failure.withLock({ $0 }) { throw error }
        return writing.withLock { $0.totals }
    }

    /// Ends a resumable job after a `run` that went through.
    package func finish(in registry: Registry) throws(NTAGError) {
        var journal = writing.withLock { $0.journal }
        try journal?.finish(in: registry)
    }

    private func process(
        _ work: Work, _ checker: TapChecker, _ progress: (Totals) -> Void, waitForTurn: () -> Void
    ) throws {
        var group = try checker.authenticate(work.batch.lines, of: work.batch.text)
        for (index, flaw) in work.flaws { group[index] = .failure(.malformed(flaw)) }
        var (text, totals): ([UInt8], Totals) = ([], Totals())
        func spell(_ verdicts: [Verdict]) {
            var spelling = VerdictText(isJSON: isJSON)
            (text, totals) = (spelling.lines(verdicts, numbers: work.batch.numbers), Totals(verdicts))
        }
        if checker.registry == nil { spell(try checker.commit(group)) }

        waitForTurn()
        guard failure.withLock({ $0 == nil }) else { return }
        var state = writing.withLock { $0 }
        if let registry = checker.registry, var journal = state.journal {
            _ = try checker.commit(group) { (verdicts) throws(NTAGError) in
                spell(verdicts)
                try journal.record(
                    text, upTo: work.batch.numbers.last ?? 0, totals: state.totals + totals, in: registry)
            }
            state.journal = journal
            try journal.write(text)
        } else if checker.registry != nil {
            let verdicts = try checker.commit(group)
            spell(verdicts)
            try output.deliver(text, of: verdicts)
        } else {
            try output.deliver(text)
        }
        state.totals = state.totals + totals
        writing.withLock { [state] in $0 = state }
        progress(state.totals)
    }

    private func nextWork() -> Work? {
        reading.withLock { reading in
            do throws(SystemError) {
                while failure.withLock({ $0 == nil }), var batch = try reading.reader.next() {
                    var flaws = reading.finder.narrow(&batch)
                    let finished = batch.numbers.prefix { $0 <= resumesAfter }.count
                    guard finished < batch.lines.count else { continue }
                    batch.lines.removeFirst(finished)
                    batch.numbers.removeFirst(finished)
                    flaws = Dictionary(flaws.filter { $0.key >= finished }.map { ($0.key - finished, $0.value) }) { $1 }
                    let work = Work(batch: batch, flaws: flaws, turn: reading.turn)
                    reading.turn = work.done
                    return work
                }
            } catch {
                fail(.inputFailed(error))
            }
            return nil
        }
    }

    private func fail(_ error: NTAGError) {
        failure.withLock { $0 = $0 ?? error }
    }
}

extension NTAGError {
    static func inputFailed(_ cause: SystemError) -> NTAGError {
        NTAGError(.badFile, "cannot read the input: \(cause)", hint: "give --input a file of URLs")
    }
}
