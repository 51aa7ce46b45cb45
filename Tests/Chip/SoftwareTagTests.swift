import NTAG424
import Testing

@testable import NTAG424Chip
@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct SoftwareTagTests {
    private static let select = "00A4040007D276000085010100"

    /// The commands before the last one set the scene. Each status is the data sheet's.
    @Test(arguments: [
        (["90F50000010200"], "919D"), ([select, "90F50000010400"], "91F0"), ([select, "90F5000002020000"], "917E"),
        ([select, "9051000000"], "91AE"), ([select, "90640000010500"], "9140"), ([select, "90770000010000"], "919D"),
        ([select, "9071000002050000"], "9140"), ([select, "9071000002000100"], "917E"),
        ([select, "90EE000000"], "911C"),
        ([select, "9060000000", "90F50000010200"], "91CA"), ([select, "9060000000", select], "6985"),
        ([select, "90AD0000070300000000000000"], "91AE"), ([select, "90AD00000702FF000002000000"], "91BE"),
        ([select, "908D00000902FF0000020000AABB00"], "91BE"), ([select, "908D00000802000000020000AA00"], "917E"),
        ([select, "908D00000801000000010000AA00"], "91AE"), ([select, "905F0000040200E0EE00"], "91AE"),
        ([select, "90F60000010200"], "919D"), ([select, "903C0000010100"], "910C"), ([select, "00B0000000"], "6985"),
        ([select, "00A4000C02E103", "00D6000001AA"], "6982"), ([select, "00A4000C02E104", "00D600FF02AABB"], "6985"),
        ([select, "00A4000C02E106"], "6A82"), (["00A4000C02E104"], "6A82"), (["80A4000000"], "6E00"),
        (["00CA000000"], "6D00"), ([select, "00A4000C02E104", "00D600000A0008D1014D550463636300"], "6700"),
        (["00A4000002E11000", "00A4020002E10400", "00D6000002ABCD00"], "6700"),
        (["00A4000002E11000", "00A4020002E10400", "00D6000002ABCD"], "9000"),
        (["00A4040007D2"], "6700"), ([select, "00B0830001"], "9000"),
    ])
    func itAnswersAsTheDataSheetSays(commands: [String], status: String) {
        let tag = SoftwareTag()
        #expect(commands.map { tag.transmit(bytes($0)) }.last?.suffix(2).hex == status)
    }

    @Test func readsThatFollowOneAnotherAreOneTap() throws {
        let tag = try SoftwareTag().with { $0.set(try CardLayout(URLTemplate(base: Bench.base))) }
        let (readData, readBinary) = (bytes("90AD0000070200000000000000"), bytes("00B0840000"))
        _ = tag.transmit(bytes(Self.select))
        #expect(tag.transmit(readData) == tag.transmit(readData))
        #expect(tag.memory.readCounter == 1)
        _ = (
            tag.transmit(readBinary), tag.transmit(readBinary), tag.transmit(bytes("90640000010000")),
            tag.transmit(readBinary)
        )
        #expect(tag.memory.readCounter == 3)
    }

    @Test func theCounterStopsAtItsLimitAndShowsToItsKey() async throws {
        let mirroring = try Mirroring(
            identity: .plain(uidOffset: nil, counterOffset: 0), counter: .init(access: .key(.key1), limit: 1), mac: nil)
        let settings = FileSettings(mode: .plain, access: .readOnly, mirroring: mirroring)
        let tag = SoftwareTag().with { $0[.ndef].settings = settings }.connect()
        try await tag.selectApplication()
        #expect(try await tag.read(.ndef, count: 6, settings: settings) == Array("000001".utf8))
        await expectError(.accessDenied) { try await tag.readCounter(settings: settings) }
        try await tag.selectApplication()
        #expect(
            await expectError(.commandRefused) { try await tag.read(.ndef, settings: settings) }?.statusWord == 0x919D)
        _ = try await tag.authenticate(.key1, with: .factory)
        #expect(try await tag.readCounter(settings: settings) == 1)
        #expect(try await tag.read(.ndef, count: 6, settings: settings) == .zeros(6))
    }

    @Test func randomIDHidesTheUIDAndTheSignature() async throws {
        let tag = SoftwareTag.genuine().with { $0.hasRandomID = true }
        let info = try await tag.connect().info()
        #expect(info.version.uid == nil)
        #expect(info.isGenuine == nil)
        #expect(tag.radioID.count == 4)
        #expect(tag.transmit(bytes("903C0000010000")).hex == "910B")
        #expect(try await SoftwareTag.genuine().connect().info().isGenuine == true)
    }

    @Test func noCommandHoweverOddTraps() throws {
        var random = Seeded(state: 2)
        let tag = SoftwareTag().with { $0[.ndef].settings.access.change = .free }
        for _ in 0..<20_000 {
            let instruction = Instruction.allCases.randomElement(using: &random)!
            let data = random.bytes(.random(in: 0...20, using: &random)).map {
                Bool.random(using: &random) ? $0 & 0x43 : $0 & 2
            }
            let isISO = instruction.classByte == 0
            let command = CommandAPDU(
                instruction, p1: isISO ? data.last ?? 0x84 : 0, p2: isISO ? data.first ?? 0 : 0, data: data)
            _ = tag.transmit(bytes(Self.select))
            #expect(tag.transmit(command.bytes).count >= 2)
            #expect(tag.transmit(data).count >= 2)
        }
    }

    @Test func aStoredTagKeepsItsStateAndHasOneHolder() async throws {
        let scratch = Scratch()
        let bench = try Bench()
        var memory: TagMemory?
        do {
            let stored = try StoredTag(path: scratch["tag"])
            _ = try await bench.profile.programmer(registry: bench.registry).program(DNATag(transport: stored))
            await expectError(.readerBusy) { try StoredTag(path: scratch["tag"]) }
            memory = withExtendedLifetime(stored) { stored.tag.memory }
        }
        // A child that another test is spawning shares the lock for a moment.
        try await eventually { (try? StoredTag(path: scratch["tag"]))?.tag.memory == memory }
        #expect(try scratch.permissions("tag") == 0o600)
    }

    @Test(arguments: ["notes", "{}", #"{"format": 2}"#, #"{"format": 1, "uid": "04"}"#])
    func aFileThatIsNoTagIsLeftAlone(text: String) async throws {
        let scratch = Scratch()
        await expectError(.badFile) { try StoredTag(path: scratch.write("tag", text)) }
        #expect(try scratch.text("tag") == text)
    }
}
