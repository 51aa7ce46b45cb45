import NTAG424IO
import NTAG424SelfTest

extension Option {
    fileprivate static let uid: Option = Option("uid", "UID", help: "The spare card, as `ntag424 info` shows it")
}

extension Command {
    static let selfTest: Command = Command(
        name: "selftest", summary: "Compare a spare card with the software tag",
        discussion: """
            It puts a blank card through every reversible feature, wipes it, and reports where it differed. Its files
            are overwritten, and its failure limit is set as at delivery. It needs no profile, and makes no one-way
            switch. If the card is lifted, run it again. No recording shows that a select ends a session, so the card's
            answer to that is always printed.
            """,
        options: [.uid] + Option.card, example: "ntag424 selftest --uid 04A39493CC8680 --record selftest.txt",
        action: .run { arguments in
            guard let uid = try arguments[.uid].map(arguments.uid) else {
                throw arguments.misuse("--uid must name the spare card, so that no other is overwritten")
            }
            let console = arguments.console
            var all: [SelfTest.Finding] = []
            try await arguments.withOneCard { tag, _ in
                Interruption.catchOnce()
                try await SelfTest(uid: uid).run(tag) { findings in
                    all += findings
                    for finding in findings { try console.emit(finding.json, finding.lines) }
                    guard !console.isJSON, let name = findings.first?.check else { return }
                    try console.write(["\(name): \(findings.count(where: \.agrees)) of \(findings.count) answers agree"]
                    )
                }
            }
            let differed = all.count { $0.status == "differed" }
            let agreed = all.count(where: \.agrees)
            try console.emit(
                JSON([
                    "status": differed == 0 ? "ok" : "differed", "uid": uid, "agreed": agreed, "differed": differed,
                    "unspecified": all.count - agreed - differed,
                ]), ["\(agreed) agreed, \(differed) differed. Card \(uid) is blank again."])
            try ExitStatus.check(differed == 0)
        })
}

extension SelfTest.Finding {
    fileprivate var status: String { agrees ? "agreed" : isUnspecified ? "unspecified" : "differed" }

    fileprivate var json: JSON {
        JSON(["status": status, "check": check, "question": question, "card": card, "software": software, "note": note])
    }

    fileprivate var lines: [String] {
        let remark = note.map { ["\($0). On this card, \(question): \(card)"] } ?? []
        guard !agrees else { return remark }
        let lead = isUnspecified ? "Differs where the data sheet leaves it open" : "DIFFERS"
        return remark + ["\(lead): \(question)", "  card:     \(card)", "  software: \(software)"]
    }
}
