import NTAG424
import NTAG424Manifest
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// Moves a card in use to another key set, and lifts it at every APDU.
@Suite(.timeLimit(.minutes(30))) struct ReissueTests {
    enum Kind: CaseIterable {
        case sameURL
        case otherURL
        case randomID
        case lrp
        case lrpWithRandomID
        case otherSlots
        case otherSlotsWithRandomID
        case stored
        case storedWithRandomID
        /// Both schemes give every generation the same keys.
        case withoutGenerations
        case plainMirror
        case withData
    }

    enum Job: CaseIterable {
        case reissue
        case program
        case wipe
    }

    private struct Scene {
        let kind: Kind
        var bench: Bench
        let tag: SoftwareTag
        /// Taps of the old issue: one that was spent, and one that was not.
        let oldTaps: [String]

        static func benches(_ kind: Kind) throws -> (old: Bench, new: Bench) {
            let data = "https://a.co/?p={picc}&e={mac_start}{enc}&c={mac}"
            let scheme: KeyScheme = kind == .withoutGenerations ? .an10922 : .bolt
            let old = try Bench(template: kind == .withData ? data : nil, scheme: scheme)
            let template: String? =
                switch kind {
                case .sameURL, .withoutGenerations, .otherSlots: nil
                case .plainMirror: "https://new.example/t?u={uid}&n={ctr}&c={mac}"
                case .withData: data.replacing("a.co", with: "new.example/longer")
                default: "https://new.example/a/longer/path?picc_data={picc}&cmac={mac}"
                }
            let new = try old.adding("new", template: template, scheme: scheme) {
                if [.otherSlots, .otherSlotsWithRandomID].contains(kind) {
                    $0.keys.roles = try KeyRoles(meta: .key4, file: .key1)
                }
            }
            return (old, new)
        }

        init(_ kind: Kind, _ benches: (old: Bench, new: Bench)) async throws {
            (self.kind, bench) = (kind, benches.new)
            tag = SoftwareTag().with {
                $0.hasRandomID = [.randomID, .lrpWithRandomID, .otherSlotsWithRandomID, .storedWithRandomID].contains(
                    kind)
                if [.lrp, .lrpWithRandomID].contains(kind) { $0.cipher = .lrp }
            }
            let keys = [.stored, .storedWithRandomID].contains(kind) ? CardKeys { _ in .random() } : nil
            try await benches.old.program(Wire(tag), order: CardOrder(keys: keys, label: "Tea")) {
                if kind == .withData { $0.options = CardLayout.Options(fileData: [7], readLimit: 900) }
            }
            oldTaps = [try await tag.tap(), try await tag.tap()]
            #expect(try bench.status(oldTaps[0]) == .valid)
        }

        /// False if the card was lifted before the job's end. No run may ever try a wrong key.
        @discardableResult
        func run(_ job: Job, on wire: Wire? = nil, _ note: Comment) async throws -> Bool {
            let wire = wire ?? Wire(tag)
            defer {
                #expect(wire.failedAuthentications == 0, note)
                #expect(wire.refusedKeyChanges == 0, note)
            }
            do {
                _ = try await job == .wipe ? bench.wipe(wire) : bench.program(wire) { $0.reissues = job == .reissue }
                return true
            } catch let error as NTAGError where error.code == .cardLost {
                return false
            } catch {
                Issue.record(error, note)
                throw error
            }
        }

        func finish(_ job: Job, label: String? = "Tea", _ note: Comment) async throws {
            #expect(try await run(job, note), note)
            if job == .wipe {
                #expect(tag.isBlank, note)
                #expect(try bench.registry.card(tag.uid)?.state ?? .wiped == .wiped, note)
                return
            }
            try await bench.expectProgrammed(tag, note)
            let verdict = try await bench.verdict(tag.tap())
            #expect(verdict.status == .valid, note)
            #expect(verdict.label == label, note)
            if kind == .withData {
                #expect(verdict.tap?.fileData?.first == 7, note)
                #expect(tag.memory[.ndef].settings.mirroring?.counter?.limit == 900, note)
            }
            guard job == .reissue else { return }
            #expect(verdict.keyset == bench.profile.keyset, note)
            #expect(try oldTaps.map(bench.status) == [.invalid, .invalid], note)
            #expect(try bench.registry.knownCard(tag.uid).sealedFormerKeys == nil, note)
        }

        /// Lifts the card once it has taken so many writes.
        func wire(writes: Int) -> Wire {
            let wire = Wire(tag)
            wire.beforeEach = { [unowned wire] in
                if $0.isWrite && wire.writes.count == writes { throw Wire.Lifted() }
                if $0.isWrite && wire.writes.count == writes - 1 {
                    wire.tear = Tear(index: wire.log.count + 1, takesEffect: false)
                }
            }
            return wire
        }
    }

    @Test(arguments: Kind.allCases)
    func aCardMovesInOneLaying(kind: Kind) async throws {
        let scene = try await Scene(kind, Scene.benches(kind))
        let moved = try await scene.bench.reissue(Wire(scene.tag))
        #expect(moved.status == .programmed)
        #expect(moved.generation == 1)
        #expect(moved.keyset == "new")
        let again = Wire(scene.tag)
        #expect(try await scene.bench.reissue(again).status == .alreadyProgrammed)
        #expect(again.writes.isEmpty)
        try await scene.finish(.reissue, "")
    }

    @Test(arguments: Kind.allCases, Job.allCases)
    func everyTearIsRecovered(kind: Kind, next: Job) async throws {
        for tear in Tear.all(upTo: 100) {
            let (scene, note) = (try await Scene(kind, Scene.benches(kind)), Comment("torn \(tear)"))
            if try await scene.run(.reissue, on: Wire(scene.tag, tear: tear), note) {
                #expect(tear.index > 20)
                return
            }
            try await scene.finish(next, note)
        }
        Issue.record("the move never came to its end")
    }

    /// The second laying is torn too. It goes on with the move, wipes the card, or moves it to yet another set.
    @Test(arguments: [Kind.otherURL, .randomID, .otherSlotsWithRandomID, .storedWithRandomID], Job.allCases)
    func everyPairOfTearsIsRecovered(kind: Kind, second: Job) async throws {
        var count = 0
        for firstWrites in 1...10 {
            let benches = try Scene.benches(kind)
            let third = try benches.new.adding("third", template: "x:?p={picc}&c={mac}")
            for secondWrites in 0...20 {
                var scene = try await Scene(kind, benches)
                let note = Comment("torn after \(firstWrites) writes, and then after \(secondWrites)")
                if try await scene.run(.reissue, on: scene.wire(writes: firstWrites), note) { break }
                if second == .reissue { scene.bench = third }
                if try await scene.run(second, on: scene.wire(writes: secondWrites), note) { break }
                try await scene.finish(second == .wipe ? .wipe : .reissue, note)
                count += 1
            }
        }
        #expect(count >= 20)
    }

    enum Mishap: CaseIterable {
        case lost
        case restoredFromBefore
        case exported
    }

    @Test(arguments: [Kind.sameURL, .otherURL, .randomID], Mishap.allCases)
    func aTornMoveOutlivesItsRegistry(kind: Kind, mishap: Mishap) async throws {
        for writes in 1...12 {
            for next in [Job.reissue, .wipe] {
                var scene = try await Scene(kind, Scene.benches(kind))
                let (before, note) = (
                    try scene.bench.export(.json), Comment("torn after \(writes) writes, then \(next)")
                )
                if try await scene.run(.reissue, on: scene.wire(writes: writes), note) {
                    #expect(writes > KeySlot.allCases.count)
                    return
                }
                let after = try scene.bench.export(.json)
                scene.bench = try scene.bench.withRegistryLost()
                if mishap != .lost { try scene.bench.importing(mishap == .exported ? after : before) }
                try await scene.finish(next, label: mishap == .lost ? nil : "Tea", note)
            }
        }
        Issue.record("the move never came to its end")
    }

    @Test func aCardStaysInItsSetUnlessItIsReissued() async throws {
        let scene = try await Scene(.otherURL, Scene.benches(.otherURL))
        let (bench, wire) = (scene.bench, Wire(scene.tag))
        let outcome = try await bench.program(wire)
        #expect(outcome.status == .alreadyProgrammed)
        #expect(outcome.keyset == "default")
        #expect(outcome.warnings.joined().contains("`reissues`"))
        await expectError(.wrongState) { try await bench.program(wire) { $0.requiresKeyset = true } }
        try bench.registry.setRetired(true, keyset: "default")
        await expectError(.wrongState) { try await bench.program(wire) }
        #expect(wire.writes.isEmpty)
        try await scene.finish(.reissue, "")
    }

    @Test func nothingMovesThatWouldBeRefusedAfterwards() async throws {
        let scene = try await Scene(.sameURL, Scene.benches(.sameURL))
        let (bench, wire, blank) = (scene.bench, Wire(scene.tag), Wire(SoftwareTag()))
        try bench.registry.revoke(scene.tag.uid)
        await expectError(.wrongState) { try await bench.reissue(wire) }
        try bench.registry.restore(scene.tag.uid)
        try bench.registry.setRetired(true, keyset: "new")
        await expectError(.usage) { try await bench.reissue(wire) }
        await expectError(.usage) { try await bench.program(blank) }
        #expect(wire.writes.isEmpty)
        #expect(blank.writes.isEmpty)
    }

    @Test(arguments: [Kind.sameURL, .otherURL], [2, 3] as [UInt32])
    func aUsedUpReadLimitMustBeRaised(kind: Kind, counter: UInt32) async throws {
        let (benches, tag) = (try Scene.benches(kind), SoftwareTag())
        try await benches.old.program(Wire(tag)) { $0.options.readLimit = 3 }
        tag.memory.readCounter = counter
        let wire = Wire(tag)
        await expectError(.wrongState) { try await benches.new.reissue(wire) }
        #expect(wire.writes.isEmpty)
        #expect(try benches.new.registry.card(tag.uid)?.state == .active)
        try await benches.new.program(Wire(tag)) { ($0.reissues, $0.options.readLimit) = (true, 9) }
        #expect(try await benches.new.verdict(tag.tap()).keyset == "new")
    }

    @Test(arguments: [Kind.sameURL, .otherURL], [false, true])
    func aReadLimitStartsAnewOnlyWithTheSwitchToLRP(kind: Kind, enablesLRP: Bool) async throws {
        let (benches, tag) = (try Scene.benches(kind), SoftwareTag())
        try await benches.old.program(Wire(tag)) { $0.options.readLimit = 30 }
        tag.memory.readCounter = 20
        let outcome = try await benches.new.program(Wire(tag)) { ($0.reissues, $0.enablesLRP) = (true, enablesLRP) }
        #expect(outcome.warnings.joined().contains("all 30 taps") == enablesLRP)
        #expect(outcome.warnings.joined().contains("taps left: \(enablesLRP ? 29 : 8)"))
    }

    @Test(arguments: [Kind.sameURL, .withoutGenerations], [Manifest.Format.boltWipe, .lnbits, .csv, .json])
    func aFileFromBeforeTheMoveDoesNotUndoIt(kind: Kind, format: Manifest.Format) async throws {
        let scene = try await Scene(kind, Scene.benches(kind))
        let before = try scene.bench.export(format)
        try await scene.finish(.reissue, "")
        let moved = try scene.bench.registry.card(scene.tag.uid)
        #expect(try scene.bench.importWarnings(before).joined().contains("earlier generation"))
        #expect(try scene.bench.registry.card(scene.tag.uid) == moved)
        try await scene.finish(.reissue, "")
    }

    /// Whoever has the leaked key can make a device that shows any generation of the old set.
    @Test(arguments: [0, 1, 2, 9] as [UInt32])
    func theOldSetCannotTakeACardBack(generation: UInt32) async throws {
        let benches = try Scene.benches(.sameURL)
        let scene = try await Scene(.sameURL, benches)
        try await scene.finish(.reissue, "")
        var thief = try benches.old.withRegistryLost()
        thief.profile.generation = generation
        let clone = SoftwareTag(uid: scene.tag.uid)
        try await thief.program(Wire(clone))
        clone.memory.readCounter = 5000
        let forged = try await clone.tap()
        var enrolling = scene.bench
        enrolling.profile = enrolling.profile.changingEachSet { ($0.enrolls, $0.generation) = (true, generation) }
        var stale = benches.old
        (stale.profile.enrolls, stale.profile.generation) = (true, generation)
        for bench in [scene.bench, enrolling, stale, try scene.bench.verifier()] {
            #expect(try bench.status(forged) == .invalid)
        }
        let wire = Wire(clone)
        _ = try? await scene.bench.reissue(wire)
        #expect(wire.writes.isEmpty)
        #expect(try await scene.bench.status(scene.tag.tap()) == .valid)
    }
}
