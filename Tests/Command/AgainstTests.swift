import Foundation
import FoundationXML
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

/// `vectors --against`, with lines of shell as the other implementation. scripts/check-oracle runs real verifiers.
@Suite(.timeLimit(.minutes(30))) struct AgainstTests {
    private static let genuine = #"{"valid":true,"uid":"04a1b2c3d4e580","counter":7}"#
    private static let refused = #"{"valid":false}"#
    private static let skip = #"{"skip":true}"#
    private static let file = """
        {"flags":[{"name":"f1","bug":"Bug <1>.","effect":"Effect 1."},{"name":"f2","bug":"Bug 2.","effect":"Effect 2."}],
        "cases":[
        {"id":"a","kind":"sun_url","flag":"f1","note":"good","input":{"url":"A"},
         "expected":{"valid":true,"uid":"04A1B2C3D4E580","counter":7,"tamper":null}},
        {"id":"b","kind":"sun_url","flag":"f2","optional":true,"input":{"url":"B"},"expected":{"valid":false}},
        {"id":"c","kind":"sun_url","flag":"f2","input":{"url":"C"},"expected":{"valid":false}}]}
        """

    private let user = User()

    /// A command that gives these answers in turn, and then exits.
    private func answering(_ answers: String...) -> String {
        answers.map { "read -r line; printf '%s\\n' '\($0)'" }.joined(separator: "; ")
    }

    @discardableResult
    private func run(_ command: String, _ options: String..., file: String = file) async throws -> Child.Result {
        try await user.start(["vectors", user.scratch.write("v.json", file), "--against", command] + options).wait()
    }

    private func totals(_ result: Child.Result) -> [String?] { ["passed", "failed", "skipped"].map { result[$0] } }

    private func error(_ result: Child.Result) throws -> JSON {
        try #require(result.lines.first { $0.field("status") == "error" }, "\(result.out)")
    }

    @Test func theCommandSeesOnlyIDKindAndInput() async throws {
        let result = try await run("tee '\(user.scratch["seen"])' | while read -r l; do echo '\(Self.skip)'; done")
        let lines = ["a", "b", "c"].map { #"{"id":"\#($0)","kind":"sun_url","input":{"url":"\#($0.uppercased())"}}"# }
        #expect(try user.scratch.text("seen") == lines.joined(separator: "\n") + "\n")
        #expect(result.out.hasSuffix("0 passed, 0 failed, 3 skipped\n"))
        #expect(result.err.contains("skipped every case"))
        #expect(result.status == 1)
    }

    @Test(arguments: [refused, #"{"valid":false,"uid":null,"counter":null,"skip":false,"why":"MAC"}"#, refused + "\r"])
    func rightAnswersPassInAnySpelling(refusal: String) async throws {
        let result = try await run(answering(Self.genuine, refusal, refusal), "--json")
        #expect(totals(result) == ["3", "0", "0"])
        #expect(result.status == 0)
    }

    @Test func anOptionalCaseNeverFails() async throws {
        let result = try await run(answering(Self.genuine, Self.genuine, Self.skip), "--json")
        #expect(result.column("status") == ["passed", "passed", "skipped", nil])
        #expect(
            try await run(answering(Self.genuine, Self.genuine, Self.skip)).out
                .contains("2 of 3 cases pass (1 of them optional, with another answer), 1 skipped"))
        #expect(result.lines[1].field("difference") == #""valid": expected false, got true"#)
        #expect(result.status == 0)
    }

    @Test(arguments: [
        (#"{"valid":false}"#, #""valid": expected true, got false"#),
        (#"{"uid":"04A1B2C3D4E580","counter":7}"#, #""valid": expected true, got nothing"#),
        (#"{"valid":"true"}"#, #""valid": expected true, got "true""#),
        (
            #"{"valid":true,"uid":"4A1B2C3D4E580","counter":8}"#,
            #""counter": expected 7, got 8; "uid": expected "04A1B2C3D4E580", got "4A1B2C3D4E580""#
        ),
    ])
    func aMismatchShowsBothValuesAndItsFlag(answer: String, reason: String) async throws {
        let result = try await run(answering(answer, Self.refused, Self.refused))
        let lines = [
            "FAILED a (f1, good): \(reason)", "\(user.scratch["v.json"]): 2 of 3 cases pass", "f1: 1 of 1 cases fail",
            "  Bug <1>.", "  Effect 1.", "2 passed, 1 failed, 0 skipped", "",
        ]
        #expect(result.out == lines.joined(separator: "\n"))
        #expect(result.status == 1)
    }

    @Test func theReportHasFlagsAndSkippedCases() async throws {
        try await run(answering(Self.refused, Self.genuine, Self.skip), "--junit", user.scratch["report.xml"])
        let report = try XMLDocument(data: Data(user.scratch.read("report.xml")))
        let values = { try report.nodes(forXPath: $0).map(\.stringValue) }
        #expect(try values("//testcase[skipped]/@name") == ["c"])
        #expect(try values("//testsuite/@skipped") == ["1"])
        #expect(try values("//failure/@type") == ["f1"])
        #expect(try values("//failure") == ["f1, good: \"valid\": expected true, got false\nBug <1>.\nEffect 1."])
    }

    @Test func aVerifierThatAcceptsAllIsToldOfItsBugs() async throws {
        let result = try await user.json("vectors", "--against", #"yes '{"valid":true}'"#)
        #expect(result.lines.contains { $0.field("flag") == "mac-empty" && $0["effect"] != nil })
        #expect(!result.column("status").contains("error"))
        #expect(result.status == 1)
    }

    @Test func aKeyInAUsersFileIsNeverShown() async throws {
        let (key, other) = (String(repeating: "A7", count: 16), String(repeating: "B8", count: 16))
        let file = """
            {"cases":[{"kind":"an10922_aes128","input":{"master":"\(User.master)","diversification_input":"01"},
            "expected":{"key":"\(key)"}}]}
            """
        let theirs = try await run(answering(#"{"key":"\#(other)"}"#), "--json", file: file)
        let ours = try await user.json("vectors", user.scratch["v.json"])
        let withheld = "(withheld, as it may be a key)"
        for result in [theirs, ours] {
            #expect(result.lines[0].field("reason") == "\"key\": expected \(withheld), got \(withheld)")
        }
        let published = try await user.json(
            "vectors", "\(repository)/Fixtures/an10922.json", "--against", #"yes '{"key":"\#(other)"}'"#)
        #expect(published.lines[0].field("reason")?.hasSuffix("got \"\(other)\"") == true)
    }

    @Test(arguments: [
        ("no-such-command", "exited with 127"), ("kill -SEGV $$", "died of signal 11"),
        ("exec >&-; exec sleep 600", "closed its stdout"), ("echo starting; cat", "no JSON object"),
        ("echo '[]'; cat", "no JSON object"), ("cat /dev/zero", "more than 1 MiB"),
    ])
    func aCommandThatBreaksDownFailsTheRest(command: String, cause: String) async throws {
        let result = try await run(answering(Self.genuine) + "; " + command, "--json")
        #expect(try error(result).field("code") == "no_answer")
        #expect(try error(result).field("message")?.hasSuffix("\(cause) when it was asked case b") == true)
        #expect(totals(result) == ["1", "1", "1"])
        #expect(!result.out.contains("Bug 2."))
        #expect(result.status == 1)
    }

    @Test func aCommandThatNeitherReadsNorAnswersRunsOutOfTime() async throws {
        let file = Self.file.replacing(#""url":"A""#, with: #""url":"\#(String(repeating: "A", count: 200_000))""#)
        let result = try await run("sleep 600", "--json", "--timeout", "0.2", file: file)
        #expect(try error(result).field("message")?.contains("no answer within 0.2 seconds") == true)
        #expect(try error(result).field("hint")?.contains("flush") == true)
        #expect(result.status == 1)
    }

    @Test(arguments: [false, true])
    func noChildIsLeftBehind(isInterrupted: Bool) async throws {
        let answers = isInterrupted ? "" : answering(Self.genuine, Self.refused, Self.refused) + "; "
        let command = "sleep 600 & echo $! >'\(user.scratch["pid"])'; \(answers)wait"
        let child = try user.start(["vectors", user.scratch.write("v.json", Self.file), "--against", command])
        try await eventually { (try? user.scratch.text("pid"))?.hasSuffix("\n") == true }
        if isInterrupted { child.send(SIGINT) }
        #expect(await child.wait().status == (isInterrupted ? 1 : 0))
        let path = try "/proc/\(user.scratch.text("pid").trimmed)/cmdline"
        try await eventually { ((try? Files.readText(path)) ?? []).isEmpty }
    }

    @Test func badOptionsAndFlagsAreRefused() async throws {
        try await user.json("vectors", "--against", "cat", "--export", user.scratch["d"])
            .expectFailure("usage", exit: 2)
        try await run("cat", "--json", "--timeout", "soon").expectFailure("usage", exit: 2)
        try await run("cat", "--json", file: Self.file.replacing(#""bug":"Bug 2.","#, with: ""))
            .expectFailure("bad_file", exit: 2)
    }
}
