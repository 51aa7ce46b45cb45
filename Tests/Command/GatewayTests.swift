import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424Registry
@testable import NTAG424RegistryTests
@testable import NTAG424TestSupport

#if Server
private let token = "00112233445566778899AABBCCDDEEFF"
private let bearer = "Authorization: Bearer \(token)"

extension Served.Answer {
    var json: JSON { (try? JSON(parsing: Array(body.utf8))) ?? .null }
    var statuses: [String?] { ((try? json.array("results")) ?? []).map { $0.field("status") } }

    func header(_ name: String) -> String? {
        head.components(separatedBy: "\r\n").first { $0.hasPrefix("\(name):") }.map {
            String($0.dropFirst(name.count + 1)).trimmed
        }
    }
}

extension Conformance {
    func aLostAnswerIsGivenAgainByAnyServer() async throws {
        let words = ["--master-key", Bench.master.exposedHex(), "--db", address, "--token", token]
        let (servers, taps) = (
            try await [Served(user, words), Served(user, words)], try Bench.taps(cards: 12, each: 1)
        )
        func text(_ key: String, _ url: String, isDryRun: Bool? = nil) -> String {
            servers[0].text(
                "POST", "/v1/verify", [bearer, "Idempotency-Key: \(key)"],
                body: JSON(["urls": [url], "dry_run": isDryRun]).text)
        }
        func ask(_ server: Int, _ text: String) throws -> Served.Answer {
            servers[server].answer(on: try servers[server].begin(text))
        }

        let (first, again) = (try ask(0, text("a", taps[0])), try ask(1, text("a", taps[0])))
        #expect(first.statuses == ["valid"])
        #expect(again.body == first.body)
        #expect([first, again].map { $0.header("Idempotent-Replayed") } == [nil, "true"])
        #expect(try ask(1, text("a", taps[1])).status == 422)
        #expect(try ask(0, text("b", taps[0])).statuses == ["replayed"])
        #expect(try ask(0, text("c", taps[1], isDryRun: true)).statuses == ["valid"])
        #expect(try ask(0, text(String(repeating: "k", count: 256), taps[1])).status == 400)
        #expect(try ask(0, text("d", taps[1])).statuses == ["valid"])

        for (index, url) in taps.enumerated().dropFirst(2) {
            let sockets = try (servers + servers).map { try $0.begin(text("race \(index)", url)) }
            #expect(sockets.flatMap { servers[0].answer(on: $0).statuses } == ["valid", "valid", "valid", "valid"])
        }
        #expect(try bench.registry.card(UID(number: 0x04 << 48 | 5))?.usage.replays == 0)
        let kept = try bench.registry.store.sql.rows("SELECT sealed_answer FROM @kept_answers", []) { $0.blob(0) }
        #expect(!kept.contains { String(utf8: $0).contains("valid") })

        try bench.registry.store.sql.execute("UPDATE @kept_answers SET expires_at = expires_at - 86400000")
        #expect(try ask(1, text("a", taps[1])).statuses == ["replayed"])
        _ = try bench.registry.removeExpiredAnswers()
        #expect(try bench.registry.store.sql.number("SELECT count(*) FROM @kept_answers") == 1)
        for server in servers { await server.child.stop() }
    }
}

