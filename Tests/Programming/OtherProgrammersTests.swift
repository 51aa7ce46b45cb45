import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// The states that other tools leave, after each step of their programming and their wiping.
@Suite(.timeLimit(.minutes(30))) struct OtherProgrammersTests {
    typealias Step = @Sendable (inout TagMemory) throws -> Void

    struct Tool: CustomTestStringConvertible {
        let testDescription: String
        var keys = cardKeys(0x60)
        let program: [Step]
        let wipe: [Step]
    }

    private static let theirs = cardKeys(0x60)
    private static let layout = try! CardLayout(URLTemplate(base: "lnurlw://their.example/ln"))
    private static let write: Step = { $0[.ndef].contents.overwrite(at: 0, with: layout.file) }
    private static let mirror: Step = { $0[.ndef].settings = layout.settings }

    private static func settings(_ hex: String) -> Step {
        { $0[.ndef].settings = try FileSettings(decoding: bytes(hex)) }
    }

    private static func contents(_ start: [UInt8]) -> Step { { $0[.ndef].contents.overwrite(at: 0, with: start) } }

    /// Without a version, each goes up by one.
    private static func change(_ slots: [UInt8], to keys: CardKeys, version: UInt8?) -> [Step] {
        slots.map { KeySlot(rawValue: $0)! }.map { slot in
            { $0.set(keys, version: version ?? $0[slot].version + 1, slots: [slot]) }
        }
    }

    private static let usual: [UInt8] = [1, 2, 3, 4, 0]

    static let tools = [
        Tool(
            testDescription: "Bolt apps", program: [write, mirror] + change(usual, to: theirs, version: 1),
            wipe: [settings("40 E0EE 01 FFFF")] + change(usual, to: .factory, version: 0) + [
                contents(bytes("0005 D10101 5500"))
            ]),
        Tool(
            testDescription: "BTCPay",
            program: [write, mirror, { $0.hasRandomID = true }] + change(usual, to: theirs, version: 1),
            wipe: [contents(.zeros(220)), settings("00 E0EE")] + change([4, 3, 2, 1, 0], to: .factory, version: 0)),
        Tool(
            testDescription: "DnaCommunicator", keys: CardKeys { $0.rawValue < 3 ? theirs[$0] : .factory },
            program: change([1, 2], to: theirs, version: nil) + [mirror, { $0[.ndef].settings.mode = .full }, write]
                + change([0], to: theirs, version: nil),
            wipe: change([1, 2], to: .factory, version: nil) + [
                settings("00 E0EE"), contents(NDEFMessage([NDEFRecord(uri: "https://a.co")]).file),
            ]
                + change([0], to: .factory, version: nil)),
        Tool(
            testDescription: "bolty",
            program: [write, { $0[.ndef].settings.mirroring = layout.settings.mirroring }]
                + change(usual, to: theirs, version: 3),
            wipe: [{ $0[.ndef].settings.mirroring = nil }, contents([0, 0])] + change(usual, to: .factory, version: 0)),
        Tool(
            testDescription: "older Bolt app", program: [write, mirror] + change(usual, to: theirs, version: nil),
            wipe: [settings("00 E0EE")] + change([0, 1, 2, 3, 4], to: .factory, version: nil)),
        Tool(
            testDescription: "by hand, at version 00",
            program: change(usual, to: theirs, version: 0) + [write, mirror],
            wipe: [settings("00 E0EE")] + change(usual, to: .factory, version: 0)),
    ]

    private func tag(after steps: some Sequence<Step>) throws -> SoftwareTag {
        try SoftwareTag().with { for step in steps { try step(&$0) } }
    }

    @Test(arguments: tools)
    func givenTheirKeysEveryStateIsWipedAndProgrammed(tool: Tool) async throws {
        let steps = tool.program + tool.wipe
        for count in 0...steps.count {
            let (note, bench) = (Comment("after \(count) steps"), try Bench())
            let wiping = Wire(try tag(after: steps.prefix(count)))
            _ = try await Wiper().wipe(wiping.host, keys: tool.keys)
            #expect(wiping.tag.isBlank, note)
            #expect(wiping.failedAuthentications <= 2, note)

            let programming = Wire(try tag(after: steps.prefix(count)))
            try await bench.program(programming, order: CardOrder(keys: tool.keys))
            #expect(programming.failedAuthentications <= 2, note)
            try await bench.expectProgrammed(programming.tag, note)
        }
    }

    @Test(arguments: tools)
    func whatTheirWipeLeavesIsBlankEnough(tool: Tool) async throws {
        let (bench, wire) = (try Bench(), Wire(try tag(after: tool.program + tool.wipe)))
        try await bench.program(wire)
        #expect(wire.failedAuthentications == 0)
        try await bench.expectProgrammed(wire.tag)
    }

    @Test(arguments: tools)
    func ourTornWipeOfTheirCardIsFinishedByTheNext(tool: Tool) async throws {
        for index in 0..<100 {
            let tag = try tag(after: tool.program)
            if (try? await Wiper().wipe(Wire(tag, tear: Tear(index: index, takesEffect: true)).host, keys: tool.keys))
                != nil
            {
                return
            }
            let wire = Wire(tag)
            _ = try await Wiper().wipe(wire.host, keys: tool.keys)
            #expect(tag.isBlank, "APDU \(index)")
            #expect(wire.failedAuthentications <= 2, "APDU \(index)")
        }
        Issue.record("the wipe never came to its end")
    }

    /// The apps wipe only if key 1's version is not 00, and program only if it is, writing without a key.
    @Test func theBoltAppsCanWipeOurCardsAndProgramOurWipedOnes() async throws {
        let (bench, card) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(card))
        let (keys, tag) = (try bench.keys(of: card), card.connect())
        try await tag.selectApplication()
        #expect(try await tag.keyVersion(.key1) != 0)
        var session = try await tag.authenticate(.master, with: keys[.master])
        try await tag.changeSettings(
            of: .ndef, from: tag.settings(of: .ndef), to: FileSettings(decoding: bytes("40 E0EE 01 FFFF")))
        for slot in ApplicationKeySlot.allCases {
            try await session.changeKey(slot, from: keys[slot.slot], to: .factory, version: 0)
        }
        try await session.changeMasterKey(to: .factory, version: 0)

        #expect(try await bench.program(Wire(card)).generation == 1)
        try await bench.wipe(Wire(card))
        let again = card.connect()
        try await again.selectApplication()
        #expect(try await again.keyVersion(.key1) == 0)
        try await again.select(.ndef)
        try await again.updateBinary(Self.layout.file)
    }

    @Test func sharedOrFactoryKeysAreRefused() async throws {
        let (bench, wire) = (try Bench(), Wire(SoftwareTag()))
        try await bench.program(Wire(SoftwareTag()), order: CardOrder(keys: Self.theirs))
        await expectError(.wrongState) { try await bench.program(wire, order: CardOrder(keys: Self.theirs)) }
        let open = CardOrder(keys: CardKeys { $0 == .master ? .factory : key(9) })
        await expectError(.usage) { try await bench.program(wire, order: open) }
        #expect(wire.writes.isEmpty)
        #expect(try await bench.program(wire, order: open) { $0.allowsPublicKeys = true }.status == .programmed)
    }

    @Test func keysForAnotherCardChangeNothing() async throws {
        let (bench, wire, other) = (
            try Bench(), Wire(SoftwareTag().with { $0.hasRandomID = true }), UID("04000000000001")
        )
        await expectError(.wrongCard) { try await bench.program(wire, order: CardOrder(keys: Self.theirs, uid: other)) }
        await expectError(.wrongCard) { try await Wiper().wipe(wire.host, keys: Self.theirs, expecting: other) }
        #expect(wire.writes.isEmpty)
    }
}
