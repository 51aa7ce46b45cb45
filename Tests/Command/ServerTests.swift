import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

private let zero = String(repeating: "0", count: 32)
private let master = Bench.master.exposedHex()

#if Server
@Suite(.timeLimit(.minutes(30))) struct ServerTests {
    private let token = "00112233445566778899AABBCCDDEEFF"
    private let user = User()

    init() throws { try user.newRegistry() }

    private func serve() async throws -> Served {
        try await Served(user, ["--master-key", master, "--db", user.scratch["db"], "--token", token])
    }

    @Test func aTapPassesOnceAndLookingSpendsNothing() async throws {
        let (server, taps) = (try await serve(), try Bench.taps(cards: 1, each: 2))
        let looks = try [server.ask("HEAD", taps[0]), server.ask("GET", taps[0], "Sec-Purpose: prefetch;prerender")]
        let answers = try [taps[0], taps[0], taps[1] + "0", "/"].map { try server.ask("GET", $0) }
        let page = try server.ask("GET", taps[1] + "&x=<script>", "Accept: text/html")
        let metrics = try server.ask("GET", "/metrics")
        #expect(looks.map(\.status) == [204, 403])
        #expect(answers.map(\.status) == [200, 409, 403, 403])
        #expect(answers.map(\.body) == ["valid", "replayed", "refused", "refused"].map { #"{"status":"\#($0)"}"# })
        #expect(page.status == 200)
        #expect(page.body.contains("This tag or card is genuine"))
        #expect(!page.body.contains("script"))
        #expect(!page.body.contains("04000000"))
        #expect(metrics.body.contains("ntag424_taps_total{status=\"valid\"} 2\n"))
        for answer in looks + answers + [page, metrics] { #expect(answer.head.contains("Cache-Control: no-store")) }
        #expect(await server.child.stop().status == 0)
    }

    @Test func aPageGoesOnlyToAClientThatPrefersIt() async throws {
        let server = try await serve()
        let accepted = [
            "text/html,application/xml;q=0.9,*/*;q=0.8", "*/*", "application/json, text/html;q=0.1", "text/html; q=0",
        ]
        let arePages = try accepted.map { try server.ask("GET", "/", "Accept: \($0)").head.contains("text/html") }
        #expect(arePages == [true, false, false, false])
        await server.child.stop()
    }

    @Test func aRegistryWhoseLinkIsTurnedAcceptsNothing() async throws {
        unlink(user.scratch["db"])
        symlink(try user.newRegistry("first"), user.scratch["db"])
        let server = try await serve()
        unlink(user.scratch["db"])
        symlink(try user.newRegistry("second"), user.scratch["db"])
        #expect(try server.ask("GET", Bench.taps(cards: 1, each: 1)[0]).status == 503)
        await server.child.stop()
    }

    @Test func aRegistryThatIsMovedAwayAcceptsNothing() async throws {
        let (server, taps) = (try await serve(), try Bench.taps(cards: 1, each: 1))
        try FileManager.default.moveItem(atPath: user.scratch["db"], toPath: user.scratch["moved"])
        #expect(try [taps[0], "/healthz"].map { try server.ask("GET", $0).status } == [503, 503])
        try FileManager.default.moveItem(atPath: user.scratch["moved"], toPath: user.scratch["db"])
        #expect(try [taps[0], taps[0]].map { try server.ask("GET", $0).status } == [200, 409])
        await server.child.stop()
    }

    @Test func fullVerdictsNeedTheToken() async throws {
        let (server, taps) = (try await serve(), try Bench.taps(cards: 1, each: 1))
        let (body, bearer) = (JSON(["urls": taps + taps + ["x"]]).text, "Authorization: Bearer \(token.lowercased())")
        let refusals = try [
            server.ask("POST", "/v1/verify"), server.ask("POST", "/v1/verify", "Authorization: Bearer \(zero)"),
            server.ask("POST", "/v1/verify", bearer, body: #"{"urls":[1]}"#),
            server.ask("POST", "/v1/verify", bearer, "Content-Length: 1048577"),
            server.ask("GET", "/v1/verify"), server.ask("POST", taps[0]),
        ]
        let results = try JSON(parsing: Array(server.ask("POST", "/v1/verify", bearer, body: body).body.utf8)).array(
            "results")
        let logs = await server.child.stop()
        #expect(refusals.map(\.status) == [401, 401, 400, 413, 405, 405])
        try #require(results.map { $0.field("status") } == ["valid", "replayed", "malformed"])
        #expect(results[0].field("uid") == "04000000000000")
        #expect(!(logs.out + logs.err).uppercased().contains(token))
    }

    @Test func racingConnectionsAcceptEachTapOnce() async throws {
        let (server, taps) = (try await serve(), try Bench.taps(cards: 16, each: 1))
        let sockets = try (taps + taps + taps + taps).map { try server.begin(server.text("GET", $0)) }
        let statuses = sockets.map { server.answer(on: $0).status }
        #expect(statuses.count { $0 == 200 } == 16)
        #expect(statuses.count { $0 == 409 } == 48)
        await server.child.stop()
    }

    @Test func aRequestThatHasBegunIsAnsweredAfterSIGTERM() async throws {
        let server = try await serve()
        let text = server.text("GET", try Bench.taps(cards: 1, each: 1)[0])
        let socket = try server.begin(String(text.dropLast(2)))
        // One thread serves all, so by this answer it has read the other request's start.
        #expect(try server.ask("GET", "/healthz").status == 200)
        server.child.send(SIGTERM)
        usleep(300_000)
        try socket.writeAll(Array("\r\n\r\n".utf8))
        #expect(server.answer(on: socket).status == 200)
        #expect(await server.child.wait().status == 0)
    }

    @Test func aClientThatHangsUpInMidRequestIsLetGo() async throws {
        let server = try await serve()
        let text = server.text(
            "POST", "/v1/verify", ["Authorization: Bearer \(token)", "Content-Length: 99"], body: "{")
        // Stopped, the server meets the bytes and the hang-up at once.
        server.child.send(SIGSTOP)
        let socket = try server.begin(text)
        shutdown(socket.number, Int32(SHUT_WR))
        let idler = try server.begin("")
        server.child.send(SIGCONT)
        #expect(server.answer(on: socket).status == 0)
        // The idler is still there, so it was not the idle limit that closed the other.
        usleep(1_000_000)
        try idler.writeAll(Array(server.text("GET", "/healthz").utf8))
        #expect(server.answer(on: idler).status == 200)
        await server.child.stop()
    }

    @Test func whatAKilledServerAcceptedStaysSpent() async throws {
        let (server, taps) = (try await serve(), try Bench.taps(cards: 5, each: 4))
        #expect(try taps.allSatisfy { try server.ask("GET", $0).status == 200 })
        await server.child.stop(with: SIGKILL)
        let options = ["--json", "--master-key", master, "--db", user.scratch["db"], "--window", "8"]
        #expect(
            try await user.start(["verify"] + options + taps).wait().column("status") == taps.map { _ in "replayed" })
    }

    @Test func itRefusesToRunWithoutARegistryUnlessTold() async throws {
        try await user.json("serve", "--master-key", master).expectFailure("usage", exit: 2)
        let (server, tap) = (
            try await Served(user, ["--master-key", master, "--no-replay-check"]), try Bench.taps(cards: 1, each: 1)[0]
        )
        #expect(
            try [
                server.ask("GET", tap), server.ask("GET", tap),
                server.ask("POST", "/v1/verify", "Authorization: Bearer \(zero)"),
            ].map(\.status) == [200, 200, 401])
        await server.child.stop()
    }
}
#endif
