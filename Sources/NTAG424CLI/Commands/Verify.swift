import NTAG424IO
import NTAG424Jobs
import NTAG424Profile

extension Option {
    fileprivate static let input: Option = Option(
        "input", "FILE", help: "Read lines, CSV or JSON Lines from FILE, or from stdin for -")
    fileprivate static let ndef: Option = Option(
        "ndef", "HEX", repeatable: true, help: "Check the tap in a raw NDEF message")
    fileprivate static let job: Option = Option(
        "job", "NAME", help: "Make the run resumable under this name; needs --input and --output")
}

extension Command {
    static let verify: Command = Command(
        name: "verify", operands: "[URL…]", operandCount: 0...Int.max,
        summary: "Check tapped URLs offline, and accept each tap once",
        discussion: """
            Each URL gets one verdict: valid, replayed, unknown_card, inactive, invalid or malformed. The exit
            status is 0 only if all are valid. Given a key and no --dir, it uses no directory and checks for
            replays only with --db.
            """,
        options: [.input, .ndef, .output, .job, .window] + Option.store + Option.profile,
        example: "ntag424 verify --input taps.csv --output verdicts.jsonl --json --job monday",
        action: .run { arguments in
            let messages = try arguments.all(.ndef).map { try arguments.hex($0, for: .ndef) }
            let given = [!arguments.operands.isEmpty, !messages.isEmpty, arguments.has(.input)].count { $0 }
            let source = arguments[.input] ?? (given == 0 || arguments.operands == ["-"] ? "-" : nil)
            let outputPath = arguments[.output]?.unlessStandardOutput
            guard given == 1 || (given == 0 && !Descriptor.standardInput.isTerminal) else {
                throw arguments.misuse("give either URLs, --ndef or --input")
            }
            guard !arguments.has(.job) || (arguments[.input] ?? "-" != "-" && outputPath != nil) else {
                throw arguments.misuse("--job needs an --input file and an --output file")
            }
            // Everything is opened before the first counter is spent.
            let input = try source.map { $0 == "-" ? .standardInput : try openFile($0, flags: O_RDONLY) }
            let setup = try Verification(arguments)
            let checker = try setup.checker()
            let isResumable = arguments.has(.job) && checker.registry != nil
            var output: Descriptor = .standardOutput
            if let path = outputPath {
                try arguments.checkMayOverwrite(path, input: input)
                output = try openFile(path, flags: O_CREAT | (isResumable ? O_RDWR : O_WRONLY | O_TRUNC))
            }
            guard let input else {
                let verdicts =
                    try messages.isEmpty
                    ? checker.check(arguments.operands.map(\.trimmed)) : checker.check(messages: messages)
                return try show(verdicts, arguments, on: output)
            }

            var journal: JobJournal?
            if let name = arguments[.job], let path = outputPath,
                let registry = checker.registry
            {
                journal = try JobJournal(
                    name: name, input: input, output: output, outputPath: path, isJSON: arguments.has(.json),
                    registry: registry, sealer: setup.profile.verifierSealer)
                if let journal, journal.lastLine > 0 {
                    arguments.console.note(
                        journal.isFinished
                            ? "Job \(name) had already finished, so nothing is checked again."
                            : "Job \(name) goes on after line \(journal.lastLine).")
                }
            }
            let console = arguments.console
            let showsProgress = !output.isTerminal
            let job = VerificationJob(
                input: input, output: output, isJSON: console.isJSON, groupSize: checker.registry?.groupSize,
                journal: journal
            )
            let totals = try job.run(makeChecker: setup.checker) {
                if showsProgress { console.live("\($0.all) checked: \($0)") }
            }
            if let registry = checker.registry { try job.finish(in: registry) }
            // Silence from an empty pipe must not look like a valid tap.
            guard totals.all > 0 || arguments.has(.input) else { throw arguments.misuse("give either URLs or --input") }
            console.note(totals.all == 0 ? "The input holds no URL." : "\(totals.all) checked: \(totals)")
            return totals.areAllValid ? 0 : 1
        })
}

private func show(_ verdicts: [Verdict], _ arguments: Arguments, on output: Descriptor) throws -> Int32 {
    var text = VerdictText(isJSON: arguments.has(.json))
    let isNumbered = arguments.has(.json) || verdicts.count > 1
    let lines = text.lines(verdicts, numbers: verdicts.indices.map { isNumbered ? $0 + 1 : 0 }[...])
    do { try output.deliver(lines, of: verdicts) } catch { throw error.error }
    return Totals(verdicts).areAllValid ? 0 : 1
}

private func openFile(_ path: String, flags: Int32) throws(NTAGError) -> Descriptor {
    do throws(SystemError) {
        let file = try Descriptor(path: path, flags: flags)
        guard !file.isDirectory else { throw SystemError(EISDIR) }
        return file
    } catch {
        throw NTAGError(.badFile, "cannot open \(path): \(error)", hint: "check the path and its permissions")
    }
}
