import NTAG424Bolt
import NTAG424Emulator
import NTAG424IO
import Testing

extension Bench {
    func export(_ format: Manifest.Format, withKeys: Bool = false) throws -> String {
        String(
            utf8: try Manifest(registry: registry, keys: profile.keys, template: profile.template).export(
                format, withKeys: withKeys
            ).text)
    }

    @discardableResult
    func importing(_ text: String, uid: UID? = nil) throws -> [CardRecord] {
        try Manifest(registry: registry, keys: profile.keys, template: profile.template).importCards(
            path: scratch.write("import", text), uid: uid
        ).cards
    }
}

@Suite struct ManifestTests {
    private let stored = cardKeys(0xB0)

    /// One card with derived keys, in its second generation, and one with stored keys.
    private func issued() async throws -> (bench: Bench, derived: SoftwareTag, own: SoftwareTag) {
        let (bench, derived, own) = (try Bench(), SoftwareTag(), SoftwareTag())
        try await bench.program(Wire(derived))
        try await bench.wipe(Wire(derived))
        try await bench.program(Wire(derived), order: CardOrder(label: "=1+1"))
        try await bench.program(
            Wire(own),
            order: CardOrder(template: URLTemplate(base: "lnurlw://a.co/x"), keys: stored, label: "a,\"b\"\nc"))
        return (bench, derived, own)
    }

    @Test(arguments: [(Manifest.Format.json, false), (.json, true), (.csv, true)])
    func anExportMovesARegistryWithItsCounters(format: Manifest.Format, withKeys: Bool) async throws {
        let (bench, derived, own) = try await issued()
        let spent = try await derived.tap()
        #expect(try bench.status(spent) == .valid)
        let (text, other) = (try bench.export(format, withKeys: withKeys), try bench.withRegistryLost())
        #expect(text.contains(stored[.key2].exposedHex()) == withKeys)
        for _ in 0..<2 { try other.importing(text) }
        #expect(try other.export(.csv, withKeys: true) == bench.export(.csv, withKeys: true))
        #expect(try other.status(spent) == .replayed)
        for tag in [derived, own] {
            try await other.expectProgrammed(tag)
            #expect(try await other.program(Wire(tag)).status == .alreadyProgrammed)
        }
    }

    @Test func underAnotherMasterKeyOnlyKeysInTheClearAreOfUse() async throws {
        let (bench, derived, own) = try await issued()
        var other = try Bench()
        other.profile.keys = Keyring(try KeyDerivation(master: .random()))
        for format in [Manifest.Format.json, .csv] {
            await expectError(.badFile) { try other.importing(bench.export(format)) }
        }
        #expect(try other.export(.json) == "[\n]\n")
        try other.importing(bench.export(.json, withKeys: true))
        for tag in [derived, own] {
            try await other.wipe(Wire(tag))
            #expect(tag.isBlank)
        }
    }

    @Test(arguments: [Manifest.Format.json, .csv, .lnbits])
    func anOldExportLowersAndRevivesNothing(format: Manifest.Format) async throws {
        let (bench, derived, own) = try await issued()
        let old = try bench.export(format, withKeys: true)
        try await bench.wipe(Wire(derived))
        try await bench.program(Wire(derived))
        try await bench.expectProgrammed(own)
        try bench.registry.revoke(own.uid)
        let before = try bench.export(.json)
        try bench.importing(old)
        #expect(try bench.export(.json) == before)
    }

    @Test func lnbitsCardsArriveWithTheirCountersAndLeaveAsTheyCame() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        let keys = CardKeys { stored[[.master, .key1, .key2, .key1, .key2][$0.index]] }
        try tag.memory.set(CardLayout(URLTemplate(base: "lnurlw://ln.example/boltcards/api/v1/scan/abc")))
        tag.memory.set(keys, version: 1)
        let list = """
            [{"id":"1","wallet":"w","card_name":"Tea","uid":"\(tag.uid)","external_id":"abc","counter":7,"enable":true,\(keys.members(count: 3)),"prev_k0":"00"},
             {"card_name":"Off","uid":"04000000000001","external_id":"def","counter":0,"enable":false,\(cardKeys(1).members(count: 3))}]
            """
        let cards = try bench.importing(list)
        #expect(cards.map(\.state) == [.active, .revoked] && cards[0].counter == 7 && cards[0].label == "Tea")
        #expect(
            try bench.export(.lnbits).contains(
                #""card_name":"Tea","uid":"\#(tag.uid)","external_id":"abc","counter":7,"enable":true,"k0":"B0B0"#))
        let again = Wire(tag)
        #expect(try await bench.program(again).status == .alreadyProgrammed && again.writes.isEmpty)
        try await bench.wipe(Wire(tag))
        #expect(tag.isBlank)
    }

    @Test func newKeysBecomeANewGenerationAndTheOldOnesAreKept() async throws {
        let (bench, _, own) = try await issued()
        await expectError(.badFile) { try bench.importing(cardKeys(1).setupJSON) }
        await expectError(.badFile) { try bench.importing(cardKeys(1).setupJSON, uid: own.uid) }
        try bench.registry.revoke(own.uid)
        #expect(try bench.importing(cardKeys(1).setupJSON, uid: own.uid).first?.generation == 1)
        let wire = Wire(own)
        try await bench.wipe(wire)
        #expect(own.isBlank && wire.failedAuthentications == 0)
    }

    @Test func aMistakenImportIsUndoneByAHigherGeneration() throws {
        let (bench, uid) = (try Bench(), UID("04000000000001")!)
        for keys in [stored, cardKeys(1)] { try bench.importing(keys.setupJSON, uid: uid) }
        let manifest = try Manifest(registry: bench.registry, keys: bench.profile.keys)
        #expect(
            try manifest.importCards(path: bench.scratch.write("again", stored.setupJSON), uid: uid).outdated == [uid])
        try bench.importing(#"{"generation":2,\#(stored.members())}"#, uid: uid)
        #expect(try bench.keys(of: SoftwareTag(uid: uid)) == stored)
    }

    @Test func theWipeExportWipesWithoutARegistry() async throws {
        let (bench, derived, own) = try await issued()
        let keys = try BoltKeys.read(path: bench.scratch.write("wipe", bench.export(.boltWipe)))
        for tag in [derived, own] {
            _ = try await Wiper().wipe(tag.connect(), keys: keys)
            #expect(tag.isBlank)
        }
    }

    @Test(arguments: ["=A1", "+1", "-1", "@x", " =A1", "'=A1"])
    func aLabelThatLooksLikeAFormulaStaysText(label: String) {
        #expect(CSV.row([label]) == "'" + label && CSV.unescaped("'" + label) == label)
    }
}
