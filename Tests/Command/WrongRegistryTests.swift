import Foundation
import NTAG424IO
import NTAG424Profile
import NTAG424SQLite
import Testing

@testable import NTAG424TestSupport

/// A registry that is missing, or is another profile's.
@Suite(.timeLimit(.minutes(30))) struct WrongRegistryTests {
    private let user: User
    private let uid: String
    /// A tap that was accepted before its card was revoked.
    private let spent: String

    init() async throws {
        user = try await User.initialized("--url", Bench.base, "--enroll")
        uid = try #require(try await user.json("program", user.card())["uid"])
        spent = try await user.tap()
        try #require(try await user.json("verify", spent)["status"] == "valid")
        try await user.json("cards", "revoke", uid)
    }

    @Test func aRegistryInMemoryIsRefused() async throws {
        try await user.json("verify", spent, "--db", ":memory:").expectFailure("usage", exit: 2)
        try await user.json("registry", "create", "--db", ":memory:").expectFailure("usage", exit: 2)
        try await User().json("init", "--url", Bench.base, "--db", ":memory:").expectFailure("usage", exit: 2)
        #expect(!FileManager.default.fileExists(atPath: ":memory:"))
    }

    private var commands: [[String]] {
        [
            ["verify", spent], ["verify", spent, "--dry-run"], ["explain", spent],
            ["serve", "--listen", "127.0.0.1:0"],
            ["issuer", "--listen", "127.0.0.1:0"], ["program", user.card()], ["wipe", user.card()], ["cards", "list"],
            ["cards", "revoke", uid], ["cards", "restore", uid], ["cards", "export"], ["cards", "keys", uid],
            ["cards", "import", user.scratch["card"]], ["keysets", "list"], ["keysets", "add", "more"],
            ["keysets", "use", "default"], ["keysets", "retire", "default"],
            ["keysets", "verifier", user.scratch["host"]],
            ["registry", "show"], ["registry", "migrate"], ["backup", "create", user.scratch["backup"]],
        ]
    }

    @Test func noCommandMakesARegistryUnderAMistypedName() async throws {
        for words in commands + [["registry", "use"], ["verify", spent, "--master-key", key(7).exposedHex()]] {
            try await user.start(words + ["--json", "--db", user.scratch["typo"]]).wait()
                .expectFailure("registry_unavailable", exit: 3)
        }
        #expect(!Files.exists(user.scratch["typo"]))
    }

    @Test(arguments: [true, false]) func aLostRegistryIsReplacedOnlyWithConsent(leavesEmptyFile: Bool) async throws {
        try FileManager.default.removeItem(atPath: user.scratch["dir/registry.sqlite"])
        if leavesEmptyFile { try user.scratch.write("dir/registry.sqlite", "") }
        for words in commands {
            try await user.start(words + ["--json"]).wait().expectFailure("registry_unavailable", exit: 3)
        }
        try await user.json("registry", "create").expectFailure("usage", exit: 2)
        try await user.json("registry", "create", "--db", user.scratch["other"]).expectFailure("usage", exit: 2)
        #expect(Files.size(of: user.scratch["dir/registry.sqlite"]) ?? 0 == 0)
        #expect(try await user.json("registry", "create", "--yes")["cards"] == "0")
        #expect(try await user.json("wipe", user.card())["status"] == "wiped")
    }

    @Test func creatingNeedsNoProfileAndReplacesNothing() async throws {
        #expect(try await User().json("registry", "create", "--db", user.scratch["new"])["status"] == "ok")
        try await user.json("registry", "create", "--yes").expectFailure("usage", exit: 2)
        #expect(try await user.json("cards", "show", uid)["state"] == "revoked")
    }

    @Test func anotherProfileIsRefusedByEveryCommand() async throws {
        let (staging, production) = (User(), ["NTAG424_DB": user.scratch["dir/registry.sqlite"]])
        try await staging.run("init", "--url", Bench.base, "--json", environment: production)
            .expectFailure("wrong_master_key", exit: 2)
        #expect(!Files.exists(staging.scratch["dir/master.key"]))
        try await staging.json("init", "--url", Bench.base)
        try await staging.json("backup", "create", staging.scratch["backup"])
        let before = try Registry.sqlite(at: user.scratch["dir/registry.sqlite"]).dump()
        let others = [
            ["backup", "restore", staging.scratch["backup"]], ["verify", spent, "--master-key", key(7).exposedHex()],
            ["verify", spent, "--meta-key", key(7).exposedHex(), "--file-key", key(8).exposedHex()],
            ["registry", "use", "--yes", "--db", user.scratch["dir/registry.sqlite"]],
        ]
        for words in commands + others {
            try await staging.start(words + ["--json"], environment: production).wait()
                .expectFailure("wrong_master_key", exit: 2)
        }
        #expect(try Registry.sqlite(at: user.scratch["dir/registry.sqlite"]).dump() == before)
    }

    @Test func aProfileWhoseKeysGiveACardIsAnOwnerToo() async throws {
        let second = User()
        try await second.json("init", "--url", Bench.base)
        let registry = try Registry.sqlite(at: user.scratch["dir/registry.sqlite"])
        let simulated = try await second.run("simulate").out.trimmed
        var profile = try ProfileDirectory(path: second.scratch["dir"]).load()
        profile.enrolls = true
        try #require(try profile.checker(registry: registry).check([simulated]).first?.status == .valid)

        let shared = user.scratch["dir/registry.sqlite"]
        #expect(try await second.json("verify", simulated, "--db", shared)["status"] == "replayed")
        try await user.json("keysets", "add", "next")
        try await user.json("keysets", "use", "next")
        try await user.json("keysets", "retire", "default").expectFailure("usage", exit: 2)
        #expect(try await user.json("keysets", "retire", "default", "--yes")["state"] == "retired")
    }

    @Test func aCommandWithoutKeysRunsNoKeyCommand() async throws {
        let other = User()
        let command = "echo >>\(other.scratch["runs"]); echo \(User.master)"
        try await other.json("init", "--master-key-command", command)
        #expect(try await other.json("cards", "list").status == 0)
        #expect(try other.scratch.text("runs") == "\n")
    }

    @Test(arguments: ["", "{", "{}"]) func anUnreadableProfileNamesNoRegistry(text: String) async throws {
        try user.scratch.write("dir/profile.json", text)
        for words in commands + [["verify", spent, "--master-key", User.master]] {
            try await user.start(words + ["--json"]).wait().expectFailure("bad_profile", exit: 2)
        }
    }

    @Test func theProfilesOwnKeyUsesTheProfile() async throws {
        #expect(try await user.json("verify", spent, "--master-key", User.master)["status"] == "inactive")
        let audit = try await user.json("verify", spent, "--master-key", User.master, "--no-replay-check")
        #expect(audit["status"] == "inactive")

        try await User().json("verify", spent, "--master-key", User.master).expectFailure("usage", exit: 2)
        try await user.json("verify", spent, "--master-key", key(7).exposedHex()).expectFailure("usage", exit: 2)
        let bare = try await User().json("verify", spent, "--master-key", User.master, "--no-replay-check")
        #expect(bare["status"] == "valid")
        #expect(bare["replay_checked"] == "false")
    }

    @Test func anAuditSpendsAndCountsNothing() async throws {
        try await user.json("cards", "restore", uid)
        let (fresh, before) = try await (user.tap(), user.json("cards", "show", uid).out)
        let audit = try await user.json("verify", "--no-replay-check", spent, fresh, fresh)
        #expect(audit.column("status") == ["valid", "valid", "valid"])
        #expect(audit.column("replay_checked") == ["false", "false", "false"])
        #expect(audit["keyset"] == "default")
        #expect(try await user.json("cards", "show", uid).out == before)
        #expect(try await user.json("verify", fresh)["status"] == "valid")
    }

    @Test func theCurrentSetIsNeverLeftRetired() async throws {
        try await user.json("keysets", "add", "next")
        for _ in 0..<8 {
            let racers = try [user.start(["keysets", "use", "next"]), user.start(["keysets", "retire", "next"])]
            for racer in racers { await racer.wait() }
            #expect(try await user.json("keysets", "list").column("state") == ["accepted", "current"])
            try await user.json("keysets", "use", "default")
        }
    }
}
