import Foundation
import NTAG424IO
import Testing

@testable import NTAG424Jobs
@testable import NTAG424RegistryTests
@testable import NTAG424TestSupport

private let enrolling = ["--url", Bench.base, "--enroll"]

extension User {
    /// What the copies of the file `out` hold, oldest first.
    fileprivate func keptOutputs() throws -> [String] {
        try Files.names(in: scratch.path).filter { $0.hasPrefix("out.") }.sorted().map(scratch.text)
    }

    /// Verifies these lines from the file `in` into the file `out`.
    @discardableResult
    fileprivate func night(_ lines: [String], _ options: String...) async throws -> Child.Result {
        let input = try scratch.write("in", lines.map { $0 + "\n" }.joined())
        return try await start(["verify", "--input", input, "--output", scratch["out"]] + options).wait()
    }
}

extension Conformance {
    func noNightLosesItsVerdicts() async throws {
        let user = try await User.initialized(in: store, enrolling)
        var outputs: [String] = []
        for seed in 1...3 {
            let taps = try await user.simulated(seed, seed: seed)
            #expect(try await user.night(taps).status == 0)
            let output = try user.scratch.text("out")
            #expect(output.split(separator: "\n").map { $0.contains(": valid ") } == taps.map { _ in true })
            let retry = try await user.night(taps)
            #expect(retry.status == 0 && retry.err.contains("had already finished"))
            #expect(try user.scratch.text("out") == output)
            #expect(try user.keptOutputs() == outputs)
            outputs.append(output)
        }
    }

    func aDeadJobsVerdictsReachTheOutputAfterItsInputIsGone() async throws {
        var profile = bench.profile
        profile.enrolls = true
        let taps = try Bench.taps(cards: 2, each: 1)
        for (tap, writtenSize) in zip(taps, [0, 9]) {
            let input = try Descriptor(path: user.scratch.write("in", tap), flags: O_RDONLY)
            let output = try VerdictFile(path: user.scratch.write("out", ""))
            let (registry, sealer) = (bench.registry, profile.sealer)
            let identity = try JobIdentity(name: nil, input: input, choices: [], output: output, format: .json)
            let journal = try JobJournal(
                starting: identity, header: [], output: output, registry: registry, sealer: sealer)
            let reading = try TapInput(
                input, options: InputOptions(), batchSize: 10, notices: .init(note: { _ in }, warn: { _ in }))
            // The job is taken past its commit and never finished, and what it has written is cut.
            _ = try VerificationJob(
                input: reading, output: output.descriptor, spelling: VerdictText(.json), groupSize: 10, journal: journal
            ).run(
                makeChecker: { [profile, store, address] in profile.checker(registry: try store.open(address)) },
                progress: { _ in })
            let whole = try user.scratch.text("out")
            try #require(whole.contains(#""status":"valid""#))
            ftruncate(output.descriptor.number, off_t(writtenSize))
            flock(output.descriptor.number, LOCK_UN)

            let words = ["verify", "--input", try user.scratch.write("in", "junk")]
            let next = try await user.start(words + ["--output", user.scratch["out"]] + options).wait()
            #expect(next.err.contains("was cut short"), "\(next.out)\(next.err)")
            #expect(try user.keptOutputs().last == whole)
            #expect(try user.scratch.text("out").contains("malformed"))
            #expect(try registry.unfinishedJobNames() == [])
        }
    }
}

