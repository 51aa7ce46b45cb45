import NTAG424Emulator
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct InspectionTests {
    @Test func infoRebuildsTheTemplateWarnsAndShowsNoTap() async throws {
        let template = "https://{mac_start}a.co/é?u={uid}x{ctr}&e={enc:32}&c={mac}#end"
        let user = try await User.initialized("--template", template)
        #expect(try await user.json("info", user.card())["warnings"]?.contains("freely writable") == true)
        let uid = try #require(try await user.json("program", user.card())["uid"])
        let info = try await user.json("info", user.card())
        #expect(info["template"] == template)
        #expect(info["warnings"]?.contains("anyone") == false)
        #expect(info["mode"] == nil)
        #expect(try await user.json("info", user.card(), "--probe")["mode"] == "aes")
        #expect(!info.out.contains("u=\(uid)"))
        let careless = try SoftwareTag().with { $0.set(try CardLayout(URLTemplate("x:?u={uid}&c={mac}"))) }
        let (wire, expected) = (Wire(careless), ["software tag", "replay", "version 00", "made with the factory key"])
        #expect(try await zip(wire.host.info().warnings, expected).map { $0.contains($1) } == [true, true, true, true])
        #expect(wire.writes.isEmpty)
        #expect(wire.failedAuthentications == 0)
    }

    @Test func rawCommandsShareOneConnectionAndAreExplained() async throws {
        let user = User()
        let result = try await user.json(
            "apdu", user.card(), "00A4040007D276000085010100", "90:F5:00:00:01:09:00", "90 64 00 00 01 01 00")
        #expect(result.column("response") == ["9000", "91F0", "009100"])
        #expect(result.status == 1)
        #expect(result.column("meaning") == ["success", "there is no such file or application", "success"])
    }

    @Test func aTranscriptHoldsWhatTheTraceDoesAndReplacesNothingElse() async throws {
        let user = try await User.initialized()
        let traced = try await user.run("program", user.card(), "--trace", "--record", user.scratch["log"])
        let exchanges = { (text: String) in text.split(separator: "\n").filter { "<>".contains($0.first!) } }
        #expect(try exchanges(user.scratch.text("log")) == exchanges(traced.err))
        #expect(exchanges(traced.err).count > 30)
        #expect(try user.scratch.permissions("log") == 0o600)
        #expect(try user.scratch.text("log").contains("withheld"))
        try await user.run("file", "counter", user.card(), "--record", user.scratch["log"])
        #expect(try user.scratch.text("log").contains("# access_denied"))
        for kept in ["card", "dir/master.key"] {
            try await user.json("info", user.card(), "--record", user.scratch[kept]).expectFailure("usage", exit: 2)
        }
        try await user.json("info", user.card(), "--record", "/dev/full").expectFailure("output_failed", exit: 3)
    }
}