/// scripts/check-gateway tries the same server with real proxies and clients.
@Suite(.timeLimit(.minutes(30))) struct GatewayTests {
    private let user = User()
    private let taps = try! Bench.taps(cards: 1, each: 4)
    private let uid = "04000000000000"

    init() throws { try user.newRegistry() }

    private var store: [String] { ["--master-key", Bench.master.exposedHex(), "--db", user.scratch["db"]] }

    private func serve(_ options: String...) async throws -> Served {
        try await Served(user, store + ["--token", token] + options)
    }

    @Test func aProxyGetsAYesOnlyForACommittedTap() async throws {
        let (server, named) = (try await serve("--forward-auth"), "X-Forwarded-Uri: \(taps[0])")
        let refusals = try [
            server.ask("GET", "/v1/auth"), server.ask("GET", "/v1/auth?\(taps[0].drop { $0 != "?" }.dropFirst())"),
            server.ask("GET", "/v1/auth", "X-Forwarded-Uri: /healthz"),
            server.ask("GET", "/v1/auth", named, "Purpose: prefetch"),
            server.ask("GET", "/v1/auth", named, "X-Forwarded-Method: head"),
        ]
        #expect(refusals.map(\.status) == refusals.map { _ in 403 })
        #expect(refusals.allSatisfy { $0.json.field("status") == "ERROR" && $0.json["reason"] != nil })
        #expect(try server.ask("HEAD", "/v1/auth", named).status == 403)
        let yes = try server.ask("GET", "/v1/auth", named)
        #expect(
            ["UID", "Counter", "Keyset", "Label"].map { yes.header("NTAG424-\($0)") } == [uid, "1", "default", ""])
        #expect(try server.ask("GET", "/v1/auth", named).status == 403)

        try await user.start([
            "cards", "label", uid, "a\r\nX: 1 %+é" + String(repeating: "€", count: 900), "--db", user.scratch["db"],
        ]).wait()
        let label = try #require(
            try server.ask("GET", "/v1/auth", "X-Forwarded-Uri: \(taps[1])").header("NTAG424-Label"))
        #expect(label.hasPrefix("a%0D%0AX%3A%201%20%25%2B%C3%A9%E2%82%AC"))
        #expect(label.count <= 3000)
        #expect(label.removingPercentEncoding != nil)
        await server.child.stop()

        let plain = try await serve()
        #expect(try plain.ask("GET", "/v1/auth", "X-Forwarded-Uri: \(taps[2])").status == 404)
        await plain.child.stop()
    }

    @Test func onlyABrowsersTapIsRedirected() async throws {
        let server = try await serve("--redirect", "/hello#top", "--redirect-key", token + token)
        let browser = "Accept: text/html"
        #expect(try server.ask("GET", taps[0], browser, "Sec-Purpose: prefetch").status == 403)
        #expect(try server.ask("GET", "/", browser).status == 403)
        let location = try #require(try server.ask("GET", taps[0], browser).header("Location"))
        #expect(location.wholeMatch(of: /\/hello\?tap=[\w-]+\.[\w-]+\.[\w-]{43}#top/) != nil)
        #expect(try [taps[0], taps[1]].map { try server.ask("GET", $0).status } == [409, 200])
        let cookies = [17_000, 16_000].map { "Cookie: a=" + String(repeating: "b", count: $0) }
        #expect(try cookies.map { try server.ask("GET", taps[2], browser, $0).status } == [431, 303])
        await server.child.stop()
    }

    @Test(arguments: [
        ["--redirect", "https://a.example"], ["--redirect-key", token], ["--allow-origin", "https://a.example/"],
        ["--redirect", "a.example", "--redirect-key", token],
        ["--redirect", "https://a.example/\nX: 1", "--redirect-key", token],
        ["--redirect", "/?tap=1", "--redirect-key", token],
        ["--redirect", "/", "--redirect-key", Bench.master.exposedHex()],
    ])
    func whatCannotWorkIsRefusedAtTheStart(options: [String]) async throws {
        try await user.start(["serve", "--json", "--listen", "127.0.0.1:0"] + store + options).wait().expectFailure(
            "usage", exit: 2)
    }

    @Test func aDryRunSpendsAndCountsNothing() async throws {
        let server = try await serve()
        func ask(_ rest: String, at path: String = "/v1/verify") throws -> Served.Answer {
            try server.ask("POST", path, bearer, body: #"{"urls":["\#(taps[0])","\#(taps[0])"]\#(rest)}"#)
        }
        #expect(try ask(#","dry_run":true"#).statuses == ["valid", "replayed"])
        #expect(
            try [ask(#","dry_run":"true""#), ask(#","dryRun":true"#), ask("", at: "/v1/verify?dry_run=1")].map(\.status)
                == [400, 400, 400])
        #expect(try server.ask("GET", "/v1/cards/\(uid)", bearer).status == 404)
        #expect(try server.ask("GET", "/metrics").body.contains("ntag424_request_duration_seconds_count 0\n"))
        #expect(try ask(#","dry_run":false"#).statuses == ["valid", "replayed"])
        #expect(try ask(#","dry_run":true"#).statuses == ["replayed", "replayed"])
        #expect(try server.ask("GET", "/v1/cards/\(uid)", bearer).json.field("replays") == "1")
        await server.child.stop()
    }

    @Test func cardsAreShownAndRevokedWithTheToken() async throws {
        let (server, path) = (try await serve(), "/v1/cards/\(uid)")
        #expect(try server.ask("GET", taps[0]).status == 200)
        let refusals = try [
            server.ask("GET", path), server.ask("POST", "\(path)/revoke"), server.ask("GET", "\(path)/revoke", bearer),
            server.ask("POST", "/v1/cards/04000000000001/revoke", bearer), server.ask("GET", "/v1/cards/x", bearer),
            server.ask("POST", "\(path)/wipe", bearer), server.ask("POST", "\(path)/revoke", bearer, body: "lost"),
            server.ask("PUT", path, bearer, body: "{}"),
        ]
        #expect(refusals.map(\.status) == [401, 401, 405, 404, 404, 404, 400, 405])
        #expect(refusals[3].json.field("hint")?.contains("cards revoke --enroll 04000000000001") == true)
        #expect(
            try server.ask("POST", "\(path)/revoke", bearer, body: #"{"reason":"lost"}"#).json.field("state")
                == "revoked")
        #expect(try server.ask("GET", taps[1]).status == 403)
        #expect(try server.ask("POST", "\(path)/restore", bearer).json.field("state") == "active")
        #expect(try server.ask("GET", taps[1]).status == 409)
        #expect(try server.ask("GET", taps[2]).status == 200)
        #expect(
            try await server.ask("GET", path, bearer).json
                == user.json("cards", "show", uid, "--db", user.scratch["db"]).lines[0])
        #expect(try await user.json("cards", "history", "--db", user.scratch["db"]).column("reason") == ["lost", nil])
        await server.child.stop()
    }

    @Test func onlyNamedOriginsMayReadTaps() async throws {
        let (server, origin) = (
            try await serve("--allow-origin", "https://Wallet.example:443"), "Origin: https://wallet.example"
        )
        let answers = try [
            server.ask("OPTIONS", taps[0], origin), server.ask("GET", taps[0], origin),
            server.ask("GET", taps[0], origin),
            server.ask("GET", taps[1], "Origin: https://other.example"),
            server.ask("GET", "/v1/cards/\(uid)", origin, bearer),
        ]
        #expect(answers.map(\.status) == [204, 200, 409, 200, 200])
        #expect(answers.map { $0.header("Access-Control-Allow-Origin") != nil } == [true, true, true, false, false])
        await server.child.stop()
    }

    @Test func eachVerdictIsLoggedAndTimedAndSIGHUPChangesNothing() async throws {
        let server = try await serve("--log")
        server.child.send(SIGHUP)
        for target in ["/", "/favicon.ico", taps[0], taps[0], "/ln?p=secret"] { _ = try server.ask("GET", target) }
        _ = try server.ask("POST", "/v1/verify", bearer, body: JSON(["urls": [taps[1], taps[2]]]).text)
        let metrics = try server.ask("GET", "/metrics").body
        #expect(metrics.contains("ntag424_taps_total{status=\"malformed\"} 1\n"))
        #expect(metrics.contains("ntag424_request_duration_seconds_bucket{le=\"+Inf\"} 4\n"))
        let result = await server.child.stop()
        #expect(result.status == 0)
        #expect(result.column("status").dropFirst() == ["valid", "replayed", "malformed", "valid", "valid"])
        #expect(result.column("route").dropFirst() == ["tap", "tap", "tap", "verify", "verify"])
        #expect(result.lines[0]["listen"] != nil)
        #expect(result["uid"] == uid)
        #expect(!result.out.contains("secret"))
        #expect(!result.out.contains(taps[0].suffix(16)))
    }
}

