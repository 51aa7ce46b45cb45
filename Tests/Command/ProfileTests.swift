import Foundation
import NTAG424
import NTAG424IO
import NTAG424Service
import Testing

@testable import NTAG424TestSupport

private let zero = String(repeating: "0", count: 32)

/// The directory, and the registry that goes with it.
@Suite(.timeLimit(.minutes(30))) struct ProfileTests {
    @Test func initIsOwnerOnlyWarnsAndNeverOverwrites() async throws {
        let user = User()
        let result = try await user.run("init", "--url", Bench.base)
        #expect(result.out.contains("If you lose the master key, you lose the cards"))
        #expect(
            try ["dir", "dir/master.key", "dir/profile.json", "dir/registry.sqlite"].map(user.scratch.permissions) == [
                0o700, 0o600, 0o600, 0o600,
            ])
        let key = try user.scratch.text("dir/master.key")
        #expect(!(result.out + result.err).contains(key.prefix(32)))
        try await user.json("init", "--url", Bench.base).expectFailure("profile_exists", exit: 2)

        try FileManager.default.removeItem(atPath: user.scratch["dir/profile.json"])
        try await user.json("init", "--url", Bench.base, "--master-key", User.master).expectFailure(
            "profile_exists", exit: 2)
        #expect(try await user.run("init", "--url", Bench.base).status == 0)
        #expect(try user.scratch.text("dir/master.key") == key)
    }

    @Test func aURLThatIsTooLongLeavesNothingBehind() async throws {
        let user = User()
        try await user.json("init", "--url", "https://a.co/" + String(repeating: "x", count: 200)).expectFailure(
            "bad_template", exit: 2)
        #expect(!Files.exists(user.scratch["dir"]))
    }

    @Test(arguments: [
        ("profile.json", "", "bad_profile"), ("profile.json", #"{"format": 1, "templ"#, "bad_profile"),
        ("profile.json", #"{"format": 1}"#, "bad_profile"), ("profile.json", #"{"format": 2}"#, "bad_profile"),
        ("master.key", "11111111111111111111111111111111", "wrong_master_key"),
        ("master.key", "1111111111", "wrong_master_key"),
    ])
    func aDamagedProfileStopsBeforeAnyCard(file: String, text: String, code: String) async throws {
        let user = try await User.initialized()
        try user.scratch.write("dir/\(file)", text)
        for command in ["program", "wipe"] {
            let result = try await user.json(command, user.card())
            result.expectFailure(code, exit: 2)
            #expect(!result.out.contains("1111111111"))
        }
        #expect(!Files.exists(user.scratch["card"]))
        #expect(try user.scratch.text("dir/\(file)") == text)
    }

    @Test func theMasterKeyMayBeKeptElsewhere() async throws {
        let user = try await User.initialized()
        try FileManager.default.moveItem(atPath: user.scratch["dir/master.key"], toPath: user.scratch["safe"])
        try await user.json("program", user.card()).expectFailure("wrong_master_key", exit: 2)
        try await user.json("program", user.card(), "--master-key", zero).expectFailure("wrong_master_key", exit: 2)
        #expect(try await user.json("program", user.card(), "--master-key", "@" + user.scratch["safe"]).status == 0)
    }

    @Test(arguments: ["master.key", "profile.json", "registry.sqlite"])
    func outputNeverOverwritesTheDirectory(name: String) async throws {
        let user = try await User.initialized()
        let before = try user.scratch.read("dir/\(name)")
        try await user.json("verify", "x", "--output", user.scratch["dir/./\(name)"]).expectFailure("usage", exit: 2)
        #expect(try user.scratch.read("dir/\(name)") == before)
    }

    @Test func aRegistryThatVersion01MarkedAsAReplacementEnrollsNoCardUntilTheOperatorAgrees() async throws {
        let user = try await User.initialized("--url", Bench.base, "--enroll")
        let spent = try #require(try await user.json("program", user.card())["url"])
        try FileManager.default.removeItem(atPath: user.scratch["dir/registry.sqlite"])
        try await user.json("registry", "create", "--yes")
        try user.scratch.write("dir/registry-was-lost", "")
        #expect(try await user.json("program", user.card("other"))["status"] == "programmed")

        let refused = try await user.json("verify", spent)
        #expect(refused["status"] == "unknown_card")
        #expect(refused.err.contains("registry-was-lost"))
        try await user.json("verify", spent, "--enroll").expectFailure("registry_unavailable", exit: 3)
        let fresh = try #require(try await user.json("read", user.card("other"))["url"])
        #expect(try await user.json("verify", fresh)["status"] == "valid")

        let directory = ProfileDirectory(path: user.scratch["dir"])
        #expect(throws: NTAGError.self) { try TapService(profile: directory) }
        try FileManager.default.removeItem(atPath: user.scratch["dir/registry-was-lost"])
        _ = try TapService(profile: directory)
        #expect(try await user.json("verify", spent)["status"] == "valid")
    }

    @Test(arguments: [
        "postgresql+psycopg2://u:hunter2@h/x", "postgres:/u:hunter2@h/x", "host=h password=hunter2", "u:hunter2@h/x",
    ])
    func aMistypedAddressIsNotRepeated(address: String) async throws {
        let result = try await User().json("cards", "list", "--db", address)
        result.expectFailure("usage", exit: 2)
        #expect(!(result.out + result.err).contains("hunter2"))
    }

    @Test func initSaysWhatItClosesAndSavesTheRegistryOfTheEnvironment() async throws {
        let user = User()
        try await user.json("init", "--dir", user.scratch.write("file", "")).expectFailure("bad_file", exit: 2)
        try FileManager.default.createDirectory(
            atPath: user.scratch["dir"], withIntermediateDirectories: false, attributes: [.posixPermissions: 0o755])
        let result = try await user.run("init", "--url", Bench.base, environment: ["NTAG424_DB": user.scratch["db"]])
        #expect(result.err.contains("now closed to other users"))
        #expect(try await user.json("registry", "show")["registry"] == user.scratch["db"])
    }

    @Test func anEditedProfilePrintsNoWrongKeys() async throws {
        let user = try await User.initialized()
        let uid = try #require(try await user.json("program", user.card())["uid"])
        try user.scratch.write(
            "dir/profile.json",
            user.scratch.text("dir/profile.json").replacing(#""suffix":"""#, with: #""suffix":"01""#))
        try await user.json("cards", "keys", uid).expectFailure("wrong_master_key", exit: 2)
    }
}
