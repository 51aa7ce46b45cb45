import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424Chip
@testable import NTAG424Emulator
@testable import NTAG424TestSupport
@testable import NTAG424Vectors

private let recordings = ProcessInfo.processInfo.environment["NTAG424_EXTRA_VECTORS"]
private let needsRecordings: ConditionTrait = .enabled(
    if: recordings != nil, "NTAG424_EXTRA_VECTORS does not name a folder of other projects' vectors")

/// What real cards are known to do where the data sheet is silent or says otherwise.
@Suite(.timeLimit(.minutes(30))) struct RealCardTests {
    private static let wholeCycles = "../cases/whole-cycles.json"

    private func selected(_ wire: Wire) async throws -> DNATag {
        let tag = wire.host
        try await tag.selectApplication()
        return tag
    }

    @Test(needsRecordings, arguments: [("real-cards.json", 10), (wholeCycles, 2)])
    func recordingsReplay(name: String, count: Int) async throws {
        let results = try await VectorFile(path: "\(recordings!)/\(name)").run()
        #expect(results.count >= count)
        for result in results { #expect(result.failure == nil, "\(result.id)") }
    }

    /// The replay takes a tap's padding from the recording, and must not take its counter too.
    @Test(needsRecordings) func aRecordedTapNeedsTheRightCounter() async throws {
        let text = try JSON(parsing: Files.readText("\(recordings!)/\(Self.wholeCycles)")).text
        let changed = text.replacing(/"sdm_counter":\d+/, with: #""sdm_counter":7"#)
        let results = try await VectorFile(name: "changed", text: Array(changed.utf8)).run()
        #expect(results.count { $0.failure?.contains("ISOReadBinary: the software tag's reply") == true } == 2)
    }

    @Test func theCounterRestartsOnlyWhenMirroringGoesFromOffToOn() async throws {
        let template = try URLTemplate(base: Bench.base)
        let (usual, limited) = (try CardLayout(template), try CardLayout(template, options: .init(readLimit: 518)))
        let (empty, off) = (try FileSettings(decoding: bytes("40E0EE01FFFF")), TagFile.ndef.factorySettings)
        let wire = Wire(
            SoftwareTag().with {
                $0.set(usual)
                $0.readCounter = 518
            })
        let tag = try await selected(wire)
        func set(_ settings: FileSettings) async throws {
            _ = try await tag.authenticate(.master, with: .factory)
            try await tag.changeSettings(of: .ndef, from: off, to: settings)
        }
        for settings in [empty, usual.settings] { try await set(settings) }
        #expect(wire.tag.memory.readCounter == 518)
        #expect(await expectError(.commandRefused) { try await set(limited.settings) }?.statusWord == 0x919E)
        #expect(wire.tag.refusalCause?.contains("read counter 518") == true)
        for settings in [off, limited.settings] { try await set(settings) }
        #expect(wire.tag.memory.readCounter == 0)
    }

    @Test(arguments: [CommunicationMode.plain, .mac], ["00E0EE", "4000E0C1FF12200000430000430000"])
    func settingsThatAreNotEncryptedHaveTheWrongLength(mode: CommunicationMode, settings: String) async throws {
        let wire = Wire(SoftwareTag())
        let tag = try await selected(wire)
        _ = try await tag.authenticate(.master, with: .factory)
        let error = await expectError(.commandRefused) {
            try await tag.send(.changeFileSettings, header: [2], data: bytes(settings), mode: mode)
        }
        #expect(error?.statusWord == 0x917E)
        #expect(wire.tag.refusalCause?.contains("encrypted") == true)
    }

    @Test(arguments: [(49, 0), (50, 2), (99, 2), (100, 3)] as [(UInt8, Int)])
    func theDelayLastsSomeTriesOfOneStay(failures: UInt8, delays: Int) {
        let tag = SoftwareTag().with { $0[.master].failuresInARow = failures }
        for tries in [delays, delays + 1] {
            tag.reset()
            _ = tag.transmit(bytes("00A4040007D276000085010100"))
            let statuses = (0..<tries).map { _ in tag.transmit(bytes("9071000002000000")).suffix(2).hex }
            #expect(statuses[...] == (Array(repeating: "91AD", count: delays) + ["91AF"]).prefix(tries))
        }
    }

    private static let shown: [TagConfiguration] = [.lrp, .capabilities(1, 2), .backModulation(isStrong: false)]

    /// Strips the MAC from the reply to SetConfiguration. Unless `takesEffect`, the card also stays as it was.
    private func answeringWithoutMAC(takesEffect: Bool) -> Wire {
        let wire = Wire(SoftwareTag(chip: .tagTamper))
        let before = wire.tag.memory
        wire.alter = { [unowned wire] index, reply in
            guard wire.log[index].command.instruction == .setConfiguration else { return reply }
            if !takesEffect { wire.tag.memory = before }
            return bytes("9100")
        }
        return wire
    }

    @Test(arguments: shown)
    func aReplyWithoutAMACCountsOnceTheCardShowsTheChange(change: TagConfiguration) async throws {
        let wire = answeringWithoutMAC(takesEffect: true)
        let before = wire.tag.memory
        var session = try await selected(wire).authenticate(.master, with: .factory)
        try await session.configure(change)
        #expect(wire.tag.memory != before)
        let uid = try await session.uid()
        #expect(uid == wire.tag.uid)
    }

    @Test(arguments: shown)
    func aForgedReplyWithoutAMACIsFoundOut(change: TagConfiguration) async throws {
        await expectError(.proofFailed) {
            var session = try await selected(answeringWithoutMAC(takesEffect: false))
                .authenticate(.master, with: .factory)
            return try await session.configure(change)
        }
    }

    @Test(arguments: [
        TagConfiguration.randomID, .noChainedWrites, .tamperDetection(statusAccess: .free), .noFailureCounter,
        .failureCounter(limit: 500, decrement: 5),
    ])
    func aChangeThatTheCardCannotShowNeedsItsMAC(change: TagConfiguration) async throws {
        await expectError(.badReply) {
            try await CardEditor(answeringWithoutMAC(takesEffect: true).host, keys: .factory)
                .configure([change], allowsPermanent: true)
        }
    }
}
