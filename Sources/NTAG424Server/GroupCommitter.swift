internal import Dispatch
internal import NTAG424Backend
internal import NTAG424IO
internal import Synchronization

/// A question that waits for the registry.
final class Ticket {
    fileprivate let question: Question
    fileprivate let arrival: ContinuousClock.Instant = .now
    /// Nil while it waits.
    fileprivate(set) var reply: Reply?
    /// The client's connection; nil once that is closed.
    var socket: Int32?

    fileprivate init(_ question: Question, socket: Int32) {
        self.question = question
        self.socket = socket
    }

    fileprivate var hasClientLeft: Bool { socket.map(Sockets.hasHungUp) ?? true }
}

/// Answers many questions under one commit, and each within a deadline.
///
/// The registry is used on a thread of its own, so that the caller goes on serving while it hangs. All methods are for
/// one calling thread.
final class GroupCommitter {
    /// One commit on its way. Unchecked because the worker alone uses the checker, and one attempt runs at a time.
    private final class Attempt: @unchecked Sendable {
        let start: ContinuousClock.Instant = .now
        let done: DispatchSemaphore = DispatchSemaphore(value: 0)
        /// Set when a member has been answered without its verdict, so that its tap is not spent after all.
        let isCalledOff: Atomic<Bool> = Atomic(false)
        /// Nil if it was called off in time. Read it only after `done`.
        private(set) var result: Result<[Verdict], NTAGError>?
        private var checker: TapChecker?

        init(checker: TapChecker) {
            self.checker = checker
        }

        func run(urls: [String], checksWriting: Bool) {
            // The checker is let go first, so that whoever stops the server is the one to close the registry.
            if let checker = checker.take() { commit(urls, checksWriting: checksWriting, with: checker) }
            done.signal()
        }

        private func commit(_ urls: [String], checksWriting: Bool, with checker: TapChecker) {
            var isRolledBack = false
            let lastLook: ([Verdict]) throws(NTAGError) -> Void = { (_) throws(NTAGError) in
                isRolledBack = self.isCalledOff.load(ordering: .relaxed)
                if isRolledBack { throw NTAGError(.registryUnavailable, "the commit was called off", hint: "") }
            }
            let outcome = Result { () throws(NTAGError) in
                // Readiness means that a commit would go through, which reading alone does not show.
                if checksWriting { try checker.registry?.checkWritable() }
                let group = try checker.authenticate(urls)
                let hasTaps = group.contains { (try? $0.get()) != nil }
                return try checker.commit(group, alongside: hasTaps ? lastLook : nil)
            }
            result = isRolledBack ? nil : outcome
        }
    }

    /// The longest that any question waits.
    private static let deadline: Duration = .seconds(8)
    /// A registry that takes longer than this is in trouble.
    private static let usualTime: Duration = .milliseconds(500)
    /// How long the caller is held for a commit before it gets to serve others.
    private static let slice: DispatchTimeInterval = .milliseconds(10)

    private let checker: TapChecker
    private let report: (NTAGError) -> Void
    private let worker: DispatchQueue = DispatchQueue(label: "ntag424.registry")
    private var queue: [Ticket] = []
    private var current: (attempt: Attempt, members: [Ticket])?
    private var totals: Totals = Totals()
    private var isFailing: Bool = false

    /// - Parameter report: Hears of the first failure of each outage.
    init(checker: TapChecker, report: @escaping (NTAGError) -> Void) {
        self.checker = checker
        self.report = report
    }

    var isIdle: Bool { current == nil && queue.isEmpty }

    /// Its reply comes in a later `advance`.
    func ask(_ question: Question, on socket: Int32) -> Ticket {
        let ticket = Ticket(question, socket: socket)
        queue.append(ticket)
        return ticket
    }

    /// Commits all that is queued, unless a commit is under way, and waits a moment for the outcome.
    func advance() {
        if current == nil { begin() }
        guard let (attempt, members) = current else { return }
        guard attempt.done.wait(timeout: .now() + Self.slice) == .timedOut else { return finish(attempt, members) }
        for ticket in members + queue where ticket.reply == nil && isOverdue(ticket, behind: attempt) {
            ticket.reply = ticket.question.answer(nil, totals)
        }
        if members.contains(where: { $0.reply != nil && !$0.question.urls.isEmpty }) {
            attempt.isCalledOff.store(true, ordering: .relaxed)
        }
        queue.removeAll { $0.reply != nil }
    }

    /// Once an outage is known, nobody waits long. That frees connections for clients that the server has yet to accept.
    private func isOverdue(_ ticket: Ticket, behind attempt: Attempt) -> Bool {
        let wait = ContinuousClock.now - ticket.arrival
        if ticket.question.isGauge { return max(wait, .now - attempt.start) > Self.usualTime }
        return wait > Self.deadline || (wait > Self.usualTime && (isFailing || ticket.hasClientLeft))
    }

    private func begin() {
        guard !queue.isEmpty else { return }
        let attempt = Attempt(checker: checker)
        let (urls, checksWriting) = (queue.flatMap(\.question.urls), queue.contains(where: \.question.urls.isEmpty))
        (current, queue) = ((attempt, queue), [])
        worker.async { attempt.run(urls: urls, checksWriting: checksWriting) }
    }

    private func finish(_ attempt: Attempt, _ members: [Ticket]) {
        current = nil
        var verdicts: ArraySlice<Verdict>?
        switch attempt.result {
        case nil:
            isFailing = false
            queue = members.filter { $0.reply == nil } + queue
            return
        case .success(let all):
            (verdicts, totals, isFailing) = (all[...], totals + Totals(all), false)
        case .failure(let error):
            if !isFailing { report(error) }
            isFailing = true
        }
        for ticket in members {
            let count = ticket.question.urls.count
            ticket.reply = ticket.reply ?? ticket.question.answer(verdicts?.prefix(count), totals)
            verdicts = verdicts?.dropFirst(count)
        }
    }
}
