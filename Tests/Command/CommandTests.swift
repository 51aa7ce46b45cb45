import Foundation
import NTAG424Emulator
import NTAG424IO
import Testing

@testable import NTAG424CLI
@testable import NTAG424TestSupport

/// The command's contract, driven from outside on software tags.
@Suite(.timeLimit(.minutes(30))) struct CommandTests {
    private let zero = String(repeating: "0", count: 32)
    /// AN12196, table 6.
    private let published =
        "https://www.my424dna.com/?picc_data=FD91EC264309878BE6345CBE53BADF40&enc=CEE9A53E3E463EF1F459635736738962&cmac=ECC1E7F6C6C73BF6"

    @Test func aCardsWholeLife() async throws {
        let user = try await User.initialized()
        let programmed = try await user.json("program", user.card())
        let uid = try #require(programmed["uid"])
        #expect(programmed.status == 0)
        #expect(programmed["status"] == "programmed")
        #expect(programmed["generation"] == "0")
        #expect(try await user.json("verify", #require(programmed["url"]))["status"] == "replayed")
        #expect(try await user.json("program", user.card())["status"] == "already_programmed")
        #expect(try await user.json("info", user.card())["uid"] == uid)

        let url = try await user.tap()
        let verdict = try await user.json("verify", url)
        #expect(verdict.status == 0)
        #expect(
            verdict.out == #"{"line":1,"status":"valid","uid":"\#(uid)","counter":4,"replay_checked":true,"#
                + #""keyset":"default","generation":0,"label":null,"previous_counter":1}"# + "\n")
        #expect(try await user.run("verify", url).status == 1)
        #expect(
            try await user.json("cards", "list").out.replacing(/"[-0-9]{10}T[:0-9]{8}\.[0-9]{3}Z"/, with: "TIME")
                == #"{"uid":"\#(uid)","state":"active","generation":0,"counter":4,"label":null,"keyset":"default","#
                + #""issued_at":TIME,"last_tap_at":TIME,"taps":1,"replays":2,"opened_at":null}"# + "\n")

        #expect(try await user.json("cards", "revoke", uid.lowercased())["state"] == "revoked")
        #expect(try await user.json("verify", user.tap())["status"] == "inactive")
        #expect(try await user.json("cards", "restore", uid)["state"] == "active")
        let keys = try await user.json("cards", "keys", uid)
        for slot in 0...4 { #expect(try user.scratch.text("card").contains(#require(keys["k\(slot)"]))) }

        #expect(try await user.json("wipe", user.card())["status"] == "wiped")
        #expect(try await user.json("wipe", user.card())["status"] == "already_blank")
        #expect(
            try await user.json("read", user.card()).out == #"{"status":"ok","uid":"\#(uid)","url":null,"records":[]}"#
                + "\n")
        #expect(try await user.json("cards", "show", uid)["state"] == "wiped")
        #expect(try await user.json("program", user.card(), "--generation", "9")["generation"] == "9")
    }

    @Test func anotherIssuersCardIsRefused() async throws {
        let (user, other) = (try await User.initialized(), User())
        try await other.run("init", "--url", Bench.base)
        try await other.run("program", other.card())
        for command in ["program", "wipe"] {
            try await user.json(command, other.card()).expectFailure("unknown_keys", exit: 1)
        }
        #expect(try await user.json("cards", "list").out == "")
        #expect(try await other.json("verify", other.tap())["status"] == "valid")
    }

    @Test func aMissingDaemonIsNamed() async throws {
        let user = User()
        let result = try await user.run(
            "info", "--json", environment: ["PCSCLITE_CSOCK_NAME": user.scratch["no socket"]])
        result.expectFailure("no_daemon", exit: 3)
    }

    @Test func directKeysNeedNoDirectoryAndCheckReplaysOnlyWithADatabase() async throws {
        let user = User()
        let words = [
            "verify", published, "--json", "--meta-key", "env:K", "--file-key",
            "@" + (try user.scratch.write("k", zero + "\r\n")),
        ]
        try await user.start(words, environment: ["K": zero]).wait().expectFailure("usage", exit: 2)
        let plain = try await user.start(words + ["--no-replay-check"], environment: ["K": zero]).wait()
        #expect(plain["status"] == "valid")
        #expect(plain["replay_checked"] == "false")
        #expect(plain["file_data"] == String(repeating: "78", count: 16))
        #expect(plain.err.contains("all zeros"))
        #expect(!Files.exists(user.scratch["dir"]))
        let environment = ["K": zero, "NTAG424_DB": try user.newRegistry()]
        let first = try await user.start(words, environment: environment).wait()
        #expect(first["status"] == "valid")
        #expect(first["replay_checked"] == "true")
        #expect(try await user.start(words, environment: environment).wait()["status"] == "replayed")
    }

    @Test func aFileGetsOneVerdictALineInOrder() async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card())
        let url = try await user.tap()
        let input = try user.scratch.write(
            "in", "\u{FEFF}junk\r\n\r\n\(String(repeating: "x", count: 70_000))\n\(url)\n\(url)")
        try await user.json("verify", "--input", input, "--output", input).expectFailure("usage", exit: 2)
        try await user.json("verify", "--input", input, "--output", user.scratch["no/such"]).expectFailure(
            "bad_file", exit: 2)
        let result = try await user.run("verify", "--input", "-", "--json", input: input)
        #expect(result.status == 1)
        #expect(result.column("line") == ["1", "3", "4", "5"])
        #expect(result.column("status") == ["malformed", "malformed", "valid", "replayed"])
    }

    @Test func anExportOnStdoutIsJSONLinesThatImport() async throws {
        let user = try await User.initialized()
        for name in ["a", "b"] { try await user.run("program", user.card(name)) }
        let export = try await user.json("cards", "export", "--output", "/dev/stdout")
        #expect(export.column("state") == ["active", "active"])
        let file = try user.scratch.write("lines", export.out)
        #expect(try await user.json("cards", "import", file, "--db", user.newRegistry())["imported"] == "2")
        try await user.run("cards", "export", user.scratch["cards.json"])
        #expect(try user.scratch.text("cards.json").hasPrefix("["))
        try await user.json("cards", "export", user.scratch["no/such"]).expectFailure("bad_file", exit: 2)
    }

    @Test func aCureNamesTheFlagThatTheLibraryLeavesOut() async throws {
        let user = try await User.initialized()
        let keys = try user.scratch.write("k", "https://s.example/new?a=1")
        let result = try await user.json("program", user.card(), "--keys", keys)
        result.expectFailure("bad_file", exit: 2)
        #expect(result["message"]?.contains("give one link to --link") == true)
    }

    @Test func anInputThatIsADirectoryCostsNoOutput() async throws {
        let user = try await User.initialized()
        try await user.json("verify", "--input", user.scratch.path, "--output", user.scratch.write("out", "mine"))
            .expectFailure("bad_file", exit: 2)
        #expect(try user.scratch.text("out") == "mine")
    }

    @Test func racingProcessesAcceptEachTapOnce() async throws {
        let (user, bench) = (User(), try Bench())
        var urls: [String] = []
        for _ in 0..<20 {
            let wire = Wire(.init())
            try await bench.program(wire)
            for _ in 0..<5 { urls.append(try await wire.tag.tap()) }
        }
        let input = try user.scratch.write("in", urls.joined(separator: "\n"))
        let words = [
            "verify", "--json", "--input", input, "--master-key", Bench.master.exposedHex(), "--db",
            try user.newRegistry(),
        ]
        var accepted: [String?] = []
        for child in try (0..<4).map({ _ in try user.start(words) }) {
            let result = await child.wait()
            #expect(result.lines.count == 100, "\(result.out.prefix(300))")
            #expect(result.status <= 1, "\(result.out.prefix(300))")
            accepted += result.lines.filter { $0.field("status") == "valid" }.map { $0.field("line") }
        }
        #expect(accepted.count == 100)
        #expect(Set(accepted).count == 100)
    }

    @Test func outputThatCannotBeWrittenIsAFailure() async throws {
        let result = try await User().start(
            ["verify", published, "--meta-key", zero, "--file-key", zero, "--no-replay-check"], output: "/dev/full"
        ).wait()
        #expect(result.status == 3)
        #expect(result.err.contains("cannot write the output"))
    }

    @Test func aKeyInTheWrongPlaceIsNotRepeated() async throws {
        let slips = [
            ["verify", "--mastr-key=\(User.master)"], ["verify", "--master-key", User.master + "0"], [User.master],
            ["verify", "--master-key", "@" + User.master], ["wipe", User.master], ["wipe", "--keys", User.master],
            ["file", "read", User.master], ["config", "--key", User.master + "x", "--failure-limit", "off"],
        ]
        for words in slips {
            let result = try await User().start(words).wait()
            #expect(result.status == 2, "\(words)")
            #expect(!(result.out + result.err).contains(User.master.prefix(16)), "\(words)")
        }
    }

    @Test(
        arguments: [
            [], ["frobnicate"], ["cards"], ["cards", "show"], ["cards", "revoke"], ["info", "--timeout", "soon"],
            ["info", "--reader"],
            ["verify", "--enroll=yes"], ["init", "--url", "a:b", "--template", "{mac}"],
            ["verify", "x", "--input", "-"], ["emulate", "f", "--vpcd", "x"],
        ] as [[String]])
    func wrongUsageExitsTwo(words: [String]) async throws {
        try await User().start(["--json"] + words).wait().expectFailure("usage", exit: 2)
    }

    @Test func everyHelpEndsInAnExampleThatParses() async throws {
        let root = Command.root
        let paths =
            [[]]
            + root.subcommands.flatMap { command in
                [[command.name]] + command.subcommands.map { [command.name, $0.name] }
            }
        for path in paths {
            let result = try await User().start(path + ["--help"]).wait()
            let example = try #require(result.out.components(separatedBy: "\nExample:\n").dropFirst().first, "\(path)")
            let words = example.prefix { $0 != "\n" && $0 != "|" }.replacing(/'[^']*'/, with: "X").split(separator: " ")
                .map(String.init)
            #expect(result.status == 0)
            #expect(words.starts(with: ["ntag424"] + path))
            try Arguments(Array(words.dropFirst()), root: root).checkOperandCount()
        }
        #expect(try await User().run("--version").out == "ntag424 \(Release.version)\n")
    }

    @Test func vectorsPassAndAChangedByteFails() async throws {
        let user = User()
        let published = try await user.json("vectors")
        #expect(published.status == 0)
        #expect(published.out.hasSuffix(#"{"passed":1002,"failed":0,"skipped":0}"# + "\n"))
        let text = try String(contentsOfFile: "\(repository)/Fixtures/an12196.json", encoding: .utf8)
        let changed = try await user.json(
            "vectors", user.scratch.write("v", text.replacing("57BFF87B1241E93D", with: "57BFF87B1241E93E")))
        #expect(changed.status == 1)
        #expect(changed["passed"] == "22")
        #expect(changed["failed"] == "1")
        try await user.json("vectors", user.scratch.write("v", "[]")).expectFailure("bad_file", exit: 2)
    }

    @Test func theDemoShowsRefusalsAndLeavesNothing() async throws {
        let user = User()
        let result = try await user.run("demo", "--json", environment: ["TMPDIR": user.scratch.path])
        #expect(result.status == 0)
        #expect(Set(result.column("status")) == ["programmed", "valid", "replayed", "invalid", "wiped"])
        #expect(try FileManager.default.contentsOfDirectory(atPath: user.scratch.path).isEmpty)
    }
}
