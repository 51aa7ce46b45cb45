import Foundation
import NTAG424IO
import NTAG424Profile
import NTAG424SQLite
import Testing

@testable import NTAG424Bolt
@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// What a restored backup does not know, and what it must not undo.
@Suite(.timeLimit(.minutes(30))) struct RestoringTests {
    private let user: User
    private let file: String

    init() async throws {
        user = try await User.initialized()
        file = user.scratch["backup"]
    }

    private func restored() async throws -> User {
        let other = User()
        try #require(try await other.json("backup", "restore", file).status == 0)
        return other
    }

    @Test(arguments: [true, false]) func noGenerationIsIssuedTwice(isInBackup: Bool) async throws {
        if isInBackup { try await user.json("program", user.card()) }
        try await user.json("backup", "create", file)
        var (bench, spent, generations) = (user, [String](), Set<String?>())
        for _ in 0..<3 {
            try await bench.json("wipe", user.card())
            let issued = try await bench.json("program", user.card())
            #expect(generations.insert(issued["generation"]).inserted)
            for url in spent { #expect(try await bench.json("verify", url)["status"] == "invalid") }
            spent.append(try await user.tap())
            #expect(try await bench.json("verify", spent[spent.count - 1])["status"] == "valid")
            #expect(try await bench.json("wipe", user.card())["status"] == "wiped")
            bench = try await restored()
        }
    }

    @Test func aCardOfAReplacementIsFoundAfterASecondLoss() async throws {
        try await user.json("backup", "create", file)
        let first = try await restored()
        try await first.json("program", user.card())
        try await first.json("wipe", user.card())
        let generation = try #require(try await first.json("program", user.card())["generation"])
        let second = try await restored()
        #expect(try await second.json("program", user.card())["generation"] == generation)
        #expect(try await second.json("verify", user.tap())["status"] == "valid")
        let third = try await restored()
        #expect(try await third.json("wipe", user.card())["status"] == "wiped")
    }

    @Test func theIssuerGivesNoLiveCardsKeysForItsUID() async throws {
        try await user.json("backup", "create", file)
        let uid = try #require(UID(try await user.json("program", user.card())["uid"] ?? ""))
        let (live, other) = try await (user.memory().keys, restored())
        let profile = try ProfileDirectory(path: other.scratch["dir"]).load()
        for path in [other.scratch["dir/registry.sqlite"], other.scratch["empty"]] {
            let registry = try Registry.sqlite(at: path)
            let issuing = try PhoneIssuing(profile: profile, registry: registry, pattern: nil)
            #expect(try issuing.keys(toProgram: uid) {}.keys[.master] != live[0].value)
        }
    }

    @Test func aSoundRegistryKeepsItsGenerations() async throws {
        try await user.json("program", user.card())
        try await user.json("backup", "create", file)
        try await user.json("backup", "restore", file)
        #expect(try await user.json("program", user.card("next"))["generation"] == "0")
    }

    @Test func aCardStaysInTheSetThatSealsItsKeys() async throws {
        try await user.json("program", user.card(), "--keys", user.scratch.write("keys", cardKeys(1).setupJSON))
        try await user.json("backup", "create", file)
        let (merged, moved) = try await (restored(), restored())
        try await user.json("keysets", "add", "next")
        try await user.json("keysets", "use", "next")
        try await user.json("backup", "create", file)

        try await merged.json("backup", "restore", file)
        #expect(try await merged.json("keysets", "list").column("cards") == ["1", "0"])
        try await user.json("registry", "use", "--db", moved.scratch["dir/registry.sqlite"])
        #expect(try await user.json("keysets", "list").column("cards") == ["0", "1"])
        let next = try Profile(ProfileDirectory(path: user.scratch["dir"]).load().current)
        let checker = try next.checker(registry: .sqlite(at: moved.scratch["dir/registry.sqlite"]))
        #expect(try checker.check([await user.tap()]).first?.status == .valid)
    }

    @Test(arguments: [true, false]) func aRevocationOutlastsAReissueInTheOtherCopy(intoRevoking: Bool) async throws {
        try await user.json("program", user.card(), "--label", "Ann")
        try await user.json("backup", "create", file)
        let revoking = try await restored()
        try await revoking.json("cards", "revoke", "Ann")
        try await user.json("keysets", "add", "next")
        try await user.json("program", user.card(), "--reissue", "--keyset", "next")

        let (source, target) = intoRevoking ? (user, revoking) : (revoking, user)
        try await source.json("backup", "create", source.scratch["later"])
        try await target.json("backup", "restore", source.scratch["later"])
        #expect(try await target.json("verify", user.tap())["status"] == "inactive")
        try await target.json("cards", "restore", "Ann")
        try await target.json("backup", "restore", source.scratch["later"])
        #expect(try await target.json("verify", user.tap())["status"] == "valid")
    }

    @Test func keptAnswersAreInTheBackup() async throws {
        let registry = try Registry.sqlite(at: user.scratch["dir/registry.sqlite"])
        for name in 0..<UInt8(40) { try #require(try registry.keep(sealedAnswer: [name, 1], named: [name])) }
        try await user.json("backup", "create", file)
        let other = try await restored()
        let copy = try Registry.sqlite(at: other.scratch["dir/registry.sqlite"])
        for name in 0..<UInt8(40) { #expect(try copy.keptAnswer(named: [name]) == [name, 1]) }
    }

    @Test func aSetThatIsAddedDuringARestoreStays() async throws {
        let other = try await User.initialized()
        try await other.json("keysets", "add", "saved")
        let directory = ProfileDirectory(path: user.scratch["dir"])
        // A restore checks the profile, restores the registry, and then writes the profile.
        let saved = try ProfileDirectory(path: other.scratch["dir"]).contents().files
        _ = try directory.checkMayRestore(saved)
        try await user.json("keysets", "add", "added")
        _ = try directory.restore(saved, registry: nil, keepingAs: ".damaged")
        #expect(try directory.savedKeysets().all.map(\.options.name) == ["default", "added", "saved"])
    }

    @Test func anUnfinishedFileHasNoName() throws {
        let folder = Scratch()
        for text in ["first", "second"] {
            let before = Files.names(in: folder.path).sorted()
            let output = try OutputFile(replacing: folder["file"])
            try output.file.writeAll(Array(text.utf8))
            #expect(Files.names(in: folder.path).sorted() == before)
            try output.finish()
            #expect(try folder.text("file") == text)
        }
        #expect(Files.names(in: folder.path).sorted() == ["file"])
    }
}
