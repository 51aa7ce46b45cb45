import Foundation
import NTAG424IO
import Testing

@testable import NTAG424SQLite
@testable import NTAG424TestSupport

#if Server
/// What `serve` does while its registry hangs. The order of events is tested, and not the clock.
struct Outage {
    let user = User()
    let taps = try! Bench.taps(cards: 40, each: 1)

    func serve(_ registry: String) async throws -> Served {
        try await user.run("registry", "create", "--db", registry)
        let server = try await Served(user, ["--master-key", Bench.master.exposedHex(), "--db", registry])
        #expect(try server.ask("GET", taps[0]).status == 200)
        return server
    }

    /// - Parameter hold: Makes the registry hang, or lets it go on.
    func isA503AndSpendsNothing(_ server: Served, hold: (Bool) throws -> Void) async throws {
        try hold(true)
        let waiting = try taps.dropFirst().map { try server.begin(server.text("GET", $0)) }
        #expect(try server.ask("HEAD", taps[1]).status == 204)
        let metrics = try server.ask("GET", "/metrics")
        #expect(metrics.status == 200)
        #expect(metrics.body.contains("ntag424_registry_up 0"))
        #expect(waiting.map { server.answer(on: $0).status } == waiting.map { _ in 503 })
        try hold(false)
        try await eventually { try server.ask("GET", "/metrics").body.contains("ntag424_registry_up 1") }
        #expect(try server.ask("GET", taps[1]).status == 200)

        try hold(true)
        let leaver = try server.begin(server.text("GET", taps[2]))
        shutdown(leaver.number, Int32(SHUT_WR))
        #expect(server.answer(on: leaver).status == 503)
        try hold(false)
        try await eventually { try server.ask("GET", "/healthz").status == 200 }
        #expect(try server.ask("GET", taps[2]).status == 200)

        try hold(true)
        let last = try server.begin(server.text("GET", taps[3]))
        #expect(try server.ask("HEAD", taps[3]).status == 204)
        #expect(await server.child.stop().status == 0)
        #expect(server.answer(on: last).status == 503)
        try hold(false)
    }
}

@Suite(.timeLimit(.minutes(30))) struct OutageTests {
    @Test func aLockedFileIsA503AndSpendsNothing() async throws {
        let outage = Outage()
        let server = try await outage.serve(outage.user.scratch["db"])
        let holder = try SQLiteDatabase(path: outage.user.scratch["db"], patience: .seconds(60))
        try await outage.isA503AndSpendsNothing(server) {
            try holder.execute(script: $0 ? "BEGIN IMMEDIATE" : "ROLLBACK")
        }
    }
}
#endif
