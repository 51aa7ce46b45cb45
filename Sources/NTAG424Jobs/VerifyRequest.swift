@_exported public import NTAG424
internal import NTAG424Tables

/// Verifies URLs, messages, a file or a pipe, and writes the verdicts to stdout or to a file.
///
/// Everything is opened before the first counter is spent, and the input is known to be usable before the output is emptied.
public struct VerifyRequest {
    /// How the verdicts are written.
    public var format: VerdictFormat = .text
    /// Nil for stdout.
    public var outputPath: String?
    /// The input's names for `url` or a parameter, each as FIELD=NAME.
    public var columns: [String] = []
    /// The input's columns that each verdict repeats.
    public var kept: [String] = []
    /// Binds a job to one input and one output. Without it, a job is known by its output.
    public var jobName: String?
    /// Whether an input may ask for a dry run, as a saved body of `POST /v1/verify` can. Set it only if the checker makes one.
    public var isDryRun: Bool = false

    private let notices: Notices
    private let makeChecker: @Sendable () throws -> TapChecker
    private let isNeeded: (_ path: String) throws -> Bool

    /// - Parameters:
    ///   - notices: Hear how the input is read, and how a job goes on.
    ///   - makeChecker: Called once for each thread.
    ///   - isNeeded: Whether a file must not become the output, as `Deployment.needsFile(at:)` tells. The input never does.
    public init(
        notices: Notices = .ignored, makeChecker: @escaping @Sendable () throws -> TapChecker,
        isNeeded: @escaping (_ path: String) throws -> Bool
    ) {
        self.notices = notices
        self.makeChecker = makeChecker
        self.isNeeded = isNeeded
    }

    /// For a few taps, which `check` gives their verdicts.
    ///
    /// - Returns: Whether all are valid.
    public func run(_ check: (TapChecker) throws -> [Verdict]) throws -> Bool {
        let checker = try makeChecker()
        var text = VerdictText(format)
        let outputFile = try openOutput(input: nil)
        let output = outputFile?.descriptor ?? .standardOutput
        try clear(outputFile)
        try output.writeAll(header(of: text))
        let verdicts = try check(checker)
        let isNumbered = format != .text || verdicts.count > 1
        let lines = text.lines(verdicts, numbers: verdicts.indices.map { isNumbered ? $0 + 1 : 0 }[...])
        do { try output.deliver(lines, of: verdicts, as: format) } catch { throw error.reported(for: checker) }
        return Totals(verdicts).areAllValid
    }

    /// For a file, or stdin for `-`. From a file to a file it is a job, which a second run resumes.
    ///
    /// - Parameter progress: Gets a line about the totals so far, unless the verdicts go to a terminal.
    /// - Returns: Whether all verdicts are valid, and a pipe has given at least one.
    public func run(inputAt source: String, progress: @Sendable (String) -> Void = { _ in }) throws -> Bool {
        let file = try source == "-" ? .standardInput : Descriptor(path: source)
        let isNamedFile = source != "-" && file.isRegularFile
        let checker = try makeChecker()
        var options = try InputOptions(
            templates: checker.profile.sets.compactMap(\.template), columns: columns, kept: kept, path: source)
        options.isDryRun = isDryRun && !checker.settling.spends
        let spelling = VerdictText(format, keeping: options.kept)
        let outputFile = try openOutput(input: file)
        let output = outputFile?.descriptor ?? .standardOutput
        let input: TapInput
        var journal: JobJournal?
        do {
            let batchSize = VerificationJob.firstBatchSize(hasRegistry: checker.registry != nil)
            input = try TapInput(file, options: options, batchSize: batchSize, notices: notices)
            // A run that spends nothing is no job, but must not replace the verdicts of one.
            let mayBeJob =
                isNamedFile && output.isRegularFile && (checker.settling.spends || outputFile?.isNew == false)
            if let registry = checker.registry, let outputFile, jobName != nil || mayBeJob {
                let job = try JobIdentity(
                    name: jobName, input: file, choices: input.identity, output: outputFile, format: format)
                if checker.settling.spends {
                    journal = try openJournal(
                        of: job, header: header(of: spelling), outputFile, registry, checker.profile.sealer)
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
            try output.writeAll(header(of: spelling))
        }

        let job = VerificationJob(
            input: input, output: output, spelling: spelling, groupSize: checker.registry?.groupSize, journal: journal)
        let showsProgress = !output.isTerminal
        let totals: Totals
        do {
            totals = try job.run(makeChecker: makeChecker) { if showsProgress { progress("\($0.all) checked: \($0)") } }
        } catch {
            throw error.reported(for: checker)
        }
        if let registry = checker.registry { try job.finish(in: registry) }
        if job.passedOver > 0 { notices.note("Lines that hold no tap: \(job.passedOver).") }
        notices.note(totals.all == 0 ? "The input holds no URL." : "\(totals.all) checked: \(totals)")
        // A night's file may hold no tap. A pipe's silence may be that of a blank card, or of a program that has failed.
        return totals.areAllValid && (totals.all > 0 || isNamedFile)
    }

    /// A CSV file may be opened in a spreadsheet. Stdout goes to a program, which would not expect the mark.
    private func header(of text: VerdictText) -> [UInt8] {
        (format == .csv && outputPath != nil ? CSV.byteOrderMark : []) + text.header
    }

    /// Nil for stdout.
    private func openOutput(input: Descriptor?) throws -> VerdictFile? {
        guard let outputPath else { return nil }
        guard input?.isFile(at: outputPath) != true, try !isNeeded(outputPath) else {
            throw NTAGError.wouldOverwrite(outputPath)
        }
        return try VerdictFile(path: outputPath)
    }

    private func clear(_ output: VerdictFile?) throws(NTAGError) {
        if let copy = try output?.clear() { notices.note("What the output held before is kept in \(copy).") }
    }

    private func openJournal(
        of job: JobIdentity, header: [UInt8], _ output: VerdictFile, _ registry: Registry, _ sealer: Sealer
    ) throws(NTAGError) -> JobJournal {
        if let journal = try JobJournal(resuming: job, output: output, registry: registry, sealer: sealer) {
            notices.note(
                journal.isFinished
                    ? "This job had already finished, so its verdicts stand, and nothing is checked again."
                    : "This job goes on after line \(journal.lastLine).")
            return journal
        }
        if let line = try JobJournal.completeOutput(output, before: job, registry: registry, sealer: sealer) {
            notices.warn(
                "the last run into this output was cut short, and checked no tap after line \(line) of its input")
        }
        try clear(output)
        return try JobJournal(starting: job, header: header, output: output, registry: registry, sealer: sealer)
    }
}

extension DeliveryFailure {
    /// A run that spends nothing loses no tap if its verdicts cannot be written.
    fileprivate func reported(for checker: TapChecker) -> NTAGError { checker.settling.spends ? error : cause }
}
