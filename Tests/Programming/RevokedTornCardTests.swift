import NTAG424Emulator
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct RevokedTornCardTests {
    /// Whoever holds a torn card may have tapped it, so a spent counter does not show that it was finished.
    @Test func aTornCardWithGivenKeysIsStillUnfinishedAfterARestore() async throws {
        let bench = try Bench()
        let order = CardOrder(template: try URLTemplate(base: "lnurlw://s.example/own"), keys: cardKeys(9))
        let whole = Wire(SoftwareTag())
        try await Bench().program(whole, order: order)
        let tag = SoftwareTag()
        await expectError(.cardLost) {
            try await bench.program(Wire(tag, tear: Tear(index: whole.log.count - 3, takesEffect: false)), order: order)
        }
        #expect(try await bench.status(tag.tap()) == .inactive)
        #expect(try bench.registry.card(tag.uid)?.counter != nil)

        try bench.registry.revoke([tag.uid], areDisabledAtServices: true)
        #expect(try bench.registry.restore(tag.uid).state == .pending)
        #expect(try await bench.program(Wire(tag), order: order).status == .programmed)
        try bench.registry.revoke([tag.uid], areDisabledAtServices: true)
        #expect(try bench.registry.restore(tag.uid).state == .active)
    }
}
