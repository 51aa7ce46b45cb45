import NTAG424IO
import NTAG424Jobs
import NTAG424Service

extension Option {
    fileprivate static let input: Option = Option(
        "input", "FILE", help: "Read lines, CSV, JSON or an access log from FILE, or from stdin for -")
    fileprivate static let ndef: Option = Option(
        "ndef", "HEX", repeatable: true, help: "Check the tap in a raw NDEF message")
    fileprivate static let urlColumn: Option = Option(
        "column", "FIELD=NAME", repeatable: true, help: "The input's name for url or a parameter, such as url=landing")
    fileprivate static let keep: Option = Option(
        "keep", "NAME,…", repeatable: true, help: "Copy these columns of the input into each verdict")
    fileprivate static let format: Option = Option(
        "format", "F", choices: ["text", "json", "csv"], help: "text (default), json or csv")
    fileprivate static let preview: Option = Option(
        "dry-run", help: "Give the verdicts of a real run, and spend no tap")
    fileprivate static let audit: Option = Option(
        "no-replay-check", help: "Check only that taps are genuine; no tap is spent or reported as replayed")
    fileprivate static let job: Option = Option(
        "job", "NAME", help: "Name the job, so that it refuses any other --input or --output")
}

extension Command {
    static let verify: Command = Command(
        name: "verify", operands: "[URL…]",
        summary: "Check tapped URLs offline, and accept each tap once",
        discussion: """
            Each URL gets one verdict: valid, tampered, replayed, unknown_card, inactive, invalid or malformed. The
            exit status is 0 only if all are valid. Put -- before a URL that came from a card. From an --input file
            to an --output file it is a job, which a second run resumes. Keys that are not the profile's need a
            registry of their own in --db, or --no-replay-check.
            """,
        options: [.input, .ndef, .urlColumn, .keep, .output, .format, .job, .preview, .audit, .window]
            + Option.store
            + Option.profile,
        example: "ntag424 verify --input scans.csv --keep id --format csv --output verdicts.csv",
        action: .run { arguments in
            let messages = try arguments.all(.ndef).map { try arguments.hex($0, for: .ndef) }
            let given = [!arguments.operands.isEmpty, !messages.isEmpty, arguments.has(.input)].count { $0 }
            let namesStandardInput = arguments.operands == ["-"] && !arguments.hasLiteralOperands
            let source = arguments[.input] ?? (given == 0 || namesStandardInput ? "-" : nil)
            guard given == 1 || (given == 0 && !Descriptor.standardInput.isTerminal) else {
                throw arguments.misuse("give either URLs, --ndef or --input")
            }
            guard !arguments.has(.job) || (arguments[.input] ?? "-" != "-" && arguments.outputPath != nil) else {
                throw arguments.misuse("--job needs an --input file and an --output file")
            }
            let request = try arguments.request()
            let isSuccess: Bool
            if let source {
                isSuccess = try request.run(inputAt: source) { arguments.console.live($0) }
            } else {
                try arguments.check(.input, isNeededBy: .urlColumn, .keep)
                isSuccess = try request.run {
                    try messages.isEmpty
                        ? $0.check(arguments.operands.map(\.trimmed)) : $0.check(messages: messages)
                }
            }
            if arguments.has(.preview) { arguments.console.note("This was a dry run: no tap was spent.") }
            try ExitStatus.check(isSuccess)
        })
}

extension Arguments {
    fileprivate var outputPath: String? { self[.output]?.unlessStandardOutput }

    private func verdictFormat() throws(NTAGError) -> VerdictFormat {
        let named: VerdictFormat? = try choice(.format, among: [("text", .text), ("json", .json), ("csv", .csv)])
        guard !has(.json) || named ?? .json == .json else {
            throw misuse("--json and that --format exclude each other")
        }
        return named ?? (has(.json) ? .json : .text)
    }

    fileprivate func request() throws -> VerifyRequest {
        let format = try verdictFormat()
        var setup = try Verification(self)
        try setup.checkHasRegistry(self)
        setup.settling = has(.audit) ? .audit : has(.preview) ? .dryRun() : .spending
        var request = VerifyRequest(
            notices: console.notices, makeChecker: setup.checker, isNeeded: needsFile)
        request.format = format
        request.outputPath = outputPath
        request.columns = all(.urlColumn)
        request.kept = all(.keep).flatMap { $0.split(separator: ",", omittingEmptySubsequences: false) }.map {
            String($0).trimmed
        }
        request.jobName = self[.job]
        request.isDryRun = has(.preview)

        return request
    }
}
