import NTAG424
import NTAG424Emulator
import NTAG424IO
import Testing

@testable import NTAG424Registry
@testable import NTAG424TestSupport

extension Conformance {
    func tapsAreCountedAndLeaveNoEvent() async throws {
        let (bench, tag, start) = (try Bench(store), SoftwareTag(), Timestamp.now)
        try await bench.program(Wire(tag))
        let issued = try #require(try bench.registry.card(tag.uid))
        #expect(issued.usage == TapUsage())
        #expect((start...Timestamp.now).contains(try #require(issued.issuedAt)))

        let checker = bench.profile.checker(registry: bench.registry)
        let urls = [try await tag.tap(), try await tag.tap()]
        for group in [[urls[0], urls[0]], [urls[1]], [urls[0], urls[1], "x"]] { _ = try checker.check(group) }
        let used = try #require(try bench.registry.card(tag.uid)).usage
        #expect([used.taps, used.replays] == [2, 3])
        #expect((issued.issuedAt!...Timestamp.now).contains(try #require(used.lastTapAt)))
        #expect(try bench.registry.events(of: tag.uid).count == 1)

        try bench.registry.revoke(tag.uid)
        #expect(try bench.status(await tag.tap()) == .inactive)
        try await bench.wipe(Wire(tag))
        try await bench.program(Wire(tag))
        #expect(try bench.registry.card(tag.uid)?.usage == used)
    }