#if Postgres
extension PostgresTests {
    /// Each block of the manual is granted in turn, and opens just what it is for.
    @Test func aVerifierNeedsOnlyTheGrantsInTheManual() async throws {
        let manual = try String(contentsOfFile: "\(repository)/docs/reference/server.md", encoding: .utf8)
        let role = "r" + SystemCrypto.randomBytes(8).hex.lowercased()
        let grants = manual.components(separatedBy: "```sql\n").dropFirst().map {
            $0.components(separatedBy: "```")[0].replacing("TO verifier", with: "TO \(role)")
        }
        let (user, owner, fleet) = (User(), try Cluster.newAddress(), Fleet(.withoutID, 0..<2))
        try await user.run("init", "--url", Bench.base, "--master-key", Bench.master.exposedHex(), "--db", owner)
        try await user.run("program", user.card())
        try await user.run("cards", "import", user.scratch.write("fleet", fleet.csv))
        try await user.run("keysets", "verifier", user.scratch["host"])
        let schema = owner.suffix(17)
        try Cluster.execute(
            "CREATE ROLE \(role) LOGIN; GRANT USAGE ON SCHEMA \(schema) TO \(role); \(grants[0])", at: owner)
        let address = owner.replacing("user=ntag424", with: "user=\(role)")
        let server = try await Served(user, ["--dir", user.scratch["host"], "--db", address, "--token", token])
        let path = "/v1/cards/\(fleet.uid(0))"
        let taps = try await [user.tap(), user.tap(), fleet.tap(0), fleet.tap(1)]
        #expect(
            try (taps + ["/healthz", path]).map { try server.ask("GET", $0, bearer).status }
                == Array(repeating: 200, count: 6))
        #expect(try server.ask("GET", taps[0]).status == 409)
        let many = JSON(["urls": (2...2001).map { fleet.tap(1, counter: $0) }]).text
        #expect(try Set(server.ask("POST", "/v1/verify", bearer, body: many).statuses) == ["valid"])

