/// Takes card after card on one or several readers, until it has enough, is stopped or has waited too long.
///
/// A bad card does not end the run, but what would fail every card does, and so does an error that is no `NTAGError`.
/// A card that has been begun is finished.
public actor BatchRun {
    /// What one reader does with each card.
    public struct Worker {
        /// Programs or wipes one card.
        public let perform: (DNATag) async throws -> CardOutcome
        /// Whether there is nothing left to do.
        public let isComplete: () throws -> Bool

        /// - Parameters:
        ///   - isComplete: Whether there is nothing left to do, as at the end of a list. It is asked after each card, and
        ///     while none is in progress, since another process may do the rest.
        ///   - perform: Programs or wipes one card.
        public init(
            isComplete: @escaping () throws -> Bool = { false }, perform: @escaping (DNATag) async throws -> CardOutcome
        ) {
            self.perform = perform
            self.isComplete = isComplete
        }
    }

    /// How many cards have come to each end.
    public struct Counts: Equatable, Sendable {
        /// Newly programmed or wiped.
        public internal(set) var done: Int = 0
        /// Finished before.
        public internal(set) var repeated: Int = 0
        /// Refused or lifted, and not finished since.
        public internal(set) var failed: Int = 0
    }

    /// Hears of each card and each failure at once, with the reader's name. If it throws, the run ends.
    public typealias Observer =
        @Sendable (Result<CardOutcome, NTAGError>, _ reader: String?, Counts) throws(NTAGError) -> Void

    /// A card that has been worked on, and is still in progress until it is reported.
    package struct TakenCard: Sendable {
        package let result: Result<CardOutcome, NTAGError>
        fileprivate let run: BatchRun

        /// Call it once the card has been let go. Whoever hears of it lifts the card, and pcscd can miss the next one if a
        /// lifted card is disconnected.
        package func report(on reader: String) async { await run.record(result, reader, wasAdmitted: true) }
    }

    /// Lets the actor ask a worker. Unchecked because it does so only while that worker has no card.
    private struct CompletionCheck: @unchecked Sendable {
        let isComplete: () throws -> Bool
    }

    private static let pause: Duration = .milliseconds(25)
    private static let checkInterval: Duration = .milliseconds(500)

    /// The cards so far.
    public private(set) var counts: Counts = Counts()

    /// The last failure of each card that has not been finished since.
    public private(set) var unfinished: [UID: NTAGError] = [:]

    private let goal: Int?
    private let patience: Duration?
    private let observer: Observer
    /// Whether the run goes on after what would fail every card, for whoever watches it to wait that out.
    private var outlastsOutages: Bool = false
    private var lastActivity: ContinuousClock.Instant = .now
    private var inProgress: Int = 0
    private var isOver: Bool = false
    private var idleCheck: CompletionCheck?

    /// - Parameters:
    ///   - goal: How many cards to finish; nil for no limit.
    ///   - patience: How long all readers may stay without a new card; nil for ever.
    ///   - observer: Hears of each result.
    public init(goal: Int?, patience: Duration?, observer: @escaping Observer) {
        self.goal = goal
        self.patience = patience
        self.observer = observer
    }

    /// A run for a caller that has its own reader sessions, and hands it cards through `take`. Only `stop` and its goal end it.
    package init(goal: Int?, observer: @escaping Observer) {
        self.goal = goal
        self.observer = observer
        patience = nil
        outlastsOutages = true
    }

    /// Works on one card as part of this run. Nil if the run is over.
    package nonisolated(nonsending) func take(_ tag: DNATag, _ perform: (DNATag) async throws -> CardOutcome) async
        -> TakenCard?
    {
        while await !admit() {
            guard await !isOver, (try? await Task.sleep(for: Self.pause)) != nil else { return nil }
        }
        do {
            return TakenCard(result: .success(try await perform(tag)), run: self)
        } catch {
            var failure = NTAGError(
                wrapping: error, as: .workerFailed, hint: "mend what the worker has failed on, and lay the card again")
            failure.uid = failure.uid ?? tag.radioUID
            return TakenCard(result: .failure(failure), run: self)
        }
    }

    /// Whether a card is in progress, or may yet be begun.
    public var isBusy: Bool { !isOver || inProgress > 0 }

    /// Begins no further card. Those in progress are finished.
    public func stop() { isOver = true }

    /// Works on all readers at once, and returns when the run is over.
    ///
    /// - Parameters:
    ///   - fields: The readers.
    ///   - limits: For each reader's session.
    ///   - onMiss: Hears of a tag that is passed over because it takes no APDUs.
    ///   - makeWorker: Called once for each reader, which so gets a registry connection of its own.
    public nonisolated func run(
        on fields: [any TagField], limits: ReaderSession.Limits = ReaderSession.Limits(session: nil),
        onMiss: @escaping @Sendable (FieldTag) -> Void = { _ in },
        makeWorker: @escaping @Sendable () throws -> Worker
    ) async {
        await withTaskGroup(of: Void.self) { group in
            group.addTask { await self.supervise() }
            for field in fields {
                group.addTask {
                    do {
                        try await ReaderSession.run(on: field, limits: limits, onMiss: onMiss) {
                            try await self.work(in: $0, makeWorker())
                        }
                    } catch {
                        // The other readers go on.
                        guard !Task.isCancelled else { return }
                        await self.report(
                            .failure(NTAGError(wrapping: error, as: .readerFailed, hint: "run the command again")),
                            field.name)
                    }
                }
            }
            for _ in fields {
                await group.next()
                if await isOver { break }
            }
            while await inProgress > 0, (try? await Task.sleep(for: Self.pause)) != nil {}
            group.cancelAll()
        }
        // The check would keep its worker's registry open for as long as this run is kept.
        await askWhileIdle(nil)
    }

    private nonisolated(nonsending) func work(in session: ReaderSession, _ worker: Worker) async throws {
        let check = CompletionCheck(isComplete: worker.isComplete)
        await askWhileIdle(check)
        while true {
            do {
                let taken = try await session.withTag { await take($0, worker.perform) }
                await taken?.report(on: session.name)
                if case .success = taken?.result { await stopIfComplete(check) }
            } catch let error as NTAGError where error.code == .readerBusy {
                await record(.failure(error), session.name, wasAdmitted: false)
            }
            guard await !isOver else { return }
            try await session.waitForRemoval()
        }
    }

    private func askWhileIdle(_ check: CompletionCheck?) { idleCheck = check }

    private func stopIfComplete(_ check: CompletionCheck) {
        do {
            if try check.isComplete() { isOver = true }
        } catch {
            isOver = true
            report(.failure(NTAGError(wrapping: error, as: .registryUnavailable, hint: "run the command again")), nil)
        }
    }

    /// Whether a card may be begun now. Cards in progress count, so that several readers do not overshoot the goal.
    private func admit() -> Bool {
        guard !isOver, goal.map({ counts.done + inProgress < $0 }) ?? true else { return false }
        inProgress += 1
        return true
    }

    private func record(_ result: Result<CardOutcome, NTAGError>, _ reader: String, wasAdmitted: Bool) {
        if wasAdmitted { inProgress -= 1 }
        lastActivity = .now
        switch result {
        case .success(let outcome):
            let failure = unfinished.removeValue(forKey: outcome.uid)
            if failure != nil { counts.failed -= 1 }
            // A card that was lifted at its very last step needs nothing more, and has not been counted yet.
            let isNew = outcome.status == .programmed || outcome.status == .wiped || failure?.isHalfDone == true
            if isNew { counts.done += 1 } else { counts.repeated += 1 }
        case .failure(var error):
            let earlier = error.uid.flatMap { unfinished[$0] }
            if earlier == nil { counts.failed += 1 }
            error.isHalfDone = error.isHalfDone || earlier?.isHalfDone == true
            if let uid = error.uid { unfinished[uid] = error }
            if error.endsBatch && !outlastsOutages { isOver = true }
        }
        if counts.done == goal { isOver = true }
        report(result, reader)
    }

    private func report(_ result: Result<CardOutcome, NTAGError>, _ reader: String?) {
        do {
            try observer(result, reader, counts)
        } catch {
            isOver = true
            try? observer(.failure(error), reader, counts)
        }
    }

    /// Returns once the run is over, for whatever reason.
    private func supervise() async {
        lastActivity = .now
        var lastCheck = ContinuousClock.now
        while !isOver, (try? await Task.sleep(for: Self.pause)) != nil {
            if let idleCheck, !isOver, inProgress == 0, ContinuousClock.now - lastCheck > Self.checkInterval {
                stopIfComplete(idleCheck)
                lastCheck = .now
            }
            guard let patience, !isOver, inProgress == 0, ContinuousClock.now - lastActivity > patience else {
                continue
            }
            isOver = true
            report(.failure(.noNewCard), nil)
        }
    }
}

extension NTAGError {
    /// Whether the next card would fail in the same way.
    package var endsBatch: Bool { code.category != .refused && code != .readerBusy }
}
