import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// A device that shows a card's UID, has the factory key 0, agrees to every ChangeKey and keeps what it is sent.
private final class Impostor: TagTransport {
    let tag: SoftwareTag
    /// What it answers in place of a tap of its own.
    var recordedTap: [UInt8]?
    private(set) var keyChanges: [[UInt8]] = []

    init(of card: SoftwareTag, versions: [UInt8], holding keys: CardKeys) {
        tag = SoftwareTag(uid: card.uid).with {
            for slot in KeySlot.allCases { $0.set(keys, version: versions[slot.index], slots: [slot]) }
        }
    }

    var host: DNATag {
        tag.reset()
        return DNATag(transport: self, radioID: tag.radioID)
    }

    func transmit(_ bytes: [UInt8]) throws -> [UInt8] {
        let command = try #require(CommandAPDU(bytes: bytes))
        if command.instruction == .readData, tag.channel == nil, let recordedTap { return recordedTap + [0x91, 0x00] }
        guard command.instruction == .changeKey, var channel = tag.channel else { return tag.transmit(bytes) }
        keyChanges.append(try channel.open(.command, code: command.code, headerSize: 1, command.data, mode: .full))
        channel.counter += 1
        let reply = channel.seal(.reply, code: 0, data: [], mode: .full)
        tag.stage(selecting: nil, channel: command.data[0] == 0 ? nil : channel)
        return reply + [0x91, 0x00]
    }

    /// Whether it was sent one of these keys, or the checksum of one.
    func hasLearnt(_ keys: some Sequence<AESKey>) -> Bool {
        let secrets = keys.flatMap { [$0.exposedBlock.bytes, crc32($0.exposedBlock.bytes)] }
        return keyChanges.contains { change in secrets.contains { change.contains($0) } }
    }
}

