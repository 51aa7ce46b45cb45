#if Network
import NTAG424Emulator
import NTAG424IO
import Synchronization
import Testing

@testable import NTAG424Bolt
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct LNbitsTests {
    private let lnbits: FakeLNbits
    private let user: User

    init() async throws { (lnbits, user) = (try FakeLNbits(), try await User.initialized("--scheme", "an10922")) }

    @discardableResult
    private func program(_ words: String...) async throws -> Child.Result {
        try await user.start(["program", user.card(), "--json"] + lnbits.programOptions + words).wait()
    }

    @discardableResult
    private func run(_ words: String...) async throws -> Child.Result {
        try await user.start(words + lnbits.options + ["--json"]).wait()
    }

    @Test func aCardIsCreatedProvedDisabledAndIssuedAgain() async throws {
        let first = try await program("--numbered", "No. {n}")
        let record = try #require(lnbits.cards.first)
        #expect(
            ["uid", "card_name", "tx_limit", "daily_limit", "counter"].map(record.field) == [
                first["uid"], "No. 1", "5000", "50000", "1",
            ])
        #expect(first["url"]?.contains("/boltcards/api/v1/scan/\(record.field("external_id")!)?p=") == true)
        #expect(try await program()["status"] == "already_programmed")
        #expect(lnbits.scan(try await user.tap())?.field("tag") == "withdrawRequest")

        let revoked = try await run("cards", "revoke", "No. 1")
        #expect(revoked.err == "")
        #expect(lnbits.scan(try await user.tap())?.field("reason") == "Card is disabled.")
        try await run("cards", "restore", "No. 1")
        #expect(lnbits.scan(try await user.tap())?.field("tag") == "withdrawRequest")
        let wiped = try await run("wipe", user.card())
        #expect([wiped["status"], wiped.err, lnbits.cards[0].field("enable")] == ["wiped", "", "false"])

        lnbits.set("counter", to: .integer(5000))
        #expect(try await program("--label", "Ann")["generation"] == "1")
        #expect(lnbits.cards.map { $0.field("card_name") } == ["Ann"])
        #expect(["id", "external_id"].allSatisfy { lnbits.cards[0].field($0) != record.field($0) })
        #expect(lnbits.cards[0].field("prev_k0") == record.field("k0"))
        #expect(["k0", "k1", "k2"].allSatisfy { lnbits.cards[0].field($0) != record.field($0) })
        #expect(lnbits.scan(try await user.tap())?.field("tag") == "withdrawRequest")
        // Another machine has no record of the card, and wipes it with the keys from LNbits.
        #expect(try await User().start(["wipe", user.card(), "--json"] + lnbits.options).wait()["status"] == "wiped")
    }

    @Test func aCardTornAnywhereIsFinishedWithOneRecord() async throws {
        let bench = try Bench()
        let service = try LNbitsRun(LNbits(url: lnbits.service.address + "/boltcards/", apiKey: FakeLNbits.apiKey))
        let whole = Wire(SoftwareTag())
        try await bench.program(whole, at: service)
        for (index, tear) in Tear.all(upTo: whole.log.count).enumerated() {
            let tag = SoftwareTag()
            _ = try? await bench.program(Wire(tag, tear: tear), at: service)
            let wire = Wire(tag)
            try await bench.program(wire, at: service)
            #expect(wire.failedAuthentications == 0, "\(tear)")
            #expect(lnbits.cards.count == index + 2, "\(tear)")
            #expect(lnbits.cards.last?.field("counter") != "0", "\(tear)")
            #expect(lnbits.scan(try await tag.tap())?.field("tag") == "withdrawRequest", "\(tear)")
        }
    }

    /// The requests are the first look at the wallet, the new record, the test for exposure (which the proxy
    /// answers), disabling, enabling, and the proving tap.
    @Test(arguments: [0, 1, 3, 4, 5], [false, true])
    func aRunThatIsKilledAtARequestIsFinished(request: Int, isServed: Bool) async throws {
        let child = Mutex<Child?>(nil)
        lnbits.intercept { [lnbits] _, serve in
            guard lnbits.service.requests.count == request + 1 else { return serve() }
            if isServed { _ = serve() }
            child.withLock { $0?.send(SIGKILL) }
            return nil
        }
        let words = ["program", user.card(), "--list", try user.scratch.write("list", "label\nAnn\nBob\n")]
        let started = try child.withLock {
            $0 = try user.start(words + lnbits.programOptions)
            return $0!
        }
        #expect(await started.wait().status == 128 + SIGKILL)
        let other = try await user.start(
            ["program", user.card("other"), "--json"] + words.suffix(2) + lnbits.programOptions
        ).wait()
        let finished = try await program(words[2], words[3])
        #expect([other["label"], finished["label"]] == (request == 0 ? ["Ann", "Bob"] : ["Bob", "Ann"]))
        #expect(finished["status"] == "programmed")
        #expect(lnbits.cards.count == 2)
        #expect(lnbits.scan(try await user.tap())?.field("tag") == "withdrawRequest")
    }

    @Test func tooManyRequestsAreWaitedOut() async throws {
        lnbits.intercept { [lnbits] in
            [1, 3, 8].contains(lnbits.service.requests.count) ? (429, #"{"error":"Rate limit exceeded"}"#) : $1()
        }
        let result = try await program()
        #expect(result["status"] == "programmed")
        #expect(result.err.components(separatedBy: "asking again").count == 4)
    }

    @Test func aRefusedTapLeavesTheCardPending() async throws {
        lnbits.intercept {
            $0.target.contains("/scan/") ? (200, #"{"status":"ERROR","reason":"Card is disabled."}"#) : $1()
        }
        let refused = try await program()
        refused.expectFailure("service_refused", exit: 1)
        #expect(refused["message"]?.contains("Card is disabled.") == true)
        #expect(try await user.json("cards", "list")["state"] == "pending")
        #expect(lnbits.cards[0].field("enable") == "false")
        lnbits.intercept { $1() }
        lnbits.set("tx_limit", to: .integer(1))
        let finished = try await program()
        #expect(finished["status"] == "programmed")
        #expect(lnbits.cards[0].field("tx_limit") == "5000")
        lnbits.set("tx_limit", to: .integer(1))
        #expect(try await program().err.contains("keeps the limits"))
        #expect(lnbits.cards[0].field("tx_limit") == "1")
    }

    @Test func aCardThatIsPendingHereIsStillDisabledThere() async throws {
        lnbits.intercept { $0.target.contains("/scan/") ? (502, "") : $1() }
        try await program("--label", "Ann").expectFailure("service_unreachable", exit: 3)
        #expect(try await run("cards", "revoke", "Ann")["state"] == "revoked")
        #expect(lnbits.scan(try await user.tap())?.field("reason") == "Card is disabled.")
    }

    @Test func nothingIsReportedDoneThatLNbitsDoesNotHave() async throws {
        let keys = try user.scratch.write("keys", cardKeys(1).setupJSON)
        try await user.json("program", user.card(), "--keys", keys)
        try await program().expectFailure("wrong_state", exit: 1)
        try await run("cards", "revoke", "Tea").expectFailure("still_enabled", exit: 1)
        #expect(try await user.json("cards", "show", "Tea")["state"] == "revoked")
        try await run("cards", "restore", "Tea").expectFailure("service_refused", exit: 1)
        #expect(try await run("wipe", user.card()).err.contains("nothing was disabled"))

        try await program("--label", "Ann")
        lnbits.intercept { $0.target.contains("/enable/") ? (500, "") : $1() }
        try await run("wipe", user.card()).expectFailure("service_unreachable", exit: 3)
        try await run("cards", "revoke", "Ann").expectFailure("service_unreachable", exit: 3)
        lnbits.intercept { $1() }
        #expect(try await run("cards", "revoke", "Ann").status == 0)
        #expect(lnbits.cards[0].field("enable") == "false")
    }

    @Test func fileDataForAServicesURLIsRefusedBeforeAnyRequest() async throws {
        try await program("--file-data", "0A").expectFailure("usage", exit: 2)
        let labels = try user.scratch.write("labels", "label,file_data\nAnn,\nBob,0A\n")
        let links = try user.scratch.write("links", "link,file_data\n\(lnbits.service.address)/new?a=1,0A\n")
        let results = [
            try await program("--list", labels), try await user.json("program", user.card(), "--list", links),
        ]
        for (result, line) in zip(results, [3, 2]) {
            result.expectFailure("bad_file", exit: 2)
            #expect(result["message"]?.contains("line \(line) of the list has file data") == true)
        }
        #expect(lnbits.service.requests.isEmpty)
        #expect(!Files.exists(user.scratch["card"]))
    }

    @Test func theAPIKeyIsASecret() async throws {
        lnbits.intercept { _, _ in (401, #"{"detail":"Invalid key letters-only"}"#) }
        let words = [
            "program", user.card(), "--lnbits", lnbits.service.address, "--tx-limit=1", "--daily-limit=1", "--trace",
        ]
        let result = try await user.start(
            words + ["--api-key", "env:KEY", "--record", user.scratch["log"]], environment: ["KEY": "letters-only"]
        ).wait()
        #expect(result.status == 1)
        #expect(result.err.contains("Invalid key"))
        #expect(!(result.out + result.err).contains("letters-only"))
        #expect(!Files.exists(user.scratch["card"]))
        try await user.start(words + ["--api-key", "a\r\nHost: b", "--json"]).wait().expectFailure("bad_key", exit: 2)
    }

    @Test(arguments: [
        ["--lnbits=https://a.example"], ["--api-key=k"], ["--tx-limit=1"],
        ["--lnbits=https://a.example", "--api-key=k"],
        ["--lnbits=http://a.example", "--api-key=k", "--tx-limit=1", "--daily-limit=1"],
        ["--lnbits=https://a.example", "--api-key=k", "--tx-limit=0", "--daily-limit=1"],
        ["--lnbits=https://a.example/wallet?usr=1", "--api-key=k", "--tx-limit=1", "--daily-limit=1"],
    ])
    func halfAnOrderIsRefused(words: [String]) async throws {
        try await user.start(["program", "--dry-run", "--json"] + words).wait().expectFailure("usage", exit: 2)
    }

    @Test(arguments: [
        (200, #"{"tag":"withdrawRequest"}"#, 0), (200, #"{"status":"valid"}"#, 0),
        (200, #"{"status":"ERROR","reason":"Card UID mis-match."}"#, 1), (200, #"{"detail":"1 validation error"}"#, 1),
        (200, #"{"error":"Invalid message"}"#, 1), (200, "<html>", 1), (200, #"{"status":false}"#, 1),
        (409, #"{"status":"replayed"}"#, 1),
        (302, "", 1),
        (503, "", 3),
    ])
    func aTestTapPassesOnlyIfItsServiceAcceptsIt(status: Int, body: String, exit: Int32) async throws {
        let service = try Service { _, _ in (status, body) }
        let setup = cardKeys(1).setupJSON.replacing("s.example", with: service.address.dropFirst("http://".count))
        let result = try await user.json(
            "program", user.card(), "--keys", user.scratch.write("keys", setup), "--test-tap")
        #expect(result.status == exit)
        #expect(result["code"] == [nil, "service_refused", nil, "service_unreachable"][Int(exit)])
        #expect(try await user.json("verify", #require(service.requests.first).target)["status"] == "replayed")
    }
}
#endif
