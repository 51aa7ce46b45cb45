#if Network
import Foundation
import NTAG424
import NTAG424Emulator
import NTAG424IO
import NTAG424SQLite
import Testing

@testable import NTAG424Bolt
@testable import NTAG424TestSupport

/// A card pays from the wallet that its run names, and only while it should.
@Suite(.timeLimit(.minutes(30))) struct WalletTests {
    private let lnbits: FakeLNbits
    private let user: User

    init() async throws {
        lnbits = try FakeLNbits()
        user = try await User.initialized("--scheme", "bolt")
    }

    @discardableResult
    private func run(_ words: [String], by other: User? = nil) async throws -> Child.Result {
        try await (other ?? user).start(words + ["--json"]).wait()
    }

    @discardableResult
    private func program(_ words: String..., by other: User? = nil) async throws -> Child.Result {
        try await run(["program", user.card()] + lnbits.programOptions + words, by: other)
    }

    private func enrolment(_ apiKey: String = FakeLNbits.apiKey) async throws -> LNbitsRun {
        let run = try LNbitsRun(LNbits(url: lnbits.service.address, apiKey: apiKey))
        try await run.connect()
        return run
    }

    /// Runs `body` on a card that was begun as Ann's, for each point at which a card can be lifted once it is on record.
    private func forEachTornCard(_ body: (Bench, SoftwareTag, Comment) async throws -> Void) async throws {
        let (bench, whole, service) = (try Bench(), Wire(SoftwareTag()), try await enrolment())
        try await bench.program(whole, at: service)
        var count = 0
        for index in whole.log.indices {
            let tag = SoftwareTag()
            let wire = Wire(tag, tear: Tear(index: index, takesEffect: true))
            do {
                try await bench.program(wire, order: CardOrder(label: "Ann \(index)"), at: service)
            } catch let error as NTAGError {
                #expect(!error.hint.contains("safe"))
            }
            guard try bench.registry.card(tag.uid)?.state == .pending else { continue }
            count += 1
            try await body(bench, tag, "APDU \(index)")
        }
        #expect(count >= 10)
    }

    @Test func aTornCardDoesNotPayAndGoesToNoOtherWallet() async throws {
        let other = try await enrolment(FakeLNbits.otherAPIKey)
        try await forEachTornCard { bench, tag, note in
            #expect(lnbits.cards.last?.field("enable") == "false", note)
            let wire = Wire(tag)
            let error = await expectError(.wrongState) { try await bench.program(wire, at: other) }
            #expect(error?.message.contains(/"Ann \d+" for the LNbits wallet fd74e728/) == true, note)
            await expectError(.wrongState) { try await bench.program(wire) }
            #expect(wire.writes.isEmpty, note)
        }
    }

    @Test(arguments: [false, true])
    func aTornCardIsRevokedAndThenWipedOrRestored(isRestored: Bool) async throws {
        let service = try await enrolment()
        try await forEachTornCard { bench, tag, note in
            #expect(try bench.registry.revoke([tag.uid], areDisabledAtServices: true).map(\.state) == [.revoked], note)
            if isRestored {
                #expect(try bench.registry.restore(tag.uid).state == .pending, note)
                #expect(try await bench.program(Wire(tag), at: service).status == .programmed, note)
                #expect(lnbits.pays(try await tag.tap()), note)
            } else {
                if tag.keys != .factory {
                    await expectError(.wrongState) { try await bench.program(Wire(tag), at: service) }
                }
                try await bench.wipe(Wire(tag))
                #expect(tag.isBlank, note)
            }
        }
    }

    @Test func aTornCardThatOnlyLNbitsKnowsIsFinished() async throws {
        try await forEachTornCard { bench, tag, note in
            let (restored, service, wire) = (try bench.withRegistryLost(), try await enrolment(), Wire(tag))
            let (count, hadKeys) = (lnbits.cards.count, tag.keys != .factory)
            let outcome = try await restored.program(wire, at: service)
            #expect(outcome.status == .programmed, note)
            #expect((outcome.label?.hasPrefix("Ann") == true) == hadKeys, note)
            #expect(wire.failedAuthentications == 0, note)
            #expect(lnbits.cards.count == count, note)
            #expect(try restored.keys(of: tag) == tag.keys, note)
            #expect(lnbits.pays(try await tag.tap()), note)
        }
    }

    @Test func aFinishedCardGoesToNoOtherWalletOrLabel() async throws {
        try await program("--label", "Ann")
        let list = try user.scratch.write("list", "label\nBob\n")
        let others = [
            lnbits.otherOptions + lnbits.limits, lnbits.programOptions + ["--label", "Bob"],
            lnbits.programOptions + ["--numbered", "No. {n}"], lnbits.programOptions + ["--list", list],
            ["--link", lnbits.service.address + "/boltcards/api/v1/auth?a=other"],
        ]
        for words in others {
            let result = try await run(["program", user.card()] + words)
            result.expectFailure("wrong_state", exit: 1)
            #expect(result["message"]?.contains(#""Ann" for the LNbits wallet fd74e728"#) == true)
        }
        #expect(try await program("--label", "Ann")["status"] == "already_programmed")
        try await run(["wipe", user.card()] + lnbits.otherOptions).expectFailure("wrong_state", exit: 1)
        #expect(lnbits.pays(try await user.tap()))

        try await run(["wipe", user.card()] + lnbits.options)
        let blank = try await run(["program", user.card()] + lnbits.otherOptions + lnbits.limits)
        blank.expectFailure("service_refused", exit: 1)
        #expect(blank["hint"]?.contains("key") == false)
    }

    #if Server
    @Test func aBackendIsToldThatARevokedCardStillPays() async throws {
        let uid = try #require(try await program()["uid"])
        let server = try await Served(user, ["--token", User.master])
        let answer = try server.ask("POST", "/v1/cards/\(uid)/revoke", "Authorization: Bearer \(User.master)")
        await server.child.stop()
        #expect(answer.status == 409 && answer.body.contains("still_enabled"))
        #expect(try await run(["cards", "show", uid])["state"] == "revoked")

        let (bench, tag, wallet) = (try Bench(), SoftwareTag(), try await enrolment())
        try await bench.program(Wire(tag), at: wallet)
        let service = TapService(
            checker: bench.profile.checker(registry: try Registry.sqlite(at: bench.scratch["registry"])),
            options: .init())
        await expectError(.stillEnabled) { try await service.revoke(tag.uid) }
        #expect(try await service.card(tag.uid)?.state == .revoked)
    }
    #endif

    @Test func revokingSucceedsOnlyOnceTheCardNoLongerPays() async throws {
        try await program("--label", "Ann")
        let revoke = ["cards", "revoke", "Ann"]
        for words in [[], lnbits.otherOptions] {
            try await run(revoke + words).expectFailure("still_enabled", exit: 1)
            #expect(try await user.json("cards", "show", "Ann")["state"] == "revoked")
            #expect(try await user.json("cards", "restore", "Ann").err.contains("until you enable it"))
        }
        lnbits.intercept { _, _ in (503, "") }
        try await run(revoke + lnbits.options).expectFailure("service_unreachable", exit: 3)
        #expect(try await user.json("cards", "show", "Ann")["state"] == "revoked")
        // An extension before 1.0.2 answers, and disables nothing.
        lnbits.intercept { [lnbits] in $0.target.contains("/enable/") ? (200, lnbits.cards[0].text) : $1() }
        try await run(revoke + lnbits.options).expectFailure("service_refused", exit: 1)
        #expect(lnbits.pays(try await user.tap()))
        #expect(try await run(revoke + ["--yes"])["state"] == "revoked")
        lnbits.intercept { $1() }
        #expect(try await run(revoke + lnbits.options).status == 0)
        #expect(!lnbits.pays(try await user.tap()))
    }

    @Test func anOldRecordInTheWalletDoesNotRevokeACardOfAnotherService() async throws {
        try await program()
        try await run(["wipe", user.card()] + lnbits.options)
        try await run(["program", user.card(), "--keys", user.scratch.write("keys", cardKeys(1).setupJSON)])
        try await run(["cards", "revoke", "Tea"] + lnbits.options).expectFailure("still_enabled", exit: 1)
    }

    @Test func aCardThatOnlyLNbitsKnowsIsRevokedByItsName() async throws {
        try await program("--label", "Ann")
        let restored = try await User.initialized()
        let revoked = try await run(["cards", "revoke", "Ann"] + lnbits.options, by: restored)
        #expect([revoked["state"], revoked["label"]] == ["revoked", "Ann"])
        #expect(!lnbits.pays(try await user.tap()))
        try await program(by: restored).expectFailure("wrong_state", exit: 1)
        try await program(by: User.initialized()).expectFailure("service_refused", exit: 1)
        #expect(!lnbits.pays(try await user.tap()))
        try await run(["cards", "restore", "Ann"] + lnbits.options, by: restored)
        #expect(try await program(by: restored)["status"] == "already_programmed")
    }

    @Test func aNameThatARestoredRegistryHasGivenAgainIsAmbiguous() async throws {
        try await program("--numbered", "No. {n}")
        let restored = try await User.initialized()
        try await run(["program", user.card("next"), "--numbered", "No. {n}"] + lnbits.programOptions, by: restored)
        try await run(["cards", "revoke", "No. 1"] + lnbits.options, by: restored)
            .expectFailure("ambiguous_card", exit: 2)
    }

    @Test func aRecoveredCardKeepsItsRowAndALaterIssueReplacesAnEarlier() async throws {
        let list = try user.scratch.write("list", "label\nAnn\nBob\n")
        try await program("--label", "Old")
        let restored = try await User.initialized()
        #expect(try await program(by: restored)["status"] == "already_programmed")
        try await run(["wipe", user.card()] + lnbits.options)
        try await program("--list", list)
        let recovered = try await program("--list", list, by: restored)
        #expect(
            [recovered["status"], recovered["label"], recovered["generation"]] == ["already_programmed", "Ann", "1"])
        let next = try await run(["program", user.card("next"), "--list", list] + lnbits.programOptions, by: restored)
        #expect(next["label"] == "Bob")
    }

    @Test func aStockLNbitsStopsTheRunBeforeTheFirstCardIsWritten() async throws {
        let stock = try FakeLNbits(isBehindProxy: false)
        let words = ["program", "--numbered", "No. {n}"] + stock.programOptions
        let refused = try await run(words + [user.card(), "--batch"])
        refused.expectFailure("keys_exposed", exit: 2)
        #expect(refused["hint"]?.contains("POST /boltcards/api/v1/auth") == true)
        #expect(try StoredTag(path: user.scratch["card"]).tag.isBlank)
        #expect(stock.cards.isEmpty)
        #expect(stock.service.requests.first { $0.target.contains("/auth") }?.head.contains(FakeLNbits.apiKey) == false)

        #expect(try await run(words + [user.card("hidden"), "--random-id", "--yes"])["label"] == "No. 1")
        try await run(words + [user.card(), "--yes"]).expectFailure("keys_exposed", exit: 2)
        #expect(try await run(words + [user.card(), "--allow-key-exposure"])["status"] == "programmed")
        try await run(["wipe", user.card()] + stock.options)
        let record = stock.cards[1].field("k0")
        try await run(words + [user.card()]).expectFailure("keys_exposed", exit: 2)
        #expect(stock.cards[1].field("k0") == record)
    }

    @Test func aSpentDailyLimitIsNoFault() async throws {
        try await program()
        lnbits.set(FakeLNbits.spentToday, to: .integer(50001))
        for result in [try await program(), try await run(["program", user.card(), "--test-tap"])] {
            #expect(result["status"] == "already_programmed")
            #expect(result.err.contains("daily limit"))
            #expect(!result.err.contains("wipe"))
        }
    }

    @Test(arguments: [false, true])
    func aLinkForAnotherUIDIsNoSuccess(isListed: Bool) async throws {
        let link = lnbits.link(for: SoftwareTag().uid, named: "Ann", keys: cardKeys(1))
        let words = isListed ? ["--list", try user.scratch.write("list", "link\n\(link)\n")] : ["--link", link]
        for _ in 0..<2 { try await run(["program", user.card()] + words).expectFailure("service_refused", exit: 1) }
    }

    @Test(arguments: [[], ["--no-test-tap"], ["--test-tap"]])
    func aLinksCardIsTestedAndItsTapIsNotShown(words: [String]) async throws {
        let uid = try #require(try await user.json("info", user.card())["uid"].flatMap { UID($0) })
        let link = lnbits.link(for: uid, named: "Ann", keys: cardKeys(1))
        let result = try await run(["program", user.card(), "--link", link] + words)
        #expect(result["status"] == "programmed")
        #expect(!(result.out + result.err).contains("c="))
        #expect(lnbits.service.requests.count { $0.target.contains("/scan/") } == (words == ["--no-test-tap"] ? 0 : 1))
        // The profile has no URL.
        #expect(try await run(["program", user.card(), "--test-tap"])["status"] == "already_programmed")
        try await run(["program", user.card("blank")]).expectFailure("usage", exit: 2)
        try await run(["cards", "revoke", "Ann"]).expectFailure("still_enabled", exit: 1)
        #expect(try await run(["cards", "revoke", "Ann"] + lnbits.options).status == 0)
    }
}

extension LNbitsRun {
    convenience init(_ wallet: LNbits) throws {
        try self.init(server: wallet.server, sharedWallet: wallet, terms: CardTerms(paymentLimit: 1, dailyLimit: 1))
    }
}

extension Bench {
    @discardableResult
    func program(_ wire: Wire, order: CardOrder = CardOrder(), at run: LNbitsRun) async throws -> CardOutcome {
        let wallets = Wallets(in: registry, given: run.sharedWallet) { profile }
        return try await program(wire, order: order, at: LNbitsEnrolment(lnbits: run, wallets: wallets))
    }
}
#endif
