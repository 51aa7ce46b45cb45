import NTAG424IO
import NTAG424Jobs
import NTAG424Profile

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
    fileprivate static let audit: Option = Option("dry-run", help: "Give the same verdicts, and spend no tap")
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
        options: [.input, .ndef, .urlColumn, .keep, .output, .format, .job, .audit, .noReplayCheck, .window]
            + Option.store
            + Option.profile,
        example: "ntag424 verify --input scans.csv --keep id --format csv --output verdicts.csv --job monday",
        action: .run { arguments in
            let messages = try arguments.all(.ndef).map { try arguments.hex($0, for: .ndef) }
            let given = [!arguments.operands.isEmpty, !messages.isEmpty, arguments.has(.input)].count { $0 }
            let source = arguments[.input] ?? (given == 0 || arguments.operands == ["-"] ? "-" : nil)
            guard given == 1 || (given == 0 && !Descriptor.standardInput.isTerminal) else {
                throw arguments.misuse("give either URLs, --ndef or --input")
            }
            guard !arguments.has(.job) || (arguments[.input] ?? "-" != "-" && arguments.outputPath != nil) else {
                throw arguments.misuse("--job needs an --input file and an --output file")
            }
            let format = try arguments.verdictFormat()
            let totals: Totals
            do {
                if let source {
                    totals = try arguments.verify(inputAt: source, as: format)
                } else {
                    try arguments.check(.input, isNeededBy: .urlColumn, .keep)
                    totals = try arguments.verify(messages: messages, as: format)
                }
            } catch let failure as DeliveryFailure {
                // A dry run has spent nothing, so it has lost no tap.
                throw arguments.has(.audit) ? failure.cause : failure.error
            }
            if arguments.has(.audit) { arguments.console.note("This was a dry run: no tap was spent.") }
            return totals.areAllValid ? 0 : 1
        })
}

extension Arguments {
    fileprivate var outputPath: String? { self[.output]?.unlessStandardOutput }

    fileprivate func verdictFormat() throws(NTAGError) -> VerdictText.Format {
        let named: VerdictText.Format? = try choice(.format, among: ["text": .text, "json": .json, "csv": .csv])
        guard !has(.json) || named ?? .json == .json else {
            throw misuse("--json and that --format exclude each other")
        }
        return named ?? (has(.json) ? .json : .text)
    }

    /// Verifies the operands, if there are no messages.
    fileprivate func verify(messages: [[UInt8]], as format: VerdictText.Format) throws -> Totals {
        let checker = try verification().checker()
        var text = VerdictText(format)
        let output = try openOutput()
        try begin(output, with: text.header)
        let verdicts =
            try messages.isEmpty ? checker.check(operands.map(\.trimmedOfSpace)) : checker.check(messages: messages)
        let isNumbered = format != .text || verdicts.count > 1
        let lines = text.lines(verdicts, numbers: verdicts.indices.map { isNumbered ? $0 + 1 : 0 }[...])
        try output.deliver(lines, of: verdicts, as: format)
        return Totals(verdicts)
    }

    /// Everything is opened before the first counter is spent, and the input is known to be usable before the output is
    /// emptied.
    fileprivate func verify(inputAt source: String, as format: VerdictText.Format) throws -> Totals {
        let file = try source == "-" ? .standardInput : openFile(source, flags: O_RDONLY)
        let setup = try verification()
        var options = try InputOptions(
            templates: setup.profile.sets.compactMap(\.template), columns: all(.urlColumn),
            kept: all(.keep).flatMap { $0.split(separator: ",", omittingEmptySubsequences: false) }
                .map { String($0).trimmedOfSpace },
            path: source)
        options.isDryRun = has(.audit)
        let registry = try setup.checker().registry
        let spelling = VerdictText(format, keeping: options.kept)
        let output = try openOutput(input: file)
        let input = try TapInput(
            file, options: options, batchSize: VerificationJob.firstBatchSize(hasRegistry: registry != nil),
            notices: TapInput.Notices(note: console.note, warn: console.warn))

        var journal: JobJournal?
        if let name = self[.job], let path = outputPath, let registry {
            if !has(.audit) {
                journal = try JobJournal(
                    name: name, input: file, choices: input.identity, output: output, outputPath: path,
                    spelling: spelling, registry: registry, sealer: setup.profile.verifierSealer)
            } else if try registry.checkpoint(ofJob: name) != nil {
                throw NTAGError(
                    .jobMismatch, "job \(name) has spent taps, and a dry run could overwrite their verdicts",
                    hint: "give the dry run another --job and another --output")
            }
            if let journal, journal.lastLine > 0 {
                console.note(
                    journal.isFinished
                        ? "Job \(name) had already finished, so nothing is checked again."
                        : "Job \(name) goes on after line \(journal.lastLine).")
            }
        }
        if journal == nil { try begin(output, with: spelling.header) }

        let job = VerificationJob(
            input: input, output: output, spelling: spelling, groupSize: registry?.groupSize, journal: journal)
        let showsProgress = !output.isTerminal
        let totals = try job.run(makeChecker: setup.checker) {
            if showsProgress { console.live("\($0.all) checked: \($0)") }
        }
        if let registry { try job.finish(in: registry) }
        // Silence from an empty pipe must not look like a valid tap.
        guard totals.all > 0 || has(.input) else { throw misuse("give either URLs or --input") }
        if job.passedOver > 0 { console.note("Lines of the log that hold no tap: \(job.passedOver).") }
        console.note(totals.all == 0 ? "The input holds no URL." : "\(totals.all) checked: \(totals)")
        return totals
    }

    private func verification() throws -> Verification {
        var setup = try Verification(self)
        try setup.checkHasRegistry()
        if has(.audit) || has(.noReplayCheck) { setup.dryRun = DryRunCounters(checksReplays: !has(.noReplayCheck)) }
        return setup
    }

    /// What the file holds stays until `begin`. A job reads it, to see that it is its own.
    private func openOutput(input: Descriptor? = nil) throws -> Descriptor {
        guard let path = outputPath else { return .standardOutput }
        try checkMayOverwrite(path, input: input)
        return try openFile(path, flags: O_CREAT | (has(.job) ? O_RDWR : O_WRONLY))
    }

    private func begin(_ output: Descriptor, with header: [UInt8]) throws(NTAGError) {
        guard outputPath == nil || !output.isRegularFile || ftruncate(output.number, 0) == 0 else {
            throw .outputFailed(SystemError())
        }
        try output.deliver(header)
    }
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