        let keyed = { try server.ask("POST", "/v1/verify", bearer, "Idempotency-Key: 1", body: #"{"urls":[]}"#).status }
        #expect(try keyed() == 503)
        try Cluster.execute(grants[1], at: owner)
        try await eventually { try keyed() == 200 }
        #expect(try server.ask("POST", "\(path)/revoke", bearer).status == 503)
        try Cluster.execute(grants[2], at: owner)
        try await eventually { try server.ask("POST", "\(path)/revoke", bearer).status == 200 }
        await server.child.stop()

        let registry = try Store.postgres.open(owner)
        let stored = try registry.knownCard(fleet.uid(1))
        var begun = stored
        begun.record.state = .pending
        begun.record.origin = .phone
        try registry.store.transaction(cards: [], locks: []) { () throws(NTAGError) in
            try registry.save([begun], replacing: [stored.uid: stored], under: nil)
        }
        let urls = try [fleet.tap(1, counter: 3000)] + Bench.taps(cards: 1, each: 1)
        #expect(
            try await user.start(["verify", "--json", "--enroll", "--db", address] + urls).wait().column("status") == [
                "valid", "valid",
            ])
        #expect(try registry.card(fleet.uid(1))?.state == .active)
    }

    @Test func aSavedRegistryHasNoPasswordAndIsNotMadeAnewOnceItIsLost() async throws {
        let (user, address, taps) = (User(), try Cluster.newAddress(), try Bench.taps(cards: 1, each: 1))
        let secret = address.replacing(":///", with: "://ntag424:hunter2@/") + "&password=hunter2"
        let made = try await user.run(
            "init", "--url", Bench.base, "--master-key", Bench.master.exposedHex(), "--enroll", "--db", secret)
        #expect(made.err.contains("password is not saved"))
        #expect(try !user.scratch.text("dir/profile.json").contains("hunter2"))
        #expect(try await user.json("verify", taps[0])["status"] == "valid")
        #expect(try await user.json("verify", taps[0], "--db", address)["status"] == "replayed")
        #expect(!Files.exists(user.scratch["dir/registry.sqlite"]))
        try await user.json("backup", "create", user.scratch["backup"])
        try await user.json("keysets", "verifier", user.scratch["host"])

        try Cluster.execute(
            "DROP SCHEMA \(address.suffix(17)) CASCADE; CREATE SCHEMA \(address.suffix(17))", at: address)
        for words in [["verify", taps[0], "--dir", user.scratch["host"]], ["verify", taps[0]], ["cards", "list"]] {
            try await user.start(words + ["--json"]).wait().expectFailure("registry_unavailable", exit: 3)
        }
        try await user.json("backup", "restore", user.scratch["backup"])
        #expect(try await user.json("verify", taps[0])["status"] == "replayed")
    }
}
#endif
#endif
