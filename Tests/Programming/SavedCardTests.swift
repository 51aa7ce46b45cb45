import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// An app that keeps its own records.
private final class App {
    static let url = try! URLTemplate(base: "https://wallet.example/card")
    static let templates = [
        url, try! URLTemplate(text: "alice@wallet.example"),
        try! URLTemplate(PaymentRecord(.address("alice@wallet.example"))),
    ]

    var cards: [AppCard] = []
    var settings = ProgramSettings()

    @discardableResult
    func program(_ wire: Wire, _ template: URLTemplate = url) async throws -> ProgrammedCard {
        let done = try await wire.host.program(template, among: cards, settings: settings) { uid in
            #expect(wire.writes.isEmpty)
            self.cards.append(AppCard(uid: uid))
            return self.cards.last!.keys
        }
        cards[cards.firstIndex { $0.uid == done.uid }!].lastCounter = done.counter
        return done
    }

    func expectWorks(_ tag: SoftwareTag, _ note: Comment? = nil, sourceLocation: SourceLocation = #_sourceLocation)
        async throws
    {
        let found = try await Tap(tag.connect().readNDEF()).matchWithoutReplayCheck(cards)
        #expect(found?.card.keys == tag.keys, note, sourceLocation: sourceLocation)
        #expect(found?.counter == found?.card.lastCounter.map { $0 + 1 }, note, sourceLocation: sourceLocation)
        #expect(tag.memory[.ndef].settings.access == .readOnly, note, sourceLocation: sourceLocation)
    }
}

@Suite(.timeLimit(.minutes(30))) struct SavedCardTests {
    enum Start: CaseIterable {
        case new
        case hidingItsUID
        case wipedByDnaCommunicator
        case gettingBothSwitches

        func tag() -> SoftwareTag {
            SoftwareTag.genuine().with {
                if self == .hidingItsUID { $0.hasRandomID = true }
                if self == .wipedByDnaCommunicator { $0.set(.factory, version: 2, slots: [.master, .key1, .key2]) }
            }
        }
    }

    @Test(arguments: Start.allCases, App.templates)
    func programmingIsFinishedAfterATearAtAnyAPDU(start: Start, template: URLTemplate) async throws {
        func makeApp() -> App {
            let app = App()
            app.settings.enablesRandomID = start == .gettingBothSwitches
            app.settings.enablesLRP = start == .gettingBothSwitches
            return app
        }
        let whole = Wire(start.tag())
        try await makeApp().program(whole, template)
        if start == .new { #expect(whole.log.count <= 18) }
        for tear in Tear.all(upTo: whole.log.count) {
            let (app, tag) = (makeApp(), start.tag())
            _ = try? await app.program(Wire(tag, tear: tear), template)
            try await app.program(Wire(tag), template)
            #expect(app.cards.count == 1, "\(tear)")
            try await app.expectWorks(tag, "\(tear)")
        }
    }

    @Test func aFinishedCardIsLeftAsItIs() async throws {
        let (app, tag) = (App(), SoftwareTag())
        #expect(try await !app.program(Wire(tag)).wasAlreadyProgrammed)
        let again = Wire(tag)
        #expect(try await app.program(again).wasAlreadyProgrammed)
        #expect(again.writes.isEmpty)
        try await app.expectWorks(tag)
    }

    @Test func aFinishedCardGetsAnotherTemplateAndNeverRepeatsACounter() async throws {
        let (app, tag) = (App(), SoftwareTag())
        try await app.program(Wire(tag))
        tag.memory.readCounter = 40
        app.cards[0].lastCounter = 40
        #expect(try await app.program(Wire(tag), App.templates[2]).counter > 40)
        try await app.expectWorks(tag)
        #expect(try await tag.tap().hasPrefix("binary:"))
    }

    @Test func aFailureToSaveIsThrownAndNothingIsWritten() async throws {
        let wire = Wire(SoftwareTag())
        await #expect(throws: Problem.self) {
            try await wire.host.program(App.url, among: []) { _ in throw Problem(28) }
        }
        #expect(wire.writes.isEmpty)
    }

    @Test func aBlankCardWithTheUIDOfAFinishedOneGetsNoKeys() async throws {
        let (app, tag) = (App(), SoftwareTag())
        try await app.program(Wire(tag))
        let impostor = Wire(SoftwareTag(uid: tag.uid))
        await expectError(.wrongState) { try await app.program(impostor) }
        #expect(impostor.writes.isEmpty)
        #expect(app.cards.count == 1)
    }

    @Test func aStrangersCardIsRefusedBeforeKeysAreMade() async throws {
        let (app, tag) = (App(), SoftwareTag())
        try await App().program(Wire(tag))
        let error = await expectError(.unknownKeys) { try await app.program(Wire(tag)) }
        #expect(error?.hint.contains("profile") == false)
        #expect(app.cards.isEmpty)
    }

    @Test func whatCannotWorkIsRefused() async throws {
        let (app, wire) = (App(), Wire(SoftwareTag()))
        await expectError(.badTemplate) { try await app.program(wire, URLTemplate("https://a.co/?u={uid}&c={mac}")) }
        await expectError(.usage) { try await wire.host.program(App.url, among: []) { _ in .factory } }
        app.cards = [AppCard(uid: wire.tag.uid), AppCard(uid: wire.tag.uid)]
        await expectError(.usage) { try await app.program(wire) }
        app.cards = []
        app.settings.reissues = true
        await expectError(.usage) { try await app.program(wire) }
        #expect(wire.writes.isEmpty)
    }

    @Test(arguments: [false, true])
    func wipingIsFinishedAfterATearAtAnyAPDU(hidesUID: Bool) async throws {
        func programmed() async throws -> (SoftwareTag, AppCard) {
            let (app, tag) = (App(), SoftwareTag())
            app.settings.enablesRandomID = hidesUID
            try await app.program(Wire(tag))
            return (tag, app.cards[0])
        }
        let (first, card) = try await programmed()
        let whole = Wire(first)
        #expect(try await whole.host.wipe(card).status == .wiped)
        for tear in Tear.all(upTo: whole.log.count) {
            let (tag, card) = try await programmed()
            _ = try? await Wire(tag, tear: tear).host.wipe(card.keys)
            #expect(try await Wire(tag).host.wipe(card.keys).foreignSlots == [], "\(tear)")
            #expect(tag.isBlank, "\(tear)")
        }
    }

    @Test func anotherCardIsNotWiped() async throws {
        let (app, tag) = (App(), SoftwareTag())
        try await app.program(Wire(tag))
        let before = tag.snapshot
        await expectError(.wrongCard) { try await SoftwareTag().connect().wipe(app.cards[0]) }
        await expectError(.unknownKeys) { try await tag.connect().wipe(AppCard(uid: tag.uid)) }
        tag.memory.set(.factory, version: 0, slots: [.master])
        let half = tag.snapshot
        await expectError(.unknownKeys) { try await tag.connect().wipe(AppCard(uid: tag.uid)) }
        #expect(tag.snapshot == half)
        #expect(half.dropFirst() == before.dropFirst())
    }

    /// Such a device knows the session key, so each ChangeKey tells it something of the key.
    @Test func aDeviceThatHasOnlyTheFactoryKeyIsSentNoKeyByAWipe() async throws {
        let wire = Wire(SoftwareTag().with { $0.set(cardKeys(0x70), version: 1, slots: [.key1, .key2, .key3, .key4]) })
        let card = AppCard(uid: wire.tag.uid)
        // It agrees to each ChangeKey that is made with the card's keys, and can pass no authentication with them.
        wire.beforeEach = { command in
            let held = command.instruction == .changeKey ? card.keys : cardKeys(0x70)
            wire.tag.memory.set(held, version: 1, slots: [.key1, .key2, .key3, .key4])
        }
        await expectError(.unknownKeys) { try await wire.host.wipe(card) }
        #expect(wire.writes.count == wire.refusedKeyChanges)
    }

    private static let slotPairs: [[UInt8]] = [[1, 2], [1, 3], [1, 4], [2, 3], [2, 4], [3, 4]]

    /// As DnaCommunicator leaves a card. It has passed over the slots that hold someone else's key.
    private func dnaCard(_ card: AppCard, slots: [UInt8], skipped: CardKeys) throws -> SoftwareTag {
        let roles = try KeyRoles(meta: KeySlot(rawValue: slots[0])!, file: KeySlot(rawValue: slots[1])!)
        return try SoftwareTag(uid: card.uid).with {
            $0.set(skipped, version: 7, slots: KeySlot.allCases.filter { $0.rawValue < slots[1] })
            $0.set(CardKeys { _ in card.key0 }, version: 1, slots: [.master])
            $0.set(CardKeys { _ in card.keys.metaKey }, version: 1, slots: [roles.meta])
            $0.set(CardKeys { _ in card.keys.fileKey }, version: 1, slots: [roles.file])
            $0.set(try CardLayout(App.url, roles: roles))
            $0[.ndef].settings.mode = .full
        }
    }

    @Test(arguments: slotPairs, [false, true])
    func tapKeysAreFoundInAnySlots(slots: [UInt8], areSkippedForeign: Bool) async throws {
        let card = AppCard(uid: UID("04A1B2C3D4E580")!)
        let skipped = areSkippedForeign ? cardKeys(0x70) : .factory
        let foreign = Set(
            KeySlot.allCases.filter {
                areSkippedForeign && (1..<slots[1]).contains($0.rawValue) && $0.rawValue != slots[0]
            })
        let left = CardKeys { foreign.contains($0) ? skipped[$0] : .factory }
        let whole = Wire(try dnaCard(card, slots: slots, skipped: skipped))
        #expect(try await Tap(url: whole.tag.tap()).matchWithoutReplayCheck([card]) != nil)
        let outcome = try await whole.host.wipe(card.keys)
        #expect(outcome.status == .wiped)
        #expect(outcome.foreignSlots == foreign)
        #expect(outcome.warnings.count == foreign.count)
        #expect(whole.failedAuthentications <= 1)
        for tear in Tear.all(upTo: whole.log.count) {
            let tag = try dnaCard(card, slots: slots, skipped: skipped)
            _ = try? await Wire(tag, tear: tear).host.wipe(card.keys)
            // With key 0 reset, two failed authentications can rule the card's keys out for one slot only.
            if foreign.count < 2 || tag.keys[.master] != .factory {
                #expect(try await Wire(tag).host.wipe(card.keys).foreignSlots == foreign, "\(tear)")
            }
            #expect(tag.keys == left, "\(tear)")
            #expect(tag.memory.files == TagMemory(uid: tag.uid).files, "\(tear)")
        }
    }

    @Test func aWiperFindsOtherSlotsButLeavesNoForeignKey() async throws {
        let card = AppCard(uid: UID("04A1B2C3D4E580")!)
        let tag = try dnaCard(card, slots: [1, 3], skipped: .factory)
        _ = try await Wiper().wipe(tag.connect(), keys: card.keys)
        #expect(tag.isBlank)
        let other = try dnaCard(card, slots: [1, 3], skipped: cardKeys(0x70))
        let before = other.snapshot
        await expectError(.unknownKeys) { try await Wiper().wipe(other.connect(), keys: card.keys) }
        #expect(other.snapshot == before)
    }
}
