import Foundation
import NTAG424Emulator
import NTAG424IO
import Testing

private let zero = String(repeating: "0", count: 32)
private let master = Bench.master.exposedHex()

@Suite struct JobInputTests {
    /// `@` stands for a tap.
    @Test(arguments: [
        "\"@\"\n'@'\njunk", "Export 20261225072304001\nurl,note\n@,\"front door\n@,x\njunk,size 5\"",
        "Scans of Monday\n\ntime;URL;note\n1;@;x\n;;\n2;\"@\";\"two\nlines; and more\"\n3;;y",
        "note\tScanned URL\n\t@\nx\t@\nnote\tScanned URL\nx\tjunk", "\u{FEFF}url\r\n@\r\n@\r\n\"junk",
        #"{"url":"@"}\#n{"at":1,"URL":" @ "}\#n{"url":7}"#,
    ])
    func everyFormGivesTheSameVerdicts(form: String) async throws {
        let (user, taps) = (User(), try Bench.taps(cards: 2, each: 1))
        let text = taps.reduce(form) { $0.replacing("@", with: $1, maxReplacements: 1) }
        for contents in [
            Array(text.utf8), bytes("FFFE") + text.trimmingPrefix("\u{FEFF}").utf16.flatMap { $0.littleEndianBytes(2) },
        ] {
            let result = try await user.json(
                "verify", "--master-key", master, "--input", user.scratch.write("in", contents))
            #expect(
                result.column("status") == ["valid", "valid", "malformed"]
                    && result.err.contains("3 checked: 2 valid, 1 malformed"))
        }
    }

    @Test func manyGroupsComeOutInOrder() async throws {
        let (user, taps) = (User(), try Bench.taps(cards: 100, each: 40))
        let result = try await user.run(
            "verify", "--master-key", master, "--input", user.scratch.write("in", taps.joined(separator: "\n")))
        #expect(
            result.status == 0
                && result.out.split(separator: "\n").map { Int($0.prefix { $0 != ":" }) } == Array(1...4000))
    }

    @Test func aCellThatSpansLinesMaySpanGroupsToo() async throws {
        let (user, taps) = (User(), try Bench.taps(cards: 100, each: 30))
        let rows = taps.map { "\"a\nb\nc\",\($0)\n" }
        let result = try await user.run(
            "verify", "--master-key", master, "--input", user.scratch.write("in", "note,url\n" + rows.joined()))
        #expect(result.err.contains("3000 checked: 3000 valid\n") && result.out.contains("\n8999: valid"))
    }

    @Test func aSlowPipeGetsEachVerdictAtOnce() async throws {
        let user = User()
        mkfifo(user.scratch["pipe"], 0o600)
        var pipe: Descriptor? = try Descriptor(path: user.scratch["pipe"], flags: O_RDWR)
        let run = try user.start(
            ["verify", "--master-key", master, "--db", user.scratch["db"], "--input", "-"], input: user.scratch["pipe"])
        for (count, line) in try (["junk"] + Bench.taps(cards: 1, each: 2)).enumerated() {
            try pipe?.writeAll(Array("\(line)\n".utf8))
            try await eventually { run.outputSoFar.count { $0 == "\n" } == count + 1 }
        }
        pipe = nil
        #expect(await run.wait().err.contains("2 valid, 1 malformed"))
    }
}

@Suite struct ExplainTests {
    @Test func itFindsWhereTheMACStarts() async throws {
        let url = "myprefix://uid=04494ACAFD1990&ctr=00001E&mac=E8E4FD1BDC5005D3"
        let result = try await User().run("explain", url, "--file-key", zero)
        #expect(result.status == 1 && result.out.contains("'myprefix://uid={mac_start}{uid}&ctr={ctr}&mac={mac}'"))
    }