@Suite(.timeLimit(.minutes(30))) struct KeptVerdictTests {
    @Test func noOtherRunOverwritesVerdicts() async throws {
        let user = try await User.initialized(in: .sqlite, enrolling)
        let (taps, output) = (try await user.simulated(2, seed: 1), user.scratch["out"])
        try await user.night(taps)
        let valid = try user.scratch.text("out")
        chmod(output, 0o640)
        let runs = [
            [taps[0]], ["--input", "-"], ["--input", user.scratch["in"], "--job", "new"], [taps[0], "--dry-run"],
        ]
        for words in runs {
            try user.scratch.write("out", valid)
            let before = try user.keptOutputs()
            let result = try await user.start(["verify", "--output", output] + words, input: user.scratch["in"]).wait()
            #expect(result.err.contains("is kept in \(Files.resolved(output)).2"))
            #expect(try user.keptOutputs() == before + [valid])
            #expect(try user.scratch.text("out").contains("replayed"))
        }
        #expect(try user.scratch.permissions("out") == 0o640)
    }

    @Test func aJobWhoseVerdictsAreElsewhereIsRefused() async throws {
        let user = try await User.initialized(in: .sqlite, enrolling)
        let taps = try await user.simulated(2, seed: 1)
        try await user.night(taps, "--json")
        let valid = try user.scratch.text("out")
        try await user.night(taps, "--json", "--dry-run").expectFailure("job_mismatch", exit: 2)
        #expect(try user.scratch.text("out") == valid)
        try FileManager.default.moveItem(atPath: user.scratch["out"], toPath: user.scratch["archive"])
        try await user.night(taps, "--json").expectFailure("job_mismatch", exit: 2)
        #expect(!Files.exists(user.scratch["out"]))
        let anew = try await user.run("verify", "--input", user.scratch["in"], "--output", user.scratch["other"])
        #expect(anew.err.contains("2 checked: 2 replayed"))
        try user.scratch.write("out", valid)
        #expect(try await user.night(taps, "--json").status == 0)
    }

    @Test func aJobThatAcceptedNoTapStartsAgain() async throws {
        let user = try await User.initialized()
        let taps = try await user.simulated(2, seed: 1)
        #expect(try await user.night(taps).err.contains("2 unknown_card"))
        #expect(try await user.night(taps, "--enroll").err.contains("2 valid"))
        for _ in 0..<2 {
            try FileManager.default.removeItem(atPath: user.scratch["out"])
            #expect(try await user.night(["url"], "--format", "csv").status == 0)
            #expect(try user.scratch.text("out").hasPrefix("\u{FEFF}line,status"))
        }
    }

    @Test func twoRunsNeverShareAnOutput() async throws {
        let user = try await User.initialized(in: .sqlite, enrolling)
        let held = try Descriptor(path: user.scratch.write("out", "mine"), flags: O_RDONLY)
        flock(held.number, LOCK_EX)
        let tap = try await user.simulated(1, seed: 1)[0]
        try await user.json("verify", tap, "--output", user.scratch["out"]).expectFailure("job_mismatch", exit: 2)
        #expect(try user.scratch.text("out") == "mine")
        flock(held.number, LOCK_UN)
        #expect(try await user.night([tap]).status == 0)
    }

    @Test(arguments: ["--input -", "", "--input /dev/stdin", "--input - --output out"])
    func aBlankCardsSilenceIsNoSuccess(options: String) async throws {
        let user = try await User.initialized()
        let result = try await user.capped("'\(User.binary)' read \(user.card()) | ntag424 verify \(options)")
        #expect(result.status == 1 && result.err.contains("holds no URL"), "\(result.err)")
    }

    @Test(arguments: ["--help", "--dry-run", "--input=/dev/null", "-", "", "--"])
    func aCardsTextIsNoOptionAfterTwoDashes(text: String) async throws {
        let user = try await User.initialized(in: .sqlite, enrolling)
        let waiting = try user.scratch.write("in", await user.simulated(1, seed: 1)[0])
        for command in ["verify", "explain"] {
            let result = try await user.run(command, "--json", "--", text, input: waiting)
            #expect(result.status == 1 && result.column("status") == ["malformed"], "\(result.out)")
        }
    }

    /// `@` stands for the path and the query of a tap, and `M` for the method.
    @Test(arguments: [
        ("", #"::1 - - [01/Dec/2026:09:10:00 +0000] "M @ HTTP/1.1" 200 12"#), ("", "M @"), ("", "M @ 200 3.1 ms"),
        ("", #"{"request":{"method":"M","uri":"@","headers":{"Access-Control-Request-Method":["GET"]}}}"#),
        ("", #"{"request":"M @ HTTP/2.0","request_uri":"@","user_agent":"HEAD / HTTP/1.1"}"#),
        ("", #"{"verb":"M","path":"@"}"#), ("Method,URL", "M,@"), ("", "12:01,M,@"), ("time,request", "1,M @"),
        ("#Fields: cs-method cs-uri", "M @"),
    ])
    func aLookSpendsNoTap(header: String, row: String) async throws {
        let user = try await User.initialized(in: .sqlite, enrolling)
        let path = try await user.simulated(1, seed: 1)[0].replacing("lnurlw://card.example.com", with: "")
        let line = { (method: String) in
            row.replacing(/\bM\b/.wordBoundaryKind(.simple), with: method).replacing("@", with: path)
        }
        let looks = (header.isEmpty ? [] : [header]) + [line("HEAD"), line("OPTIONS")]
        #expect(try await user.night(looks).err.contains("The input holds no URL"))
        let result = try await user.night(looks + [line("GET")])
        #expect(result.err.contains("hold no tap: 2.\n1 checked: 1 valid\n"), "\(result.err)")
    }
}
