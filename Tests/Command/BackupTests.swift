import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424RegistryTests
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct BackupTests {
    private let user: User
    private let file: String
    /// Accepted before the backup, and after it.
    private let taps: (before: String, after: String)

    init() async throws {
        user = try await User.initialized()
        file = user.scratch["backup"]
        try await user.json("keysets", "add", "gifts")
        try await user.json("program", user.card(), "--label", "Ann", "--keyset", "gifts")
        try await user.json("program", user.card("stored"), "--keys", user.scratch.write("keys", cardKeys(1).setupJSON))
        taps = (try await user.tap(), try await user.tap())
        try await user.json("verify", taps.before)
        try #require(try await user.json("backup", "create", file)["cards"] == "2")
        try await user.json("verify", taps.after)
    }

    private func statuses(_ user: User) async throws -> [String?] {
        try await user.json("verify", taps.before, taps.after, self.user.tap(self.user.card("stored"))).column("status")
    }

    @Test func anEmptyDirectoryGetsEverythingBack() async throws {
        let other = User()
        #expect(try user.scratch.permissions("backup") == 0o600)
        let restored = try await other.json("backup", "restore", file)
        #expect(restored["outcome"] == "created")
        #expect(restored.err.contains("may be revived"))
        for name in ["master.key", "gifts.master.key", "profile.json"] {
            #expect(try other.scratch.text("dir/\(name)") == user.scratch.text("dir/\(name)"))
        }
        #expect(
            try ["dir", "dir/master.key", "dir/registry.sqlite"].map(other.scratch.permissions) == [
                0o700, 0o600, 0o600,
            ])
        #expect(try await other.json("cards", "history").out == user.json("cards", "history").out)
        #expect(try await statuses(other) == ["replayed", "valid", "valid"])
        #expect(try await other.json("wipe", user.card("stored"))["status"] == "wiped")
    }

    @Test func aRegistryThatCanBeReadIsMerged() async throws {
        try await user.json("cards", "revoke", "Tea")
        try FileManager.default.removeItem(atPath: user.scratch["dir/gifts.master.key"])
        try user.scratch.write("dir/master.key", "damaged")
        let restored = try await user.json("backup", "restore", file)
        #expect(restored["outcome"] == "merged")
        #expect(!restored.err.contains("revived"))
        #expect(try await statuses(user) == ["replayed", "replayed", "inactive"])
    }

    @Test(arguments: ["cut short", "overwritten", "a page of junk", "only its log"])
    func aDamagedRegistryIsSetAsideWithItsSideFiles(damage: String) async throws {
        var database = try user.scratch.read("dir/registry.sqlite")
        switch damage {
        case "cut short": database.removeLast(100)
        case "overwritten": database = database.map { _ in 0x41 }
        case "a page of junk":
            database.overwrite(at: database.count / 2 & ~0x7FFF, with: [UInt8](repeating: 0xFF, count: 1024))
        default: database = []
        }
        try user.scratch.write("dir/registry.sqlite", database)
        if damage != "a page of junk" { try user.scratch.write("dir/registry.sqlite-wal", "an old log") }
        let restored = try await user.json("backup", "restore", file)
        #expect(restored["outcome"] == "replaced", "\(restored.out)")
        #expect(restored.err.contains("may be revived"))
        let names = Files.names(in: user.scratch["dir"]).sorted()
        #expect(try user.scratch.read("dir/" + #require(names.first { $0.contains(".damaged-") })) == database)
        #expect(!names.contains("registry.sqlite-wal"))
        #expect(try await statuses(user) == ["replayed", "valid", "valid"])
    }

    @Test func aBadBackupOrAnotherProfileChangesNothing() async throws {
        let (whole, empty) = (try user.scratch.read("backup"), User())
        var flipped = whole
        flipped[whole.count / 2] ^= 1
        for bytes in [flipped, Array(whole.dropLast()), whole + [0], Array(whole.prefix(50)), [], Array("uid\n".utf8)] {
            try await empty.json("backup", "restore", user.scratch.write("bad", bytes)).expectFailure(
                "bad_file", exit: 2)
        }
        #expect(!Files.exists(empty.scratch["dir"]))

        try await empty.json("init", "--url", Bench.base)
        try await empty.json("backup", "restore", file).expectFailure("profile_exists", exit: 2)
        #expect(try await empty.json("cards", "list").out == "")
        for kept in [file, empty.scratch["dir/master.key"], user.scratch["card"]] {
            try await empty.json("backup", "create", kept).expectFailure("usage", exit: 2)
        }
        #expect(try await user.json("backup", "create", file).status == 0)
        try FileManager.default.removeItem(atPath: empty.scratch["dir/profile.json"])
        try await empty.json("backup", "restore", file).expectFailure("profile_exists", exit: 2)
    }

    @Test func aRevocationOutlastsALaterGenerationInAnEarlierBackup() async throws {
        let (other, newer) = (User(), user.scratch["newer"])
        try await user.json("wipe", user.card())
        try await user.json("program", user.card())
        try await user.json("backup", "create", newer)
        try await other.json("backup", "restore", file)
        try await other.json("cards", "revoke", "Ann")
        try await other.json("backup", "restore", newer)
        #expect(try await other.json("verify", user.tap())["status"] == "inactive")
    }

    @Test func aLossStaysMarkedUntilTheDirectorysOwnRegistryIsRestored() async throws {
        let marker = try user.scratch.write("dir/registry-was-lost", "")
        try await user.json("backup", "restore", file, "--db", user.scratch["look.sqlite"])
        #expect(Files.exists(marker))
        #expect(try await user.json("backup", "restore", file).err.contains("may be revived"))
        #expect(!Files.exists(marker))
    }

    @Test func nothingThatHasLessTakesABackupsPlace() async throws {
        try await user.json("cards", "export", file).expectFailure("usage", exit: 2)
        try FileManager.default.removeItem(atPath: user.scratch["dir/registry.sqlite"])
        try await user.json("registry", "create", "--yes")
        try await user.json("backup", "create", file).expectFailure("usage", exit: 2)

        let (keyless, stranger) = (User(), try await User.initialized())
        try await keyless.json("init", "--master-key-command", "echo \(key(1).exposedHex())")
        #expect(try await keyless.json("backup", "create", keyless.scratch["backup"]).err.contains("not in the backup"))
        try await stranger.json("backup", "create", keyless.scratch["backup"]).expectFailure("usage", exit: 2)
    }

    @Test func noBackupIsMadeOfAMissingRegistryOrADamagedKey() async throws {
        try await user.json("backup", "create", file, "--db", user.scratch["typo"]).expectFailure(
            "registry_unavailable", exit: 3)
        try user.scratch.write("dir/gifts.master.key", User.master)
        try await user.json("backup", "create", file).expectFailure("wrong_master_key", exit: 2)
    }
}

