import NTAG424
import NTAG424Emulator
import NTAG424Manifest
import NTAG424Profile
import Testing

@testable import NTAG424Registry
@testable import NTAG424TestSupport

/// What every store must do for key sets.
extension Conformance {
    private func card(on bench: Bench, keys: CardKeys? = nil, label: String? = nil) async throws -> SoftwareTag {
        let tag = SoftwareTag()
        try await bench.program(Wire(tag), order: CardOrder(keys: keys, label: label))
        return tag
    }

    func setsShareARegistryAndAURL() async throws {
        let twin = try bench.adding("twin")
        let all = try twin.adding("plain", template: "https://b.example/?u={uid}&n={ctr}&c={mac}", scheme: .sdmBackend)
        let tags = [try await card(on: bench), try await card(on: twin, label: "é\""), try await card(on: all)]
        var urls: [String] = []
        for tag in tags + tags { urls.append(try await tag.tap()) }
        let verdicts = try all.profile.checker(registry: all.registry).check(urls + [urls[1]])
        #expect(verdicts.map(\.status) == Array(repeating: .valid, count: 6) + [.replayed])
        #expect(verdicts.map(\.keyset) == ["default", "twin", "plain", "default", "twin", "plain", "twin"])
        #expect(verdicts.prefix(3).map(\.label) == [nil, "é\"", nil])
        #expect(verdicts[4].previousCounter == verdicts[1].tap?.counter)
        #expect(verdicts[6].previousCounter == verdicts[4].tap?.counter)
        #expect(try all.registry.cardCounts() == ["default": 1, "twin": 1, "plain": 1])

        var copy = try all.withRegistryLost()
        copy.registry = try store.open(store.newAddress(in: copy.scratch))
        try copy.importing(all.export(.json))
        #expect(try copy.exportWithoutImports() == all.export(.json))
        for tag in tags { #expect(try await copy.status(tag.tap()) == .valid) }
        for tag in tags { #expect(try await all.wipe(Wire(tag)).status == .wiped) }
    }

    func retirementReachesAnOpenChecker() async throws {
        let (derived, stored) = (try await card(on: bench), try await card(on: bench, keys: cardKeys(1)))
        let home = try bench.adding("new")
        let enrolling = home.profile.changingEachSet { $0.enrolls = true }
        let checker = enrolling.checker(registry: try store.open(address))
        let stranger = try Bench.taps(cards: 1, each: 1)[0]
        #expect(try await checker.check([derived.tap()]).map(\.status) == [.valid])
        try home.registry.setRetired(true, keyset: "default")
        let urls = [try await derived.tap(), try await stored.tap(), stranger]
        #expect(try checker.check(urls).map(\.status) == [.inactive, .valid, .inactive])

        let copy = try home.withRegistryLost()
        try copy.importing(home.export(.json))
        #expect(try copy.status(urls[0]) == .inactive)
        try home.registry.setRetired(false, keyset: "default")
        #expect(try checker.check(urls).map(\.status) == [.replayed, .replayed, .replayed])
        let fresh = [try await derived.tap(), try Bench.taps(cards: 1, each: 2)[1]]
        #expect(try checker.check(fresh).map(\.status) == [.valid, .valid])
    }

    func storedKeysMoveToTheCurrentSeal() async throws {
        let fleets = [Fleet(.withID, 0..<3), Fleet(.withoutID, 3..<6)]
        for fleet in fleets { try bench.importing(fleet.csv) }
        let (tag, new) = (try await card(on: bench, keys: cardKeys(1)), try bench.adding("new"))
        #expect(try new.registry.resealStoredKeys(under: new.registry.register(new.profile)) == 7)
        #expect(try new.registry.resealStoredKeys(under: new.registry.register(new.profile)) == 0)
        try new.registry.setRetired(true, keyset: "default")

        var alone = new
        alone.profile = Profile(new.profile.current)
        let urls = try await [fleets[0].tap(1), fleets[1].tap(4), tag.tap()]
        #expect(try urls.map(bench.status).contains(.valid) == false)
        #expect(try urls.map(alone.status) == [.valid, .valid, .valid])
        #expect(try alone.verifier().status(fleets[1].tap(5)) == .valid)
        let issues = try bench.registry.allIssues()
        #expect(issues.compactMap { $0.storedKeys(under: Sealer(Bench.master)) }.isEmpty)
        #expect(try await alone.wipe(Wire(tag)).status == .wiped)
    }

    func aVerifierJudgesAsTheHomeDoes() async throws {
        var home = bench
        for scheme in KeyScheme.all { home = try home.adding("\(scheme)", scheme: scheme) }
        let (early, fleets) = (
            try await card(on: bench, label: "Early"), [Fleet(.withID, 0..<3), Fleet(.withoutID, 3..<6)]
        )
        try home.importing(fleets[0].csv)
        let verifier = try home.verifier()
        let checker = verifier.profile.checker(registry: try store.open(address))
        func expectSame(_ url: String, _ status: TapStatus, _ note: Comment? = nil) throws {
            let expected = try home.profile.checker(registry: home.registry).explain(url)
            let verdict = try #require(try checker.check([url]).first)
            #expect(expected.status == status, note)
            #expect(verdict.status == status, note)
            if status == .valid { #expect(verdict.keyset == expected.keyset, note) }
        }
        try await expectSame(early.tap(), .valid)
        try expectSame(fleets[0].tap(1), .valid)
        try home.importing(fleets[1].csv)
        try expectSame(fleets[1].tap(4), .valid)
        try await expectSame(card(on: home, keys: cardKeys(1)).tap(), .valid)

        for name in home.profile.sets.map(\.name) {
            var workbench = home
            workbench.profile = try home.profile.using(keyset: name)
            let (tag, old, note) = (try await card(on: workbench), try await early.tap(), Comment(rawValue: name))
            let url = try await tag.tap()
            try expectSame(url, .valid, note)
            try expectSame(url, .replayed, note)
            try expectSame(url.dropLast() + (url.last == "0" ? "1" : "0"), .invalid, note)
            try home.registry.revoke(tag.uid)
            try await expectSame(tag.tap(), .inactive, note)
            try await workbench.reissue(Wire(early))
            try expectSame(old, .invalid, note)
            try await expectSame(early.tap(), .valid, note)
        }
        await expectError(.verifyOnly) { try verifier.profile.programmer(registry: verifier.registry) }
        await expectError(.verifyOnly) { try verifier.profile.wiper(registry: verifier.registry) }
    }

    func aNameStandsForOneMasterKey() async throws {
        let (ours, theirs) = (try bench.adding("new"), try bench.adding("new"))
        let tag = try await card(on: ours)
        await expectError(.wrongMasterKey) { try await theirs.program(Wire(SoftwareTag())) }
        #expect(try bench.registry.keysets(beyond: bench.profile) == ["new"])
        #expect(try bench.registry.keysets(beyond: ours.profile).isEmpty)
        let wire = Wire(tag)
        await expectError(.unknownKeys) { try await bench.wipe(wire) }
        #expect(wire.failedAuthentications == 0)

        // An import without a profile brings the name and no check value.
        let scratch = Scratch()
        var (copy, squatter) = (ours, theirs)
        copy.registry = try store.open(store.newAddress(in: scratch))
        squatter.registry = copy.registry
        _ = try Manifest(registry: copy.registry, profile: nil).importCards(
            path: scratch.write("in", ours.export(.json)))
        await expectError(.wrongMasterKey) { try await squatter.program(Wire(SoftwareTag())) }
        #expect(try await copy.wipe(Wire(tag)).status == .wiped)
    }
}

@Suite(.timeLimit(.minutes(30))) struct KeySetTests {
    /// Everything that a verifier's keys can open in the registry is searched for the keys that it must not have.
    @Test(arguments: KeyScheme.all)
    func aVerifierOpensNothingButTapKeys(scheme: KeyScheme) async throws {
        let (home, tags) = (try Bench(scheme: scheme), [SoftwareTag(), SoftwareTag()])
        try await home.program(Wire(tags[0]))
        try await home.program(Wire(tags[1]), order: CardOrder(keys: cardKeys(1)))
        let keys = try home.verifier().profile.keys
        #expect(keys.derivation == nil)
        let (tapSealer, held) = (try #require(keys.tapSealer), [keys.metaKey, keys.fixedFileKey].compactMap { $0 })
        let rows = try tags.map { try home.registry.store.statuses([$0.uid], withTapKeys: true)[0] }
        let opened = [
            rows[0].derivedFileKey(under: tapSealer).map { AESKey($0) }, rows[1].storedTapKeys(under: tapSealer)?.file,
        ]
        #expect(opened == tags.map(\.keys.fileKey))
        #expect(try home.registry.allIssues().compactMap { $0.storedKeys(under: tapSealer) }.isEmpty)
        for key in tags.flatMap({ tag in [KeySlot.master, .key3, .key4].map { tag.keys[$0] } }) {
            #expect(!held.contains(key))
        }
        #expect(!held.map(MasterKey.init).contains(Bench.master))
        #expect(keys.tapKey != Bench.master)
    }

    @Test func aVerifierEnrollsOnlyUnderASharedFileKey() throws {
        for (scheme, works) in [(KeyScheme.bolt, false), (.dnaCommunicator, true)] {
            var home = try Bench(scheme: scheme)
            home.profile.enrolls = true
            let directory = ProfileDirectory(path: home.scratch["verifier"])
            let warnings = try home.saveVerifier(to: directory)
            #expect(warnings.contains { $0.contains("enrolling cannot work") } != works)
            #expect(try directory.load().enrolls == works)
        }
    }

    @Test func aKeyZeroThatAVerifierWouldLearnDrawsAWarning() async throws {
        let (home, tag) = (try Bench(), SoftwareTag())
        try await home.program(Wire(tag), order: CardOrder(keys: CardKeys { _ in key(1) }))
        let warnings = try home.saveVerifier(to: ProfileDirectory(path: home.scratch["verifier"]))
        #expect(warnings.joined().contains("key 0 is also a tap key on 1 of the cards, such as \(tag.uid)"))
    }

    @Test(arguments: [true, false])
    func anImportRetiresTheCurrentSetOnlyIfItIsTheSame(isSame: Bool) async throws {
        let (old, tags) = (try Bench(), [SoftwareTag(), SoftwareTag()])
        try await old.program(Wire(tags[0]))
        let home = try old.adding("new")
        try home.registry.setRetired(true, keyset: "default")
        let csv = try home.manifest().export(.csv)
        #expect(csv.warnings.joined().contains("only JSON says that a key set is retired"))

        var other = try Bench()
        if !isSame { other.profile.keys = Keyring(try KeyDerivation(master: .random())) }
        try await other.program(Wire(tags[1]))
        #expect(try other.importWarnings(home.export(.json)).joined().contains("stays current") != isSame)
        #expect(try await other.status(tags[1].tap()) == (isSame ? .inactive : .valid))
        #expect(
            try other.importWarnings(Fleet(.withID, 0..<1).csv).joined().contains("sealed under the retired") == isSame)
    }

    @Test func aCardEnrollsInTheSetThatMadeItsMAC() async throws {
        var home = try Bench().adding("new")
        home.profile = home.profile.changingEachSet { $0.enrolls = true }
        let (verifier, taps) = (try home.verifier(), try Bench.taps(cards: 1, each: 2))
        #expect(try verifier.status(taps[0]) == .invalid)
        let verdict = try home.verdict(taps[0])
        #expect(verdict.keyset == "default")
        #expect(verdict.previousCounter == nil)
        #expect(try verifier.verdict(taps[1]).previousCounter == 1)
    }

    @Test func aFixedMetaKeyMayBeSharedByTwoSets() async throws {
        var old = try Bench()
        old.profile.keys = Keyring(try KeyDerivation(master: Bench.master), metaKey: key(1))
        let new = try old.adding("new") {
            $0.keys = Keyring(try KeyDerivation(master: .random()), metaKey: key(1))
            $0.keys.keyset = "new"
        }
        let tags = [SoftwareTag(), SoftwareTag()]
        try await old.program(Wire(tags[0]))
        try await new.program(Wire(tags[1]))
        for bench in [new, try new.verifier()] {
            let verdicts = try await bench.profile.checker(registry: bench.registry).check([
                tags[0].tap(), tags[1].tap(),
            ])
            #expect(verdicts.map(\.status) == [.valid, .valid])
            #expect(verdicts.map(\.keyset) == ["default", "new"])
        }
    }
}
