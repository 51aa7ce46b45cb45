import NTAG424
import NTAG424Bolt
import NTAG424IO
import NTAG424Manifest
import Testing

@testable import NTAG424Emulator
@testable import NTAG424Registry
@testable import NTAG424TestSupport

/// The registry's rules and the lookup of stored cards, which must hold on every store.
extension Conformance {
    private var checker: TapChecker { bench.profile.checker(registry: bench.registry) }

    private func trialKeyCount() throws -> Int {
        try bench.registry.sql.select(from: TrialKey.table).count { $0.kind != .unopened }
    }

    func everyChangeLeavesOneEvent() async throws {
        let (tag, hidden) = (SoftwareTag(), SoftwareTag().with { $0.set(cardKeys(9), version: 0, slots: [.key3]) })
        let start = Int64(time(nil)) * 1000
        await expectError(.cardLost) { try await bench.program(Wire(tag, tear: Tear(index: 15, takesEffect: true))) }
        #expect(try bench.registry.events(of: tag.uid).isEmpty)
        for _ in 0..<2 { try await bench.program(Wire(tag)) }
        for _ in 0..<2 { try bench.registry.revoke(tag.uid) }
        try bench.registry.restore(tag.uid)
        #expect(try bench.status(await tag.tap()) == .valid)
        try await bench.wipe(Wire(tag))
        try await bench.program(Wire(tag), order: CardOrder(label: "Second"))
        for _ in 0..<2 { try bench.importing("uid,generation,label\n\(tag.uid),1,Third\n") }
        await expectError(.unknownKeys) { try await bench.program(Wire(hidden)) }

        let events = try bench.registry.events(of: tag.uid)
        #expect(events.map(\.kind) == [.programmed, .revoked, .restored, .wiped, .programmed, .imported])
        #expect(events.map(\.generation) == [0, 0, 0, 0, 1, 1])
        #expect(events.map(\.label).suffix(2) == ["Second", "Third"])
        #expect(events.allSatisfy { $0.operatorName == Operator.name() })
        #expect(events.allSatisfy { (start - 1000...Int64(time(nil) + 1) * 1000).contains($0.time) })
        #expect(try bench.registry.events(of: hidden.uid).isEmpty)

        let words = ["cards", "revoke", tag.uid.description, "--db", address]
        #expect(try await user.start(words, environment: ["NTAG424_OPERATOR": "desk 2"]).wait().status == 0)
        #expect(try bench.registry.events(of: tag.uid).last?.operatorName == "desk 2")
    }

    func aCardIsBoundToItsMACKey() async throws {
        let tag = SoftwareTag()
        try await bench.program(Wire(tag))
        #expect(try bench.registry.card(tag.uid)?.keyset == "default")
        // Another master key makes a card with the same UID and generation.
        var other = try Bench()
        other.profile.keys = Keyring(try KeyDerivation(master: MasterKey(hex: User.master)))
        let twin = SoftwareTag(uid: tag.uid)
        try await other.program(Wire(twin))
        let url = try await twin.tap()
        other.registry = bench.registry
        #expect(try other.status(url) == .invalid)
        let genuine = try TapVerifier(template: nil, keys: other.profile.keys).verify(url)
        #expect(try bench.registry.accept(genuine, enroll: true) == .inactive)
        #expect(try bench.status(await tag.tap()) == .valid)
    }

    func anEarlierIssuesURLIsInvalid() async throws {
        let templates = ["https://s.example/scan/id1?p={picc}&c={mac}", "https://s.example/?e={picc}&m={mac}", nil]
        for (index, template) in templates.enumerated() {
            let tag = SoftwareTag()
            let order = CardOrder(
                template: try template.map { try URLTemplate($0) }, keys: cardKeys(UInt8(8 * index + 1)))
            try await bench.program(Wire(tag), order: order)
            let old = try await tag.tap()
            try await bench.wipe(Wire(tag))
            #expect(try bench.status(old) == .inactive)
            try await bench.program(Wire(tag))
            #expect(try bench.status(old) == .invalid)
            #expect(try bench.status(await tag.tap()) == .valid)
        }
    }

    func aTapCostsTheSameAmongFewCardsAndMany() throws {
        var work: [[Int]] = []
        for size in [20, 200] {
            let (withID, shared) = (Fleet(.withID, size..<2 * size), Fleet(.sharingMetaKey, 100 * size..<101 * size))
            for fleet in [withID, shared] { try bench.importing(fleet.csv) }
            let store = CountingStore(bench.registry)
            let checker = bench.profile.checker(registry: store.registry)
            let cost = { (url: String, expected: TapStatus) throws in
                store.work = 0
                #expect(try checker.check([url]).map(\.status) == [expected])
                return store.work
            }
            let added = Fleet(.withID, 300 * size..<300 * size + 1)
            var costs = try [
                cost(withID.tap(size), .valid), cost(shared.tap(100 * size + 1), .valid),
                cost(added.tap(300 * size), .invalid),
            ]
            try bench.importing(added.csv)
            costs.append(try cost(added.tap(300 * size), .valid))
            work.append(costs)
        }
        #expect(work[0] == work[1])
    }

    func onlyCardsWithoutAnIDAreTried() throws {
        let (withID, withoutID) = (Fleet(.withID, 0..<50), Fleet(.withoutID, 50..<55))
        try bench.importing(withID.csv)
        let checker = checker
        checker.trialLimit = 5
        #expect(try checker.check([withID.tap(0).replacing("card0", with: "none")]).map(\.status) == [.invalid])
        // The same checker goes on, so it must notice the new cards.
        try bench.importing(withoutID.csv)
        let taps = withoutID.numbers.map { withoutID.tap($0).replacing("/ln?", with: "/proxied?") }
        #expect(try checker.check(taps).allSatisfy { $0.status == .valid })
        #expect(try trialKeyCount() == 5)
    }

