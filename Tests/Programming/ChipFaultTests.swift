import NTAG424
import NTAG424Bolt
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// Readers that fail, and what the chip counts.
@Suite(.timeLimit(.minutes(30))) struct ChipFaultTests {
    private let bench: Bench

    init() throws { bench = try Bench() }

    private static func failures(_ tag: SoftwareTag) -> [UInt16] { tag.memory.keys.map(\.failures) }

    @Test func noAuthenticationOutlivesAVisit() async throws {
        let tag = SoftwareTag()
        for _ in 0..<2 {
            try await bench.program(Wire(tag))
            #expect(tag.channel == nil)
        }
        await expectError(.wrongState) { try await bench.program(Wire(tag), order: CardOrder(keys: cardKeys(1))) }
        #expect(tag.channel == nil)
        try await bench.wipe(Wire(tag))
        #expect(tag.channel == nil)

        // After a garbled reply the card is still in the session that the host has dropped.
        let garbled = Wire(tag)
        garbled.alter = { [unowned garbled] in garbled.log[$0].command.instruction == .changeKey ? [0] + $1 : $1 }
        await expectError(.badReply) { try await bench.program(garbled) }
        #expect(tag.channel == nil)
    }

    @Test func aReaderSessionClosesWhatItsBlockOpened() async throws {
        let field = SoftwareField()
        await field.lay(SoftwareTag())
        let lines = Lines()
        try await TracingField(field, report: lines.add).withTagUnhurried { tag in
            try await CardEditor(tag, keys: .factory).write([1], to: .proprietary)
            return
        }
        #expect(lines.all.last { $0.hasPrefix(">") }?.contains("ISOSelectFile") == true)
    }

    @Test func aSessionThatCannotBeClosedDrawsAWarning() async throws {
        let wire = Wire(.genuine())
        wire.alter = { $0 == 17 ? [0x63, 0x00] : $1 }
        #expect(try await bench.program(wire).warnings.first?.contains("lift it") == true)
    }

    @Test func aCommandThatAnotherProgramLeftUnfinishedIsPassedOver() async throws {
        let wire = Wire(SoftwareTag())
        #expect(wire.tag.transmit(bytes("9060000000")).suffix(2).hex == "91AF")
        #expect(try await bench.program(wire).status == .programmed)
        #expect(wire.log[0].reply.hex == "6985")
    }

    /// AN12196 figures 11 and 12.
    @Test func anAuthenticationCountsAsFailedFromItsStart() async throws {
        let tag = SoftwareTag().with { $0[.key3].failures = 30 }
        let host = tag.connect()
        try await host.selectApplication()
        _ = tag.transmit(bytes("9071000002030000"))
        #expect(tag.memory[.key3].failures == 31)
        try await host.selectApplication()
        await expectError(.wrongKey) { _ = try await host.authenticate(.key3, with: key(1)) }
        #expect(tag.memory[.key3].failures == 32)
        #expect(tag.memory[.key3].failuresInARow == 2)
        _ = try await host.authenticate(.key3, with: .factory)
        #expect(tag.memory[.key3].failures == 23)
        #expect(tag.memory[.key3].failuresInARow == 0)
    }

    @Test(
        arguments: [
            "x:?p={picc}&c={mac}", "x:?e={picc}{mac}", "x:/{picc}0123456789abcdef/{mac}", "x:?u={uid}&n={ctr}&c={mac}",
        ], CipherMode.allCases)
    func infoStartsNoAuthentication(template: String, cipher: CipherMode) async throws {
        var bench = try Bench(template: template)
        bench.profile.cipher = cipher
        let tag = SoftwareTag().with { $0.cipher = cipher }
        #expect(try await tag.connect().info().cipher == nil)
        try await bench.program(Wire(tag))
        let wire = Wire(tag)
        #expect(try await wire.host.info().cipher == (template.contains("{picc}") ? cipher : nil))
        #expect(!wire.log.contains { $0.command.instruction == .authenticateEV2First })
        #expect(try await tag.connect().info(probesCipher: true).cipher == cipher)
    }

    @Test func aDecrementOfZeroIsRefusedBeforeAnythingIsSet() async throws {
        let (wire, change) = (Wire(SoftwareTag()), TagConfiguration.failureCounter(limit: 500, decrement: 0))
        let host = wire.host
        await expectError(.usage) {
            try await CardEditor(host, keys: .factory).configure([.capabilities(1, 2), change])
        }
        await expectError(.usage) {
            var session = try await host.authenticate(.master, with: .factory)
            return try await session.configure(change)
        }
        #expect(wire.writes.isEmpty)
    }

    @Test(arguments: [[KeySlot.key4], [.key4, .key3, .key2, .key1]], [false, true])
    func lockedKeysDoNotHideABlankCardsUID(locked: [KeySlot], wipes: Bool) async throws {
        let tag = SoftwareTag().with {
            $0.hasRandomID = true
            for slot in locked { $0[slot].failures = 1000 }
        }
        let wire = Wire(tag)
        #expect(try await (wipes ? bench.wipe(wire) : bench.program(wire)).uid == tag.uid)
        #expect(wire.failedAuthentications == 0)
    }

    @Test func aLockedKeyDoesNotHideTheUIDFromTheEditor() async throws {
        let tag = SoftwareTag()
        try await bench.program(Wire(tag), randomID: true)
        tag.memory[.key4].failures = 1000
        let editor = try await CardEditor(
            tag.connect(), keys: .registry(bench.profile.keys, bench.registry), expecting: tag.uid)
        try await editor.authenticate(.master)
        #expect(editor.uid == tag.uid)
    }

    @Test(arguments: [1, 3])
    func aListsGuessesNeverReachKeyZero(rows: Int) async throws {
        let lines = (1...rows).map { "0400000000000\($0),https://a.co/,\(cardKeys(UInt8(8 * $0)).cells)\n" }
        let list = try CardList(path: bench.scratch.write("list", "uid,url,k0,k1,k2,k3,k4\n" + lines.joined()))
        let workbench = BoltWorkbench(programmer: try bench.profile.programmer(registry: bench.registry))
        let tag = SoftwareTag().with {
            $0.hasRandomID = true
            $0.set(cardKeys(0xC0), version: 1)
        }
        await expectError(.unknownKeys) {
            try await workbench.program(tag.connect(), from: workbench.progress(of: list))
        }
        #expect(tag.memory[.master].failures == 0)
        #expect(Self.failures(tag).reduce(0, +) == 2)
    }

    @Test(arguments: ["91EE", "91CA", "911E", "91AE", "6300"])
    func onlyTheDataSheetsStatusMeansThatTheLimitIsReached(status: String) async throws {
        let tag = SoftwareTag()
        try await bench.program(Wire(tag)) { $0.options.readLimit = 500 }
        let wire = Wire(tag)
        wire.alter = { [unowned wire] in wire.log[$0].command.instruction == .readData ? bytes(status) : $1 }
        let code: NTAGError.Code = status == "6300" ? .cardLost : .commandRefused
        await expectError(code) { try await bench.wipe(wire) }
        await expectError(code) { try await bench.program(wire) }
        await expectError(code) { try await wire.host.info(spendsLimitedTap: true) }
        #expect(try await bench.status(tag.tap()) == .valid)
    }

    @Test(arguments: ["6300", "6F00", "91EE"], [false, true])
    func aFaultAtAnyCommandIsNeverTakenForAnAnswer(status: String, lasts: Bool) async throws {
        for index in 0..<17 {
            let wire = Wire(.genuine())
            wire.alter = { $0 == index || (lasts && $0 > index) ? bytes(status) : $1 }
            let error = await expectError(status == "91EE" ? .commandRefused : .cardLost) {
                try await Bench().program(wire)
            }
            #expect(error?.message.contains(status) == true, "APDU \(index)")
        }
    }

    private func returnedCard(floor: UInt32) async throws -> (Bench, SoftwareTag) {
        let (bench, tag) = (try Bench(scheme: .an10922), SoftwareTag())
        try await bench.program(Wire(tag))
        try await bench.wipe(Wire(tag))
        try bench.importing("uid,generation,state,counter\n\(tag.uid),0,wiped,\(floor)")
        return (bench, tag)
    }

    @Test func catchingUpShowsProgress() async throws {
        let (bench, tag) = try await returnedCard(floor: 121)
        let heard = Lines()
        try await bench.program(Wire(tag)) { $0.catchUp.progress = { heard.add("\($1) of \($2)") } }
        #expect(heard.all == ["0 of 120", "50 of 120", "100 of 120"])
        #expect(try bench.registry.card(tag.uid)?.counter == 122)
    }

    @Test(arguments: [5001, 0xFF_FFFF] as [UInt32])
    func catchingUpForMinutesIsRefusedBeforeAnyChange(floor: UInt32) async throws {
        let (bench, tag) = try await returnedCard(floor: floor)
        let error = await expectError(.wrongState) { try await bench.program(Wire(tag)) }
        #expect(error?.hint.contains("`catchUp.limit`") == (floor == 5001))
        #expect(tag.isBlank)
        #expect(try bench.registry.card(tag.uid)?.state == .wiped)
        let outcome = try? await bench.program(Wire(tag)) { $0.catchUp.limit = .max }
        #expect((outcome?.status == .programmed) == (floor == 5001))
    }

    @Test(arguments: [47, 52], CipherMode.allCases)
    func aFrameSizeBoundsEveryCommandAndRead(size: Int, cipher: CipherMode) async throws {
        let bench = try Bench(template: "https://a.co/?p={picc}&t={mac_start}{tt}&e={enc:32}&c={mac}")
        let wire = Wire(SoftwareTag(chip: .tagTamper).with { $0.cipher = cipher })
        let host = wire.host
        host.frameSize = size
        var programmer = try bench.profile.programmer(registry: bench.registry)
        programmer.options.readLimit = 9
        _ = try await programmer.program(host)
        #expect(try await bench.status(#require(host.readNDEF().tap)) == .valid)
        let (editor, data) = (try await CardEditor(host, keys: .card(wire.tag.keys)), Array(UInt8(0)..<128))
        try await editor.write(data, to: .proprietary)
        #expect(try await editor.read(.proprietary).bytes == data)
        _ = try await bench.profile.wiper(registry: bench.registry).wipe(host)
        #expect(wire.tag.isBlank)
        #expect(wire.log.map(\.command.bytes.count).max() == size)
        #expect(wire.log.filter { $0.command.instruction != .readSignature }.map(\.reply.count).max() == size)
    }
}
