import NTAG424Bolt
import NTAG424IO

extension Option {
    static let batch: Option = Option("batch", help: "Take one card after another until interrupted")
    static let count: Option = Option("count", "N", help: "Take cards until N are newly finished")

    static let dryRun: Option = Option("dry-run", help: "Show what would be written, and touch nothing")

    static let link: Option = Option(
        "link", "LINK", help: "Ask a Bolt service for the keys, through a link that it gave you")
    static let askAgain: Option = Option(
        "ask-again", help: "Ask a service's link again after a request that got no usable answer")

    static let bulk: [Option] = [.batch, .count, .allReaders]
}

/// Takes one card, or card after card on several readers. Either way each card goes through the same worker.
struct CardRun: Sendable {
    private let arguments: Arguments
    private let goal: Int?
    /// How long all readers may stay without a card; nil for ever.
    private let patience: Duration?

    init(_ arguments: Arguments) throws(NTAGError) {
        try arguments.checkExclusive(.reader, .allReaders)
        self.arguments = arguments
        goal = try arguments.integer(.count, in: 1...1_000_000_000) ?? (arguments.has(.batch) ? nil : 1)
        patience = arguments.has(.batch) && !arguments.has(.timeout) ? nil : try arguments.timeout()
    }

    private var isBulk: Bool { arguments.has(.batch) || arguments.has(.count) }

    /// Shows each step, except where the tally has that line.
    func progress(step: String, number: Int, count: Int) {
        if !usesTally { arguments.console.live("Step \(number) of \(count): \(step)") }
    }

    private var usesTally: Bool { isBulk || arguments.has(.allReaders) || arguments.all(.reader).count > 1 }

    /// - Parameter makeStation: Called once for each reader, and once for the tally.
    func run(_ makeStation: @escaping @Sendable () throws -> Station) async throws {
        let station = try makeStation()
        try await station.refresh()
        guard usesTally else {
            let (outcome, reader) = try await arguments.withOneCard {
                Interruption.catchOnce()
                return (try await station.worker.perform($0), $1)
            }
            return try arguments.console.emit(outcome, reader: reader)
        }
        let fields = try await arguments.fields()
        let limits = try arguments.sessionLimits()
        let tally = Tally(console: arguments.console, goal: arguments.has(.count) ? goal : nil) { [isBulk] in
            isBulk && !$0.endsBatch
        }
        let batch = BatchRun(goal: goal, patience: patience, observer: tally.record)
        if isBulk, try station.worker.isComplete() {
            arguments.console.note("Every row of the list is used up. --ask-again retries links that were turned down.")
            return try await tally.close(batch.counts, unfinished: [:], at: station)
        }
        let watcher = Interruption.watch { await batch.stop() }
        defer { watcher.cancel() }
        // Rows are reserved only where someone sees their labels, so that a script gets them in order.
        let readers = isBulk && Descriptor.standardError.isTerminal ? fields.map(\.name) : nil
        if let readers { await tally.show(batch.counts, at: station, readers: readers) }
        let work = Task { [arguments, isBulk] in
            await batch.run(on: fields, limits: limits, onMiss: arguments.noteMiss) {
                let worker = try makeStation().worker
                guard !isBulk else { return worker }
                // One card, on whichever reader it comes, and whatever becomes of it.
                return BatchRun.Worker { tag in
                    await batch.stop()
                    return try await worker.perform(tag)
                }
            }
            await batch.stop()
        }
        // The tally's own station must not wait for LNbits, or the reservations would run out.
        let follower = Task { [isBulk] in if isBulk { try? await makeStation().followList() } }
        if let readers { await keepShowing(tally, of: batch, at: station, readers: readers) }
        await work.value
        // The follower has the registry open until it has ended, and may be about to record a wallet.
        follower.cancel()
        await follower.value
        try await tally.close(batch.counts, unfinished: batch.unfinished, at: station)
    }

    /// Shows the tally after each card, and once a second, which renews the reservations.
    private func keepShowing(_ tally: Tally, of batch: BatchRun, at station: Station, readers: [String]) async {
        var shown = ContinuousClock.now
        while (try? await Task.sleep(for: .milliseconds(50))) != nil, await batch.isBusy {
            guard tally.takeNews() || ContinuousClock.now - shown > .seconds(1) else { continue }
            await tally.show(batch.counts, at: station, readers: readers)
            shown = .now
        }
        // One that cannot be ended runs out by itself.
        for reader in readers { try? station.endReservations(of: reader) }
    }
}
