import NTAG424
import NTAG424Bolt
import NTAG424IO
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

#if Network
/// Against loopback servers that answer as boltcard, hub, LNbits and BTCPay do.
@Suite(.timeLimit(.minutes(30))) struct LinkTests {
    private static let keys = cardKeys(0xC0)
    private let bench: Bench
    private let tag = SoftwareTag()

    init() throws { bench = try Bench() }

    private func workbench(yes: Bool = false) throws -> BoltWorkbench {
        var workbench = BoltWorkbench(
            programmer: try bench.profile.programmer(registry: bench.registry), timeout: .seconds(600),
            repeatsUnanswered: yes)
        // The URLs in these replies lead nowhere.
        workbench.sendsTestTap = false
        return workbench
    }

    @discardableResult
    private func program(_ link: String, _ wire: Wire? = nil, yes: Bool = false) async throws -> CardOutcome {
        try await workbench(yes: yes).program((wire ?? Wire(tag)).host, link: BoltLink(link))
    }

    @Test func aReplyThatAwaitsItsCardPassesToANewKeySet() async throws {
        let service = try Service { _, _ in (200, Self.keys.setupJSON) }
        let (link, new) = (service.address + "/new?a=once", try bench.adding("new"))
        let locked = SoftwareTag().with { $0.set(cardKeys(9), version: 0, slots: [.key3]) }
        await expectError(.unknownKeys) { try await program(link, Wire(locked)) }
        _ = try new.registry.resealStoredKeys(under: new.registry.register(new.profile))
        var alone = BoltWorkbench(programmer: try Profile(new.profile.current).programmer(registry: new.registry))
        alone.sendsTestTap = false
        #expect(try await alone.program(Wire(tag).host, link: BoltLink(link)).status == .programmed)
        #expect(try await alone.program(Wire(tag).host, link: BoltLink(link)).status == .alreadyProgrammed)
        #expect(service.requests.count == 1)
    }

    @Test func boltcardsLinkIsSpentOnceHoweverOftenTheCardIsLifted() async throws {
        let service = try Service { _, earlier in
            (200, earlier == 0 ? Self.keys.setupJSON : #"{"status":"ERROR","reason":"one time code was used"}"#)
        }
        let link = service.address + "/new?a=SECRET"
        var index = 0
        while (try? await program(link, Wire(tag, tear: Tear(index: index, takesEffect: true)))) == nil, index < 100 {
            index += 1
        }
        #expect(try await program(link).status == .alreadyProgrammed)
        #expect(tag.keys == Self.keys)
        #expect(service.requests.map(\.method) == ["GET"])
        #expect(try bench.registry.card(tag.uid)?.label == "Tea")

        let other = Wire(SoftwareTag())
        let error = await expectError(.serviceRefused) { try await program(link, other) }
        #expect(error?.message.hasSuffix("one time code was used") == true)
        #expect(other.writes.isEmpty)
        let stored = try (bench.scratch.read("registry") + bench.scratch.read("registry-wal"))
        #expect(!stored.hex.contains("C0C0C0C0C0C0"))
        #expect(!String(utf8: stored).lowercased().contains("c0c0c0c0"))
        #expect(!String(utf8: stored).contains("SECRET"))
    }

    @Test(arguments: [false, true])
    func aOneTimeLinksKeysGoToTheNextCardIfOneOnlyLookedNew(isListed: Bool) async throws {
        let service = try Service { _, earlier in
            (200, earlier == 0 ? Self.keys.setupJSON : #"{"status":"ERROR","reason":"one time code was used"}"#)
        }
        let link = service.address + "/new?a=once"
        let list = try CardList(path: bench.scratch.write("list", "link\n\(link)\n"))
        func lay(_ tag: SoftwareTag) async throws -> CardOutcome {
            guard isListed else { return try await program(link, Wire(tag)) }
            return try await workbench().program(Wire(tag).host, from: workbench().progress(of: list))
        }
        let hidden = SoftwareTag().with { $0.set(cardKeys(9), version: 0, slots: [.key3]) }
        let before = hidden.snapshot
        for _ in 0..<2 { await expectError(.unknownKeys) { try await lay(hidden) } }
        #expect(hidden.snapshot == before)
        #expect(try await lay(tag).warnings.isEmpty)
        #expect(tag.keys == Self.keys)
        #expect(service.requests.count == 1)
        #expect(try bench.status(await tag.tap()) == .valid)
        await expectError(isListed ? .noRow : .serviceRefused) { try await lay(SoftwareTag()) }
    }

    @Test(arguments: [false, true])
    func keysThatWereMadeForOneUIDGoToNoOtherCard(isListed: Bool) async throws {
        let service = try Service { _, earlier in (200, cardKeys(UInt8(0x10 * earlier + 1)).setupJSON) }
        let link = service.deepLink("program", "/batch")
        let list = try CardList(path: bench.scratch.write("list", "link\n\(link)\n"))
        func lay(_ tag: SoftwareTag) async throws -> CardOutcome {
            guard isListed else { return try await program(link, Wire(tag)) }
            return try await workbench().program(Wire(tag).host, from: workbench().progress(of: list))
        }
        await expectError(.unknownKeys) {
            try await lay(SoftwareTag().with { $0.set(cardKeys(9), version: 0, slots: [.key3]) })
        }
        _ = try await lay(tag)
        #expect(tag.keys == cardKeys(0x11))
    }

    @Test func hubsWishForRandomIDIsNeitherObeyedNorDropped() async throws {
        let service = try Service { _, earlier in
            (200, cardKeys(UInt8(0x10 * earlier + 1)).setupJSON.replacing(#""N""#, with: #""Y""#))
        }
        let outcome = try await program(service.deepLink("program", "/batch?s=1"))
        #expect(outcome.warnings.first?.contains("`enablesRandomID`") == true)
        #expect(!tag.memory.hasRandomID)
        try await bench.program(Wire(tag), randomID: true)
        #expect(tag.memory.hasRandomID)
        #expect(tag.keys == cardKeys(1))
        #expect(service.requests.count == 1)
    }

    @Test func lnbitsIsToldTheRealUIDAndRefusesOthers() async throws {
        let uid = tag.with { $0.hasRandomID = true }.uid.description
        let service = try Service { request, _ in
            request.body?.field("UID") != uid
                ? (404, #"{"detail":"Card does not exist."}"#)
                : (
                    200,
                    #"{"CARD_NAME":"Tea","ID":"1",\#(Self.keys.members("K")),"LNURLW":"LNURLW://l.example/s","LNURLW_BASE":"LNURLW://l.example/s"}"#
                )
        }
        let link = service.deepLink("program", "/boltcards/api/v1/auth?a=1")
        let error = await expectError(.serviceRefused) { try await program(link, Wire(SoftwareTag())) }
        #expect(error?.message.contains("Card does not exist") == true)
        #expect(try await program(link).url == nil)
        #expect(try await tag.tap().hasPrefix("LNURLW://l.example/s?p="))
        #expect(service.requests.last?.target == "/boltcards/api/v1/auth?a=1")
    }

    @Test(arguments: [false, true])
    func btcpayIsAskedOnceForAWipeHoweverOftenTheCardIsLifted(hasRandomID: Bool) async throws {
        let service = try Service { request, _ in
            request.body?.members.map(\.name) == ["LNURLW"]
                ? (200, #"{"LNURLW":"lnurlw://b.example/boltcard","version":2,\#(Self.keys.members("K"))}"#)
                : (422, "[]")
        }
        try tag.memory.set(CardLayout(URLTemplate(base: "lnurlw://b.example/boltcard")))
        tag.memory.set(Self.keys, version: 1)
        tag.memory.hasRandomID = hasRandomID
        let link = try BoltLink(service.deepLink("reset", "/apps/a/boltcards?onExisting=KeepVersion"))
        for index in 0..<100 {
            let wire = Wire(tag, tear: Tear(index: index, takesEffect: true))
            let outcome = try? await workbench().wipe(wire.host, link: link)
            #expect(wire.failedAuthentications == 0)
            if outcome != nil { break }
        }
        #expect(tag.isBlank)
        #expect(service.requests.count == 1)
        #expect(try await workbench().wipe(tag.connect(), link: link).status == .alreadyBlank)
        #expect(service.requests.count == 1)
    }

    @Test(arguments: [false, true])
    func aTornWipeIsFinishedWithAFreshLinkOrWithNone(usesLink: Bool) async throws {
        let service = try Service { request, _ in
            request.target == "/old" ? (200, Self.keys.setupJSON) : (400, "unknown card")
        }
        for index in 0..<100 {
            let tag = try SoftwareTag().with {
                $0.set(try CardLayout(URLTemplate(base: "lnurlw://b.example/boltcard")))
                $0.set(Self.keys, version: 1)
                $0.hasRandomID = usesLink
            }
            let (torn, old) = (
                Wire(tag, tear: Tear(index: index, takesEffect: true)), try BoltLink(service.deepLink("reset", "/old"))
            )
            if (try? await workbench().wipe(torn.host, link: old)) != nil { return }
            guard !torn.writes.isEmpty else { continue }
            let wire = Wire(tag)
            if usesLink {
                _ = try await workbench().wipe(wire.host, link: BoltLink(service.deepLink("reset", "/fresh")))
            } else {
                _ = try await bench.profile.wiper(registry: bench.registry).wipe(wire.host, keys: [])
            }
            #expect(tag.isBlank, "APDU \(index)")
            #expect(wire.failedAuthentications == 0, "APDU \(index)")
        }
        Issue.record("the wipe never came to its end")
    }

    @Test func aCardBegunElsewhereIsNotPassedOffAsTheLinks() async throws {
        await expectError(.cardLost) { try await bench.program(Wire(tag, tear: Tear(index: 14, takesEffect: true))) }
        await expectError(.wrongState) { try await program("http://127.0.0.1:1/new") }
        try await bench.program(Wire(tag))
        await expectError(.wrongState) { try await program("http://127.0.0.1:1/new") }
    }

    @Test func aCardThatCannotBeProgrammedCostsNoRequest() async throws {
        let service = try Service { _, _ in (200, Self.keys.setupJSON) }
        let link = service.address + "/new?a=1"
        await expectError(.unknownKeys) {
            try await program(link, Wire(SoftwareTag().with { $0.set(cardKeys(1), version: 1) }))
        }
        await expectError(.accessDenied) {
            try await program(link, Wire(SoftwareTag().with { $0[.ndef].settings.access.change = .never }))
        }
        await expectError(.usage) { try await program(service.deepLink("reset", "/wipe")) }
        await expectError(.usage) { try await workbench().wipe(tag.connect(), link: BoltLink(link)) }
        #expect(service.requests.isEmpty)
    }

    @Test func aRequestWithoutAnAnswerIsRepeatedOnlyWithConsent() async throws {
        let service = try Service { _, earlier in earlier == 0 ? nil : (200, Self.keys.setupJSON) }
        let link = service.deepLink("program", "/batch?s=1")
        for _ in 0..<2 { await expectError(.requestUnanswered) { try await program(link) } }
        #expect(service.requests.count == 1)
        #expect(tag.isBlank)
        #expect(try await program(link, yes: true).status == .programmed)
    }

    @Test(arguments: [
        (400, "batch expired", "service_refused"), (302, "", "service_refused"), (200, "<html>", "service_refused"),
        (503, "", "service_unreachable"), (429, "", "service_unreachable"), (504, "", "request_unanswered"),
        (200, #"{\#(keys.members(count: 3))}"#, "service_refused"),
        (200, String(repeating: " ", count: 2 << 20), "request_unanswered"),
        (400, "bad key \(keys[.master].exposedHex())", "service_refused"),
        (200, keys.setupJSON.replacing("/ln", with: String(repeating: "x", count: 200)), "service_refused"),
    ])
    func aBadReplyLeavesTheCardBlank(status: Int, body: String, code: String) async throws {
        let service = try Service { _, _ in (status, body) }
        let error = await #expect(throws: NTAGError.self) { try await program(service.address + "/new?a=SECRET") }
        #expect(error?.code.name == code)
        #expect(tag.isBlank)
        #expect(service.requests.count == 1)
        #expect(error?.message.contains("SECRET") == false)
        #expect(error?.message.uppercased().contains("C0C0") == false)
    }

    @Test func aListSkipsASpentLinkAndKeepsOneThatWasOutOfReach() async throws {
        let service = try Service { request, earlier in
            earlier == 0 ? (503, "") : request.target == "/1" ? (404, "{}") : (200, Self.keys.setupJSON)
        }
        let workbench = try workbench()
        let progress = workbench.progress(
            of: try CardList(path: bench.scratch.write("l", "link\n\(service.address)/1\n\(service.address)/2")))
        await expectError(.serviceUnreachable) { try await workbench.program(tag.connect(), from: progress) }
        await expectError(.serviceRefused) { try await workbench.program(tag.connect(), from: progress) }
        #expect(try await workbench.program(tag.connect(), from: progress).status == .programmed)
        #expect(service.requests.map(\.target) == ["/1", "/1", "/2"])
        #expect(try progress.isComplete())
    }

    @Test func aCertificateIsChecked() async throws {
        let user = try await User.initialized()
        let (certificate, secret) = (user.scratch["certificate"], user.scratch["secret"])
        let subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
        try await Child(
            ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-out", certificate, "-keyout", secret]
                + subject
        ).wait()
        try user.scratch.write("new", Self.keys.setupJSON)
        let server = try Child([
            "env", "-C", user.scratch.path, "openssl", "s_server", "-WWW", "-accept", "127.0.0.1:0", "-cert",
            certificate, "-key", secret,
        ])
        defer { server.send(SIGTERM) }
        try await eventually { server.outputSoFar.contains("ACCEPT 127.0.0.1:") }
        let port = server.outputSoFar.split(separator: ":").last!.filter(\.isNumber)
        let trust = ["CURL_CA_BUNDLE": certificate]
        try await user.json("program", user.card(), "--link", "https://127.0.0.1:\(port)/new").expectFailure(
            "service_unreachable", exit: 3)
        try await user.run(
            "program", "--json", user.card(), "--link", "https://localhost:\(port)/new", environment: trust
        )
        .expectFailure("service_unreachable", exit: 3)
        #expect(
            try await user.run(
                "program", user.card(), "--link", "https://127.0.0.1:\(port)/new", "--no-test-tap", environment: trust
            )
            .status == 0)
    }
}
#endif