    /// Cards share their path and their meta key, so only the id tells them apart.
    func aTapPassesUnderNoOtherCardsID() throws {
        let fleet = Fleet(.sharingMetaKey, 0..<3)
        let withID = { (text: String, id: String) in text.replacing("/ln?", with: "/withdraw?id=\(id)&") }
        for number in fleet.numbers {
            try bench.importing(withID(Fleet(.sharingMetaKey, number..<number + 1).csv, String(number)))
        }
        for number in fleet.numbers {
            let (tap, other) = (fleet.tap(number), String((number + 1) % 3))
            #expect(try bench.status(withID(tap, other)) == .invalid)
            #expect(try bench.status(withID(tap, other) + "&id=\(number)") == .invalid)
            #expect(try bench.status(withID(tap, String(number))) == .valid)
        }
        #expect(try trialKeyCount() == 0)
    }

    func anIDThatABrowserEncodesOrAPathHoldsRefusesNoTap() throws {
        try bench.importing(Fleet(.withID, 0..<2).csv)
        for (number, path, sent) in [(2, "scan/Zoë", "scan/Zo%C3%AB"), (3, "scan", "scan")] {
            let fleet = Fleet(.withoutID, number..<number + 1)
            try bench.importing(fleet.csv.replacing("/ln?", with: "/\(path)?"))
            #expect(try bench.status(fleet.tap(number).replacing("/ln?", with: "/\(sent)?")) == .valid)
        }
        #expect(try bench.status(Fleet(.withID, 0..<2).tap(0)) == .valid)
    }

    func aLoneCardVerifiesWithoutItsPath() throws {
        let fleet = Fleet(.withoutID, 0..<1)
        try bench.importing(fleet.csv)
        #expect(try bench.status(String(fleet.tap(0).drop { $0 != "?" })) == .valid)
    }

    func newKeysTakeThePlaceOfTheOldAmongTheTrials() throws {
        let fleet = Fleet(.withoutID, 0..<3)
        try bench.importing(fleet.csv)
        try bench.importing(fleet.csv.replacing(fleet.keys(2).cells, with: cardKeys(0x50).cells))
        #expect(try bench.registry.card(fleet.uid(2))?.generation == 1)
        #expect(try trialKeyCount() == 3)
        #expect(try bench.status(fleet.tap(2)) == .invalid)
    }

    func cardsImportedWithoutTheMasterKeyAreIndexedByAVerifier() throws {
        let (source, fleet) = (try bench.withRegistryLost(), Fleet(.sharingMetaKey, 0..<5))
        try source.importing(fleet.csv)
        let checker = checker
        checker.trialLimit = 1
        #expect(try checker.check([fleet.tap(4)]).map(\.status) == [.invalid])
        let path = try bench.scratch.write("export", source.export(.json))
        _ = try Manifest(registry: bench.registry, profile: nil).importCards(path: path)
        #expect(try trialKeyCount() == 0)

        var other = bench
        other.profile.keys = Keyring(try KeyDerivation(master: MasterKey(hex: User.master)))
        #expect(try other.status(fleet.tap(4)) != .valid)
        #expect(try checker.check(fleet.numbers.map { fleet.tap($0) }).allSatisfy { $0.status == .valid })
        #expect(try trialKeyCount() == 1)
    }

    func aRowGoesToTheNextCardIfOneOnlyLookedNew() async throws {
        let list = try CardList(
            path: bench.scratch.write("list", "url,k0,k1,k2,k3,k4\n\(Bench.base),\(cardKeys(1).cells)\n"))
        let workbench = BoltWorkbench(programmer: try bench.profile.programmer(registry: bench.registry))
        let progress = workbench.progress(of: list)
        let (hidden, next) = (SoftwareTag().with { $0.set(cardKeys(9), version: 0, slots: [.key3]) }, SoftwareTag())
        await expectError(.unknownKeys) { try await workbench.program(Wire(hidden).host, from: progress) }
        #expect(try !progress.isComplete())
        let outcome = try await workbench.program(Wire(next).host, from: progress)
        #expect(next.keys == cardKeys(1))
        #expect(outcome.warnings.isEmpty)
        #expect(try progress.isComplete())
        #expect(try bench.status(await next.tap()) == .valid)
    }
}

@Suite(.timeLimit(.minutes(30))) struct RegistryDoorTests {

    @Test func aCardThatOnlyLooksNewDoesNotGetRandomID() async throws {
        let hidden = SoftwareTag().with { $0.set(cardKeys(9), version: 0, slots: [.key4]) }
        let before = hidden.snapshot
        await expectError(.unknownKeys) { try await Bench().program(Wire(hidden), randomID: true) }
        #expect(hidden.snapshot == before)
        #expect(!hidden.memory.hasRandomID)
    }

    @Test func aRowThatWaitsForItsCardMakesNoCardAskAboutUsedRows() async throws {
        var bench = try Bench()
        let store = CountingStore(bench.registry)
        bench.registry = store.registry
        let rows = ["uid,url,label", "04000000000001,\(Bench.base),Waiting"] + (0..<12).map { ",\(Bench.base),\($0)" }
        let workbench = BoltWorkbench(programmer: try bench.profile.programmer(registry: bench.registry))
        let progress = workbench.progress(
            of: try CardList(path: bench.scratch.write("list", rows.joined(separator: "\n"))))
        var work: [Int] = []
        for number in 0..<12 {
            store.work = 0
            #expect(try await workbench.program(Wire(SoftwareTag()).host, from: progress).label == String(number))
            #expect(try !progress.isComplete())
            work.append(store.work)
        }
        #expect(work[11] <= work[2])
    }
}
