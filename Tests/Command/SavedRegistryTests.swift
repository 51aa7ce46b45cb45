import Foundation
import NTAG424IO
import NTAG424Profile
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct SavedRegistryTests {
    @Test func initSavesARelativePathSoThatItHoldsAnywhere() async throws {
        let user = User()
        #expect(try await user.capped("ntag424 init --url \(Bench.base) --db cards.db").status == 0)
        try await user.run("program", user.card())
        let shown = try await user.json("registry", "show")
        #expect(shown["registry"] == Files.resolved(user.scratch["cards.db"]))
        #expect(shown["cards"] == "1")
        #expect(!Files.exists(user.scratch["dir/registry.sqlite"]))
        try await user.json("verify", "x", "--output", user.scratch["cards.db"]).expectFailure("usage", exit: 2)
    }

    @Test func aRestoredProfileNamesTheRegistryThatItWasRestoredTo() async throws {
        let user = User()
        try await user.run("init", "--url", Bench.base, "--db", user.scratch["db"])
        try await user.run("backup", "create", user.scratch["backup"])
        let own = try await user.run("backup", "restore", user.scratch["backup"], "--dir", user.scratch["a"])
        #expect(own.err.contains("is restored to \(user.scratch["a/registry.sqlite"])"))
        try await user.run(
            "backup", "restore", user.scratch["backup"], "--dir", user.scratch["b"], "--db", user.scratch["b.db"])
        let addresses = try ["a", "b"].map { try ProfileDirectory(path: user.scratch[$0]).registryAddress() }
        #expect(addresses == [user.scratch["a/registry.sqlite"], user.scratch["b.db"]])
    }

    @Test func aSharedRegistryGetsNoSecondOneByDefault() async throws {
        let user = try await User.initialized()
        let (own, backup, shared) = (
            user.scratch["dir/registry.sqlite"], user.scratch["backup"], "postgres://u@db.invalid/d"
        )
        try await user.run("program", user.card())
        // The profile names PostgreSQL, and the backup is made from the file, so that this test needs no server.
        try ProfileDirectory(path: user.scratch["dir"]).save(SavedRegistry(shared)) { _ in }
        try #require(try await user.run("backup", "create", backup, "--db", own).status == 0)

        let refused = try await user.json("backup", "restore", backup, "--dir", user.scratch["new"])
        refused.expectFailure("usage", exit: 2)
        #expect(refused["hint"]?.contains("--db: \(shared)") == true)
        #expect(!Files.exists(user.scratch["new"]))
        let copy = try await user.json(
            "backup", "restore", backup, "--dir", user.scratch["new"], "--db", user.scratch["new/registry.sqlite"])
        #expect(copy["cards"] == "1")
        #expect(try await user.json("verify", "--dir", user.scratch["new"], user.tap())["status"] == "valid")
    }

    @Test func aDamagedProfileDoesNotFallBackToAnEmptyRegistry() async throws {
        let user = User()
        try await user.run("init", "--url", Bench.base, "--db", user.scratch["db"])
        try await user.run("backup", "create", user.scratch["backup"])
        try user.scratch.write("dir/profile.json", user.scratch.read("dir/profile.json").dropLast(9))
        try await user.json("cards", "list").expectFailure("bad_profile", exit: 2)
        try await user.run("backup", "restore", user.scratch["backup"], "--db", user.scratch["db"])
        #expect(try await user.json("registry", "show")["registry"] == user.scratch["db"])
    }

    @Test(arguments: [
        ("postgres://u:p%40ss@h:5432/d", "postgres://u@h:5432/d"), ("postgresql://u:a?b&c@h/d", "postgresql://u@h/d"),
        ("postgres://h:5432/d?user=a@b", "postgres://h:5432/d?user=a@b"),
        ("postgres://h/d?password=x&sslmode=require&sslpassword=y", "postgres://h/d?sslmode=require"),
        ("postgres://h/d?pass%77ord=x", "postgres://h/d"),
    ])
    func noFormOfAPasswordIsSaved(given: String, saved: String) async throws {
        let user = try await User.initialized()
        let directory = ProfileDirectory(path: user.scratch["dir"])
        try directory.save(SavedRegistry(given)) { _ in }
        #expect(try directory.registryAddress() == saved)
    }
}