    func labelsFindCardsAndStayInTheHistory() async throws {
        let (bench, first, second) = (try Bench(store), SoftwareTag(), SoftwareTag())
        let (registry, long) = (bench.registry, String(repeating: "é👍", count: 60) + SystemCrypto.randomBytes(3000).hex)
        try await bench.program(Wire(first), order: CardOrder(label: "Ann"))
        #expect(
            try await bench.program(Wire(second), order: CardOrder(label: "Ann")).warnings.joined().contains(
                "\(first.uid)"))
        let shared = await expectError(.ambiguousCard) { try registry.resolve(["Ann"]) }
        for tag in [first, second] { #expect(shared?.message.contains("\(tag.uid) (active)") == true) }

        _ = try registry.setLabel(long + "1", of: first.uid)
        _ = try registry.setLabel(long + "2", of: second.uid)
        #expect(try registry.resolve([long + "2", "\(first.uid)".lowercased()]) == [second.uid, first.uid])
        try await bench.wipe(Wire(first))
        try await bench.program(Wire(first), order: CardOrder(label: "04AABBCCDDEEFF"))
        #expect(try registry.resolve(["04AABBCCDDEEFF"]) == [first.uid])
        await expectError(.unknownCard) { try registry.resolve([long + "1"]) }
        #expect(try registry.resolve([long + "1"], includingFormer: true) == [first.uid])
        #expect(try registry.events(of: first.uid).map(\.label) == ["Ann", long + "1", long + "1", "04AABBCCDDEEFF"])
        #expect(
            await expectError(.unknownCard) { try registry.resolve([User.master]) }?.message.contains(User.master)
                == false)
    }

    func manyCardsAreRevokedAllOrNone() async throws {
        let bench = try Bench(store)
        let (registry, fleet) = (bench.registry, Fleet(.withID, 0..<2500))
        try bench.importing(fleet.csv)
        let (uids, stranger) = (fleet.numbers.map(fleet.uid), fleet.uid(9999))
        await expectError(.unknownCard) { try registry.revoke(uids + [stranger]) }
        #expect(try bench.status(fleet.tap(0)) == .valid)

        registry.reason = "stolen"
        #expect(try registry.revoke(uids + uids.prefix(1)).map(\.uid) == uids)
        _ = try registry.revoke(uids)
        #expect(try bench.status(fleet.tap(2499)) == .inactive)
        var events: [CardEvent] = []
        try registry.forEachPageOfEvents(since: 0) { events += $0 }
        #expect(events.map(\.uid) == uids + uids)
        #expect(events.suffix(2500).allSatisfy { $0.kind == .revoked && $0.reason == "stolen" })
    }

    func eachReaderAndEachLiftedCardKeepsItsNumber() async throws {
        let bench = try Bench(store)
        let queue = RowQueue(try NumberPattern("No. {n:3}"), registry: bench.registry)
        let next = { try queue.take(for: nil, on: $0)?.label }
        #expect(try ["left", "right", "left"].map(next) == ["No. 001", "No. 002", "No. 001"])
        let (first, torn) = (SoftwareTag(), SoftwareTag())
        #expect(try await bench.numbering(Wire(SoftwareTag()), on: "right") == "No. 002")
        #expect(try await bench.numbering(Wire(SoftwareTag())) == "No. 003")
        let error = await expectError(.cardLost) {
            try await bench.numbering(Wire(torn, tear: Tear(index: 14, takesEffect: true)), on: "left")
        }
        #expect(error?.label == "No. 001")
        #expect(try next("left") == "No. 004")
        #expect(try await bench.numbering(Wire(torn), on: "left") == "No. 001")
        #expect(try await bench.numbering(Wire(first), on: "left") == "No. 004")

        #expect(try next("right") == "No. 005")
        try queue.endReservations(of: "right")
        try await bench.wipe(Wire(first))
        #expect(try await bench.numbering(Wire(first)) == "No. 005")
        #expect(try await bench.numbering(Wire(SoftwareTag())) == "No. 006")
        #expect(try bench.registry.sql.select(from: Claim.table).isEmpty)
    }

    func aCopyHasEveryRow() async throws {
        var bench = try Bench(store, template: "https://a.example/t?p={picc}&e={mac_start}{enc}&c={mac}").adding(
            "gifts")
        bench.profile.enrolls = true
        let (moved, torn) = (SoftwareTag(), SoftwareTag())
        _ = try bench.registry.adopt(bench.profile)
        try await bench.program(Wire(moved), order: CardOrder(keys: cardKeys(1), label: "Ann")) {
            $0.options.fileData = [7]
        }
        #expect(try bench.status(await moved.tap()) == .valid)
        await expectError(.cardLost) { try await bench.reissue(Wire(moved, tear: Tear(index: 24, takesEffect: true))) }
        await expectError(.cardLost) { try await bench.numbering(Wire(torn, tear: Tear(index: 14, takesEffect: true))) }
        let renewed = SoftwareTag()
        try await bench.program(Wire(renewed))
        #expect(try bench.status(await renewed.tap()) == .valid)
        try await bench.wipe(Wire(renewed))
        try await bench.program(Wire(renewed))
        let fleets = [Fleet(.withID, 0..<1100), Fleet(.withoutID, 2000..<3100)]
        for fleet in fleets { try bench.importing(fleet.csv) }
        try bench.registry.setRetired(true, keyset: "default")
        try bench.registry.addReply([1], about: nil, to: [2], under: bench.profile)
        var job = JobCheckpoint(name: "monday", identity: [3])
        try bench.registry.commit(&job)
        // With SQLite, these last commits are still in the log of counters.
        for counter: UInt32 in [5, 9, 9] { _ = try bench.status(fleets[0].tap(7, counter: counter)) }

        for other in Set([.sqlite, store]) {
            var copy = try Bench(other)
            copy.profile = bench.profile
            #expect(try copy.registry.merge(from: bench.registry).cardCount == 2203)
            for _ in 0..<2 {
                let differences = try Array(copy.registry.dump().difference(from: bench.registry.dump()).prefix(4))
                #expect(differences == [])
                _ = try copy.registry.merge(from: bench.registry)
            }
            #expect(try [9, 10].map { try copy.status(fleets[0].tap(7, counter: $0)) } == [.replayed, .valid])
            #expect(try copy.status(fleets[1].tap(3099)) == .valid)
        }
    }

    func mergingRevivesNothingAndUndoesNoLaterChange() async throws {
        let (live, backup, fleet) = (try Bench(store), try Bench(), Fleet(.withID, 0..<6))
        try live.importing(fleet.csv)
        for number in [0, 1] { try live.registry.revoke(fleet.uid(number)) }
        _ = try backup.registry.merge(from: live.registry)
        try await Task.sleep(for: .milliseconds(3))
        try live.registry.restore(fleet.uid(1))
        try live.registry.revoke(fleet.uid(2))
        try backup.registry.revoke(fleet.uid(3))
        _ = try live.registry.setLabel("new", of: fleet.uid(4))
        _ = try backup.registry.setLabel("old", of: fleet.uid(5))
        #expect(try live.status(fleet.tap(4, counter: 8)) == .valid)
        #expect(try backup.status(fleet.tap(5, counter: 8)) == .valid)
        let tag = SoftwareTag()
        try await backup.program(Wire(SoftwareTag(uid: tag.uid)), order: CardOrder(keys: cardKeys(1)))
        try await live.program(Wire(tag))

        #expect(try live.registry.merge(from: backup.registry).conflicts == [tag.uid])
        #expect(
            try fleet.numbers.map { try live.status(fleet.tap($0, counter: 8)) } == [
                .inactive, .valid, .inactive, .inactive, .replayed, .replayed,
            ])
        #expect(try [4, 5].map { try live.registry.card(fleet.uid($0))?.label } == ["new", "old"])
        #expect(try live.registry.events(of: fleet.uid(3)).map(\.kind) == [.imported, .revoked])
        try await live.expectProgrammed(tag)
    }
}
