import NTAG424IO
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct FileCommandTests {
    @Test(arguments: TagFile.allCases, CipherMode.allCases)
    func everyFileWorksInEveryMode(file: TagFile, cipher: CipherMode) async throws {
        let (user, number) = (try await User.initialized(), String(file.rawValue))
        try await user.run("program", user.card(), cipher == .lrp ? "--enable-lrp" : "--json", "--yes")
        var random = Seeded(state: 5)
        for mode in CommunicationMode.allCases.map(\.rawValue) {
            try await user.run(
                "file", "settings", number, user.card(), "--factory", "--mode", mode, "--read", "3", "--write", "4",
                "--read-write", "nobody")
            let data = random.bytes(file.size - 1)
            #expect(
                try await user.json("file", "write", number, data.hex, "--offset", "1", user.card())["mode"] == mode)
            let read = try await user.json("file", "read", number, "--offset", "2", user.card())
            #expect(read["mode"] == mode)
            #expect(read["data"] == data.dropFirst().hex)
            #expect(try await user.memory()[file].contents.dropFirst() == data[...])
        }
        #expect(try await user.json("wipe", user.card())["status"] == "wiped")
    }

    @Test func keysComeFromTheOptionsAndAreNeverGuessed() async throws {
        let (issuer, user) = (try await User.initialized(), User())
        let keys = try await issuer.json(
            "cards", "keys", #require(try await issuer.json("program", issuer.card())["uid"]))
        try await user.json("file", "read", "3", issuer.card()).expectFailure("unknown_keys", exit: 1)
        #expect(try await issuer.memory().keys.allSatisfy { $0.failures == 0 })
        try await user.json("file", "read", "3", issuer.card(), "--key", keys["k3"]!).expectFailure(
            "wrong_key", exit: 1)
        #expect(
            try await user.json("file", "read", "3", issuer.card(), "--key", keys["k3"]!, "--slot", "3").status == 0)
        #expect(
            try await user.json(
                "file", "write", "3", "01", issuer.card(), "--keys", user.scratch.write("keys", keys.out)
            ).status == 0)
        try await user.json("file", "write", "3", "01", user.card(), "--keys", user.scratch["keys"]).expectFailure(
            "wrong_card", exit: 1)
    }

    @Test func aNamedSlotIsTheOnlyOneTried() async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card())
        try await user.json("file", "read", "3", "--slot", "1", user.card()).expectFailure("access_denied", exit: 1)
        #expect(try await user.json("file", "read", "3", "--slot", "3", user.card())["mode"] == "full")
    }

    @Test func lockingNeedsConsentAndHolds() async throws {
        let user = User()
        try await user.json("file", "settings", "3", "--change", "nobody", user.card()).expectFailure("usage", exit: 2)
        #expect(
            try await user.json("file", "settings", "3", "--change", "nobody", "--yes", user.card())["change"]
                == "nobody")
        try await user.json("file", "settings", "3", "--factory", user.card()).expectFailure("access_denied", exit: 1)
        #expect(try await user.json("info", user.card())["warnings"]?.contains("file 3 are locked for good") == true)
    }

    @Test func theContainerIsParsedAndMarked() async throws {
        let user = User()
        try await user.run("file", "write", "cc", "--read-only", user.card())
        let read = try await user.json("file", "read", "cc", user.card())
        #expect(read["data"]?.hasPrefix("001720010000FF0406E104010000FF0506") == true)
        #expect(read["capability_container"]?.contains(#""read_only":true"#) == true)
        #expect(read.out.contains(#""id":"E105","size":128"#))
        try await user.run("file", "write", "cc", "--writable", user.card())
        #expect(try await user.memory()[.capabilityContainer].contents == TagFile.capabilityContainer.factoryContents)
    }

    @Test func newSettingsKeepTheCounter() async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card())
        for _ in 0..<3 { #expect(try await user.verdict()["status"] == "valid") }
        #expect(try await user.run("file", "settings", "2", "--counter-access", "anyone", user.card()).err == "")
        #expect(try await user.json("file", "counter", user.card())["counter"] == "5")
        let refused = try await user.json("file", "settings", "2", "--read-limit", "3", user.card())
        refused.expectFailure("command_refused", exit: 1)
        #expect(refused["hint"]?.contains("give a --read-limit above that counter, which is 6") == true)
        #expect(try await user.verdict()["status"] == "valid")
    }

    @Test func aCounterThatWasRestartedIsCaughtUp() async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card())
        for _ in 0..<3 { #expect(try await user.verdict()["status"] == "valid") }
        let usual = try #require(try await user.json("file", "settings", "2", user.card())["settings"])
        for edit in [["--no-mirroring"], ["--raw", usual]] {
            #expect(
                try await user.start(["file", "settings", "2", user.card()] + edit).wait().err.contains("restarts"))
        }
        #expect(try await user.verdict()["status"] == "replayed")
        #expect(try await user.json("program", user.card())["status"] == "programmed")
        #expect(try await user.verdict()["counter"] == "7")
    }

    @Test func configSetsEveryOption() async throws {
        let user = User()
        try await user.run(
            "config", user.card(), "--enable-tamper", "--tamper-access", "2", "--yes", "--capabilities", "1234")
        try await user.run(
            "config", user.card(), "--failure-limit", "300", "--failure-decrement", "2", "--modulation", "standard")
        try await user.run("config", user.card(), "--enable-lrp", "--random-id", "--no-chained-writes", "--yes")
        let (memory, info) = (try await user.memory(), try await user.json("info", user.card(), "--probe"))
        #expect(memory.capabilities.hex == "020000001234")
        #expect(memory.failureLimit == 300)
        #expect(memory.failureDecrement == 2)
        #expect(memory.tamper?.access == .key(.key2))
        #expect(memory.tamper?.isEnabled == true)
        #expect(!memory.allowsChainedWrites)
        #expect(info["mode"] == "lrp")
        #expect(info["random_id"] == "true")
        #expect(info["modulation"] == "standard")
        #expect(info["tamper"] == nil)
        try await user.run("config", user.card(), "--failure-limit", "off")
        #expect(try await user.memory().failureLimit == nil)
    }
}