extension Conformance {
    /// Two cards tap in each request, and so in one commit. A backup of one moment has the same counter for both.
    func aBackupIsOfOneMomentWhileAServerRuns() async throws {
        #if Server
        let store = ["--db", address, "--json"]
        let fleet = Fleet(.withID, 0..<2100)
        try await user.start(["init", "--master-key", User.master] + store).wait()
        try await user.start(["cards", "import", user.scratch.write("in", fleet.csv)] + store).wait()
        let server = try await Served(user, ["--db", address, "--token", User.master])
        let backup = try user.start(["backup", "create", user.scratch["backup"]] + store)
        var counter: UInt32 = 0
        try await eventually {
            counter += 1
            let body = JSON(["urls": [0, 2099].map { fleet.tap($0, counter: counter) }]).text
            let answer = try server.ask("POST", "/v1/verify", "Authorization: Bearer \(User.master)", body: body)
            #expect(answer.status == 200)
            return !backup.outputSoFar.isEmpty
        }
        #expect(await backup.wait()["cards"] == "2100")
        await server.child.stop()

        let other = User()
        let target = ["--db", try self.store.newAddress(in: other.scratch), "--json"]
        #expect(try await other.start(["backup", "restore", user.scratch["backup"]] + target).wait().status == 0)
        let rows = try await other.start(["cards", "list"] + target).wait().column("counter")
        #expect(rows.count == 2100)
        #expect(rows.first == rows.last)
        #expect(rows.first != "0")
        #endif
    }
}
