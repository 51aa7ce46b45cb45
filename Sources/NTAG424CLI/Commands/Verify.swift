import NTAG424Backend
import NTAG424IO
import NTAG424Profile

extension Option {
    fileprivate static let input: Option = Option(
        "input", "FILE", help: "Read lines, CSV or JSON Lines from FILE, or from stdin for -")
    fileprivate static let job: Option = Option(
        "job", "NAME", help: "Make the run resumable under this name; needs --input and --output")
}

extension Command {
    static let verify: Command = Command(
        name: "verify", operands: "[URL…]", operandCount: 0...Int.max,
        summary: "Check tapped URLs offline, and accept each tap once",
        discussion: """
            Each URL gets one verdict: valid, replayed, unknown_card, inactive, invalid or malformed. The exit
            status is 0 only if all are valid. Given any key, it uses no directory and checks for replays only
            with --db.
            """,
        options: [.input, .output, .job, .window] + Option.store + Option.profile,
        example: "ntag424 verify --input taps.csv --output verdicts.jsonl --json --job monday",
        action: .run { arguments in
            let isPiped: Bool = arguments.operands.isEmpty && !Descriptor.standardInput.isTerminal
            let source: String? = arguments[.input] ?? (isPiped ? "-" : nil)
            guard (source == nil) != arguments.operands.isEmpty else {
                throw arguments.misuse("give either URLs or --input")
            }
            guard !arguments.has(.job) || (arguments[.input] ?? "-" != "-" && arguments[.output] ?? "-" != "-") else {
                throw arguments.misuse("--job needs an --input file and an --output file")
            }
            // Everything is opened before the first counter is spent.
            let input: Descriptor? = try source.map { $0 == "-" ? .standardInput : try openFile($0, flags: O_RDONLY) }
            let setup: Verification = try Verification(arguments)
            let checker: TapChecker = try setup.checker()
            let isResumable: Bool = arguments.has(.job) && checker.registry != nil
            var output: Descriptor = .standardOutput
            if let path: String = arguments[.output], path != "-" {
                try arguments.checkMayOverwrite(path, input: input)
                output = try openFile(path, flags: O_WRONLY | O_CREAT | (isResumable ? 0 : O_TRUNC))
            }
            guard let input else { return try verifyOperands(arguments, checker, to: output) }

            var journal: JobJournal?
            if let name: String = arguments[.job], let path: String = arguments[.output],
                let registry: Registry = checker.registry
            {
                journal = try JobJournal(
                    name: name, input: input, output: output, outputPath: path, isJSON: arguments.has(.json),
                    registry: registry)
            }
            let console: Console = arguments.console
            let showsProgress: Bool = !output.isTerminal
            let job: VerificationJob = VerificationJob(
                input: input, output: output, isJSON: console.isJSON, commits: checker.registry != nil, journal: journal
            )
            let totals: Totals = try job.run(makeChecker: setup.checker) {
                if showsProgress { console.live("\($0.all) checked: \($0)") }
            }
            // Silence from an empty pipe must not look like a valid tap.
            guard totals.all > 0 || arguments.has(.input) else { throw arguments.misuse("give either URLs or --input") }
            console.note(totals.all == 0 ? "The input holds no URL." : "\(totals.all) checked: \(totals)")
            return totals.areAllValid ? 0 : 1
        })
}

private func verifyOperands(_ arguments: Arguments, _ checker: TapChecker, to output: Descriptor) throws -> Int32 {
    let verdicts: [Verdict] = try checker.check(arguments.operands.map { $0.trimmed })
    var text: VerdictText = VerdictText(isJSON: arguments.has(.json))
    let isNumbered: Bool = arguments.has(.json) || verdicts.count > 1
    try output.deliver(text.lines(verdicts, numbers: verdicts.indices.map { isNumbered ? $0 + 1 : 0 }))
    return Totals(verdicts).areAllValid ? 0 : 1
}

private func openFile(_ path: String, flags: Int32) throws(NTAGError) -> Descriptor {
    do {
        return try Descriptor(path: path, flags: flags)
    } catch {
        throw NTAGError(.badFile, "cannot open \(path): \(error)", hint: "check the path and its permissions")
    }
}
