import NTAG424
import NTAG424SelfTest
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct SelfTestTests {
    private func run(_ wire: Wire) async throws -> [SelfTest.Finding] {
        var findings: [SelfTest.Finding] = []
        try await SelfTest(uid: wire.tag.uid).run(wire.host) { findings += $0 }
        return findings
    }

    @Test(arguments: [false, true])
    func aTagLikeOursAgreesAndIsLeftAsItWas(hasEverySwitch: Bool) async throws {
        let tag = SoftwareTag(chip: hasEverySwitch ? .tagTamper : .standard).with {
            ($0.cipher, $0.hasRandomID, $0.allowsChainedWrites) = (
                hasEverySwitch ? .lrp : .aes, hasEverySwitch, !hasEverySwitch
            )
            $0.capabilities[5] = 0x77
        }
        var before = tag.memory
        let findings = try await run(Wire(tag))
        #expect(findings.count > 65)
        #expect(findings.allSatisfy { $0.agrees })
        // Agreeing on a failure would prove nothing.
        #expect(findings.filter { $0.question == "the whole check" }.allSatisfy { $0.card == "runs to its end" })
        #expect(
            findings.filter { $0.question.hasPrefix("a tap of") }.allSatisfy {
                $0.card.contains("\(tag.uid), counter 1")
            })
        #expect(!findings.contains { $0.card == "false" })
        #expect(findings.filter { $0.note?.contains("No recording") == true }.map(\.card) == ["is taken"])
        before.readCounter = tag.memory.readCounter
        #expect(tag.memory == before)
    }

    @Test func itTellsWhereACardDiffers() async throws {
        let wire = Wire(SoftwareTag())
        wire.tag.restartsCounterOnRewrite = true
        wire.alter = { $1 == bytes("91BE") ? bytes("919E") : $1 }
        let differences = try await run(wire).filter { !$0.agrees }
        #expect(differences.map(\.question) == ["ReadData past the end", "the next tap after new settings"])
        #expect(differences.map(\.isUnspecified) == [false, true])
        #expect(wire.tag.isBlank)
    }

    @Test func afterATearAtAnyWriteTheTestsKeysWipeTheCard() async throws {
        let wire = Wire(SoftwareTag())
        var states: [TagMemory] = []
        wire.beforeEach = { [unowned wire] _ in if states.last != wire.tag.memory { states.append(wire.tag.memory) } }
        _ = try await run(wire)
        #expect(states.count > 100)
        for memory in states {
            let again = Wire(SoftwareTag(memory: memory))
            _ = try await Wiper().wipe(again.host, keys: SelfTest.keys, expecting: memory.uid)
            #expect(again.tag.isBlank)
            #expect(again.failedAuthentications == 0)
        }
    }

    @Test func anotherCardOrOneInUseIsRefusedUnchanged() async throws {
        let (blank, used) = (Wire(SoftwareTag()), SoftwareTag())
        await expectError(.wrongCard) { try await SelfTest(uid: used.uid).run(blank.host) { _ in } }
        try await Bench().program(Wire(used))
        let wire = Wire(used)
        await expectError(.unknownKeys) { try await run(wire) }
        #expect(blank.writes.isEmpty)
        #expect(wire.writes.isEmpty)
        #expect(wire.failedAuthentications == 0)
    }
}
