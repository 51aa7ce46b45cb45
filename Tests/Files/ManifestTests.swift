import NTAG424
import NTAG424Bolt
import NTAG424IO
import NTAG424Manifest
import NTAG424Tables
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct ManifestTests {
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

    /// LNbits' list of a card that went there by our export.
    private func lnbitsList(_ bench: Bench) throws -> String {
        try bench.export(.lnbits).replacing(/,"k[34]":"[0-9A-F]+"/, with: "")
    }

    @Test func aListWithoutKeysThreeAndFourStillMeansTheSameCard() async throws {
        let (bench, tag) = (
            try Bench(template: "lnurlw://a.co/boltcards/api/v1/scan/x?p={picc}&c={mac}"), SoftwareTag()
        )
        try await bench.program(Wire(tag))
        try await bench.wipe(Wire(tag))
        try await bench.program(Wire(tag))
        let (list, lost) = (try lnbitsList(bench), try bench.withRegistryLost())
        #expect(!list.contains("k3"))
        #expect(list.contains("k2"))
        try bench.registry.revoke(tag.uid)
        #expect(try bench.importing(list).map(\.state) == [.revoked])
        #expect(try await bench.status(tag.tap()) == .inactive)
        let card = try #require(try lost.importing(list).first)
        #expect(card.generation == 1)
        #expect(card.label == nil)
        try await lost.wipe(Wire(tag))
        #expect(tag.isBlank)
    }

    @Test func otherKeysAroundTheSameMACKeyLeaveACardRevoked() async throws {
        let (bench, _, own) = try await issued()
        try bench.registry.revoke([own.uid], areDisabledAtServices: true)
        var keys = stored
        keys[.master] = key(1)
        #expect(try bench.importing(keys.setupJSON, uid: own.uid).map(\.state) == [.revoked])
    }

    @Test func noOtherWayAroundRevivesAMACKey() async throws {
        let (bench, _, own) = try await issued()
        var keys = stored
        keys[.master] = key(1)
        try bench.registry.revoke([own.uid], areDisabledAtServices: true)
        let stated = #"{"uid":"\#(own.uid)","generation":5,"# + keys.setupJSON.dropFirst()
        #expect(try bench.importWarnings(stated).first?.contains("cards restore") == true)
        #expect(try await bench.status(own.tap()) == .inactive)

        try bench.importing(cardKeys(7).setupJSON, uid: own.uid)
        keys[.master] = key(2)
        #expect(try bench.importing(keys.setupJSON, uid: own.uid).map(\.generation) == [6])
        #expect(try await bench.status(own.tap()) != .valid)
    }

    @Test(arguments: [false, true])
    func aCardIsWipedWhicheverSpareKeysItHolds(repeatsKeys: Bool) async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(tag))
        var repeated = tag.keys
        (repeated[.key3], repeated[.key4]) = (repeated[.key1], repeated[.key2])
        if repeatsKeys {
            tag.memory.set(repeated, version: 1)
        } else {
            try bench.registry.revoke(tag.uid)
            try bench.importing(repeated.setupJSON, uid: tag.uid)
        }
        let wire = Wire(tag)
        try await bench.wipe(wire)
        #expect(tag.isBlank)
        #expect(wire.failedAuthentications == 1)
    }

    @Test func aStaleFileWithTheSameMACKeyLeavesACardWipeable() async throws {
        let (issuer, _, own) = try await issued()
        let bench = try issuer.withRegistryLost()
        var stale = stored
        stale[.master] = key(1)
        for keys in [stored, stale] { try bench.importing(keys.setupJSON, uid: own.uid) }
        try await bench.wipe(Wire(own))
        #expect(own.isBlank)
    }

    @Test func aCopyOfItsKeysUnderAnotherProfileDoesNotLockTheIssuerOut() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(tag))
        var other = bench
        other.profile.keys = Keyring(try KeyDerivation(master: .random()))
        try other.importing(bench.export(.json, withKeys: true))
        try await bench.wipe(Wire(tag))
        #expect(tag.isBlank)
    }

    @Test func ownKeysAreRecognisedWhateverTheFileCallsThem() throws {
        var (bench, uid) = (try Bench(), SoftwareTag().uid)
        bench.profile.generation = 300
        let keys = try bench.profile.keys.keys(for: uid, generation: 302)
        let file = #"{"generation":0,"# + keys.setupJSON.dropFirst()
        #expect(try bench.importing(file, uid: uid).map(\.generation) == [302])
    }

    @Test func keysCanFollowACardThatCameWithoutThem() async throws {
        let (bench, plain, ownURL) = (try Bench(), SoftwareTag(), SoftwareTag())
        try await bench.program(Wire(plain))
        try await bench.program(Wire(ownURL), order: CardOrder(template: URLTemplate(base: "https://a.co/own")))
        for isKeylessFirst in [true, false] {
            var other = try Bench()
            other.profile.keys = Keyring(try KeyDerivation(master: .random()))
            if isKeylessFirst {
                #expect(try other.importWarnings(bench.export(.json)).first?.contains("keys of 2") == true)
            }
            #expect(try other.importWarnings(bench.export(.json, withKeys: true)) == [])
            for tag in [plain, ownURL] { #expect(try await other.status(tag.tap()) == .valid) }
        }
    }

    @Test func aWipeExportKeepsOtherSlots() async throws {
        var (bench, tag) = (try Bench(), SoftwareTag())
        bench.profile.keys.roles = try KeyRoles(meta: .key3, file: .key4)
        var later = bench
        later.profile.generation = 3
        try await later.program(Wire(tag))
        let lost = try bench.withRegistryLost()
        #expect(try lost.importing(bench.export(.boltWipe)).map(\.generation) == [3])
        #expect(try await lost.status(tag.tap()) == .valid)
    }

    @Test(arguments: ["", "Link\n", "URL,https://a.co\n"])
    func columnsThatMeanNothingAreNamed(title: String) throws {
        let text = title + "uid,generation,counter,Colour,note,note\n04A39493CC8680,0,5,revoked,a|url|b|c|d|e|f|g,x"
        #expect(try Bench().importWarnings(text) == ["these columns are ignored: colour, note"])
    }

    @Test(arguments: [Manifest.Format.json, .csv])
    func anEmptyRegistryMovesToo(format: Manifest.Format) throws {
        #expect(try Bench().importing(Bench().export(format)).isEmpty)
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
        try bench.registry.revoke([own.uid], areDisabledAtServices: true)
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
        try #require(cards.map(\.state) == [.active, .revoked])
        #expect(cards[0].counter == 7)
        #expect(cards[0].label == "Tea")
        #expect(
            try bench.export(.lnbits).contains(
                #""card_name":"Tea","uid":"\#(tag.uid)","external_id":"abc","counter":7,"enable":true,"k0":"B0B0"#))
        let again = Wire(tag)
        #expect(try await bench.program(again).status == .alreadyProgrammed)
        #expect(again.writes.isEmpty)
        try await bench.wipe(Wire(tag))
        #expect(tag.isBlank)
    }

    @Test func newKeysBecomeANewGenerationAndTheOldOnesAreKept() async throws {
        let (bench, _, own) = try await issued()
        await expectError(.badFile) { try bench.importing(cardKeys(1).setupJSON) }
        await expectError(.badFile) { try bench.importing(cardKeys(1).setupJSON, uid: own.uid) }
        try bench.registry.revoke([own.uid], areDisabledAtServices: true)
        #expect(try bench.importing(cardKeys(1).setupJSON, uid: own.uid).first?.generation == 1)
        let wire = Wire(own)
        try await bench.wipe(wire)
        #expect(own.isBlank)
        #expect(wire.failedAuthentications == 0)
    }

    @Test func theLNbitsExportLeavesRevokedCardsOutAndSaysWhatItCannotDo() async throws {
        let (bench, derived, own) = try await issued()
        try bench.registry.revoke([own.uid], areDisabledAtServices: true)
        let export = try bench.manifest().export(.lnbits)
        #expect(
            try JSON(parsing: Array(#"{"cards":"#.utf8 + export.text + "}".utf8)).array("cards").map { $0.field("uid") }
                == [derived.uid.description])
        #expect(export.warnings[0].contains("cannot make a programmed card work"))
        #expect(export.warnings[1].hasSuffix("would enable them: 1"))
    }

    @Test(arguments: [Manifest.Format.csv, .json])
    func anEditedURLIsNeverPassedOverInSilence(format: Manifest.Format) async throws {
        let (bench, derived, own) = try await issued()

        let text = try bench.export(format)
        func warnings(_ file: String) throws -> String {
            try bench.importWarnings(file).joined()
        }
        #expect(try warnings(text) == "")
        #expect(try warnings(text.replacing("a.co/x", with: "b.co/x")).contains("\(own.uid), the file's URL is not"))
        #expect(
            try warnings(text.replacing("card.example", with: "new.example")).contains(
                "\(derived.uid), the file's URL \(format == .csv ? "replaces" : "is not")"))
    }

    @Test func aMistakenImportIsUndoneByAHigherGeneration() throws {
        let (bench, uid) = (try Bench(), UID("04000000000001")!)
        for keys in [stored, cardKeys(1)] { try bench.importing(keys.setupJSON, uid: uid) }
        #expect(
            try bench.importWarnings(stored.setupJSON, uid: uid).contains {
                $0.contains("\(uid)") && $0.contains("earlier generation")
            })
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
        #expect(CSV.row([label]) == "'" + label)
        #expect(CSV.unescaped("'" + label) == label)
    }
}
