import Foundation
import NTAG424IO
import NTAG424SQLite
import Testing

@testable import NTAG424TestSupport

/// A copy of what Tests/StoredFormats/19f673f holds for one store.
struct ReleasedDeployment {
    enum Check: CaseIterable {
        case profile, verifier, sharedRegistry, origins
    }

    private let store: Store
    private let user = User()

    init(_ store: Store) throws {
        self.store = store
        try FileManager.default.copyItem(
            atPath: "\(repository)/Tests/StoredFormats/19f673f/\(store)", toPath: user.scratch["old"])
    }

    func run(_ check: Check) async throws {
        switch check {
        case .profile: try await expectWhole(on: registry())
        case .verifier: try await expectVerdicts(in: "verifier", on: registry())
        case .sharedRegistry: try await expectSharingToGoOn()
        case .origins:
            // The release had a key version in place of an origin, and a torn card cannot be finished without it.
            let origins = try await run("cards", "export", on: registry()).column("origin")
            #expect(try origins.count == rows("cards.jsonl").count)
            #expect(Set(origins) == ["workbench:1", "workbench:2"])
        }
    }

    func path(_ name: String) -> String { user.scratch["old/\(name)"] }

    /// Loads a dump into a new database, and takes the steps that an operator takes after upgrading.
    private func upgradedPostgres(from dump: String) async throws -> String {
        try await Cluster.migrated(Cluster.restore(path(dump)))
    }

    /// The address of the registry that `profile` and `verifier` use.
    private func registry() async throws -> String {
        store == .sqlite ? path("profile/registry.sqlite") : try await upgradedPostgres(from: "registry.sql")
    }

    func run(_ words: String..., in directory: String = "profile", on registry: String) async throws -> Child.Result {
        try await user.start(words + ["--json", "--dir", path(directory), "--db", registry]).wait()
    }

    private func reader(_ card: String) -> String { "--reader=emulator:\(path(card)).json" }

    private func rows(_ name: String) throws -> [JSON] {
        try user.scratch.text("old/\(name)").split(separator: "\n").map { try JSON(parsing: Array($0.utf8)) }
    }

    /// Each field that the release printed is still the same. Later builds may print more.
    private func expect(_ result: Child.Result, toList name: String) throws {
        let released = try rows(name)
        try #require(result.lines.count == released.count, "\(result.out)\(result.err)")
        for (line, row) in zip(result.lines, released) {
            for member in row.members { #expect(line.members.contains(member), "\(name): \(member.name)") }
        }
    }

    private func expectVerdicts(in directory: String, on registry: String) async throws {
        let spent = try await run("verify", "--input", path("spent.txt"), in: directory, on: registry)
        #expect(
            spent.column("status") == ["replayed", "replayed", "replayed", "inactive", "inactive", "invalid"],
            "\(spent.err)")
        let statuses = [
            "current": "valid", "gift": "valid", "lnbits": "valid", "retired": "inactive", "revoked": "inactive",
        ]
        for (card, status) in statuses {
            let verdict = try await run("verify", user.tap(reader(card)), in: directory, on: registry)
            #expect(verdict["status"] == status, "\(card): \(verdict.out)")
        }
    }

    func expectWhole(in directory: String = "profile", on registry: String) async throws {
        try expect(await run("cards", "list", in: directory, on: registry), toList: "cards.jsonl")
        try expect(await run("keysets", "list", in: directory, on: registry), toList: "keysets.jsonl")
        try await expectVerdicts(in: directory, on: registry)

        let keys = try await run("cards", "keys", "LNbits", in: directory, on: registry)
        guard case .array(let atLNbits)? = try rows("lnbits-cards.json").first else { throw Problem(EINVAL) }
        for name in ["k0", "k1", "k2"] { #expect(keys[name] == (try atLNbits[0].string(name).uppercased())) }

        let finished = try await run("program", reader("torn"), in: directory, on: registry)
        #expect(
            ["status", "label", "keyset", "generation"].map { finished[$0] } == ["programmed", "Torn", "second", "1"])
        #expect(try await run("verify", user.tap(reader("torn")), in: directory, on: registry)["status"] == "valid")
        #expect(
            try await run("verify", "--input", path("spent.txt"), in: directory, on: registry)["status"] == "invalid")
        for card in ["torn", "current", "gift", "retired", "revoked"] {
            #expect(try await run("wipe", reader(card), in: directory, on: registry)["status"] == "wiped", "\(card)")
        }
    }

    private func expectSharingToGoOn() async throws {
        let registry =
            store == .sqlite ? path("shared/registry.sqlite") : try await upgradedPostgres(from: "shared/registry.sql")
        for name in ["shared/first", "shared/second"] {
            let spent = try await run("verify", "--input", path("\(name).txt"), in: name, on: registry)
            #expect(spent["status"] == "replayed", "\(spent.out)")
            #expect(try await run("verify", user.tap(reader(name)), in: name, on: registry)["status"] == "valid")
            #expect(try await run("program", reader("\(name)-new"), in: name, on: registry)["status"] == "programmed")
            #expect(try await run("wipe", reader(name), in: name, on: registry)["status"] == "wiped")
        }
    }
}

@Suite(.timeLimit(.minutes(30))) struct ReleasedDeploymentTests {
    @Test(arguments: ReleasedDeployment.Check.allCases)
    func onSQLite(check: ReleasedDeployment.Check) async throws { try await ReleasedDeployment(.sqlite).run(check) }

    @Test func theBackupRestores() async throws {
        let old = try ReleasedDeployment(.sqlite)
        let registry = old.path("restored/registry.sqlite")
        let result = try await User().run(
            "backup", "restore", old.path("profile.backup"), "--dir", old.path("restored"))
        try #require(result.status == 0, "\(result.err)")
        try await old.expectWhole(in: "restored", on: registry)
    }

    @Test func theExportImports() async throws {
        let old = try ReleasedDeployment(.sqlite)
        let registry = old.path("profile/registry.sqlite")
        try FileManager.default.removeItem(atPath: registry)
        _ = try Registry.sqlite(at: registry)
        #expect(try await old.run("cards", "import", old.path("export.json"), on: registry)["imported"] == "6")
        try await old.expectWhole(on: registry)
    }
}

#if Postgres && Server
/// These belong to the suite that stops the cluster, since that runs one test at a time.
extension PostgresTests {
    @Test(arguments: ReleasedDeployment.Check.allCases)
    func theReleasedDeploymentOpens(check: ReleasedDeployment.Check) async throws {
        try await ReleasedDeployment(.postgres).run(check)
    }
}
#endif
