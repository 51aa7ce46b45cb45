import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct ProgrammerTests {
    @Test(
        arguments: [
            "lnurlw://card.example.com/ln?p={picc}&c={mac}", "https://{mac_start}a.co/t?uid={uid}&ctr={ctr}&cmac={mac}",
            "https://a.co/{picc}/{mac_start}{enc:32}/{mac}",
            "https://a.co/\(String(repeating: "x", count: 170))?p={picc}&c={mac}",
        ], CipherMode.allCases)
    func aCardIsProgrammedWipedAndIssuedAgain(template: String, cipher: CipherMode) async throws {
        var bench = try Bench(template: template)
        bench.profile.cipher = cipher
        let tag = SoftwareTag().with { $0.cipher = cipher }
        let first = try await bench.program(Wire(tag))
        #expect(first.status == .programmed)
        #expect(first.uid == tag.uid)
        #expect(first.generation == 0)
        try await bench.expectProgrammed(tag)

        let again = Wire(tag)
        #expect(try await bench.program(again).status == .alreadyProgrammed)
        #expect(again.writes.isEmpty)

        let unspent = try await tag.tap()
        #expect(try await bench.wipe(Wire(tag)).status == .wiped)
        #expect(tag.isBlank)
        #expect(try bench.status(unspent) == .inactive)
        let blank = Wire(tag)
        #expect(try await bench.wipe(blank).status == .alreadyBlank)
        #expect(blank.writes.isEmpty)

        #expect(try await bench.program(Wire(tag)).generation == 1)
        #expect(try bench.status(unspent) == .invalid)
        try await bench.expectProgrammed(tag)
    }

    @Test func theCardIsOnRecordBeforeItChangesAndKeyZeroChangesLast() async throws {
        let (bench, wire) = (try Bench(), Wire(SoftwareTag()))
        var states: [CardState?] = []
        wire.beforeEach = { [tag = wire.tag] in if $0.isWrite { states.append(try bench.registry.card(tag.uid)?.state) }
        }
        try await bench.program(wire)
        #expect(
            wire.writes.map { [$0.code, $0.data[0]].hex } == ["8D02", "5F02", "C401", "C402", "C403", "C404", "C400"])
        #expect(states == Array(repeating: .pending, count: 7))
        #expect(try bench.registry.card(wire.tag.uid)?.state == .active)
    }

    @Test(arguments: [
        (Bench.base, 18), ("lnurlw://lnbits.example.com/boltcards/api/v1/scan/0123456789abcdefghijkl", 18),
    ])
    func aGenuineNewCardTakesAtMostEighteenAPDUs(base: String, count: Int) async throws {
        let (bench, wire) = (try Bench(template: URLTemplate(base: base).description), Wire(.genuine()))
        #expect(try await bench.program(wire).isGenuine)
        #expect(wire.log.count == count)
    }

    @Test func aWrongUIDFromTheReaderIsNotBelieved() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag.genuine())
        let outcome = try await bench.profile.programmer(registry: bench.registry).program(
            DNATag(transport: tag, radioID: .zeros(7)))
        #expect(outcome.uid == tag.uid)
        #expect(outcome.isGenuine)
    }

    @Test func aGarbledUIDNeverDecidesTheKeys() async throws {
        let (bench, wire) = (try Bench(), Wire(SoftwareTag()))
        wire.alter = { _, reply in reply.count == 16 ? [reply[0], ~reply[1]] + reply.dropFirst(2) : reply }
        await expectError(.badReply) { try await bench.program(wire) }
        #expect(wire.tag.isBlank)
    }

    @Test func tamperLettersNeedTheTamperChip() async throws {
        let (bench, wire) = (try Bench(template: "x:?{mac_start}t={tt}&p={picc}&c={mac}"), Wire(SoftwareTag()))
        await expectError(.unsupportedCard) { try await bench.program(wire) }
        #expect(wire.tag.isBlank)
    }

    @Test func anOlderMessageLeavesNothingBehind() async throws {
        let (bench, tag) = (
            try Bench(), SoftwareTag().with { $0[.ndef].contents = [UInt8](repeating: 0x41, count: 256) }
        )
        try await bench.program(Wire(tag))
        #expect(tag.memory[.ndef].contents == (try CardLayout(bench.profile.template!).file + .zeros(256 - 89)))
    }

    @Test func aCardThatDoesNotKeepWhatWasWrittenStaysPending() async throws {
        let (bench, wire) = (try Bench(), Wire(SoftwareTag()))
        wire.beforeEach = { [tag = wire.tag] in
            if $0.instruction == .changeFileSettings { tag.memory[.ndef].contents[12] ^= 1 }
        }
        await expectError(.proofFailed) { try await bench.program(wire) }
        #expect(try bench.status(await wire.tag.tap()) == .inactive)
        try await bench.program(Wire(wire.tag))
        #expect(try await wire.tag.tap().hasPrefix(Bench.base))
        try await bench.expectProgrammed(wire.tag)
    }

    @Test(arguments: KeyScheme.all)
    func oldURLsStayDeadAfterAReissueUnderAnyScheme(scheme: KeyScheme) async throws {
        let (bench, tag) = (try Bench(scheme: scheme), SoftwareTag())
        try await bench.program(Wire(tag))
        #expect(!KeySlot.allCases.contains { tag.keys[$0] == .factory })
        let unspent = [try await tag.tap(), try await tag.tap(), try await tag.tap()]
        try await bench.wipe(Wire(tag))
        try await bench.program(Wire(tag))
        for url in unspent { #expect(try bench.status(url) == (scheme == .bolt ? .invalid : .replayed)) }
        try await bench.expectProgrammed(tag)
    }

    @Test(arguments: [true, false])
    func repairingALiveCardRevivesNoTap(restartsCounter: Bool) async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(tag))
        let unspent = [try await tag.tap(), try await tag.tap(), try await tag.tap()]
        tag.restartsCounterOnRewrite = restartsCounter
        tag.memory[.ndef].settings.access.write = .free
        #expect(try await bench.program(Wire(tag)).generation == 0)
        for url in unspent { #expect(try bench.status(url) == .replayed) }
        try await bench.expectProgrammed(tag)
    }

    @Test func wipingRestoresTheOtherFilesToo() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(tag))
        tag.memory[.capabilityContainer].contents[14] = 0xFF
        tag.memory[.proprietary].contents[100] = 1
        tag.memory[.proprietary].settings.access.change = .key(.key2)
        try await bench.wipe(Wire(tag))
        #expect(tag.isBlank)
    }

    @Test func aFileLockedForGoodIsRefusedAndStillWiped() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag().with { $0[.ndef].settings.access.change = .never })
        let wire = Wire(tag)
        await expectError(.accessDenied) { try await bench.program(wire) }
        #expect(wire.writes.isEmpty)
        tag.memory.set(cardKeys(1), version: 1)
        #expect(try await Wiper().wipe(Wire(tag).host, keys: cardKeys(1)).warnings.count == 1)
        #expect(tag.keys == .factory)
    }

    @Test(
        arguments: [KeySlot.allCases, [.master], [.key1, .key2], [.key3]],
        [(0, false), (1, false), (0, true), (1, true)] as [(UInt8, Bool)])
    func aCardWithUnknownKeysIsLeftAsItWas(slots: [KeySlot], state: (version: UInt8, mirrors: Bool)) async throws {
        let bench = try Bench()
        let tag = try SoftwareTag().with {
            $0.set(cardKeys(0x50), version: state.version, slots: slots)
            $0[.ndef].contents.overwrite(at: 0, with: NDEFMessage([NDEFRecord(uri: "https://other.example")]).file)
            if state.mirrors { $0.set(try CardLayout(URLTemplate(base: "https://other.example"))) }
        }
        let before = tag.snapshot
        let (programming, wiping) = (Wire(tag), Wire(tag))
        let error = await expectError(.unknownKeys) { try await bench.program(programming) }
        #expect(error?.uid == tag.uid)
        #expect(tag.snapshot == before)
        tag.reset()
        await expectError(.unknownKeys) { try await bench.wipe(wiping) }
        #expect(tag.snapshot == before)
        #expect(programming.failedAuthentications <= 2)
        #expect(wiping.failedAuthentications <= 2)
        #expect(try bench.registry.card(tag.uid) == nil)
    }

    @Test func anotherChipIsRefused() async throws {
        let (bench, wire) = (try Bench(), Wire(SoftwareTag().with { $0.version[1] = 0x01 }))
        await expectError(.unsupportedCard) { try await bench.program(wire) }
        #expect(wire.writes.isEmpty)
        #expect(wire.failedAuthentications == 0)
    }

    @Test func aTemplateThatCannotBeReplayProofIsRefused() async throws {
        await expectError(.badTemplate) {
            try await Bench(template: "https://a.co/?u={uid}&c={mac}").program(Wire(SoftwareTag()))
        }
    }
}