@Suite(.timeLimit(.minutes(30))) struct ImpostorTests {
    enum Trick: CaseIterable {
        case factoryKeys
        case otherKeys
        case otherKeysAtEveryVersion
        case sharedKey
        case replayedTap
        case lockedKeys
    }

    enum Record: CaseIterable {
        case derived
        case stored
        case revoked
        case imported
    }

    private func impostor(_ trick: Trick, of card: SoftwareTag) async throws -> Impostor {
        var keys = CardKeys { trick == .factoryKeys || $0.rawValue < 2 ? .factory : key(0xEE) }
        if trick == .sharedKey || trick == .replayedTap { keys[.key1] = card.keys[.key1] }
        let versions: [UInt8] =
            trick == .otherKeysAtEveryVersion ? [1, 1, 1, 1, 1] : [0, keys[.key1] == .factory ? 0 : 1, 1, 1, 1]
        let device = Impostor(of: card, versions: versions, holding: keys)
        if trick == .lockedKeys {
            for slot in KeySlot.allCases.dropFirst() { device.tag.memory[slot].failures = 1000 }
        }
        if trick == .replayedTap {
            let (reader, settings) = (card.connect(), card.memory[.ndef].settings)
            try await reader.selectApplication()
            device.recordedTap = try await reader.read(.ndef, settings: settings)
            device.tag.memory[.ndef].settings = settings
        }
        return device
    }

    @Test(arguments: Trick.allCases, Record.allCases)
    func itGetsNoKeyAndLeavesTheRecordAlone(trick: Trick, record: Record) async throws {
        var (bench, card) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(card), order: CardOrder(keys: record == .derived ? nil : cardKeys(0x10)))
        if record == .revoked { try bench.registry.revoke(card.uid) }
        if record == .imported {
            bench = try bench.withRegistryLost()
            try bench.importing(card.keys.setupJSON, uid: card.uid)
        }
        let (before, device) = (try bench.registry.card(card.uid), try await impostor(trick, of: card))
        var programmer = try bench.profile.programmer(registry: bench.registry)
        programmer.allowsSameKeys = true
        let wiper = try bench.profile.wiper(registry: bench.registry)

        await expectError(.unknownKeys) { try await programmer.program(device.host) }
        await expectError(.unknownKeys) { try await programmer.program(device.host, order: CardOrder(keys: card.keys)) }
        await expectError(.unknownKeys) { try await wiper.wipe(device.host) }
        _ = try? await wiper.wipe(device.host, keys: card.keys)
        #expect(!device.hasLearnt([KeySlot.master, .key2, .key3, .key4].map { card.keys[$0] }))
        #expect(try bench.registry.card(card.uid) == before)
        #expect(try await bench.status(card.tap()) == (record == .revoked ? .inactive : .valid))
    }

    @Test(arguments: [KeyScheme.bolt, .dnaCommunicator])
    func aMACKeyThatAllCardsShareIsNoProof(scheme: KeyScheme) async throws {
        var (bench, card) = (try Bench(), SoftwareTag())
        bench.profile.keys = Keyring(
            try KeyDerivation(scheme, master: Bench.master), fileKey: scheme == .bolt ? key(2) : nil)
        try await bench.program(Wire(card))
        let device = SoftwareTag(uid: card.uid).with { $0.set(card.keys, version: 1, slots: [.key1, .key2]) }
        await expectError(.unknownKeys) { try await bench.program(Wire(device)) }
        #expect(device.keys[.key3] == .factory)
        #expect(try await bench.status(card.tap()) == .valid)
    }

    @Test(arguments: [[KeySlot.key1], [.key1, .key2, .key3]])
    func lockedKeysDoNotKeepACardFromProvingAnother(locked: [KeySlot]) async throws {
        let (bench, card) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(card))
        card.memory.set(.factory, version: 0, slots: [.master])
        for slot in locked { card.memory[slot].failures = 1000 }
        #expect(try await bench.wipe(Wire(card)).warnings == [])
        #expect(card.isBlank)
    }

    @Test func theDeviceWouldNoticeAKey() async throws {
        let (bench, card) = (try Bench(), SoftwareTag())
        let device = Impostor(of: card, versions: .zeros(5), holding: .factory)
        _ = try? await bench.profile.programmer(registry: bench.registry).program(device.host)
        #expect(device.hasLearnt([try bench.keys(of: card)[.key2]]))
    }

    @Test func aClaimedReadLimitSpendsNothing() async throws {
        let (bench, card) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(card))
        let device = try SoftwareTag(uid: card.uid).with {
            $0.set(.factory, version: 1)
            $0.set(try CardLayout(URLTemplate(base: Bench.base), options: .init(readLimit: 9999)))
            $0.readCounter = 9999
        }
        let editor = try await CardEditor(device.connect(), keys: .registry(bench.profile.keys, bench.registry))
        await expectError(.wrongKey) { try await editor.changeSettings(of: .ndef, to: TagFile.ndef.factorySettings) }
        #expect(try await bench.status(card.tap()) == .valid)
    }

    @Test func theKeysOfAnEarlierIssueEndNoLaterOne() async throws {
        let (bench, card) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(card))
        let clone = SoftwareTag(memory: card.memory)
        try await bench.wipe(Wire(card))
        try await bench.program(Wire(card))
        await expectError(.unknownKeys) { try await bench.program(Wire(clone)) }
        #expect(try await bench.wipe(Wire(clone)).warnings.first?.contains("stays on record as active") == true)
        #expect(clone.isBlank)
        #expect(try await bench.status(card.tap()) == .valid)
    }

    /// An older Bolt app wipes key 0 first, and adds one to each version.
    @Test(arguments: 1...4, [false, true])
    func aCardWhoseKeyZeroWasWipedProvesAnother(wipedKeys: Int, isImported: Bool) async throws {
        var (bench, card) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(card))
        if isImported {
            bench = try bench.withRegistryLost()
            try bench.importing(card.keys.setupJSON, uid: card.uid)
        }
        card.memory[.ndef].settings = TagFile.ndef.factorySettings
        card.memory.set(.factory, version: 2, slots: Array(KeySlot.allCases.prefix(wipedKeys)))
        let wire = Wire(card)
        #expect(try await bench.wipe(wire).warnings == [])
        #expect(card.isBlank)
        #expect(wire.failedAuthentications <= 1)
        #expect(try bench.registry.card(card.uid)?.state == .wiped)
    }

    private func wipedByPhone(_ card: SoftwareTag, version: UInt8 = 0) -> Wire {
        Wire(SoftwareTag(uid: card.uid).with { $0.set(.factory, version: version) })
    }

    @Test(arguments: [0, 2] as [UInt8], [false, true])
    func aCardThatAPhoneHasWipedKeepsWorking(version: UInt8, isWipedHere: Bool) async throws {
        let (bench, card) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(card))
        let blank = wipedByPhone(card, version: version)
        let outcome = try await isWipedHere ? bench.wipe(blank) : bench.program(blank)
        #expect(outcome.warnings.contains { $0.contains("earlier issue, generation 0, is now dead") })
        #expect(try bench.registry.card(card.uid)?.state == (isWipedHere ? .wiped : .active))
        #expect(outcome.generation == (isWipedHere ? 0 : 1))
        #expect(try await bench.status(card.tap()) == (isWipedHere ? .inactive : .invalid))
    }

    @Test func wipingABlankCardThatWouldGetTheSameKeysNeedsConsent() async throws {
        let (bench, card) = (try Bench(scheme: .an10922), SoftwareTag())
        try await bench.program(Wire(card))
        await expectError(.wrongState) { try await bench.wipe(wipedByPhone(card)) }
        #expect(try await bench.status(card.tap()) == .valid)
        var wiper = try bench.profile.wiper(registry: bench.registry)
        wiper.allowsSameKeys = true
        _ = try await wiper.wipe(wipedByPhone(card).host)
        #expect(try bench.registry.card(card.uid)?.state == .wiped)
    }

    @Test(arguments: KeyScheme.all)
    func theSameKeysAgainNeedConsent(scheme: KeyScheme) async throws {
        let (bench, card) = (try Bench(scheme: scheme), SoftwareTag())
        let order = CardOrder(keys: scheme == .bolt ? cardKeys(1) : nil)
        try await bench.program(Wire(card), order: order)
        let (before, blank) = (try bench.registry.card(card.uid), wipedByPhone(card))
        let error = await expectError(.wrongState) { try await bench.program(blank, order: order) }
        #expect(error?.hint.contains("`allowsSameKeys`") == true)
        #expect(blank.writes.isEmpty)
        #expect(try bench.registry.card(card.uid) == before)
        try await bench.program(Wire(blank.tag), order: order) { $0.allowsSameKeys = true }
        try await bench.expectProgrammed(blank.tag)
    }
}
