import NTAG424IO
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

private let encrypted = "https://a.co/t?p={picc}&e={mac_start}{enc}&c={mac}"

@Suite(.timeLimit(.minutes(30))) struct ProgramOptionTests {
    @Test(arguments: ["--enable-lrp", "--enable-tamper"])
    func aOneWaySwitchNeedsConsent(option: String) async throws {
        let user = try await User.initialized()
        for command in ["program", "config"] {
            try await user.json(command, user.card(), option).expectFailure("usage", exit: 2)
        }
        #expect(!Files.exists(user.scratch["card"]))
    }

    @Test func aCardInUseMovesToLRPAndKeepsItsDataAndItsSpentTaps() async throws {
        let user = try await User.initialized("--template", encrypted)
        try await user.run("program", user.card(), "--file-data", "C0FFEE")
        let spent = try await user.tap()
        #expect(try await user.json("verify", spent)["file_data"] == "C0FFEE" + String(repeating: "0", count: 26))
        #expect(try await user.json("program", user.card(), "--enable-lrp", "--yes")["status"] == "programmed")
        #expect(try await user.json("program", user.card(), "--enable-lrp", "--yes")["status"] == "already_programmed")
        let (verdict, info) = (try await user.verdict(), try await user.json("info", user.card()))
        #expect(verdict["status"] == "valid")
        #expect(verdict["file_data"]?.hasPrefix("C0FFEE") == true)
        #expect(info["mode"] == "lrp")
        #expect(try await user.json("verify", spent)["status"] == "replayed")
        #expect(try await user.json("program", user.card(), "--file-data", "01")["status"] == "programmed")
        #expect(try await user.verdict()["file_data"]?.hasPrefix("0100") == true)
    }

    @Test func aPlainMirrorIsRefusedInAModeThatItsProfileCannotVerify() async throws {
        let plain = "x:?u={uid}&n={ctr}&c={mac}"
        let (aes, lrp) = (
            try await User.initialized("--template", plain), try await User.initialized("--template", plain, "--lrp")
        )
        try await aes.json("program", aes.card(), "--enable-lrp", "--yes").expectFailure("unsupported_card", exit: 1)
        try await lrp.json("program", lrp.card()).expectFailure("unsupported_card", exit: 1)
        #expect(try await aes.memory().cipher == .aes)
        try await lrp.run("program", lrp.card(), "--enable-lrp", "--yes")
        #expect(try await lrp.verdict()["status"] == "valid")
    }

    @Test(arguments: [
        (["--template", "x:?p={picc}&{mac_start}t={tt}&c={mac}"], true),
        (["--template", encrypted, "--tamper-offset", "14"], true),
        (["--template", "x:?p={picc}&t={tt}&c={mac}"], false),
    ])
    func tamperIsReportedOnlyUnderTheMAC(options: [String], isCovered: Bool) async throws {
        let user = User()
        _ = try await user.start(["init"] + options).wait()
        try await user.run("emulate", user.scratch["card"], "--offline", "--loop", "closed")
        #expect(try await user.json("program", user.card())["warnings"]?.contains("--enable-tamper") == true)
        try await user.run("program", user.card(), "--enable-tamper", "--yes")
        for (loop, letters) in [("closed", "CC"), ("open", "OO"), ("closed", "OC")] {
            try await user.run("emulate", user.scratch["card"], "--offline", "--loop", loop)
            let (verdict, info) = (try await user.verdict(), try await user.json("info", user.card()))
            #expect(verdict["status"] == (isCovered && letters != "CC" ? "tampered" : "valid"))
            #expect(verdict["tamper"] == (isCovered ? letters : nil))
            #expect(info["tamper"] == letters)
            #expect(info["warnings"]?.contains("outside the MAC") == !isCovered)
        }
        try await user.run("info", user.card("standard"))
        try await user.json("program", user.card("standard"), "--enable-tamper", "--yes").expectFailure(
            "unsupported_card", exit: 1)
    }

    @Test func anAESCardUnderAnLRPProfileDrawsAWarning() async throws {
        let user = try await User.initialized("--url", Bench.base, "--lrp")
        #expect(try await user.json("program", user.card())["warnings"]?.contains("still uses AES") == true)
    }

    @Test func aReadLimitHoldsUntilItIsRaised() async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card(), "--read-limit", "3")
        #expect(try await user.json("info", user.card()).out.contains(#""read_limit":3"#))
        #expect(try await [user.verdict()["counter"], user.verdict()["counter"]] == ["2", "3"])
        #expect(try await user.json("read", user.card())["hint"]?.contains("read limit") == true)
        try await user.json("program", user.card()).expectFailure("wrong_state", exit: 1)
        try await user.run("program", user.card(), "--read-limit", "9")
        #expect(try await user.json("program", user.card())["status"] == "already_programmed")
        #expect(try await user.verdict()["status"] == "valid")
        #expect(try await user.json("wipe", user.card())["status"] == "wiped")
    }

    /// Under this scheme a re-issued card keeps its MAC key.
    @Test(arguments: [[], ["--no-mirroring"], ["--counter-access", "0"]])
    func noTapOfAnEarlierHolderPassesHoweverTheCardFellSilent(edit: [String]) async throws {
        let user = try await User.initialized("--url", Bench.base, "--scheme", "an10922")
        try await user.run("program", user.card(), "--read-limit", edit.isEmpty ? "4" : "50")
        let kept = try await [user.tap(), user.tap(), user.tap()]
        #expect(try await user.start(["file", "settings", "2", user.card()] + edit).wait().status == 0)
        try await user.run("wipe", user.card())
        try await user.run("program", user.card())
        #expect(try await user.json("verify", kept[2])["status"] == "replayed")
        #expect(try await user.verdict()["status"] == "valid")
    }

    @Test(arguments: [false, true])
    func aCardThatHidesItsUIDAndGivesNoTapIsStillOurs(hasStoredKeys: Bool) async throws {
        let user = try await User.initialized("--url", Bench.base, "--meta-slot", "3", "--file-slot", "4")
        let keys = hasStoredKeys ? ["--keys", try user.scratch.write("keys", cardKeys(1).setupJSON)] : []
        let issued = try await user.start(
            ["program", user.card(), "--random-id", "--yes", "--read-limit", "1", "--json"] + keys
        ).wait()
        #expect(issued["warnings"]?.contains("taps left: 0") == true)
        var name: [String] = []
        if hasStoredKeys {
            #expect(try await user.json("wipe", user.card())["hint"]?.contains("--uid") == true)
            name = ["--uid", try #require(issued["uid"])]
        }
        #expect(try await user.memory()[.master].failures == 0)
        for words in [
            ["file", "settings", "2", "--no-mirroring"], ["file", "read", "3"], ["program", "--read-limit", "2"],
            ["wipe"],
        ] {
            let result = try await user.start(words + name + [user.card()]).wait()
            #expect(result.status == 0, "\(words): \(result.err)")
        }
        #expect(try await user.memory()[.master].failures == 0)
    }

    @Test func fileDataIsReadBackFromACardWhoseRecordLacksIt() async throws {
        let user = try await User.initialized("--template", "https://a.co/?p={picc}&e={mac_start}{enc}&c={mac}")
        try await user.run("program", user.card(), "--file-data", "CAFEBABE", "--read-limit", "1")
        try await user.run("cards", "export", user.scratch["cards.json"])
        let moved = "--db=\(try user.newRegistry())"
        try await user.run("cards", "import", user.scratch["cards.json"], moved)
        #expect(try await user.json("program", user.card(), "--read-limit", "100", moved)["status"] == "programmed")
        #expect(try await user.json("verify", user.tap(), moved)["file_data"]?.hasPrefix("CAFEBABE00") == true)
    }

    @Test func fileDataOutlivesASilentCardAndStaysOutOfSight() async throws {
        let (user, secret) = (try await User.initialized("--template", encrypted), "5345435245545345")
        let first = try await user.run("program", user.card(), "--file-data", secret, "--read-limit", "1", "--trace")
        try await user.json("config", user.card(), "--enable-lrp", "--yes").expectFailure("wrong_state", exit: 1)
        try await user.run("program", user.card(), "--read-limit", "9")
        #expect(try await user.verdict()["file_data"]?.hasPrefix(secret) == true)
        #expect(!first.err.contains(secret))
        #expect(try !user.scratch.read("dir/registry.sqlite").hex.contains(secret))
    }

    @Test(arguments: [["write", "1", "0000"], ["settings", "1", "--read", "nobody"]])
    func programmingAgainMendsTheContainer(damage: [String]) async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card())
        _ = try await user.start(["file"] + damage + [user.card()]).wait()
        #expect(try await user.run("read", user.card()).status == 1)
        #expect(try await user.json("program", user.card())["warnings"]?.contains("restored") == true)
        #expect(try await user.verdict()["status"] == "valid")
    }

    @Test func otherSlotsChangeNothingForAVerifier() async throws {
        let user = try await User.initialized("--url", Bench.base, "--meta-slot", "3", "--file-slot", "1")
        let uid = try #require(try await user.json("program", user.card())["uid"])
        let mirroring = try await user.memory()[.ndef].settings.mirroring
        #expect(mirroring?.metaRead == .key(.key3))
        #expect(mirroring?.mac?.key == .key1)
        let keys = try await user.json("cards", "keys", uid)
        #expect(
            try await user.run(
                "verify", user.tap(), "--meta-key", keys["k3"]!, "--file-key", keys["k1"]!, "--no-replay-check"
            ).status == 0)
        #expect(try await user.run("verify", user.tap(), "--master-key", User.master).status == 0)
        try await user.run("cards", "export", user.scratch["cards"], "--with-keys")
        #expect(
            try await user.run("cards", "import", user.scratch["cards"], "--db", user.newRegistry("other")).status == 0)
        #expect(try await user.run("verify", user.tap(), "--db", user.scratch["other"]).status == 0)
        #expect(try await user.json("wipe", user.card())["status"] == "wiped")
    }

    @Test(arguments: [
        ["init", "--meta-slot", "2"], ["init", "--file-slot", "0"],
        ["init", "--template", encrypted, "--tamper-offset", "15"],
        ["init", "--record", "text"], ["init", "--address", "nobody"], ["init", "--chain", "testnet4"],
        ["program", "--file-data", "00"], ["program", "--read-limit", "0"], ["program", "--record", "text"], ["config"],
        ["config", "--failure-decrement", "1"], ["config", "--capabilities", "12"], ["file", "read", "4"],
        ["file", "read", "1", "--offset", "30", "--length", "3"], ["file", "write", "1", "0000", "--offset", "31"],
        ["file", "write", "3"],
        ["file", "settings", "2", "--read", "7"], ["file", "settings", "2", "--raw", "40E0"],
        ["file", "settings", "2", "--raw", "00EFEE"],
        ["apdu", "00A4"], ["selftest"], ["verify", "--ndef", "D"],
    ])
    func whatCannotWorkIsRefusedBeforeAnyCard(words: [String]) async throws {
        let user = words[0] == "init" ? User() : try await User.initialized()
        let result = try await user.start(words + [user.card(), "--json"]).wait()
        #expect(result.status == 2, "\(result.out)")
        #expect(result["hint"] != nil, "\(result.out)")
        #expect(!Files.exists(user.scratch["card"]), "\(result.out)")
    }

    @Test(arguments: [
        ["--record", "text", "--url", "Ticket 7"], ["--record", "text", "--template", "No. {uid} {ctr} {mac}"],
        ["--offer", "0102", "--bolt11"],
    ])
    func whatReadPrintsOfAnyRecordVerifies(options: [String]) async throws {
        let user = User()
        _ = try await user.start(["init"] + options).wait()
        try await user.run("program", user.card())
        let lines = try await user.run("read", user.card()).out + user.json("read", user.card()).out
        #expect(
            try await user.json("verify", "--input", user.scratch.write("in", lines)).column("status") == [
                "valid", "valid",
            ])
        let message = try #require(try await user.json("read", user.card())["ndef"])
        #expect(
            try await user.json("verify", "--ndef", message, "--ndef", message).column("status") == [
                "valid", "replayed",
            ])
    }
}
