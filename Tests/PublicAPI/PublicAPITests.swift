import NTAG424Bolt
import NTAG424Emulator
import NTAG424Manifest
import NTAG424Profile
import NTAG424SQLite
import NTAG424Vectors
import Testing

/// The library as another package sees it: through its products, and without `package` access.
@Suite(.timeLimit(.minutes(30))) struct PublicAPITests {
    @Test func aProgrammedCardsTapPassesOnce() async throws {
        let (issuer, card) = (try Issuer(), SoftwareTag())
        let outcome = try await issuer.programmer().program(card.connect())
        #expect(outcome.status == .programmed)
        #expect(outcome.uid == card.uid)

        let url = try await card.tap()
        let verdict = try issuer.verdict(on: url)
        #expect(verdict.status == .valid)
        #expect(verdict.tap?.uid == card.uid)
        #expect(try issuer.verdict(on: url).status == .replayed)
        #expect(try issuer.verdict(on: await card.tap()).status == .valid)
    }

    @Test func aSimulatedTapPassesOnce() throws {
        let issuer = try Issuer()
        let tap = try TapSimulator(template: issuer.template, keys: issuer.keys, options: .init(seed: 1)).next()
        let verified = try TapVerifier(template: issuer.template, keys: issuer.keys).verify(tap.url)
        #expect(verified.uid == tap.uid)
        #expect(try issuer.registry.accept(verified, enroll: true) == .valid)
        #expect(try issuer.registry.accept(verified) == .replayed)
    }

    @Test func aVerifierAndARegistryWorkWithoutAChecker() async throws {
        let issuer = try Issuer()
        let card = try await issuer.programmedCard()
        let tap = try TapVerifier(template: issuer.template, keys: issuer.keys).verify(await card.tap())
        #expect(tap.uid == card.uid)
        #expect(try issuer.registry.accept(tap) == .valid)
        #expect(try issuer.registry.accept(tap) == .replayed)
    }

    @Test func anotherIssuersTapIsInvalid() async throws {
        let url = try await Issuer().programmedCard().tap()
        #expect(try Issuer().verdict(on: url).status == .invalid)
    }

    @Test func aRevokedCardIsRefusedUntilItIsRestored() async throws {
        let issuer = try Issuer()
        let card = try await issuer.programmedCard()
        #expect(try issuer.registry.revoke(card.uid).state == .revoked)
        #expect(try issuer.verdict(on: await card.tap()).status == .inactive)
        #expect(try issuer.registry.restore(card.uid).state == .active)
        #expect(try issuer.verdict(on: await card.tap()).status == .valid)
    }

    @Test func aWipedCardHasFactoryKeysAndItsTapsAreRefused() async throws {
        let issuer = try Issuer()
        let card = try await issuer.programmedCard()
        let unspent = try await card.tap()
        let wiper = try Wiper(keys: issuer.keys, registry: issuer.registry)
        #expect(try await wiper.wipe(card.connect()).status == .wiped)
        #expect(try issuer.registry.card(card.uid)?.state == .wiped)
        #expect(try issuer.verdict(on: unspent).status == .inactive)
        for slot in KeySlot.allCases {
            let tag = card.connect()
            try await tag.selectApplication()
            var session = try await tag.authenticate(slot, with: .factory)
            let uid = try await session.uid()
            #expect(uid == card.uid, "\(slot)")
        }
    }

    @Test func aListGivesEachCardItsRowUntilItIsUsedUp() async throws {
        let (issuer, named, other) = (try Issuer(), SoftwareTag(uid: UID("04A1B2C3D4E5F6")), SoftwareTag())
        let text = "uid,url,label\n,lnurlw://example.com/1,Tea\n\(named.uid),lnurlw://example.com/2,Coffee\n"
        let list = try CardList(path: issuer.scratch.write("cards.csv", text.utf8))
        #expect(list.rows.count == 2)

        let workbench = BoltWorkbench(programmer: try issuer.programmer())
        let progress = workbench.progress(of: list)
        #expect(try await workbench.program(named.connect(), from: progress).label == "Coffee")
        #expect(try !progress.isComplete())
        #expect(try await workbench.program(other.connect(), from: progress).label == "Tea")
        #expect(try progress.isComplete())
        #expect(try await named.tap().hasPrefix("lnurlw://example.com/2?p="))
        #expect(try await other.tap().hasPrefix("lnurlw://example.com/1?p="))

        let error = await #expect(throws: NTAGError.self) {
            try await workbench.program(SoftwareTag().connect(), from: progress)
        }
        #expect(error?.code == .noRow)
    }

    @Test(arguments: [Manifest.Format.json, .csv])
    func anExportMovesACardWithItsSpentTaps(format: Manifest.Format) async throws {
        let master = MasterKey.random()
        let (old, new) = (try Issuer(master: master), try Issuer(master: master))
        let card = try await old.programmedCard(label: "Tea")
        let spent = try await card.tap()
        #expect(try old.verdict(on: spent).status == .valid)

        var text: [UInt8] = []
        #expect(try old.manifest().export(format) { text += $0 }.count == 1)
        var imported: [UID] = []
        _ = try new.manifest().importCards(path: new.scratch.write("export", text)) { imported += $0.map(\.uid) }
        #expect(imported == [card.uid])
        #expect(try new.registry.card(card.uid)?.label == "Tea")
        #expect(try new.verdict(on: spent).status == .replayed)
        #expect(try new.verdict(on: await card.tap()).status == .valid)
    }

    @Test func aLoadedProfileVerifiesWhatTheSavedOneProgrammed() async throws {
        let (issuer, card) = (try Issuer(), SoftwareTag())
        let directory = ProfileDirectory(path: issuer.scratch["profile"])
        var saved = Profile(template: issuer.template, keys: issuer.keys)
        saved.generation = 3
        #expect(!directory.hasProfile)
        try directory.create(saved)
        #expect(directory.hasProfile)
        let registry = try Registry.sqlite(at: directory.registryPath)
        #expect(try await saved.programmer(registry: registry).program(card.connect()).generation == 3)

        let loaded = try directory.load()
        #expect(loaded.template == saved.template)
        #expect(loaded.generation == 3)
        let url = try await card.tap()
        #expect(try loaded.checker(registry: registry).check([url]).map(\.status) == [.valid])

        let error = #expect(throws: NTAGError.self) { try directory.load(masterKey: .random()) }
        #expect(error?.code == .wrongMasterKey)
        // The issuer owns the folder that the profile is in.
        withExtendedLifetime(issuer) {}
    }

    @Test func thePublishedVectorsPass() async throws {
        let files = try VectorFile.published()
        #expect(!files.isEmpty)
        for file in files {
            let results = await file.run()
            #expect(!results.isEmpty, "\(file.name)")
            for result in results { #expect(result.failure == nil, "\(result.id)") }
        }
    }
}