    @Test func itCountsAShortPlaceholder() async throws {
        let result = try await User().json(
            "explain", "/tag?cmac=3024237ECA5E5B44&picc_data=D3754B026C37ADE1E02BF49CF491F4")
        #expect(
            result["status"] == "malformed" && result["failed_stage"] == "url"
                && result["reason"] == "picc_data has 30 digits, not 32")
    }

    enum Mistake: String, CaseIterable {
        case swapped
        case factory = "factory key"
        case scheme = "scheme sdm-backend"
        case generation = "generation 200"
        case lrp = "LRP"
        case masterOnTag = "used as a tag key"
        case masterAsTagKey = "is a master key"
        case range = "another range"
        case names = "another shape"
    }

    @Test(arguments: Mistake.allCases)
    func theOptionsThatItPrintsDoVerify(mistake: Mistake) async throws {
        let tag = try SoftwareTag().with { memory in
            let derivation = try KeyDerivation(mistake == .scheme ? .sdmBackend : .bolt, master: Bench.master)
            var keys = derivation.keys(for: memory.uid, generation: mistake == .generation ? 200 : 0)
            if mistake == .swapped { keys = cardKeys(0x70) }
            if mistake == .factory || mistake == .masterOnTag {
                keys = try CardKeys { _ in try AESKey(hex: mistake == .factory ? zero : master) }
            }
            let templates: [Mistake: String] = [
                .lrp: "x:?uid={uid}&ctr={ctr}&cmac={mac}", .range: "https://{mac_start}a.co/?p={picc}&c={mac}",
                .names: "https://a.co/{picc}/{mac}",
            ]
            memory.cipher = mistake == .lrp ? .lrp : .aes
            memory.set(keys, version: 1)
            memory.set(try CardLayout(URLTemplate(templates[mistake] ?? "https://a.co/?p={picc}&c={mac}")))
        }
        let (user, url) = (User(), try await tag.tap())
        let isDirect = mistake == .swapped || mistake == .masterAsTagKey
        let given = mistake == .swapped ? [key(0x72), key(0x71)].map { $0.exposedHex() } : [master, master]
        let environment = ["MASTER_KEY": master, "META_KEY": given[0], "FILE_KEY": given[1]]
        let words = isDirect ? ["--meta-key", given[0], "--file-key", given[1]] : ["--master-key", master]
        let result = try await user.start(["explain", "--json", url] + words).wait()
        #expect(result.status == 1 && result["causes"]?.contains(mistake.rawValue) == true, "\(result.out)")
        #expect(!result.out.contains(given[0]) && !result.out.contains(given[1]))
        let options = try #require(try result.lines.last?.array("options")).map { JSON(["o": $0]).field("o")! }
        #expect(try await user.start(["verify", url] + options, environment: environment).wait().status == 0)
    }

    @Test func itSpendsNoCounterAndKnowsTheRegistry() async throws {
        let user = try await User.initialized()
        try await user.run("program", user.card(), "--generation", "3")
        let url = try await user.tap()
        for _ in 0..<2 { #expect(try await user.run("explain", url).status == 0) }
        #expect(try await user.run("verify", url).status == 0)
        let spent = try await user.json("explain", url)
        #expect(spent.status == 1 && spent["status"] == "replayed" && spent["failed_stage"] == "registry")
        #expect(
            try await user.json("explain", url.dropLast(16) + "0000000000000000")["hint"]?.contains("no usual cause")
                == true)
    }
}

#if Server
@Suite struct ServerTests {
    private let token = "00112233445566778899AABBCCDDEEFF"
    private let user = User()

    private func serve() async throws -> Served {
        try await Served(user, ["--master-key", master, "--db", user.scratch["db"], "--token", token])
    }

    @Test func aTapPassesOnceAndLookingSpendsNothing() async throws {
        let (server, taps) = (try await serve(), try Bench.taps(cards: 1, each: 2))
        let looks = try [server.ask("HEAD", taps[0]), server.ask("GET", taps[0], "Sec-Purpose: prefetch;prerender")]
        let answers = try [taps[0], taps[0], taps[1] + "0", "/"].map { try server.ask("GET", $0) }
        let page = try server.ask("GET", taps[1] + "&x=<script>", "Accept: text/html")
        let metrics = try server.ask("GET", "/metrics")
        #expect(looks.map(\.status) == [204, 204] && answers.map(\.status) == [200, 409, 403, 403])
        #expect(answers.map(\.body) == ["valid", "replayed", "refused", "refused"].map { #"{"status":"\#($0)"}"# })
        #expect(
            page.status == 200 && page.body.contains("Card verified") && !page.body.contains("script")
                && !page.body.contains("04000000"))
        #expect(metrics.body.contains("ntag424_taps_total{status=\"valid\"} 2\n"))
        for answer in looks + answers + [page, metrics] { #expect(answer.head.contains("Cache-Control: no-store")) }
        #expect(await server.child.stop().status == 0)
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
        #expect(
            results.map { $0.field("status") } == ["valid", "replayed", "malformed"]
                && results[0].field("uid") == "04000000000000")
        #expect(!(logs.out + logs.err).uppercased().contains(token))
    }

    @Test func racingConnectionsAcceptEachTapOnce() async throws {
        let (server, taps) = (try await serve(), try Bench.taps(cards: 16, each: 1))
        let sockets = try (taps + taps + taps + taps).map { try server.begin(server.text("GET", $0)) }
        let statuses = sockets.map { server.answer(on: $0).status }
        #expect(statuses.count { $0 == 200 } == 16 && statuses.count { $0 == 409 } == 48)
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
