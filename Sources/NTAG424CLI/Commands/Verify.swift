import NTAG424IO
import NTAG424Profile

extension Option {
    fileprivate static let input: Option = Option(
        "input", "FILE", help: "Read a URL a line from FILE, or from stdin for -")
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
        options: [.input, .output] + Option.store + Option.profile, example: "ntag424 verify --input taps.txt --json",
        action: .run { try VerifyJob($0).run() })
}

private struct VerifyJob {
    private let arguments: Arguments
    /// Nil when the URLs are operands.
    private let input: Descriptor?
    private let output: Descriptor
    private let checker: TapChecker

    /// Everything is opened before the first counter is spent.
    init(_ arguments: Arguments) throws {
        self.arguments = arguments
        let isPiped: Bool = arguments.operands.isEmpty && !Descriptor.standardInput.isTerminal
        let source: String? = arguments[.input] ?? (isPiped ? "-" : nil)
        guard (source == nil) != arguments.operands.isEmpty else {
            throw arguments.misuse("give either URLs or --input")
        }
        input = try source.map { path in
            path == "-" ? .standardInput : try Self.open(path, flags: O_RDONLY)
        }
        let (profile, registry): (Profile, Registry?) = try arguments.verification()
        checker = profile.checker(registry: registry)
        if let path: String = arguments[.output], path != "-" {
            try arguments.checkMayOverwrite(path, input: input)
            output = try Self.open(path, flags: O_WRONLY | O_CREAT | O_TRUNC)
        } else {
            output = .standardOutput
        }
    }

    func run() throws(NTAGError) -> Int32 {
        var totals: [TapStatus: Int] = [:]
        if let input {
            var reader: LineReader = LineReader(input, lengthLimit: TapVerifier.lengthLimit)
            while let batch: LineReader.Batch = try next(from: &reader) {
                try deliver(checker.check(batch.lines, of: batch.text), lines: batch.numbers, totals: &totals)
            }
            // Silence from an empty pipe must not look like a valid tap.
            guard !totals.isEmpty || arguments.has(.input) else {
                throw arguments.misuse("give either URLs or --input")
            }
            let counts: [String] = TapStatus.allCases.compactMap { status in
                totals[status].map { "\($0) \(status.rawValue)" }
            }
            arguments.console.note(counts.isEmpty ? "The input holds no URL." : counts.joined(separator: ", "))
        } else {
            let urls: [String] = arguments.operands.map { String(utf8: Array($0.utf8).trimmed) }
            try deliver(checker.check(urls), lines: Array(1...urls.count), totals: &totals)
        }
        return totals.keys.allSatisfy { $0 == .valid } ? 0 : 1
    }

    private func deliver(_ verdicts: [Verdict], lines: [Int], totals: inout [TapStatus: Int]) throws(NTAGError) {
        var text: [UInt8] = []
        for (line, verdict): (Int, Verdict) in zip(lines, verdicts) {
            totals[verdict.status, default: 0] += 1
            let number: String = input == nil && verdicts.count == 1 ? "" : "\(line): "
            text += (arguments.has(.json) ? verdict.json(line: line).text : number + verdict.text).utf8
            text.append(0x0A)
        }
        try Console.write(text, to: output)
    }

    private func next(from reader: inout LineReader) throws(NTAGError) -> LineReader.Batch? {
        do {
            return try reader.next()
        } catch {
            throw NTAGError(.badFile, "cannot read the input: \(error)", hint: "give --input a file of URLs")
        }
    }

    private static func open(_ path: String, flags: Int32) throws(NTAGError) -> Descriptor {
        do {
            return try Descriptor(path: path, flags: flags)
        } catch {
            throw NTAGError(.badFile, "cannot open \(path): \(error)", hint: "check the path and its permissions")
        }
    }
}
