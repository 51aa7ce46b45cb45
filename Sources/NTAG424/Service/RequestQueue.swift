internal import Dispatch

/// Answers the requests of many callers with one checker, in rounds, and each within a deadline.
///
/// A round commits all short requests together. It then gives a little time to the others, each in turn, so that no
/// long one keeps a tap waiting. Last, it gives a little time to the URLs on which stored meta keys are being tried, so
/// that forgeries delay only the cards that need such trials too.
package final class RequestQueue: Sendable {
    package typealias Answer = Result<[Verdict], NTAGError>

    /// Unchecked because the queue's lock guards its stage, and only the thread that runs a round uses the rest.
    final class Ticket: @unchecked Sendable {
        fileprivate let request: TapRequest
        /// Called once, on any thread.
        fileprivate var completion: (Answer) -> Void = { _ in }
        fileprivate let arrival: ContinuousClock.Instant = .now
        fileprivate var stage: Stage = .new
        /// The final findings of the earlier slices of a long request.
        fileprivate var settled: [Finding] = []
        /// The findings of the URLs that are being authenticated: all of a short request, or a slice of a long one.
        fileprivate var findings: [Finding] = []
        fileprivate var slice: Int = RequestQueue.slices.lowerBound

        fileprivate var isAnswered: Bool { stage == .answered }
        fileprivate var isShort: Bool { request.sharesCommit && request.urls.count <= RequestQueue.slices.lowerBound }
        /// How many stored meta keys have been tried on its URLs. Nil unless one of them needs more trials.
        fileprivate var triedKeys: Int32? { findings.first { $0.nextTrialKey != nil }?.nextTrialKey }
        /// The URLs that `findings` are about.
        fileprivate var currentURLs: ArraySlice<String> { request.urls.dropFirst(settled.count).prefix(findings.count) }

        init(_ request: TapRequest) {
            self.request = request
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
        /// Short and long requests that wait for a turn of trial keys.
        var onTrial: ArraySlice<Ticket> = []
        var current: (tickets: [Ticket], start: ContinuousClock.Instant)?
        var isFailing: Bool = false
        var isWatched: Bool = false

        /// How many of those in the lists have been answered. Dropping each at once would walk the lists each time.
        var givenUp: Int = 0

        var count: Int { short.count + long.count + onTrial.count - givenUp }

        mutating func dropGivenUp() {
            guard givenUp > 0 else { return }
            short.removeAll { $0.isAnswered }
            long.removeAll { $0.isAnswered }
            onTrial.removeAll { $0.isAnswered }
            givenUp = 0
        }

        /// The next requests that have come equally far. In a shared turn, each key is set up once for all their URLs.
        mutating func takeForTrial() -> [Ticket] {
            let triedKeys = onTrial.first?.triedKeys
            var tickets: [Ticket] = []
            var urlCount = 0
            while urlCount < RequestQueue.slices.upperBound, let next = onTrial.first, next.triedKeys == triedKeys {
                tickets.append(onTrial.removeFirst())
                urlCount += next.findings.count
            }
            return tickets
        }
    }

    private struct CalledOff: Error {}

    /// How many URLs of a long request are authenticated at once. Each trial key is set up once for a slice, so slices grow
    /// while they are quick. A request is short if the first would hold it.
    private static let slices: ClosedRange<Int> = 16...256
    private static let timeForSlice: Duration = .milliseconds(50)
    private static let largestGroup: Int = 4096
    private static let timeForLongRequests: Duration = .milliseconds(10)
    private static let timeForTrials: Duration = .milliseconds(5)
    /// A registry that takes longer than this is in trouble.
    private static let usualTime: Duration = .milliseconds(500)
    private static let watchInterval: DispatchTimeInterval = .milliseconds(20)

    private let checker: Locked<TapChecker>
    private let options: TapService.Options
    /// How many short requests may wait for trial keys. Forgeries must not take up all the places that callers have.
    private let limitOnTrial: Int
    private let state: Locked<State> = Locked(State())
    private let watcher: DispatchQueue = DispatchQueue(label: "ntag424.service.deadlines")

    /// Nothing else may use the checker or its registry from now on.
    package init(owning checker: TapChecker, options: TapService.Options, callerLimit: Int = .max) {
        checker.window = options.window
        checker.trialLimit = max(0, options.trialLimit)
        nonisolated(unsafe) let owned = checker
        self.checker = Locked(owned)
        self.options = options
        limitOnTrial = max(1, min(options.queueLimit, callerLimit) / 2)
    }

    package var count: Int { state.withLock { $0.count } }

    /// How long the present work has been under way; zero if there is none.
    package var stall: Duration { state.withLock { $0.current.map { .now - $0.start } } ?? .zero }

    /// Queues a request. The caller sees to it that `runRound` is called.
    package func add(_ request: TapRequest, completion: @escaping (Answer) -> Void) {
        add(Ticket(request), completion: completion)
    }

    /// For a request that may be cancelled, even before it is added.
    func add(_ ticket: Ticket, completion: @escaping (Answer) -> Void) {
        let (refusal, startsWatching) = state.withLock { state -> (NTAGError?, Bool) in
            guard !ticket.isAnswered else { return (.cancelled, false) }
            guard state.count < options.queueLimit else { return (.overloaded(options.queueLimit), false) }
            if ticket.isShort { state.short.append(ticket) } else { state.long.append(ticket) }
            ticket.stage = .queued
            ticket.completion = completion
            defer { state.isWatched = true }
            return (nil, !state.isWatched)
        }
        if let refusal { completion(.failure(refusal)) }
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
            if !group.isEmpty {
                finish(group, Result { try commit(group, with: checker) })
                refuseExcessOnTrial()
            }
            var end = ContinuousClock.now + Self.timeForLongRequests
            while ContinuousClock.now < end, let ticket = begin({ $0.long.popFirst().map { [$0] } ?? [] }).first {
                finish([ticket], Result { try advance(ticket, with: checker) })
            }
            end = ContinuousClock.now + Self.timeForTrials
            while ContinuousClock.now < end, case let tickets = begin({ $0.takeForTrial() }), !tickets.isEmpty {
                finish(tickets, Result { try tryKeys(on: tickets, with: checker) })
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

    /// - Returns: The verdicts of those requests that need no further trial keys.
    private func commit(_ tickets: [Ticket], with checker: TapChecker) throws -> [Verdict] {
        // Readiness means that a commit would go through, which reading alone does not show.
        if tickets.contains(where: { $0.request.isProbe }) {
            try checker.registry?.checkWritable()
            state.withLock { $0.isFailing = false }
        }
        let new = tickets.filter { $0.findings.isEmpty }
        let (findings, lookup) = try checker.takeTurn(on: new.flatMap { $0.request.urls })
        Self.share(findings, among: new) { $0.request.urls.count }
        let settled = tickets.filter { $0.triedKeys == nil }
        let group = try checker.group(settled.flatMap { $0.findings }, after: lookup)
        return try spending(for: settled) { try Self.settle(group, with: checker, $0) }
    }

    /// A group without a genuine tap needs no transaction, and gets none.
    private static func settle(
        _ group: TapChecker.Group, with checker: TapChecker, _ checkIsWanted: @escaping CancellationCheck
    ) throws(NTAGError) -> [Verdict] {
        try checker.settle(group, beforeCommit: group.hasGenuineTaps ? { _ in try checkIsWanted() } : nil).all
    }

    /// - Returns: Always nil, since a request gets its verdicts in a later turn, among the short or the long ones.
    private func tryKeys(on tickets: [Ticket], with checker: TapChecker) throws -> [Verdict]? {
        let turn = try checker.takeTurn(on: tickets.flatMap { $0.currentURLs }, after: tickets.flatMap { $0.findings })
        Self.share(turn.findings, among: tickets) { $0.findings.count }
        return nil
    }

    private static func share(_ findings: [Finding], among tickets: [Ticket], count: (Ticket) -> Int) {
        var rest = findings[...]
        for ticket in tickets {
            ticket.findings = Array(rest.prefix(count(ticket)))
            rest = rest.dropFirst(ticket.findings.count)
        }
    }

    /// Those that were put on trial last are refused, since no work has gone into them yet.
    private func refuseExcessOnTrial() {
        let excess = state.withLock { $0.onTrial.dropFirst(limitOnTrial).filter { $0.isShort } }
        if !excess.isEmpty { answer(Array(excess), with: .overloaded(limitOnTrial)) }
    }

    /// Nil if the request needs another turn.
    private func advance(_ ticket: Ticket, with checker: TapChecker) throws -> [Verdict]? {
        var lookup: CardLookup?
        if ticket.findings.isEmpty {
            let start = ContinuousClock.now
            let urls = ticket.request.urls.dropFirst(ticket.settled.count).prefix(ticket.slice)
            (ticket.findings, lookup) = try checker.takeTurn(on: Array(urls))
            let wasQuick = ContinuousClock.now - start < Self.timeForSlice
            ticket.slice =
                wasQuick ? min(2 * ticket.slice, Self.slices.upperBound) : max(ticket.slice / 2, Self.slices.lowerBound)
        }
        guard ticket.triedKeys == nil else { return nil }
        ticket.settled += ticket.findings
        ticket.findings = []
        guard ticket.settled.count == ticket.request.urls.count else { return nil }
        let group = try checker.group(ticket.settled, after: lookup)
        return try spending(for: [ticket]) { checkIsWanted in
            try ticket.request.finish?(checker, group, checkIsWanted)
                ?? Self.settle(group, with: checker, checkIsWanted)
        }
    }

    /// A tap whose caller has been answered without its verdict must not be spent after all.
    private func spending(for tickets: [Ticket], _ body: (@escaping CancellationCheck) throws -> [Verdict]) throws
        -> [Verdict]
    {
        var isCalledOff = false
        func checkIsWanted() throws(NTAGError) {
            isCalledOff = state.withLock { state in
                // Only a write shows that an outage is over.
                state.isFailing = false
                return tickets.contains { $0.isAnswered && !$0.request.isProbe }
            }
            if isCalledOff { throw NTAGError(.registryUnavailable, "the commit was called off", hint: "tap again") }
        }
        do {
            return try body(checkIsWanted)
        } catch {
            throw isCalledOff ? CalledOff() : error
        }
    }

    /// - Parameter result: The verdicts of those requests that need no further trial keys; nil if all need another turn.
    private func finish(_ tickets: [Ticket], _ result: Result<[Verdict]?, any Error>) {
        var verdicts: ArraySlice<Verdict>?
        var failure: NTAGError?
        do { verdicts = try result.get()?[...] } catch is CalledOff {} catch {
            failure = NTAGError(wrapping: error, as: .registryUnavailable, hint: "try again")
        }
        let answers = tickets.map { ticket -> Answer? in
            if let failure { return .failure(failure) }
            guard ticket.triedKeys == nil, let own = verdicts?.prefix(ticket.request.urls.count) else { return nil }
            verdicts = verdicts?.dropFirst(own.count)
            return .success(Array(own))
        }
        let (waiting, isNewOutage) = state.withLock { state in
            let wasFailing = state.isFailing
            let waiting = zip(tickets, answers).filter { ticket, _ in !ticket.isAnswered }
            state.current = nil
            state.isFailing = wasFailing || failure?.code.category == .unreachable
            var short: [Ticket] = []
            for (ticket, answer) in waiting {
                ticket.stage = answer == nil ? .queued : .answered
                guard answer == nil else { continue }
                if ticket.triedKeys != nil {
                    state.onTrial.append(ticket)
                } else if ticket.isShort {
                    short.append(ticket)
                } else {
                    state.long.append(ticket)
                }
            }
            state.short.insert(contentsOf: short, at: 0)
            return (waiting, state.isFailing && !wasFailing)
        }
        if isNewOutage, let failure { options.onOutage(failure) }
        for case (let ticket, let answer?) in waiting { ticket.completion(answer) }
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
            let now = ContinuousClock.now
            let stall = stall
            let (tickets, isFailing) = state.withLock { state in
                let tickets = (state.current?.tickets ?? []) + state.short + state.long + state.onTrial
                state.isWatched = !tickets.isEmpty
                return (tickets, state.isFailing)
            }
            // Once an outage is known, nobody waits long. That frees a server's connections for other clients.
            let isHanging = isFailing && stall > Self.usualTime / 2
            let overdue = tickets.filter { ticket in
                let wait = now - ticket.arrival
                if ticket.request.isGauge { return max(wait, stall) > Self.usualTime }
                return wait > options.deadline || (wait > Self.usualTime && (isHanging || ticket.request.hasLeft()))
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
