import Foundation
import Testing

@testable import NTAG424Emulator
@testable import NTAG424SQLite
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct RegistryTests {
    @Test func onlyAHigherCounterPasses() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        let proof = try #require(try await bench.program(Wire(tag)).url)
        let taps = [try await tag.tap(), try await tag.tap(), try await tag.tap()]
        let verdicts = try bench.profile.checker(registry: bench.registry).check([
            proof, taps[1], "junk", taps[1], taps[0], taps[2],
        ])
        #expect(verdicts.map(\.status) == [.replayed, .valid, .malformed, .replayed, .replayed, .valid])
        #expect(try bench.registry.card(tag.uid)?.counter == 4)
    }

    @Test func aRegistryInMemoryWorksAndMakesNoFile() async throws {
        var bench = try Bench()
        let tag = SoftwareTag()
        bench.registry = try Registry.sqlite(at: ":memory:")
        try await bench.program(Wire(tag))
        try await bench.expectProgrammed(tag)
        let rows = (UInt64(1)...5000).map { "\(UID(number: 0x04 << 48 | $0)),0" }
        #expect(try bench.importing("uid,generation\n" + rows.joined(separator: "\n")).count == 5000)
        #expect(try Registry.sqlite(at: ":memory:").card(tag.uid) == nil)
        #expect(!FileManager.default.fileExists(atPath: ":memory:"))
    }

    @Test func aForgeryStoresNothing() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(tag))
        let url = try await tag.tap()
        #expect(try bench.status(url.dropLast(16) + "0000000000000000") == .invalid)
        #expect(try bench.status(url) == .valid)
    }

    @Test func revokingAndRestoring() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        await expectError(.unknownCard) { try bench.registry.revoke(tag.uid) }
        try await bench.program(Wire(tag))
        try bench.registry.revoke(tag.uid)
        #expect(try bench.status(await tag.tap()) == .inactive)
        await expectError(.wrongState) { try await bench.program(Wire(tag)) }
        try bench.registry.restore(tag.uid)
        #expect(try bench.status(await tag.tap()) == .valid)
        try await bench.wipe(Wire(tag))
        await expectError(.wrongState) { try bench.registry.restore(tag.uid) }
    }

    @Test func aCardNotMetBeforePassesOnlyWithEnrolling() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(tag))
        var other = try bench.withRegistryLost()
        let url = try await tag.tap()
        #expect(try other.status(url) == .unknownCard)
        other.profile.enrolls = true
        #expect(try [other.status(url), other.status(url)] == [.valid, .replayed])
    }

    @Test(arguments: ["x:?u={uid}&c={mac}", "x:?n={ctr}&c={mac}"])
    func aTapThatWouldPassForEverIsInvalid(text: String) async throws {
        let (bench, template) = (try Bench(), try URLTemplate(text))
        let url = try await SoftwareTag().with { $0.set(try CardLayout(template)) }.tap()
        let verifier = TapVerifier(template: template, keys: Keyring(metaKey: nil, fileKey: .factory))
        #expect(try TapChecker(verifier: verifier, registry: nil).check([url]).first?.status == .valid)
        #expect(
            try TapChecker(verifier: verifier, registry: bench.registry, enroll: true).check([url]).first?.status
                == .invalid)
    }

    @Test func aTapVerifiedBeforeAReissueIsNotAcceptedAfterIt() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(tag))
        let tap = try TapVerifier(template: nil, keys: bench.profile.keys).verify(await tag.tap())
        try await bench.wipe(Wire(tag))
        try await bench.program(Wire(tag))
        #expect(try bench.registry.accept(tap) == .inactive)
    }

    @Test func spentCountersAgreeWithAPlainSet() {
        var random = Seeded(state: 4)
        var (spent, model) = (SpentCounters(highest: 100, seen: 0), Set<UInt32>([100]))
        for _ in 0..<5000 {
            let highest = spent.highest
            let counter = UInt32.random(
                in: highest - 70...highest + (Int.random(in: 0..<20, using: &random) == 0 ? 80 : 3), using: &random)
            if Int.random(in: 0..<30, using: &random) == 0 {
                spent = spent.union(SpentCounters(upTo: counter))
                model.formUnion(counter - min(counter, 200)...counter)
                continue
            }
            let window = [0, 5, 64].randomElement(using: &random)!
            let isFresh = !model.contains(counter) && Int(highest) - Int(counter) <= window
            #expect(spent.spend(counter, window: window) == isFresh)
            if isFresh { model.insert(counter) }
        }
    }

    @Test func itIsOwnerOnlyWithAWriteAheadLogAndFullSync() throws {
        let scratch = Scratch()
        var creations = 0
        for _ in 0..<2 { _ = try Registry.sqlite(at: scratch["db"]) { creations += 1 } }
        #expect(creations == 1)
        #expect(try scratch.permissions("db") == 0o600)
        let database = try SQLiteDatabase(path: scratch["db"], patience: .zero)
        try database.configure()
        #expect(try database.texts("PRAGMA journal_mode") == ["wal"])
        #expect(try database.numbers("PRAGMA synchronous", count: 1) == [2])
    }

    @Test func aNewerForeignOrDamagedFileIsRefusedUnchanged() async throws {
        let scratch = Scratch()
        _ = try Registry.sqlite(at: scratch["newer"])
        try SQLiteDatabase(path: scratch["newer"], patience: .zero).execute(script: "PRAGMA user_version = 99")
        try SQLiteDatabase(path: scratch.write("foreign", ""), patience: .zero).execute(script: "CREATE TABLE t (a)")
        try scratch.write("damaged", String(repeating: "no database ", count: 100))
        for (name, code) in [
            ("newer", NTAGError.Code.registryTooNew), ("foreign", .registryUnavailable),
            ("damaged", .registryUnavailable),
        ] {
            let before = try scratch.read(name)
            await expectError(code) { try Registry.sqlite(at: scratch[name]) }
            #expect(try scratch.read(name) == before)
        }
    }

    @Test func aLockedRegistryGivesNoVerdictAndNoCardIsTouched() async throws {
        var (bench, tag) = (try Bench(), SoftwareTag())
        try await bench.program(Wire(tag))
        let url = try await tag.tap()
        bench.registry = try Registry.sqlite(at: bench.scratch["registry"], patience: .zero)
        let holder = try SQLiteDatabase(path: bench.scratch["registry"], patience: .zero)
        try holder.execute(script: "BEGIN IMMEDIATE")
        let (blank, used) = (Wire(SoftwareTag()), Wire(tag))
        await expectError(.registryUnavailable) { try bench.status(url) as Any }
        await expectError(.registryUnavailable) { try await bench.program(blank) }
        await expectError(.registryUnavailable) { try await bench.wipe(used) }
        #expect(blank.log.isEmpty)
        #expect(used.log.isEmpty)
        try holder.execute(script: "ROLLBACK")
        #expect(try bench.status(url) == .valid)
    }
}
