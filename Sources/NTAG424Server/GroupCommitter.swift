internal import NTAG424Backend

/// Answers many questions under one commit.
final class GroupCommitter {
    private let checker: TapChecker
    private let report: (NTAGError) -> Void
    private var totals: Totals = Totals()
    private var isFailing: Bool = false

    /// - Parameter report: Hears of the first failure of each outage.
    init(checker: TapChecker, report: @escaping (NTAGError) -> Void) {
        self.checker = checker
        self.report = report
    }

    /// One reply for each question, in order.
    func answer(_ questions: [Question]) -> [Reply] {
        var verdicts: ArraySlice<Verdict>?
        do throws(NTAGError) {
            // Readiness means that a commit would go through, which reading alone does not show.
            if questions.contains(where: \.urls.isEmpty) { try checker.registry?.checkWritable() }
            let all: [Verdict] = try checker.check(questions.flatMap(\.urls))
            totals = totals + Totals(all)
            (verdicts, isFailing) = (all[...], false)
        } catch {
            if !isFailing { report(error) }
            isFailing = true
        }
        return questions.map { question in
            defer { verdicts = verdicts?.dropFirst(question.urls.count) }
            return question.answer(verdicts?.prefix(question.urls.count), totals)
        }
    }
}
