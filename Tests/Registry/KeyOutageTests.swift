import NTAG424
import NTAG424Emulator
import NTAG424Manifest
import Testing

@testable import NTAG424TestSupport

/// A key source that fails must never be read as "this card has other keys".
@Suite(.timeLimit(.minutes(30))) struct KeyOutageTests {
    private let bench: Bench
    private var down: Bench
    private let tag = SoftwareTag()

    init() async throws {
        bench = try Bench()
        try await bench.program(Wire(tag))
        down = bench
        WatchedKeys(in: &down.profile.keys, isDown: true)
    }

    @Test func verifyingFailsAndSpendsNothing() async throws {
        let url = try await tag.tap()
        for registry in [nil, bench.registry] {
            await expectError(.serviceUnreachable) { try down.profile.checker(registry: registry).check([url]) }
            await expectError(.serviceUnreachable) { try down.profile.checker(registry: registry).explain(url) }
        }
        #expect(try bench.status(url) == .valid)
    }

    @Test(arguments: [false, true])
    func noCardIsChanged(isRegistryLost: Bool) async throws {
        let down = try isRegistryLost ? down.withRegistryLost() : down
        let wires = [Wire(tag), Wire(tag), Wire(SoftwareTag()), Wire(tag)]
        await expectError(.serviceUnreachable) { try await down.program(wires[0]) }
        await expectError(.serviceUnreachable) { try await down.wipe(wires[1]) }
        await expectError(.serviceUnreachable) { try await down.program(wires[2]) }
        await expectError(.serviceUnreachable) {
            try await CardEditor(wires[3].host, keys: .profile(down.profile, down.registry)).authenticate(.master)
        }
        #expect(wires.allSatisfy { $0.writes.isEmpty && $0.failedAuthentications == 0 })
        try await bench.expectProgrammed(tag)
    }

    @Test func noCardIsLeftOutOrTakenForAStrangers() async throws {
        let (export, before) = try (bench.export(.boltWipe), bench.registry.dump())
        await expectError(.serviceUnreachable) { try down.export(.boltWipe) }
        await expectError(.serviceUnreachable) { try down.withRegistryLost().importing(export) }
        await expectError(.serviceUnreachable) { try down.registry.adopt(down.profile) }
        await expectError(.serviceUnreachable) { try down.registry.completeTapKeys(under: down.profile) }
        await expectError(.serviceUnreachable) { try down.registry.checkCardsFit(down.profile.keys) }
        #expect(try bench.registry.dump() == before)
    }
}
