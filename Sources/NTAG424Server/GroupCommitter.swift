internal import NTAG424IO
internal import NTAG424Jobs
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

/// One group's way through the registry. Unchecked because one thread runs it, and others touch only the atomic flag.
final class Commit: @unchecked Sendable {
    fileprivate enum Outcome {
        case verdicts([Verdict])
        case failure(NTAGError)
        case calledOff
    }

    fileprivate let start: ContinuousClock.Instant = .now
    /// Set when a member has been answered without its verdict, so that its tap is not spent after all.
    fileprivate let isCalledOff: Atomic<Bool> = Atomic(false)
    fileprivate private(set) var outcome: Outcome = .calledOff
    /// For each member, the reply of its task.
    fileprivate private(set) var taskReplies: [Reply?] = []
    private let checker: TapChecker
    private let urls: [String]
    private let tasks: [(() -> Reply)?]
    private let checksWriting: Bool

    fileprivate init(_ tickets: [Ticket], checker: TapChecker) {
        self.checker = checker
        urls = tickets.flatMap { $0.question.urls }
        tasks = tickets.map(\.question.task)
        checksWriting = tickets.contains { $0.question.urls.isEmpty && $0.question.task == nil }
    }

    /// Blocks for as long as the registry takes.
    func run() {
        var isRolledBack = false
        let lastLook: ([Verdict]) throws(NTAGError) -> Void = { (_) throws(NTAGError) in
            isRolledBack = self.isCalledOff.load(ordering: .relaxed)
            if isRolledBack { throw NTAGError(.registryUnavailable, "the commit was called off", hint: "tap again") }
        }
        do {
            // Readiness means that a commit would go through, which reading alone does not show.
            if checksWriting { try checker.registry?.checkWritable() }
            let group = try checker.authenticate(urls)
            let hasTaps = group.outcomes.contains { (try? $0.get()) != nil }
            outcome = .verdicts(try checker.commit(group, beforeCommit: hasTaps ? lastLook : nil))
            taskReplies = tasks.map { $0?() }
        } catch {
            outcome = isRolledBack ? .calledOff : .failure(error)
        }
    }
}

/// Answers many questions under one commit, and each within a deadline.
final class GroupCommitter {
    /// The longest that any question waits.
    private static let deadline: Duration = .seconds(8)
    /// A registry that takes longer than this is in trouble.
    private static let usualTime: Duration = .milliseconds(500)

    private let checker: TapChecker
    private let report: (NTAGError) -> Void
    private var queue: [Ticket] = []
    private var current: (commit: Commit, members: [Ticket])?
    private var totals: Totals = Totals()
    private var isFailing: Bool = false

    /// - Parameter report: Hears of the first failure of each outage.
    init(checker: TapChecker, report: @escaping (NTAGError) -> Void) {
        self.checker = checker
        self.report = report
    }

    var queueLength: Int { queue.count }

    /// How long the present commit has been under way; zero if there is none.
    var stall: Duration { current.map { .now - $0.commit.start } ?? .zero }

    /// Its reply comes with `finish` or `giveUpOverdue`.
    func ask(_ question: Question, on socket: Int32) -> Ticket {
        let ticket = Ticket(question, socket: socket)
        queue.append(ticket)
        return ticket
    }

    /// Makes a group of all that is queued. Run it, then call `finish`.
    func begin() -> Commit? {
        guard !queue.isEmpty else { return nil }
        (current, queue) = ((Commit(queue, checker: checker), queue), [])
        return current?.commit
    }

    func finish() {
        guard let (commit, members) = current.take() else { return }
        var verdicts: ArraySlice<Verdict>?
        switch commit.outcome {
        case .calledOff:
            isFailing = false
            queue = members.filter { $0.reply == nil } + queue
            return
        case .verdicts(let all):
            (verdicts, totals, isFailing) = (all[...], totals + Totals(all), false)
        case .failure(let error):
            if !isFailing { report(error) }
            isFailing = true
        }
        for (ticket, reply) in zip(members, commit.taskReplies) { ticket.reply = ticket.reply ?? reply }
        for ticket in members {
            let count = ticket.question.urls.count
            ticket.reply = ticket.reply ?? ticket.question.answer(verdicts?.prefix(count), totals)
            verdicts = verdicts?.dropFirst(count)
        }
    }

    /// Answers "out of reach" to those who have waited enough. Call it while a commit is under way.
    func giveUpOverdue() {
        guard let (commit, members) = current else { return }
        for ticket in members + queue where ticket.reply == nil && isOverdue(ticket) {
            ticket.reply = ticket.question.answer(nil, totals)
        }
        if members.contains(where: { $0.reply != nil && !$0.question.urls.isEmpty }) {
            commit.isCalledOff.store(true, ordering: .relaxed)
        }
        queue.removeAll { $0.reply != nil }
    }

    /// Once an outage is known, nobody waits long. That frees connections for clients that the server has yet to accept.
    private func isOverdue(_ ticket: Ticket) -> Bool {
        let wait = ContinuousClock.now - ticket.arrival
        if ticket.question.isGauge { return max(wait, stall) > Self.usualTime }
        return wait > Self.deadline || (wait > Self.usualTime && (isFailing || ticket.hasClientLeft))
    }
}
