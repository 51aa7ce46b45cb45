import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

private let stores: [Store] = Cluster.folder == nil ? [.sqlite] : Store.allCases

/// `registry use`, between both stores.
@Suite(.timeLimit(.minutes(30))) struct MovingTests {
    private let user = User()
    private let target = Scratch()

    private func prepare(from source: Store, to store: Store) async throws -> (old: String, new: String) {
        let (old, new) = try (source.newAddress(in: user.scratch), store.newAddress(in: target))
        try await user.json("init", "--url", Bench.base, "--db", old)
        try await user.json("program", user.card(), "--label", "Ann")
        try #require(try await user.json("registry", "create", "--db", new).status == 0)
        return (old, new)
    }

    #if Network
    @Test(arguments: stores) func guestsAndTheirWalletsMoveToo(store: Store) async throws {
        var event = try await Event()
        try await event.issue("a")
        let address = try store.newAddress(in: target)
        try await event.run("registry", "create", "--db", address)
        try #require(try await event.run("registry", "use", "--db", address).status == 0)
        try event.write("id,label\n1,Anne Lee\n2,José García\n4,Dee\n")
        #expect(try await event.issue("b")["label"] == "002 José García")
        #expect(try await event.run("program", event.card("c"), "--replaces", "anne lee")["label"] == "001 Anne Lee")
        try await event.backUp()
        #expect(try await !event.issue("d").err.contains("backup"))
        try await event.restore("--db", target["restored.sqlite"])
        #expect(try await event.run("cards", "revoke", "dee")["label"] == "004 Dee")
        #expect(event.lnbits.newAccounts.count == 4)
    }
    #endif

    @Test(arguments: stores, stores) func aMoveLosesNothingThatCameAfterABackup(source: Store, store: Store)
        async throws
    {
        let (old, new) = try await prepare(from: source, to: store)
        try await user.json("program", user.card("lost"), "--label", "Lost")
        try await user.json("backup", "create", user.scratch["backup"])
        try await user.json("backup", "restore", user.scratch["backup"], "--db", new)
        let spent = try await user.tap()
        try await user.json("verify", spent)
        try await user.json("cards", "revoke", "Lost")

        for _ in 0..<2 { #expect(try await user.json("registry", "use", "--db", new)["cards"] == "2") }
        #expect(
            try await user.json("verify", spent, user.tap(user.card("lost"))).column("status") == [
                "replayed", "inactive",
            ])
        try await user.json("verify", user.tap(), "--db", old).expectFailure("registry_unavailable", exit: 3)
        try await user.json("cards", "revoke", "Ann", "--db", old).expectFailure("registry_unavailable", exit: 3)

        let later = try await user.tap()
        try await user.json("verify", later)
        #expect(try await user.json("registry", "use", "--db", old).status == 0)
        #expect(try await user.json("verify", later)["status"] == "replayed")
        try await user.json("cards", "list", "--db", new).expectFailure("registry_unavailable", exit: 3)
    }

    #if Server
    @Test(arguments: stores) func aServerOnTheOldRegistryAcceptsNoTapThatTheNewOneLacks(source: Store) async throws {
        let (_, new) = try await prepare(from: source, to: .sqlite)
        try await user.json("keysets", "add", "many", "--enroll", "--master-key", Bench.master.exposedHex())
        let (server, taps) = try await (Served(user), Bench.taps(cards: 50, each: 400))
        try #require(try server.ask("GET", taps[0]).status == 200)
        let move = try user.start(["registry", "use", "--db", new])
        let accepted = try taps.dropFirst().prefix { try server.ask("GET", $0).status == 200 }
        #expect(await move.wait().status == 0)
        #expect(try server.ask("GET", #require(taps.last)).status == 503)
        await server.child.stop()
        let input = try user.scratch.write("accepted", ([taps[0]] + accepted).joined(separator: "\n"))
        #expect(Set(try await user.json("verify", "--input", input).column("status")) == ["replayed"])
    }
    #endif

    @Test(arguments: stores) func anotherNameForTheSameRegistryClosesNothing(store: Store) async throws {
        let (old, _) = try await prepare(from: store, to: .sqlite)
        if store == .sqlite { symlink(old, user.scratch["alias"]) }
        let alias = store == .sqlite ? user.scratch["alias"] : old + "&application_name=other"
        #expect(try await user.json("registry", "use", "--db", alias).status == 0)
        #expect(try await user.verdict()["status"] == "valid")
    }

    @Test func aSecondMachineOnlySavesTheNewAddress() async throws {
        let (old, new) = try await prepare(from: .sqlite, to: .sqlite)
        let host = user.scratch["host"]
        try await user.json("keysets", "verifier", host)
        #expect(try await user.json("registry", "use", "--dir", host, "--db", old).status == 0)
        try await user.json("keysets", "add", "next")
        try await user.json("keysets", "retire", "next")
        try await user.json("registry", "use", "--db", new)
        try await user.json("keysets", "use", "next")
        #expect(try await user.json("registry", "use", "--dir", host, "--db", new).status == 0)
        #expect(try await user.json("keysets", "list").column("state") == ["accepted", "current"])
    }

    @Test func cardsThatWereIssuedApartStopTheMove() async throws {
        let (_, new) = try await prepare(from: .sqlite, to: .sqlite)
        let uid = try #require(try await user.json("cards", "show", "Ann")["uid"])
        let keys = try user.scratch.write("keys", cardKeys(1).setupJSON)
        try #require(try await user.json("cards", "import", keys, "--uid", uid, "--db", new).status == 0)
        try await user.json("registry", "use", "--db", new).expectFailure("wrong_state", exit: 1)
        #expect(try await user.verdict()["status"] == "valid")
    }

    @Test func aLostRegistryIsLeftOnlyWithConsent() async throws {
        let (old, new) = try await prepare(from: .sqlite, to: .sqlite)
        try FileManager.default.removeItem(atPath: old)
        try await user.json("registry", "use", "--db", new).expectFailure("usage", exit: 2)
        #expect(try await user.json("registry", "use", "--db", new, "--yes")["cards"] == "0")
    }
}
