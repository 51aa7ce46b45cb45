#if Network
import NTAG424
import NTAG424Emulator
import NTAG424IO
import Synchronization
import Testing

@testable import NTAG424Bolt
@testable import NTAG424TestSupport

/// What happens to a guest's card after it has been handed out.
@Suite(.timeLimit(.minutes(30))) struct GuestCardTests {
    @Test func aGuestsNameIsAllThatACommandNeeds() async throws {
        let event = try await Event()
        for card in ["a", "b"] { try await event.issue(card) }
        #expect(try await event.run("cards", "list", "--label", "GARCIA").column("label") == ["002 José García"])
        try await event.run("cards", "revoke", "Jose").expectFailure("unknown_card", exit: 1)
        let revoked = try await event.run("cards", "revoke", "jose garcia")
        #expect(revoked["state"] == "revoked" && revoked.err == "")
        #expect(try await [event.pays("a"), event.pays("b")] == [true, false])
        #expect(try await event.run("cards", "restore", "JOSÉ GARCÍA").err == "")
        try await event.run("cards", "label", "Jose Garcia", "002 Pepe")
        #expect(event.lnbits.cards(of: "José García").map { $0.field("card_name") } == ["002 Pepe"])
        #expect(try await event.pays("b"))
        #expect(try await event.issue("b")["label"] == "002 Pepe")
        try await event.run("wipe", "pepe", event.card("a")).expectFailure("wrong_card", exit: 1)
        #expect(try await event.run("wipe", "pepe", event.card("b"))["status"] == "wiped")
    }

    @Test func renamingBringsNoSpentTapBack() async throws {
        let event = try await Event()
        try await event.issue("a")
        let url = try await event.user.tap(event.card("a"))
        let wasPaid = Mutex(false)
        event.lnbits.intercept { [lnbits = event.lnbits] _, serve in
            let answer = serve()
            if lnbits.pays(url) { wasPaid.withLock { $0 = true } }
            return answer
        }
        #expect(try await event.run("cards", "label", "Ann Lee", "Ann").status == 0)
        #expect(wasPaid.withLock { $0 } && event.lnbits.scan(url)?.field("reason") == "This link is already used.")
        event.lnbits.intercept { $0.method == "PUT" ? (500, "") : $1() }
        try await event.run("cards", "label", "Ann", "Anne").expectFailure("service_unreachable", exit: 3)
        #expect(try await event.pays("a"))
        #expect(try await event.run("cards", "list")["label"] == "Ann")

        event.lnbits.intercept { $0.method == "PUT" || $0.target.hasSuffix("/true") ? (500, "") : $1() }
        try await event.run("cards", "label", "Ann", "Anne").expectFailure("service_unreachable", exit: 3)
        event.lnbits.intercept { $1() }
        #expect(try await event.run("cards", "label", "Ann", "Anne").status == 0)
        #expect(try await event.pays("a"))
        event.lnbits.set("enable", to: .bool(false))
        #expect(try await event.run("cards", "label", "Anne", "Anna").status == 0)
        #expect(try await !event.pays("a"))
    }

    @Test func anOutageIsNoSuccess() async throws {
        let event = try await Event()
        try await event.issue("a")
        event.lnbits.intercept { _, _ in (503, "") }
        for words in [["cards", "check", "Ann Lee"], ["wipe", event.card("a")], ["cards", "revoke", "Ann Lee"]] {
            try await event.run(words).expectFailure("service_unreachable", exit: 3)
        }
        #expect(try await event.run("cards", "list")["state"] == "revoked")
        event.lnbits.intercept { $1() }
        #expect(try await event.run("cards", "check", "Ann Lee")["advice"]?.contains("still switched on") == true)
        event.lnbits.intercept { _, _ in (503, "") }
        let wiped = try await event.run("wipe", event.card("a"), "--yes")
        #expect(wiped["status"] == "wiped" && wiped.err.contains("still enabled"))
    }

    @Test func aReturnedCardShowsItsBalanceAndGoesToAnotherWallet() async throws {
        let event = try await Event()
        try await event.issue("a")
        event.lnbits.fund("Ann Lee", satoshis: 1234)
        let old = event.lnbits.cards[0]
        let wiped = try await event.run("wipe", event.card("a"))
        #expect([wiped["status"], wiped["balance"], wiped.err] == ["wiped", "1234", ""])
        #expect(event.lnbits.cards[0].field("enable") == "false")
        #expect(try await event.issue("a")["label"] == "002 José García")
        #expect(event.lnbits.cards.map { $0.field("wallet") } == [event.lnbits.account("José García")?.id])
        #expect(
            !event.lnbits.cards[0].text.contains(old.field("external_id")!)
                && !event.lnbits.cards[0].text.contains(old.field("k0")!))
        let left = try await event.run("cards", "check", "Ann Lee")
        #expect([left["status"], left["balance"]] == ["unknown_card", "1234"])
        #expect(try await event.run("cards", "keys", "Ann Lee")["api_key"] == event.lnbits.account("Ann Lee")?.apiKey)
    }

    @Test func aCheckNamesWhatKeepsACardFromPaying() async throws {
        let event = try await Event()
        let uid = try await event.issue("a", "--random-id", "--yes")["uid"]
        func check(_ status: String, balance: Int, left: Int, sourceLocation: SourceLocation = #_sourceLocation)
            async throws
        {
            let before = (try await event.run("cards", "history").out, event.lnbits.service.requests.count)
            for result in [
                try await event.run("cards", "check", "ann lee"),
                try await event.run("cards", "check", event.card("a")),
            ] {
                #expect(
                    result.lines.first?.members.map(\.name) == [
                        "advice", "balance", "label", "left_today", "status", "uid",
                    ])
                #expect(
                    ["status", "uid", "label", "balance", "left_today"].map { result[$0] } == [
                        status, uid, "001 Ann Lee", "\(balance)", "\(left)",
                    ],
                    sourceLocation: sourceLocation)
                #expect(
                    result.status == (status == "ok" ? 0 : 1)
                        && result["advice"]?.wholeMatch(of: /This card.*[^.]\./) != nil)
            }
            #expect(
                event.lnbits.service.requests[before.1...].allSatisfy {
                    $0.method == "GET" && !$0.target.contains(/scan|enable/)
                })
            #expect(try await event.run("cards", "history").out == before.0)
        }
        try await check("empty", balance: 0, left: 50000)
        event.lnbits.fund("Ann Lee", satoshis: 900)
        event.lnbits.set(FakeLNbits.spentToday, to: .integer(100))
        try await check("ok", balance: 900, left: 49900)
        event.lnbits.set(FakeLNbits.spentToday, to: .integer(50001))
        try await check("limit_reached", balance: 900, left: 0)
        event.lnbits.set("enable", to: .bool(false))
        try await check("disabled", balance: 900, left: 0)
        try await event.run("cards", "revoke", "Ann Lee")
        try await check("inactive", balance: 900, left: 0)
        for name in ["Nobody", "04000000000001", event.card("blank")] {
            let result = try await event.run("cards", "check", name)
            #expect(result["status"] == "unknown_card" && result.status == 1)
        }
    }

    @Test func checkingACardThatHidesItsUIDTriesNoWrongKey() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        let order = CardOrder(template: try URLTemplate(base: "lnurlw://service.example/own/id"), keys: cardKeys(1))
        try await bench.program(Wire(tag), order: order, randomID: true)
        let wire = Wire(tag)
        #expect(try await bench.registry.uid(of: wire.host) { bench.profile } == tag.uid)
        #expect(wire.failedAuthentications == 0)
    }

    @Test func aCheckOfASharedWalletNeedsItsKey() async throws {
        let event = try await Event()
        try await event.run(["program", event.card("a"), "--label=Ann"] + event.lnbits.programOptions)
        try await event.run("cards", "check", "Ann").expectFailure("usage", exit: 2)
        #expect(try await event.run(["cards", "check", "Ann"] + event.lnbits.options)["status"] == "empty")
    }

    @Test func aReplacementTakesTheLabelTheWalletAndTheLimits() async throws {
        let event = try await Event(isBehindProxy: false)
        let old = try #require(try await event.issue("a", "--allow-key-exposure")["uid"])
        try await event.issue("b", "--allow-key-exposure")
        event.lnbits.set("tx_limit", to: .integer(77))
        for card in ["a", "b"] {
            try await event.run("program", event.card(card), "--replaces", "ann lee").expectFailure(
                "wrong_state", exit: 1)
        }
        #expect(try await event.pays("a"))

        let new = try await event.run("program", event.card("c"), "--replaces", "ann lee")
        #expect([new["status"], new["label"]] == ["programmed", "001 Ann Lee"], "\(new.out)")
        #expect(try await [event.pays("a"), event.pays("c")] == [false, true])
        #expect(event.lnbits.cards(of: "Ann Lee").map { $0.field("tx_limit") } == ["77", "77"])
        #expect(try await event.run("cards", "show", "001 Ann Lee")["uid"] == new["uid"])
        for name in ["ann lee", old] {
            #expect(
                try await event.run("program", event.card("c"), "--replaces", name)["status"] == "already_programmed")
        }
        try await event.run("program", event.card("d"), "--replaces", old).expectFailure("wrong_state", exit: 1)
        #expect(try await event.issue("c", "--allow-key-exposure")["status"] == "already_programmed")
        #expect(try await event.issue("d", "--allow-key-exposure")["label"] == "003 Bob")
        try await event.run("cards", "restore", old).expectFailure("wrong_state", exit: 1)
        let found = try await event.run("cards", "check", event.card("a"))
        #expect([found["status"], found["label"]] == ["inactive", "001 Ann Lee"])
    }

    @Test func aReplacementDoesNotShowAUIDThatTheOldCardHid() async throws {
        let event = try await Event(isBehindProxy: false)
        try await event.issue("a", "--random-id", "--yes")
        try await event.run("program", event.card("b"), "--replaces", "Ann Lee").expectFailure("keys_exposed", exit: 2)
        #expect(
            try await event.run("program", event.card("b"), "--replaces", "Ann Lee", "--random-id", "--yes").status == 0
        )
    }

    @Test func otherCardsAreReplacedToo() async throws {
        let (user, lnbits) = (try await User.initialized(), try FakeLNbits())
        try await user.json("program", user.card("a"), "--label", "Ann", "--read-limit", "500")
        #expect(try await user.json("program", user.card("b"), "--replaces", "Ann")["label"] == "Ann")
        let taps = [try await user.tap(user.card("a")), try await user.tap(user.card("b"))]
        #expect(try await user.json("verify", taps[0], taps[1]).column("status") == ["inactive", "valid"])
        #expect(try await user.json("info", user.card("b")).out.contains("\"read_limit\":500"))
        try await user.json("wipe", user.card("b"))
        #expect(try await user.json("program", user.card("b"), "--replaces", "Ann")["label"] == "Ann")

        try await user.start(["program", user.card("c"), "--label=Bob"] + lnbits.programOptions).wait()
        try await user.json("program", user.card("d"), "--replaces", "Bob").expectFailure("usage", exit: 2)
        #expect(
            try await user.start(["program", user.card("d"), "--replaces=Bob"] + lnbits.options).wait().status == 0)
        #expect(lnbits.cards.map { $0.field("enable") } == ["false", "true"])
    }

    @Test func aReplacementTornAnywhereIsFinishedAndOnlyOneCardPays() async throws {
        let (bench, lnbits) = (try Bench(), try FakeLNbits())
        var run = IssuingRun(
            .list(try CardList(path: bench.scratch.write("list", "label\nAnn\n"))), under: bench.profile)
        try run.enrollGuests(
            at: LNbitsServer(url: lnbits.service.address), makesWallets: true, CardTerms(paymentLimit: 1, dailyLimit: 1)
        )
        let whole = Wire(SoftwareTag())
        _ = try await run.prepare()(bench.registry).worker.perform(whole.host)
        let replacing = try await IssuingRun(.replacement(of: "ann"), under: bench.profile).prepare()(bench.registry)
        for tear in Tear.all(upTo: whole.log.count) {
            let tag = SoftwareTag()
            _ = try? await replacing.worker.perform(Wire(tag, tear: tear).host)
            #expect(lnbits.cards.count { $0.field("enable") == "true" } <= 1, "\(tear)")
            _ = try await replacing.worker.perform(Wire(tag).host)
            #expect(
                lnbits.cards.filter { $0.field("enable") == "true" }.map { $0.field("uid") } == [tag.uid.description],
                "\(tear)")
            #expect(try bench.registry.resolve(["Ann"]) == [tag.uid], "\(tear)")
        }
    }
}
#endif
