import NTAG424
import NTAG424IO

extension Option {
    static let batch: Option = Option("batch", help: "Take one card after another until interrupted")
    static let count: Option = Option("count", "N", help: "Take cards until N are newly finished")
    static let allReaders: Option = Option("all-readers", help: "Work on every reader at once")
    static let dryRun: Option = Option("dry-run", help: "Show what would be written, and touch nothing")
    static let keys: Option = Option("keys", "FILE", help: "Take the keys from a Bolt service's JSON")
    static let link: Option = Option("link", "LINK", help: "Ask a Bolt service for the keys")
    static let askAgain: Option = Option("ask-again", help: "Repeat a request that got no usable answer")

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

    /// - Parameter makeWorker: Called once for each reader.
    func run(_ makeWorker: @escaping @Sendable () throws -> BatchRun.Worker) async throws -> Int32 {
        let worker = try makeWorker()
        guard isBulk || arguments.has(.allReaders) || arguments.all(.reader).count > 1 else {
            let (outcome, reader) = try await arguments.withOneCard {
                Interruption.catchOnce()
                return (try await worker.perform($0), $1)
            }
            try arguments.console.emit(outcome, reader: reader)
            return 0
        }
        let (fields, limits) = (
            try await arguments.fields(), try arguments.sessionLimits()
        )
        let tally = Tally(console: arguments.console)
        let batch = BatchRun(goal: goal, patience: patience, observer: tally.record)
        if isBulk, try worker.isComplete() {
            arguments.console.note("Every row of the list is used up. --ask-again retries links that were turned down.")
            return await tally.close(batch.counts)
        }
        await tally.show(batch.counts)
        let watcher = Interruption.watch { await batch.stop() }
        defer { watcher.cancel() }
        await batch.run(on: fields, limits: limits, onMiss: arguments.noteMiss) { [isBulk] in
            let worker = try makeWorker()
            guard !isBulk else { return worker }
            // One card, on whichever reader it comes, and whatever becomes of it.
            return BatchRun.Worker { tag in
                await batch.stop()
                return try await worker.perform(tag)
            }
        }
        return await tally.close(batch.counts)
    }
}
