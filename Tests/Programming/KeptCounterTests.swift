import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// A real chip keeps its read counter while mirroring stays on. A chip that restarts it must come to no harm either.
@Suite(.timeLimit(.minutes(30))) struct KeptCounterTests {
    private static let emptyMirror = try! FileSettings(decoding: bytes("40E0EE01FFFF"))

    /// Leaves the card as the Bolt apps and bolty-rs do: with factory keys, and mirroring still on.
    @discardableResult
    private static func wipeAsTheAppsDo(_ tag: SoftwareTag, counter: UInt32 = 518) -> SoftwareTag {
        tag.with {
            $0.set(.factory, version: 0)
            $0[.ndef].settings = emptyMirror
            $0[.ndef].contents.overwrite(at: 0, with: [0, 0])
            $0.readCounter = counter
        }
    }

    /// A card in use whose taps up to `counter` are spent, and the last of those.
    private func busyCard(_ bench: Bench, counter: UInt32 = 6000) async throws -> (tag: SoftwareTag, spent: String) {
        let tag = SoftwareTag()
        try await bench.program(Wire(tag))
        tag.memory.readCounter = counter - 1
        let spent = try await tag.tap()
        try #require(try bench.status(spent) == .valid)
        return (tag, spent)
    }

    @Test(arguments: [nil, 100] as [UInt32?], [false, true])
    func aCardThatAnAppHasWipedCountsFromTheStart(limit: UInt32?, restarts: Bool) async throws {
        let (bench, tag) = (try Bench(), Self.wipeAsTheAppsDo(SoftwareTag()))
        tag.restartsCounterOnRewrite = restarts
        try await bench.program(Wire(tag)) { $0.options.readLimit = limit }
        #expect(tag.memory.readCounter == 1)
        #expect(tag.memory[.ndef].settings.mirroring?.counter?.limit == limit)
        try await bench.expectProgrammed(tag)
    }

    @Test(arguments: [(false, false), (true, false), (true, true)], [false, true])
    func thatCardSurvivesEveryTear(card: (hasRandomID: Bool, hasStoredKeys: Bool), wipes: Bool) async throws {
        let bench = try Bench()
        for tear in Tear.all(upTo: 100) {
            let tag = Self.wipeAsTheAppsDo(SoftwareTag().with { $0.hasRandomID = card.hasRandomID })
            let (order, note) = (
                CardOrder(keys: card.hasStoredKeys ? CardKeys { _ in .random() } : nil), Comment("\(tear)")
            )
            do {
                try await bench.program(Wire(tag, tear: tear), order: order) { $0.options.readLimit = 100 }
                #expect(tear.index > 20)
                return
            } catch let error as NTAGError where error.code == .cardLost {}
            let wire = Wire(tag)
            if wipes {
                try await bench.wipe(wire)
                #expect(tag.isBlank, note)
            } else {
                try await bench.program(wire, order: order) { $0.options.readLimit = 100 }
                #expect(tag.memory.readCounter <= 3, note)
                try await bench.expectProgrammed(tag, note)
            }
            #expect(wire.failedAuthentications == 0, note)
        }
        Issue.record("the job never came to its end")
    }

    /// An earlier release recorded such a card, wrote its URL, and then had its settings refused.
    @Test(arguments: [false, true])
    func aCardThatWasLeftPendingIsFinishedWithItsLimit(hasRandomID: Bool) async throws {
        let (bench, tag) = (try Bench(), SoftwareTag().with { $0.hasRandomID = hasRandomID })
        let wire = Wire(tag)
        wire.beforeEach = { if $0.instruction == .changeFileSettings { throw Wire.Lifted() } }
        await expectError(.cardLost) { try await bench.program(wire) { $0.options.readLimit = 100 } }
        (tag.memory[.ndef].settings, tag.memory.readCounter) = (Self.emptyMirror, 518)
        #expect(try bench.registry.card(tag.uid)?.state == .pending)
        #expect(try await bench.program(Wire(tag)).generation == 0)
        #expect(tag.memory[.ndef].settings.mirroring?.counter?.limit == 100)
        try await bench.expectProgrammed(tag)
    }

    @Test func aBlankCardThatHasUsedUpTheSameLimitStartsAnew() async throws {
        let layout = try CardLayout(
            programming: URLTemplate(base: Bench.base), cipher: .aes, options: .init(readLimit: 9))
        let (bench, tag) = (try Bench(), SoftwareTag().with { $0.set(layout) })
        tag.memory.readCounter = 9
        try await bench.program(Wire(tag)) { $0.options.readLimit = 9 }
        try await bench.expectProgrammed(tag)
    }

    /// Under this scheme the next issue has the same MAC key, so a restart would cost a catch-up and revive unspent taps.
    @Test func aWipedCardThatGetsItsOldMACKeyKeepsCounting() async throws {
        let bench = try Bench(scheme: .an10922)
        let (tag, spent) = try await busyCard(bench)
        let unspent = [try await tag.tap(), try await tag.tap(), try await tag.tap()]
        Self.wipeAsTheAppsDo(tag, counter: tag.memory.readCounter)
        try await bench.program(Wire(tag)) { $0.allowsSameKeys = true }
        for url in [spent] + unspent { #expect(try bench.status(url) == .replayed) }
        try await bench.expectProgrammed(tag)
    }

    @Test func withAReadLimitThatCardIsRestartedAndCaughtUp() async throws {
        let bench = try Bench(scheme: .an10922)
        let (tag, spent) = try await busyCard(bench, counter: 20)
        try await bench.program(Wire(Self.wipeAsTheAppsDo(tag))) {
            ($0.allowsSameKeys, $0.options.readLimit) = (true, 100)
        }
        #expect(tag.memory.readCounter == 21)
        #expect(try bench.status(spent) == .replayed)
        try await bench.expectProgrammed(tag)
    }

    /// A service may know these keys, and have counted their taps.
    @Test func aWipedCardThatIsGivenKeysKeepsCounting() async throws {
        let tag = Self.wipeAsTheAppsDo(SoftwareTag())
        try await Bench().program(Wire(tag), order: CardOrder(keys: cardKeys(1)))
        #expect(tag.memory.readCounter == 519)
    }

    @Test(arguments: [false, true])
    func aBusyCardGetsNewSettingsWithoutACatchUp(isWritable: Bool) async throws {
        let bench = try Bench()
        let (tag, spent) = try await busyCard(bench)
        if !isWritable {
            (tag.memory[.ndef].settings.access.write, tag.memory[.ndef].settings.access.readWrite) = (.never, .never)
        }
        try await bench.program(Wire(tag)) { ($0.options.readLimit, $0.catchUp.limit) = (10_000, 0) }
        #expect(tag.memory.readCounter == 6002)
        #expect(try bench.status(spent) == .replayed)
        try await bench.expectProgrammed(tag)
    }

    /// The card hides its UID and has stored keys, so only its tap or a spare key can name it after a tear.
    @Test(arguments: [false, true], [false, true])
    func aCardInUseSurvivesEveryTearOfItsRepair(hidesCounter: Bool, restarts: Bool) async throws {
        let bench = try Bench()
        for tear in Tear.all(upTo: 100) {
            let (tag, note) = (SoftwareTag(), Comment("\(tear)"))
            try await bench.program(Wire(tag), order: CardOrder(keys: CardKeys { _ in .random() }), randomID: true)
            let spent = try await tag.tap()
            try #require(try bench.status(spent) == .valid)
            tag.restartsCounterOnRewrite = restarts
            if hidesCounter { tag.memory[.ndef].settings = Self.emptyMirror }
            (tag.memory[.ndef].settings.access.write, tag.memory[.ndef].settings.access.readWrite) = (.never, .never)
            let order = CardOrder(uid: hidesCounter ? tag.uid : nil)
            let outcome = try? await bench.program(Wire(tag, tear: tear), order: order) { $0.options.readLimit = 100 }
            let wire = Wire(tag)
            try await bench.program(wire, order: order) { $0.options.readLimit = 100 }
            #expect(wire.failedAuthentications == 0, note)
            #expect(try bench.status(spent) == .replayed, note)
            try await bench.expectProgrammed(tag, note)
            if outcome != nil { return #expect(tear.index > 20) }
        }
        Issue.record("the repair never came to its end")
    }

    @Test func aChipThatRestartsIsCaughtUpOnlyWithinTheLimit() async throws {
        let bench = try Bench()
        let (tag, spent) = try await busyCard(bench, counter: 60)
        tag.restartsCounterOnRewrite = true
        for isHalfDone in [true, false] {
            let error = await expectError(.wrongState) {
                try await bench.program(Wire(tag)) { ($0.options.readLimit, $0.catchUp.limit) = (1000, 10) }
            }
            #expect(error?.isHalfDone == isHalfDone)
            #expect(error?.hint.contains("`catchUp.limit`") == true)
            #expect(try bench.status(spent) != .valid)
        }
        try await bench.program(Wire(tag))
        #expect(try bench.status(spent) == .replayed)
        try await bench.expectProgrammed(tag)
    }

    @Test func aCatchUpThatIsNeededNamesACureThatWorks() async throws {
        let bench = try Bench()
        let wire = Wire(try await busyCard(bench).tag)
        let error = await expectError(.wrongState) { try await bench.program(wire) { $0.enablesLRP = true } }
        #expect(wire.writes.isEmpty)
        #expect(error?.hint.contains("scheme") == false)
        #expect(error?.hint.contains("wipe the card first") == true)
        let suggested = try #require(error?.hint.firstMatch(of: /of (\d+)/).flatMap { UInt32($0.1) })
        try await bench.program(Wire(SoftwareTag(memory: wire.tag.memory))) {
            ($0.enablesLRP, $0.catchUp.limit) = (true, suggested)
        }
        try await bench.wipe(Wire(wire.tag))
        #expect(try await bench.program(Wire(wire.tag)) { $0.enablesLRP = true }.status == .programmed)
    }

    @Test(arguments: [50, 61] as [UInt32], [false, true])
    func aLimitThatACardInUseHasReachedIsRefusedUnchanged(limit: UInt32, reissues: Bool) async throws {
        let old = try Bench()
        let wire = Wire(try await busyCard(old, counter: 60).tag)
        let bench = reissues ? try old.adding("new", template: "https://new.example/?p={picc}&c={mac}") : old
        let error = await expectError(.wrongState) {
            try await bench.program(wire) { ($0.reissues, $0.options.readLimit) = (reissues, limit) }
        }
        #expect(error?.hint.contains("above 61") == true)
        #expect(wire.writes.isEmpty)
        #expect(try await bench.status(wire.tag.tap()) == .valid)
    }

    @Test func aCounterAtItsEndIsRefusedUntilTheCardIsWiped() async throws {
        let bench = try Bench()
        let wire = Wire(try await busyCard(bench).tag.with { $0.readCounter = DNATag.lastCounter })
        await expectError(.wrongState) { try await bench.adding("new").reissue(wire) }
        #expect(wire.writes.isEmpty)
        try await bench.wipe(Wire(wire.tag))
        try await bench.program(Wire(wire.tag))
        try await bench.expectProgrammed(wire.tag)
    }

    @Test func eachChangeOfAnEditorSpendsTheTapsBeforeIt() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(tag))
        let host = tag.connect()
        let editor = try await CardEditor(host, keys: .registry(bench.profile.keys, bench.registry))
        var settings = try await editor.settings(of: .ndef)
        settings.mode = .full
        try await editor.changeSettings(of: .ndef, to: settings)
        let unspent = try #require(try await host.readNDEF().tap)
        settings.mirroring = nil
        try await editor.changeSettings(of: .ndef, to: settings)
        #expect(try bench.status(unspent) == .replayed)
    }
}
