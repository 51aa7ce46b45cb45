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
        #expect(own.err.contains("has gone to the directory's own"))
        try await user.run(
            "backup", "restore", user.scratch["backup"], "--dir", user.scratch["b"], "--db", user.scratch["b.db"])
        let addresses = try ["a", "b"].map { try ProfileDirectory(path: user.scratch[$0]).registryAddress() }
        #expect(addresses == [user.scratch["a/registry.sqlite"], user.scratch["b.db"]])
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
