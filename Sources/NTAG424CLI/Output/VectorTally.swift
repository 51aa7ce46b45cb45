import NTAG424IO
import NTAG424Vectors

/// Prints the results of `vectors` file by file, and at the end the flags that failed and the totals.
struct VectorTally {
    private let console: Console
    private(set) var report: JUnitReport = JUnitReport()

    init(console: Console) {
        self.console = console
    }

    mutating func add(_ results: [VectorResult], of file: VectorFile) throws(NTAGError) {
        report.suites.append((file.name, results))
        report.flags += file.flags
        for result in results {
            let json = JSON([
                "file": file.name, "id": result.id, "kind": result.kind, "flag": result.flag, "status": result.status,
                "reason": result.failure, "difference": result.difference,
            ])
            try console.emit(json, result.line.map { [$0] } ?? [])
        }
        guard !console.isJSON else { return }
        let counts = Counts(results)
        let skipped = counts.skipped == 0 ? "" : ", \(counts.skipped) skipped"
        let differing = results.count { $0.difference != nil }
        let optional = differing == 0 ? "" : " (\(differing) of them optional, with another answer)"
        let outcome =
            counts.skipped == results.count
            ? "all \(results.count) cases skipped"
            : "\(counts.passed) of \(results.count) cases pass\(optional)\(skipped)"
        try console.write(["\(file.name.printable): \(outcome)"])
    }

    /// Throws the exit status unless a case has run and none has failed.
    ///
    /// - Parameter breakdown: Why the command of `--against` has stopped answering.
    func finish(breakdown: NTAGError?) throws {
        let results = report.suites.flatMap(\.results)
        try printFailedFlags(of: results)
        let counts = Counts(results)
        if let breakdown {
            console.report(breakdown)
        } else if counts.passed + counts.failed == 0 {
            console.report(
                NTAGError(
                    .noAnswer, "the command skipped every case, so nothing was tested",
                    hint: "answer the kinds and layouts that it handles; a verifier's cases have the kind sun_url"))
        }
        try console.emit(
            JSON(["passed": counts.passed, "failed": counts.failed, "skipped": counts.skipped]),
            ["\(counts.passed) passed, \(counts.failed) failed, \(counts.skipped) skipped"])
        try ExitStatus.check(breakdown == nil && counts.failed == 0 && counts.passed > 0)
    }

    private func printFailedFlags(of results: [VectorResult]) throws(NTAGError) {
        // A case without an answer says nothing about its bug.
        var byFlag = Dictionary(grouping: results.filter { $0.outcome != .unanswered }, by: \.flag)
        for flag in report.flags {
            let counts = Counts(byFlag.removeValue(forKey: flag.name) ?? [])
            guard counts.failed > 0 else { continue }
            let ran = counts.passed + counts.failed
            try console.emit(
                JSON(["flag": flag.name, "failures": counts.failed, "of": ran, "bug": flag.bug, "effect": flag.effect]),
                ["\(flag.name): \(counts.failed) of \(ran) cases fail", "  \(flag.bug)", "  \(flag.effect)"])
        }
    }
}

private struct Counts {
    let passed: Int
    let failed: Int
    let skipped: Int

    init(_ results: [VectorResult]) {
        failed = results.count { $0.failure != nil }
        skipped = results.count { $0.outcome == .skipped }
        passed = results.count - failed - skipped
    }
}

extension VectorResult {
    fileprivate var status: String { failure != nil ? "failed" : outcome == .skipped ? "skipped" : "passed" }

    fileprivate var difference: String? {
        if case .differed(let text) = outcome { text } else { nil }
    }

    /// For people. One error stands for all the cases that got no answer.
    fileprivate var line: String? {
        let name = id + (subject.map { " (\($0))" } ?? "")
        switch outcome {
        case .failed(let reason): return "FAILED \(name): \(reason)"
        case .differed(let text): return "optional \(name): \(text)"
        case .passed, .skipped, .unanswered: return nil
        }
    }
}
