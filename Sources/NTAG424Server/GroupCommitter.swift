internal import Dispatch
internal import NTAG424Backend
internal import Synchronization

/// Answers questions in groups: all that arrive while one commit is on its way to disk share the next.
///
/// Unchecked because the checker and the totals are touched only on `queue`.
final class GroupCommitter: @unchecked Sendable {
    private struct Waiting: Sendable {
        let question: Question
        let deliver: @Sendable (Reply) -> Void
    }

    private let queue: DispatchQueue = DispatchQueue(label: "ntag424.commit")
    private let waiting: Mutex<[Waiting]> = Mutex([])
    private let checker: TapChecker
    private let report: @Sendable (NTAGError) -> Void
    private var totals: Totals = Totals()
    private var isFailing: Bool = false

    /// - Parameter report: Hears of the first failure of each outage.
    init(checker: sending TapChecker, report: @escaping @Sendable (NTAGError) -> Void) {
        self.checker = checker
        self.report = report
    }

    func submit(_ question: Question, deliver: @escaping @Sendable (Reply) -> Void) {
        let isFirst: Bool = waiting.withLock {
            $0.append(Waiting(question: question, deliver: deliver))
            return $0.count == 1
        }
        if isFirst { queue.async { self.answerAll() } }
    }

    /// Returns once all that was submitted has been delivered.
    func finish() {
        queue.sync {}
    }

    private func answerAll() {
        let group: [Waiting] = waiting.withLock { waiting in
            defer { waiting = [] }
            return waiting
        }
        var verdicts: ArraySlice<Verdict>?
        do throws(NTAGError) {
            // Readiness means that a commit would go through, which reading alone does not show.
            if group.contains(where: \.question.urls.isEmpty) {
                try checker.registry?.store.transaction(locking: []) { () throws(NTAGError) in }
            }
            let all: [Verdict] = try checker.check(group.flatMap(\.question.urls))
            totals = totals + Totals(all)
            (verdicts, isFailing) = (all[...], false)
        } catch {
            if !isFailing { report(error) }
            isFailing = true
        }
        for member: Waiting in group {
            let count: Int = member.question.urls.count
            member.deliver(member.question.answer(verdicts.map { Array($0.prefix(count)) }, totals))
            verdicts = verdicts?.dropFirst(count)
        }
    }
}
