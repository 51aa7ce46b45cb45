import NTAG424
import NTAG424Bolt
import NTAG424Emulator
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

/// A run calls no card programmed that is someone else's.
@Suite(.timeLimit(.minutes(30))) struct OwnershipTests {
    /// Gives each link keys of its own, and accepts every tap.
    private struct AnyService: LinkTransport {
        func send(_ request: LinkRequest) -> (status: Int, body: [UInt8]) {
            let isTap = request.url.contains("?p=")
            return (200, Array((isTap ? "{}" : cardKeys(request.url.utf8.last!).setupJSON).utf8))
        }
    }

    private let bench: Bench
    private let tag = SoftwareTag()

    init() throws { bench = try Bench() }

    private func workbench() throws -> BoltWorkbench {
        BoltWorkbench(programmer: try bench.profile.programmer(registry: bench.registry), transport: AnyService())
    }

    @discardableResult
    private func lay(_ wire: Wire? = nil, link: String) async throws -> CardOutcome {
        try await workbench().program((wire ?? Wire(tag)).host, link: BoltLink("https://s.example/new?a=\(link)"))
    }

    @discardableResult
    private func lay(_ other: SoftwareTag? = nil, list text: String) async throws -> CardOutcome {
        let list = try CardList(path: bench.scratch.write("list", text))
        return try await workbench().program(Wire(other ?? tag).host, from: workbench().progress(of: list))
    }

    @Test func aLinksCardGoesToNoOtherLinkInAnyGeneration() async throws {
        for _ in 0..<2 {
            let torn = Wire(tag)
            torn.beforeEach = { [unowned torn] _ in if torn.writes.count == 5 { throw Wire.Lifted() } }
            let error = await expectError(.cardLost) { try await lay(torn, link: "A") }
            #expect(error?.hint.contains("a service may accept its taps") == true)
            await expectError(.wrongState) { try await lay(link: "Z") }
            #expect(try await lay(link: "A").status == .programmed)
            let refusal = await expectError(.wrongState) { try await lay(link: "Z") }
            #expect(refusal?.message.contains(#""Tea" for the service at s.example"#) == true)
            await expectError(.wrongState) { try await lay(list: "uid,link\n\(tag.uid),https://s.example/new?a=Z\n") }
            #expect(try await lay(link: "A").status == .alreadyProgrammed)
            try await bench.wipe(Wire(tag))
        }
    }

    @Test func aCardFromAKeyFileIsNoLinks() async throws {
        try await bench.program(Wire(tag), order: BoltKeys(json: cardKeys(1).setupJSON.utf8).order())
        await expectError(.wrongState) { try await lay(link: "A") }
        _ = try bench.registry.setLabel("No. 001", of: tag.uid)
        await expectError(.wrongState) { try await bench.numbering(Wire(tag)) }
        let again = try await bench.program(Wire(tag), order: BoltKeys(json: cardKeys(1).setupJSON.utf8).order())
        #expect(again.status == .alreadyProgrammed)
    }

    @Test func aCardGoesToNoOtherLabel() async throws {
        try await bench.program(Wire(tag))
        #expect(try await bench.program(Wire(tag), order: CardOrder(label: "Ann")).label == "Ann")
        #expect(try bench.registry.card(tag.uid)?.label == "Ann")
        await expectError(.wrongState) { try await bench.program(Wire(tag), order: CardOrder(label: "Bob")) }
        await expectError(.wrongState) { try await bench.numbering(Wire(tag)) }
        await expectError(.wrongState) { try await lay(list: "label\nBob\n") }
        await expectError(.wrongState) { try await lay(list: "uid,label\n\(tag.uid),Bob\n") }
        #expect(try await lay(list: "uid,label\n\(tag.uid),Ann\n").status == .alreadyProgrammed)
    }

    @Test func aCardThatIsShownTwiceStaysProgrammed() async throws {
        let (numbered, list) = (SoftwareTag(), "uid,label\n\(tag.uid),Ann\n,Bob\n")
        for _ in 0..<2 { #expect(try await bench.numbering(Wire(numbered)) == "No. 001") }
        for card in [tag, SoftwareTag()] {
            try await lay(card, list: list)
            _ = try bench.registry.setLabel("Renamed \(card.uid)", of: card.uid)
            #expect(try await lay(card, list: list).status == .alreadyProgrammed)
        }
    }

    @Test func keysGoToASecondCardOnlyOnceTheFirstIsWiped() async throws {
        let (second, third, order) = (Wire(SoftwareTag()), Wire(SoftwareTag()), CardOrder(keys: cardKeys(1)))
        try await bench.program(Wire(tag), order: order)
        let error = await expectError(.wrongState) { try await bench.program(second, order: order) }
        #expect(error?.message.contains(tag.uid.description) == true)
        #expect(second.writes.isEmpty)
        try await bench.wipe(Wire(tag))
        try await bench.program(second, order: order)
        await expectError(.wrongState) { try await bench.program(third, order: order) }
        let row = "https://a.co,\(cardKeys(9).cells)\n"
        await expectError(.badFile) { try await lay(list: "url,k0,k1,k2,k3,k4\n" + row + row) }
    }
}
