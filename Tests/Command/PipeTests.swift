import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// `emulate --pipe`, as the author of another programmer uses it.
@Suite(.timeLimit(.minutes(30))) struct PipeTests {
    private static let select = "00A4040007D276000085010100"
    /// Writes the byte AB to the start of the NDEF file, in its second APDU.
    private static let writing = "\(select)\n908D00000802000000010000AB00\n90640000010000\n"

    private let user = User()

    private func emulate(_ input: String, _ options: String...) async throws -> Child.Result {
        let words = ["emulate", user.scratch["card"], "--pipe"] + options
        return try await user.start(words, input: user.scratch.write("in", input)).wait()
    }

    @Test func linesAsPeopleTypeThemGetOneReplyEach() async throws {
        let input =
            "\u{FEFF}# who is it\r\nff ca 00 00 00\r\n\r\n  \t\n 00 a4 04 00 07 d2760000850101 00 \n90:64:00:00:01:00:00"
        let result = try await emulate(input, "--uid", "04A1B2C3D4E580")
        #expect(result.out == "04A1B2C3D4E5809000\n9000\n009100\n")
        #expect(result.err == "")
        #expect(result.status == 0)
    }

    @Test func eachReplyComesBeforeTheNextCommandIsSent() async throws {
        let script = """
            coproc card { '\(User.binary)' emulate '\(user.scratch["card"])' --pipe; }
            for apdu in 9060000000 90AF000000; do
                echo $apdu >&"${card[1]}"; read -r -t 100 reply <&"${card[0]}"; echo "$reply"
            done
            """
        #expect(try await Child(["bash", "-ec", script]).wait().out == "0404023000110591AF\n0404020102110591AF\n")
    }

    @Test func aRefusalIsExplainedAndTheRunGoesOn() async throws {
        let input = "90F50000010200\nFF00000000\n\(Self.select)\n"
        let result = try await emulate(input)
        #expect(result.out == "919D\n6A81\n9000\n")
        #expect(result.err.contains("APDU 1 (GetFileSettings) is refused with 919D: the application is not selected"))
        #expect(result.err.contains("line 2 is refused with 6A81"))
        #expect(result.status == 0)
        let json = try await emulate(input, "--json")
        #expect(json.column("status") == ["refused", "refused", "ok"])
        #expect(json.column("response") == ["919D", "6A81", "9000"])
        #expect(json.column("reason").map { $0 != nil } == [true, true, false])
    }

    @Test(arguments: [false, true])
    func theCardLeavesBeforeOrAfterACommandTakesEffect(losesReply: Bool) async throws {
        let result =
            try await losesReply
            ? emulate(Self.writing, "--leave-at", "2", "--lose-reply") : emulate(Self.writing, "--leave-at", "2")
        #expect(result.out == "9000\n")
        #expect(result.err.contains("APDU 2 (WriteData)"))
        #expect(result.status == 1)
        #expect(
            try await emulate("\(Self.select)\n00B0840001\n").out == (losesReply ? "9000\nAB9000\n" : "9000\n009000\n"))
    }

    @Test func aCardThatNeverReachesItsAPDUStays() async throws {
        let result = try await emulate(Self.writing, "--leave-at", "4")
        #expect(result.out == "9000\n9100\n009100\n")
        #expect(result.status == 0)
    }

    @Test(arguments: [
        ("C0FFEE1", "line 3 is not an even number of hex digits"), ("key=C0FFEE", "line 3 is not an even number"),
        (String(repeating: "C0FFEE", count: 700), "line 3 is longer than 4096 bytes"),
    ])
    func aBadLineEndsTheRunAndIsNotRepeated(line: String, cause: String) async throws {
        let result = try await emulate("\(Self.select)\r\n\r\n\(line)\r\n\(Self.select)\r\n")
        #expect(result.out == "9000\n")
        #expect(result.err.contains(cause))
        #expect(!result.err.contains("C0FFEE"))
        #expect(result.status == 2)
    }

    @Test func aLineWithoutAnEndIsRefusedInLittleMemory() async throws {
        try await user.capped("yes 00 | tr -d '\\n' | ntag424 emulate card --pipe").expectFailure("bad_file", exit: 2)
    }

    @Test(arguments: [
        ["--pipe", "--offline"], ["--pipe", "--vpcd", "127.0.0.1:1"], ["--pipe", "--lose-reply"],
        ["--pipe", "--leave-at", "0"], ["--offline", "--leave-at", "1"],
    ])
    func optionsThatCannotBeObeyedAreRefused(options: [String]) async throws {
        try await user.start(["emulate", user.scratch["card"], "--json"] + options).wait().expectFailure(
            "usage", exit: 2)
        #expect(throws: (any Error).self) { try user.scratch.read("card") }
    }
}
