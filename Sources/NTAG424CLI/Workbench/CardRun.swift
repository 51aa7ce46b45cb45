import NTAG424
import NTAG424IO
import NTAG424PCSC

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

/// What one reader does with each card.
struct CardTask {
    let perform: (DNATag) async throws -> CardOutcome
    /// Whether there is nothing left to do, as at the end of a list.
    var isComplete: () throws -> Bool = { false }
}

/// Takes one card, or card after card on several readers. Either way each card goes through the same `CardTask`.
struct CardRun: Sendable {

    private static let pause: Duration = .milliseconds(25)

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

    /// - Parameter makeTask: Called once for each reader, which so gets a registry connection of its own.
    func run(_ makeTask: @escaping @Sendable () throws -> CardTask) async throws -> Int32 {
        let task: CardTask = try makeTask()
        guard isBulk || arguments.has(.allReaders) || arguments.all(.reader).count > 1 else {
            let (outcome, reader): (CardOutcome, String) = try await arguments.withOneCard {
                Interruption.catchOnce()
                return (try await task.perform($0), $1)
            }
            try arguments.console.emit(outcome, reader: reader)
            return 0
        }
        let readers: [String] = try await readerNames()
        let tally: Tally = Tally(console: arguments.console, goal: goal)
        if isBulk, try task.isComplete() {
            arguments.console.note("Every row of the list is used up. --ask-again retries links that were turned down.")
            return await tally.close()
        }
        Interruption.catchOnce()
        await tally.show()
        await withTaskGroup(of: Void.self) { group in
            group.addTask { await supervise(tally) }
            for reader: String in readers { group.addTask { await work(on: reader, makeTask, tally) } }
            for _ in readers {
                await group.next()
                if await tally.isOver { break }
            }
            // This ends only the waiting: a card that is being written is finished.
            group.cancelAll()
        }
        return await tally.close()
    }

    private func readerNames() async throws -> [String] {
        if arguments.has(.allReaders) {
            let names: [String] = try await Reader.slots().filter { !$0.isSAM }.map(\.name)
            return names.isEmpty ? [try await Reader.open().name] : names
        }
        var names: [String] = []
        for wanted: String? in arguments.has(.reader) ? arguments.all(.reader).map(Optional.some) : [nil] {
            let name: String = try await CardSource(wanted, arguments).name
            guard !names.contains(name) else { throw arguments.misuse("two --reader options name \(name)") }
            names.append(name)
        }
        return names
    }

    private func work(on reader: String, _ makeTask: () throws -> CardTask, _ tally: Tally) async {
        do {
            let (source, task): (CardSource, CardTask) = (try await CardSource(reader, arguments), try makeTask())
            while true {
                var wasAdmitted: Bool = false
                do {
                    let outcome: CardOutcome = try await source.withTag(timeout: nil) { tag in
                        while await !tally.admit() { try await Task.sleep(for: Self.pause) }
                        wasAdmitted = true
                        return try await task.perform(tag)
                    }
                    await tally.record(.success(outcome), reader: reader, wasAdmitted: true)
                    if try !isBulk || task.isComplete() { await tally.end() }
                } catch let error as NTAGError where wasAdmitted || error.code.category == .refused {
                    await tally.record(.failure(error), reader: reader, wasAdmitted: wasAdmitted)
                    if !isBulk { await tally.end() }
                }
                guard await !tally.isOver else { return }
                try await source.waitForRemoval()
            }
        } catch {
            // The other readers go on.
            guard !Task.isCancelled else { return }
            await tally.fail(
                NTAGError(wrapping: error, as: .readerFailed, hint: "run the command again"), reader: reader,
                endsRun: false)
        }
    }

    /// Returns once the run is over, for whatever reason.
    private func supervise(_ tally: Tally) async {
        while await !tally.isOver, (try? await Task.sleep(for: Self.pause)) != nil {
            if Interruption.hasHappened { await tally.end() }
            if let patience, await tally.isIdle(for: patience) {
                let error: NTAGError = NTAGError(
                    .noCard, "no new card was laid in time",
                    hint: "lift a card before laying the next, or raise --timeout")
                await tally.fail(error, reader: nil, endsRun: true)
            }
        }
    }

}
