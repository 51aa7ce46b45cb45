import NTAG424Bolt
import NTAG424Emulator
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

extension Bench {
    func issuer(numbered: String? = nil, count: Int? = nil, lifetime: Duration = .seconds(3600)) throws -> Issuer {
        _ = try registry.adopt(profile)
        return try Issuer(
            profile: profile, registry: registry,
            pattern: numbered.map(NumberPattern.init), cardLimit: count, lifetime: lifetime)
    }
}

extension Issuer {
    var phone: Phone { Phone { self.answer(Issuer.Action(rawValue: $0)!, $1) } }

    func program(_ uid: UID) -> (status: Int, body: JSON) {
        answer(.program, JSON(["UID": uid]))
    }

    func reset(_ url: String) -> (status: Int, body: JSON) {
        answer(.reset, JSON(["LNURLW": url]))
    }

    private func answer(_ action: Action, _ request: JSON) -> (status: Int, body: JSON) {
        let (status, body) = answer(action, body: Array(request.text.utf8))
        return (status, try! JSON(parsing: Array(body.utf8)))
    }
}

@Suite(.timeLimit(.minutes(30))) struct IssuerTests {
    @Test func aPhoneProgramsAndResetsACard() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        let issuer = try bench.issuer(numbered: "No. {n:3}")
        let first = issuer.program(tag.uid)
        #expect(first.body.field("LNURLW") == Bench.base)
        #expect(issuer.program(tag.uid).body == first.body)

        let tap = try await issuer.phone.program(Wire(tag))
        #expect(tap.hasSuffix("\0"))
        #expect(try bench.registry.card(tag.uid)?.state == .pending)
        #expect(try bench.verdict(tap.replacing("\0", with: "%00")).label == "No. 001")
        #expect(try bench.status(tap) == .replayed)
        #expect(try bench.registry.card(tag.uid)?.issuedAt != nil)
        #expect(issuer.program(tag.uid).status == 409)
        #expect(try await bench.program(Wire(tag)).status == .alreadyProgrammed)

        let unspent = try await tag.tap()
        try await issuer.phone.reset(Wire(tag))
        #expect(try bench.registry.card(tag.uid)?.state == .wiping)
        #expect(issuer.reset(unspent).status == 403)
        #expect(try bench.verdict(await issuer.phone.program(Wire(tag))).label == "No. 002")
        #expect(try bench.registry.card(tag.uid)?.generation == 1)
        #expect(try bench.status(unspent) == .invalid)
        #expect(
            try bench.registry.events(of: tag.uid).map(\.kind) == [
                .keysReleased, .keysReleased, .keysReleased, .programmed, .keysReleased, .wiped, .keysReleased,
                .programmed,
            ])
    }

    @Test func aUIDAloneNeverGetsTheKeysOfACardInUse() async throws {
        var bench = try Bench()
        let (active, revoked, torn, unmet) = (SoftwareTag(), SoftwareTag(), SoftwareTag(), SoftwareTag())
        for tag in [active, revoked] { try await bench.program(Wire(tag)) }
        try bench.registry.revoke(revoked.uid)
        await expectError(.cardLost) { try await bench.program(Wire(torn, tear: Tear(index: 15, takesEffect: true))) }
        try await bench.withRegistryLost().program(Wire(unmet))
        bench.profile.enrolls = true
        let issuer = try bench.issuer()
        for tag in [active, revoked, torn] { #expect(issuer.program(tag.uid).status == 409) }
        #expect(try bench.status(await torn.tap()) == .inactive)
        #expect(issuer.program(unmet.uid).body.field("K0") != unmet.keys[.master].exposedHex())
    }

    @Test func onlyAFreshTapOfACardOfItsOwnSetResetsIt() async throws {
        let bench = try Bench()
        let (own, revoked, stored, staff) = (SoftwareTag(), SoftwareTag(), SoftwareTag(), SoftwareTag())
        for tag in [own, revoked] { try await bench.program(Wire(tag)) }
        try bench.registry.revoke(revoked.uid)
        try await bench.program(Wire(stored), order: CardOrder(keys: cardKeys(1)))
        var other = try bench.adding("staff")
        try await other.program(Wire(staff))
        other.profile = try other.profile.using(keyset: "default")
        let issuer = try other.issuer()
        for tag in [revoked, stored, staff] { #expect(issuer.reset(try await tag.tap()).status == 403) }

        let spent = try await own.tap()
        #expect(try bench.status(spent) == .valid)
        for url in [spent, String(spent.dropLast(4)) + "0000", "x"] { #expect(issuer.reset(url).status == 403) }
        #expect(try bench.registry.card(own.uid)?.state == .active)
        // The second stands for a phone that lost the first reply.
        for _ in 0..<2 {
            let fresh = try await own.tap()
            #expect(issuer.reset(fresh).body.field("K0") == own.keys[.master].exposedHex())
            #expect(issuer.reset(fresh).status == 403)
            #expect(try bench.status(fresh) == .inactive)
        }
    }

    @Test func aCardThatHasNotTappedYetCanBeRevoked() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        let issuer = try bench.issuer()
        let tap = try await issuer.phone.program(Wire(tag))
        try bench.registry.revoke(tag.uid)
        #expect(try bench.status(tap) == .inactive)
        #expect(issuer.program(tag.uid).status == 409)
    }

    @Test func theCountBoundsNewCardsAndNoRepeat() throws {
        let bench = try Bench()
        let issuer = try bench.issuer(count: 2)
        let uids = (0..<3).map { _ in SoftwareTag().uid }
        #expect((uids + uids).map { issuer.program($0).status } == [200, 200, 409, 200, 200, 409])
        #expect(try bench.registry.card(uids[2]) == nil)
        for body in ["", "[]", #"{"UID":"04AABBCC"}"#, #"{"LNURLW":"x"}"#] {
            #expect(issuer.answer(.program, body: Array(body.utf8)).status == 400)
        }
    }

    @Test(arguments: [
        ("https://a.example/ln?p={picc}&c={mac}", "lnurlw://"),
        ("LNURLW://a.example/ln?p={picc}&c={mac}", "lower-case"),
        ("lnurlw://a.example/ln?c={mac}&p={picc}", "p={picc}&c={mac}"),
        ("lnurlw://a.example/{mac_start}ln?p={picc}&c={mac}", "p={picc}&c={mac}"),
        ("lnurlw://a.example/ln?shop=1&p={picc}&c={mac}", "earlier p= or c="),
    ])
    func aURLThatTheAppsCannotWriteIsRefused(template: String, reason: String) async throws {
        let error = await expectError(.usage) { try Bench(template: template).issuer() }
        #expect(error?.message.contains(reason) == true)
    }

    @Test func keysThatTheAppsCannotIssueAreRefused() async throws {
        let derivation = try KeyDerivation(master: Bench.master)
        let changes: [(String, (inout Profile) throws -> Void)] = [
            ("new MAC key", { $0.keys = Keyring(try KeyDerivation(.an10922, master: Bench.master)) }),
            ("new MAC key", { $0.keys = Keyring(derivation, fileKey: key(1)) }),
            ("slots 1 and 2", { $0.keys.roles = try KeyRoles(meta: .key2, file: .key1) }),
            ("LRP", { $0.cipher = .lrp }),
            ("no URL", { $0.template = nil }),
        ]
        for (reason, change) in changes {
            var bench = try Bench()
            try change(&bench.profile)
            #expect(await expectError(.usage) { try bench.issuer() }?.message.contains(reason) == true)
        }
    }

    /// The phone has taken each card through two issues before, so that no key version tells its generation.
    @Test(arguments: ["program", "reset", "reset, then program"], [false, true])
    func theWorkbenchFinishesOrWipesWhatAPhoneHasTorn(job: String, wipes: Bool) async throws {
        let bench = try Bench()
        let phone = try bench.issuer().phone
        var tornCount = 0
        for tear in Tear.all(upTo: 24) {
            let tag = SoftwareTag()
            for _ in 0..<2 {
                try await phone.program(Wire(tag))
                try await phone.reset(Wire(tag))
            }
            if job != "program" { #expect(try bench.status(await phone.program(Wire(tag))) == .valid) }
            do {
                let wire = Wire(tag, tear: tear)
                if job == "program" { try await phone.program(wire) } else { try await phone.reset(wire) }
            } catch {
                tornCount += 1
            }
            if job == "reset, then program" { _ = try? await phone.program(Wire(tag)) }
            // Whoever holds the card may tap it as it is.
            if tear.takesEffect, let tap = try? await tag.connect().readNDEF().tap { _ = try bench.status(tap) }

            let wire = Wire(tag)
            if wipes {
                try await bench.wipe(wire)
                #expect(tag.isBlank, "\(tear)")
            } else {
                try await bench.program(wire)
                #expect(try tag.keys == bench.keys(of: tag), "\(tear)")
                #expect(try bench.status(await tag.tap()) == .valid, "\(tear)")
            }
            #expect(wire.failedAuthentications <= 1, "\(tear)")
        }
        #expect((30..<48).contains(tornCount))
    }

    @Test func eachLinkHasItsOwnSecretAndBothExpire() throws {
        let links = try Bench().issuer()
        let paths = try Issuer.Action.allCases.map {
            try String(
                #require(
                    try links.link($0, address: "https://a.example/").replacing("%2F", with: "/").split(
                        separator: "example"
                    )
                    .last))
        }
        #expect(paths.map(links.action) == [.program, .reset])
        #expect(links.action(at: "/behind/a/proxy" + paths[0] + "?x=1") == .program)
        for path in ["/", "/program/", String(paths[0].dropLast()), paths[0].replacing("program", with: "reset")] {
            #expect(links.action(at: path) == nil)
        }
        #expect(!String(reflecting: links).contains(paths[0].suffix(32)))
        let expired = try Bench().issuer(lifetime: .zero)
        #expect(
            try expired.action(at: expired.link(.program, address: "https://a.example").replacing("%2F", with: "/"))
                == nil)
    }
}
