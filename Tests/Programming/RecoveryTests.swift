import NTAG424
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// Lifts the card at every APDU, before and after it takes effect, and has the next run finish or blank it.
@Suite(.timeLimit(.minutes(30))) struct RecoveryTests {
    enum Job: CaseIterable {
        case program
        case wipe
    }

    enum Kind: CaseIterable {
        case derived
        case stored
        case derivedEnablingRandomID
        case storedWithRandomID
        case lrp
        /// Blank, but at the very key version that we would write.
        case leftAtVersionOne
        case enablingLRP
        /// With Random ID, file data, a read limit, tamper detection, and the MAC key in slot 1.
        case everyOption
    }

    private struct Scene {
        var bench: Bench
        let kind: Kind
        let tag: SoftwareTag
        var order = CardOrder()
        let enablesRandomID: Bool

        init(_ kind: Kind, on bench: Bench) {
            self.bench = bench
            self.kind = kind
            if kind == .everyOption {
                self.bench.profile.template = try! URLTemplate("https://a.co/?p={picc}&e={mac_start}{enc}&c={mac}")
                self.bench.profile.keys.roles = try! KeyRoles(meta: .key4, file: .key1)
                self.bench.profile.tamperOffset = 14
            }
            enablesRandomID = kind == .derivedEnablingRandomID || kind == .everyOption
            tag = SoftwareTag(chip: kind == .everyOption ? .tagTamper : .standard).with {
                $0.hasRandomID = kind == .storedWithRandomID
                if kind == .lrp { $0.cipher = .lrp }
                if kind == .leftAtVersionOne { $0.set(.factory, version: 1) }
            }
            if kind == .stored || kind == .storedWithRandomID { order.keys = CardKeys { _ in .random() } }

        }

        /// False if the tear came before the job's end. No run may ever try a wrong key.
        @discardableResult
        func run(_ job: Job, tear: Tear? = nil, _ note: Comment) async throws -> Bool {
            let wire = Wire(tag, tear: tear)
            defer {
                #expect(wire.failedAuthentications == 0, note)
                #expect(wire.refusedKeyChanges == 0, note)
            }
            do {
                _ =
                    try await job == .program
                    ? bench.program(wire, order: order, randomID: enablesRandomID) {
                        ($0.enablesLRP, $0.enablesTamperDetection) = (kind == .enablingLRP, kind == .everyOption)
                        if kind == .everyOption { ($0.options.fileData, $0.options.readLimit) = ([7], 20) }
                    } : bench.wipe(wire)
                return true
            } catch let error as NTAGError where tear != nil && error.code == .cardLost {
                return false
            }
        }

        func finish(_ job: Job, _ note: Comment) async throws {
            try await run(job, note)
            if job == .program {
                try await bench.expectProgrammed(tag, note)
                #expect(tag.memory.hasRandomID || !enablesRandomID, note)
                #expect(tag.memory.cipher == .lrp || kind != .enablingLRP, note)
                guard kind == .everyOption else { return }
                let tap = try await bench.profile.checker(registry: bench.registry).check([tag.tap()]).first?.tap
                #expect(tap?.fileData?.first == 7, note)
                #expect(tap?.tamper == "CC", note)
            } else {
                #expect(tag.isBlank, note)
                #expect(try bench.registry.card(tag.uid)?.state ?? .wiped == .wiped, note)
            }
        }
    }

    @Test(arguments: Kind.allCases, Job.allCases)
    func everyTearIsRecovered(kind: Kind, torn: Job) async throws {
        var count = 0
        for tear in Tear.all(upTo: 100) {
            let bench = try Bench()
            for next in Job.allCases {
                let (scene, note) = (Scene(kind, on: bench), Comment("\(torn) torn \(tear), then \(next)"))
                if torn == .wipe { try await scene.run(.program, note) }
                if try await scene.run(torn, tear: tear, note) {
                    #expect(count >= 2 * 2 * 16)
                    return
                }
                try await scene.finish(next, note)
                count += 1
            }
        }
        Issue.record("the job never came to its end")
    }

    /// Switching turns the mirror off, which under Random ID is all that names a card with stored keys.
    @Test(arguments: [Kind.derived, .storedWithRandomID], Job.allCases)
    func aCardInUseSurvivesATornSwitchToLRP(kind: Kind, next: Job) async throws {
        let bench = try Bench()
        for index in 0..<100 {
            let (scene, note) = (Scene(kind, on: bench), Comment("APDU \(index)"))
            try await scene.run(.program, note)
            let (spent, wire) = (
                try await scene.tag.tap(), Wire(scene.tag, tear: Tear(index: index, takesEffect: true))
            )
            #expect(try bench.status(spent) == .valid)
            let outcome = try? await bench.program(wire) { $0.enablesLRP = true }
            try await scene.finish(next, note)
            #expect(try bench.status(spent) != .valid, note)
            #expect(wire.failedAuthentications == 0, note)
            if outcome != nil {
                #expect(index > 20)
                #expect(scene.tag.memory.cipher == .lrp)
                return
            }
        }
        Issue.record("the switch never came to its end")
    }

    @Test(arguments: [false, true])
    func aPlainRunFinishesATornCardWithItsDataAndItsLimit(isSwitchingToLRP: Bool) async throws {
        let bench = try Bench(template: "x:?p={picc}&e={mac_start}{enc}&c={mac}")
        let options = CardLayout.Options(fileData: [7], readLimit: 50)
        for writes in 1...3 {
            let tag = SoftwareTag()
            if isSwitchingToLRP { try await bench.program(Wire(tag)) { $0.options = options } }
            let wire = Wire(tag)
            wire.beforeEach = { [unowned wire] _ in if wire.writes.count == writes { throw Wire.Lifted() } }
            await expectError(.cardLost) {
                try await bench.program(wire) {
                    if isSwitchingToLRP { $0.enablesLRP = true } else { $0.options = options }
                }
            }
            try await bench.program(Wire(tag))
            let tap = try await bench.profile.checker(registry: bench.registry).check([tag.tap()]).first?.tap
            #expect(tap?.fileData?.first == 7)
            #expect(tag.memory[.ndef].settings.mirroring?.counter?.limit == 50)
        }
    }

    /// A tear before an APDU leaves the card as a tear after the last write did, so tearing at each write covers all pairs.
    @Test(arguments: [Kind.derived, .stored, .derivedEnablingRandomID, .storedWithRandomID], Job.allCases)
    func everyPairOfTearsIsRecovered(kind: Kind, first: Job) async throws {
        func run(_ scene: Scene, _ job: Job, writes: Int) async throws -> Bool {
            let wire = Wire(scene.tag)
            wire.beforeEach = { [unowned wire] in
                if $0.isWrite && wire.writes.count == writes { throw Wire.Lifted() }
                if $0.isWrite && wire.writes.count == writes - 1 {
                    wire.tear = Tear(index: wire.log.count + 1, takesEffect: false)
                }
            }
            defer {
                #expect(wire.failedAuthentications == 0)
                #expect(wire.refusedKeyChanges == 0)
            }
            return
                (try? await job == .program
                ? scene.bench.program(wire, order: scene.order, randomID: scene.enablesRandomID)
                : scene.bench.wipe(wire))
                != nil
        }
        var count = 0
        for firstWrites in 0...9 {
            for second in Job.allCases {
                let bench = try Bench()
                secondTears: for secondWrites in 0...20 {
                    for last in Job.allCases {
                        let note = Comment(
                            "\(first) torn after \(firstWrites) writes, \(second) after \(secondWrites), then \(last)")
                        let scene = Scene(kind, on: bench)
                        if first == .wipe { try await scene.run(.program, note) }
                        _ = try await run(scene, first, writes: firstWrites)
                        if try await run(scene, second, writes: secondWrites) { break secondTears }
                        try await scene.finish(last, note)
                        count += 1
                    }
                }
            }
        }
        #expect(count >= 100)
    }

    @Test(arguments: [0, 7, 254, 255, 301] as [UInt32], [false, true])
    func withoutItsRegistryAWipeFindsTheGenerationOffline(generation: UInt32, hasRandomID: Bool) async throws {
        var bench = try Bench()
        bench.profile.generation = generation
        let tag = SoftwareTag().with { $0.hasRandomID = hasRandomID }
        try await bench.program(Wire(tag))
        // The URL alone must do, as on a card that another tool gave these keys.
        tag.memory.set(tag.keys, version: 1)
        var lost = try bench.withRegistryLost()
        lost.profile.generation = generation > 255 ? 300 : 0
        let wire = Wire(tag)
        #expect(try await lost.wipe(wire).generation == generation)
        #expect(tag.isBlank)
        #expect(wire.failedAuthentications == 0)
        #expect(try await lost.program(Wire(tag)).generation == generation + 1)
    }

    @Test(arguments: Job.allCases, Job.allCases)
    func aTornCardOutlivesItsRegistry(torn: Job, next: Job) async throws {
        var bench = try Bench()
        bench.profile.generation = 5
        for index in 0..<50 {
            let (scene, note) = (Scene(.derivedEnablingRandomID, on: bench), Comment("APDU \(index)"))
            if torn == .wipe { try await scene.run(.program, note) }
            if try await scene.run(torn, tear: Tear(index: index, takesEffect: true), note) { return }
            var lost = try bench.withRegistryLost()
            lost.profile.generation = 0
            let wire = Wire(scene.tag)
            _ = try await next == .wipe ? lost.wipe(wire) : lost.program(wire)
            #expect(wire.failedAuthentications == 0, note)
            if next == .wipe {
                #expect(scene.tag.isBlank, note)
            } else {
                try await lost.expectProgrammed(scene.tag, note)
            }
        }
    }

    @Test func aRegistryFromAnOldBackupCatchesUpWithTheCard() async throws {
        let (bench, tag) = (try Bench(), SoftwareTag())
        let backup = try bench.withRegistryLost()
        try await backup.program(Wire(tag))
        try await bench.wipe(Wire(tag))
        try await bench.program(Wire(tag))
        let spent = try await tag.tap()
        #expect(try bench.status(spent) == .valid)
        let outcome = try await backup.program(Wire(tag))
        #expect(outcome.status == .alreadyProgrammed)
        #expect(outcome.generation == 1)
        #expect(try backup.status(spent) == .replayed)
        try await backup.expectProgrammed(tag)
    }
}
