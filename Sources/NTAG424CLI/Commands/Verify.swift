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
    fileprivate static let preview: Option = Option("dry-run", help: "Give the same verdicts, and spend no tap")
    fileprivate static let audit: Option = Option(
        "no-replay-check", help: "Audit: look cards up if there is a registry, and spend or call replayed no tap")
    fileprivate static let job: Option = Option(
        "job", "NAME", help: "Name the job, so that it refuses any other --input or --output")
}

extension Command {
    static let verify: Command = Command(
        name: "verify", operands: "[URL…]", operandCount: 0...Int.max,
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
            let format = try arguments.verdictFormat()
            let isSuccess: Bool
            do {
                if let source {
                    isSuccess = try arguments.verify(inputAt: source, as: format)
                } else {
                    try arguments.check(.input, isNeededBy: .urlColumn, .keep)
                    isSuccess = try arguments.verify(messages: messages, as: format)
                }
            } catch let failure as DeliveryFailure {
                throw arguments.spendsNothing ? failure.cause : failure.error
            }
            if arguments.has(.preview) { arguments.console.note("This was a dry run: no tap was spent.") }
            return isSuccess ? 0 : 1
        })
}

extension Arguments {
    fileprivate var outputPath: String? { self[.output]?.unlessStandardOutput }

    /// Such a run loses no tap if its verdicts cannot be written.
    fileprivate var spendsNothing: Bool { has(.preview) || has(.audit) }

    fileprivate func verdictFormat() throws(NTAGError) -> VerdictText.Format {
        let named: VerdictText.Format? = try choice(.format, among: ["text": .text, "json": .json, "csv": .csv])
        guard !has(.json) || named ?? .json == .json else {
            throw misuse("--json and that --format exclude each other")
        }
        return named ?? (has(.json) ? .json : .text)
    }

    /// Verifies the operands, if there are no messages.
    ///
    /// - Returns: Whether all are valid.
    fileprivate func verify(messages: [[UInt8]], as format: VerdictText.Format) throws -> Bool {
        let checker = try verification().checker()
        var text = VerdictText(format)
        let outputFile = try openOutput()
        let output = outputFile?.descriptor ?? .standardOutput
        try clear(outputFile)
        try output.deliver(text.header)
        let verdicts =
            try messages.isEmpty ? checker.check(operands.map(\.trimmedOfSpace)) : checker.check(messages: messages)
        let isNumbered = format != .text || verdicts.count > 1
        let lines = text.lines(verdicts, numbers: verdicts.indices.map { isNumbered ? $0 + 1 : 0 }[...])
        try output.deliver(lines, of: verdicts, as: format)
        return Totals(verdicts).areAllValid
    }

    /// Everything is opened before the first counter is spent, and the input is known to be usable before the output is
    /// emptied.
    ///
    /// - Returns: Whether all verdicts are valid, and a pipe has given at least one.
    fileprivate func verify(inputAt source: String, as format: VerdictText.Format) throws -> Bool {
        let file = try source == "-" ? .standardInput : Descriptor(userPath: source, flags: O_RDONLY)
        let isNamedFile = source != "-" && file.isRegularFile
        let setup = try verification()
        var options = try InputOptions(
            templates: setup.profile.sets.compactMap(\.template), columns: all(.urlColumn),
            kept: all(.keep).flatMap { $0.split(separator: ",", omittingEmptySubsequences: false) }
                .map { String($0).trimmedOfSpace },
            path: source)
        options.isDryRun = has(.preview)
        let registry = try setup.checker().registry
        let spelling = VerdictText(format, keeping: options.kept)
        let outputFile = try openOutput(input: file)
        let output = outputFile?.descriptor ?? .standardOutput
        let input: TapInput
        var journal: JobJournal?
        do {
            input = try TapInput(
                file, options: options, batchSize: VerificationJob.firstBatchSize(hasRegistry: registry != nil),
                notices: TapInput.Notices(note: console.note, warn: console.warn))
            // A run that spends nothing is no job, but must not replace the verdicts of one.
            let mayBeJob = isNamedFile && output.isRegularFile && (setup.dryRun == nil || outputFile?.isNew == false)
            if let registry, let outputFile, has(.job) || mayBeJob {
                let job = try JobIdentity(
                    name: self[.job], input: file, choices: input.identity, output: outputFile, format: format)
                if setup.dryRun == nil {
                    journal = try openJournal(
                        of: job, header: spelling.header, outputFile, registry, setup.profile.verifierSealer)
                } else {
                    try job.checkHasNotBegun(in: registry)
                }
            }
        } catch {
            outputFile?.removeIfUnused()
            throw error
        }
        if journal == nil {
            try clear(outputFile)
            try output.deliver(spelling.header)
        }

        let job = VerificationJob(
            input: input, output: output, spelling: spelling, groupSize: registry?.groupSize, journal: journal)
        let showsProgress = !output.isTerminal
        let totals = try job.run(makeChecker: setup.checker) {
            if showsProgress { console.live("\($0.all) checked: \($0)") }
        }
        if let registry { try job.finish(in: registry) }
        if job.passedOver > 0 { console.note("Lines of the log that hold no tap: \(job.passedOver).") }
        console.note(totals.all == 0 ? "The input holds no URL." : "\(totals.all) checked: \(totals)")
        // A night's file may hold no tap. A pipe's silence may be that of a blank card, or of a program that has failed.
        return totals.areAllValid && (totals.all > 0 || isNamedFile)
    }

    private func verification() throws -> Verification {
        var setup = try Verification(self)
        try setup.checkHasRegistry()
        if spendsNothing { setup.dryRun = DryRunCounters(checksReplays: !has(.audit)) }
        return setup
    }

    /// Nil for stdout.
    private func openOutput(input: Descriptor? = nil) throws -> VerdictFile? {
        guard let path = outputPath else { return nil }
        try checkMayOverwrite(path, input: input)
        return try VerdictFile(path: path)
    }

    private func clear(_ output: VerdictFile?) throws(NTAGError) {
        if let copy = try output?.clear() { console.note("What the output held before is kept in \(copy).") }
    }

    private func openJournal(
        of job: JobIdentity, header: [UInt8], _ output: VerdictFile, _ registry: Registry, _ sealer: Sealer
    ) throws(NTAGError) -> JobJournal {
        if let journal = try JobJournal(resuming: job, output: output, registry: registry, sealer: sealer) {
            console.note(
                journal.isFinished
                    ? "This job had already finished, so its verdicts stand, and nothing is checked again."
                    : "This job goes on after line \(journal.lastLine).")
            return journal
        }
        if let line = try JobJournal.completeOutput(output, before: job, registry: registry, sealer: sealer) {
            console.warn(
                "the last run into this output was cut short, and checked no tap after line \(line) of its input")
        }
        try clear(output)
        return try JobJournal(starting: job, header: header, output: output, registry: registry, sealer: sealer)
    }
}
