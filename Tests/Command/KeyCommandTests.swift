import Foundation
import NTAG424
import Testing

@testable import NTAG424TestSupport

/// `--master-key-command`.
@Suite(.timeLimit(.minutes(30))) struct KeyCommandTests {
    private let user = User()

    init() async throws {
        try user.scratch.write("command", "echo \(User.master)")
        let command = "echo >>'\(user.scratch["runs"])'; . '\(user.scratch["command"])'"
        try #require(try await user.json("init", "--url", Bench.base, "--master-key-command", command).status == 0)
    }

    @Test func itRunsOnceAProcessAndItsKeyIsNotSaved() async throws {
        #expect(try user.scratch.text("runs") == "\n")
        try await user.run("program", user.card())
        let input = try await user.scratch.write("in", user.tap())
        #expect(try await user.json("verify", "--input", input)["status"] == "valid")
        #expect(
            try await user.json("verify", user.tap(), "--dir", user.scratch["dir"], "--master-key", User.master).status
                == 0)
        #expect(try await user.json("keysets", "list").status == 0)
        #expect(try user.scratch.text("runs") == "\n\n\n")
        for name in try FileManager.default.contentsOfDirectory(atPath: user.scratch["dir"]) {
            #expect(try !user.scratch.text("dir/\(name)").uppercased().contains(User.master))
        }
    }

    @Test(arguments: [
        "printf '%s\\r\\n' \(User.master)", "printf ' %s' \(User.master.lowercased())",
        "printf '%s\\nlogin: cards\\n' \(User.master)", "echo \(User.master); sleep 2 &",
    ])
    func theKeyIsTheFirstLine(script: String) async throws {
        try user.scratch.write("command", script)
        #expect(try await user.json("program", user.card())["status"] == "programmed")
    }

    @Test(arguments: [
        ("echo 'the vault is sealed' >&2; exit 4", "exited with 4: the vault is sealed"),
        ("echo \(User.master); echo \(User.master) >&2; false", "exited with 1: (withheld)"),
        ("echo key=\(User.master) | sed 's/[0-9A-F][0-9A-F]/& /g' >&2; false", "exited with 1: key=(withheld)"),
        ("echo \(User.master)0", "printed no key"), ("true", "printed no key"), ("kill $$", "died of signal 15"),
        ("while echo \(User.master); do :; done", "printed more than"),
    ])
    func aFailureIsExitThreeWithItsMessage(script: String, cause: String) async throws {
        try user.scratch.write("command", script)
        let result = try await user.json("program", user.card())
        result.expectFailure("key_command_failed", exit: 3)
        #expect(result["message"]?.contains(cause) == true, "\(result.out)")
        #expect(!(result.out + result.err).contains(User.master))
    }

    @Test func aWrongKeyIsRefused() async throws {
        try user.scratch.write("command", "echo \(key(7).exposedHex())")
        let result = try await user.json("program", user.card())
        result.expectFailure("wrong_master_key", exit: 2)
        #expect(!(result.out + result.err).contains(key(7).exposedHex()))
    }

    @Test func aSetWhoseCommandFailsIsNotAdded() async throws {
        try await user.json("keysets", "add", "b", "--master-key-command", "false").expectFailure(
            "key_command_failed", exit: 3)
        #expect(try await user.json("keysets", "list").column("keyset") == ["default"])
    }
}
