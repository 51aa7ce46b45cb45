internal import Dispatch

/// Answers the requests of many callers with one checker, in rounds, and each within a deadline.
///
/// A round commits all short requests together. It then gives a little time to the others, each in turn, so that no
/// long one keeps a tap waiting.
package final class RequestQueue: Sendable {
    package typealias Answer = Result<[Verdict], NTAGError>

    /// Unchecked because the queue's lock guards its stage, and only the thread that runs a round uses the rest.
    package final class Ticket: @unchecked Sendable {
        fileprivate let request: TapRequest
        fileprivate let completion: (Answer) -> Void
        fileprivate let arrival: ContinuousClock.Instant = .now
        fileprivate var stage: Stage = .new
        /// Those of the URLs of a long request that have been authenticated.
        fileprivate var outcomes: [TapVerifier.Outcome] = []
        fileprivate var slice: Int = RequestQueue.slices.lowerBound

        fileprivate var isAnswered: Bool { stage == .answered }

        /// - Parameter completion: Called once, on any thread.
        package init(_ request: TapRequest, completion: @escaping (Answer) -> Void) {
            (self.request, self.completion) = (request, completion)
        }
    }

    fileprivate enum Stage {
        case new
        case queued
        case underWay
        case answered
    }

    private struct State {
        var short: [Ticket] = []
        var long: ArraySlice<Ticket> = []
        var current: (tickets: [Ticket], start: ContinuousClock.Instant)?
        var isFailing: Bool = false
        var isWatched: Bool = false
        var onOutage: @Sendable (NTAGError) -> Void = { _ in }

        /// How many of those in the lists have been answered. Dropping each at once would walk the lists each time.
        var givenUp: Int = 0

        var count: Int { short.count + long.count - givenUp }

        mutating func dropGivenUp() {
            guard givenUp > 0 else { return }
            short.removeAll { $0.isAnswered }
            long.removeAll { $0.isAnswered }
            givenUp = 0
        }
    }

    private struct CalledOff: Error {}

    /// How many URLs of a long request are authenticated at once. Each trial key is set up once for a slice, so slices grow
    /// while they are quick. A request is short if the first would hold it.
    private static let slices: ClosedRange<Int> = 16...256
    private static let timeForSlice: Duration = .milliseconds(50)
    private static let largestGroup: Int = 4096
    private static let timeForLongRequests: Duration = .milliseconds(10)
    /// A registry that takes longer than this is in trouble.
    private static let usualTime: Duration = .milliseconds(500)
    private static let watchInterval: DispatchTimeInterval = .milliseconds(20)

    private let checker: Locked<TapChecker>
    private let deadline: Duration
    private let limit: Int
    private let state: Locked<State> = Locked(State())
    private let watcher: DispatchQueue = DispatchQueue(label: "ntag424.service.deadlines")

    init(checker: TapChecker, deadline: Duration, limit: Int) {
        nonisolated(unsafe) let owned = checker
        (self.checker, self.deadline, self.limit) = (Locked(owned), deadline, limit)
    }

    package var count: Int { state.withLock { $0.count } }

    /// How long the present work has been under way; zero if there is none.
    package var stall: Duration { state.withLock { $0.current.map { .now - $0.start } } ?? .zero }

    /// - Parameter report: Hears of the first failure of each outage.
    package func onOutage(_ report: @escaping @Sendable (NTAGError) -> Void) { state.withLock { $0.onOutage = report } }

    /// Queues a request. The caller sees to it that `runRound` is called.
    package func add(_ ticket: Ticket) {
        let (isRefused, startsWatching) = state.withLock { state in
            guard !ticket.isAnswered else { return (false, false) }
            guard state.count < limit else { return (true, false) }
            let isShort = ticket.request.finish == nil && ticket.request.urls.count <= Self.slices.lowerBound
            if isShort { state.short.append(ticket) } else { state.long.append(ticket) }
            ticket.stage = .queued
            defer { state.isWatched = true }
            return (false, !state.isWatched)
        }
        if isRefused { answer([ticket], with: .overloaded(limit)) }
        if startsWatching { watch() }
    }

    /// Blocks for as long as the registry takes.
    ///
    /// - Returns: How many requests shared the commit.
    @discardableResult
    package func runRound() -> Int {
        checker.withLock { checker in
            let group = begin { state in
                defer { state.short.removeFirst(min(state.short.count, Self.largestGroup)) }
                return Array(state.short.prefix(Self.largestGroup))
            }
            if !group.isEmpty { finish(group, Result { try commit(group, with: checker) }) }
            let end = ContinuousClock.now + Self.timeForLongRequests
            while ContinuousClock.now < end, let ticket = begin({ $0.long.popFirst().map { [$0] } ?? [] }).first {
                finish([ticket], Result { try advance(ticket, with: checker) })
            }
            return group.count
        }
    }

    /// Answers a request with `cancelled`, unless its work is under way.
    func cancel(_ ticket: Ticket) { answer([ticket], with: .cancelled, sparingWorkUnderWay: true) }

    private func begin(_ take: (inout State) -> [Ticket]) -> [Ticket] {
        state.withLock { state in
            state.dropGivenUp()
            let tickets = take(&state)
            for ticket in tickets { ticket.stage = .underWay }
            state.current = tickets.isEmpty ? nil : (tickets, .now)
            return tickets
        }
    }

    private func commit(_ tickets: [Ticket], with checker: TapChecker) throws -> [Verdict] {
        // Readiness means that a commit would go through, which reading alone does not show.
        if tickets.contains(where: { $0.request.isProbe }) {
            try checker.registry?.checkWritable()
            state.withLock { $0.isFailing = false }
        }
        let group = try checker.authenticate(tickets.flatMap { $0.request.urls })
        return try spending(for: tickets) { try checker.commitTaps(of: group, unlessCalledOff: $0) }
    }

    /// Nil if the request needs another turn.
    private func advance(_ ticket: Ticket, with checker: TapChecker) throws -> [Verdict]? {
        let rest = ticket.request.urls.dropFirst(ticket.outcomes.count)
        let start = ContinuousClock.now
        let part = try checker.authenticate(Array(rest.prefix(ticket.slice)))
        ticket.outcomes += part.outcomes
        guard rest.count <= ticket.slice else {
            let wasQuick = ContinuousClock.now - start < Self.timeForSlice
            ticket.slice =
                wasQuick ? min(2 * ticket.slice, Self.slices.upperBound) : max(ticket.slice / 2, Self.slices.lowerBound)
            return nil
        }
        let group = ticket.outcomes.count == part.outcomes.count ? part : try checker.group(of: ticket.outcomes)
        return try spending(for: [ticket]) { lastLook in
            try ticket.request.finish?(checker, group, lastLook)
                ?? checker.commitTaps(of: group, unlessCalledOff: lastLook)
        }
    }

    /// A tap whose caller has been answered without its verdict must not be spent after all.
    private func spending(for tickets: [Ticket], _ body: (LastLook) throws -> [Verdict]) throws -> [Verdict] {
        var isCalledOff = false
        let lastLook = LastLook { [state] in
            isCalledOff = state.withLock { state in
                // Only a write shows that an outage is over.
                state.isFailing = false
                return tickets.contains { $0.isAnswered && !$0.request.isProbe }
            }
            return isCalledOff
        }
        do {
            return try body(lastLook)
        } catch {
            throw isCalledOff ? CalledOff() : error
        }
    }

    /// - Parameter result: The verdicts of all these requests; nil if they need another turn.
    private func finish(_ tickets: [Ticket], _ result: Result<[Verdict]?, any Error>) {
        var (verdicts, failure): (ArraySlice<Verdict>?, NTAGError?) = (nil, nil)
        do { verdicts = try result.get()?[...] } catch is CalledOff {} catch {
            failure = NTAGError(wrapping: error, as: .registryUnavailable, hint: "try again")
        }
        let (waiting, report) = state.withLock { state in
            let (wasFailing, waiting) = (state.isFailing, tickets.map { !$0.isAnswered })
            (state.current, state.isFailing) = (nil, wasFailing || failure?.code.category == .unreachable)
            for ticket in tickets where !ticket.isAnswered {
                ticket.stage = verdicts == nil && failure == nil ? .queued : .answered
            }
            let unfinished = tickets.filter { !$0.isAnswered }
            if unfinished.first?.outcomes.isEmpty == false {
                state.long += unfinished
            } else {
                state.short.insert(contentsOf: unfinished, at: 0)
            }
            return (waiting, state.isFailing && !wasFailing ? state.onOutage : nil)
        }
        if let failure { report?(failure) }
        for (ticket, isWaiting) in zip(tickets, waiting) {
            let own = verdicts?.prefix(ticket.request.urls.count)
            verdicts = verdicts?.dropFirst(ticket.request.urls.count)
            guard isWaiting else { continue }
            if let own {
                ticket.completion(.success(Array(own)))
            } else if let failure {
                ticket.completion(.failure(failure))
            }
        }
    }

    private func answer(_ tickets: [Ticket], with error: NTAGError, sparingWorkUnderWay: Bool = false) {
        let waiting = state.withLock { state in
            let waiting = tickets.filter { !$0.isAnswered && !(sparingWorkUnderWay && $0.stage == .underWay) }
            state.givenUp += waiting.count { $0.stage == .queued }
            for ticket in waiting { ticket.stage = .answered }
            if state.givenUp > state.count { state.dropGivenUp() }
            return waiting
        }
        for ticket in waiting { ticket.completion(.failure(error)) }
    }

    /// Answers those who have waited enough, for as long as anyone waits.
    private func watch() {
        watcher.asyncAfter(deadline: .now() + Self.watchInterval) { [self] in
            let (now, stall) = (ContinuousClock.now, stall)
            let (tickets, isFailing) = state.withLock { state in
                let tickets = (state.current?.tickets ?? []) + state.short + state.long
                state.isWatched = !tickets.isEmpty
                return (tickets, state.isFailing)
            }
            // Once an outage is known, nobody waits long. That frees a server's connections for other clients.
            let isHanging = isFailing && stall > Self.usualTime / 2
            let overdue = tickets.filter { ticket in
                let wait = now - ticket.arrival
                if ticket.request.isGauge { return max(wait, stall) > Self.usualTime }
                return wait > deadline || (wait > Self.usualTime && (isHanging || ticket.request.hasLeft()))
            }
            if !overdue.isEmpty { answer(overdue, with: .overdue) }
            if !tickets.isEmpty { watch() }
        }
    }
}

extension NTAGError {
    fileprivate static let overdue: NTAGError = NTAGError(
        .registryUnavailable, "the registry has not answered in time",
        hint: "try again; a tap is spent only if its commit had been sent already")
    fileprivate static let cancelled: NTAGError = NTAGError(
        .cancelled, "the task was cancelled", hint: "nothing was spent or changed, so the call can be made again")

    fileprivate static func overloaded(_ limit: Int) -> NTAGError {
        NTAGError(.overloaded, "\(limit) calls are waiting already", hint: "nothing was spent; try again later")
    }
}
