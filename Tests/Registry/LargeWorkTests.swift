import NTAG424Emulator
import NTAG424IO
import NTAG424Manifest
import Testing

@testable import NTAG424Registry
@testable import NTAG424TestSupport

/// The shortcuts of large groups and large imports, which must change no verdict on any store.
extension Conformance {
    private func enrollingChecker() throws -> TapChecker {
        var profile = bench.profile
        profile.enrolls = true
        return profile.checker(registry: try store.open(address))
    }

    private func uid(_ number: Int) -> UID { UID(number: 0x04 << 48 | UInt64(number)) }

    /// Runs `meanwhile` when the last page has been drafted. It would wait in vain if the import held the cards.
    private func importing(_ text: String, meanwhile: () throws -> Void) throws {
        let (path, total) = (try bench.scratch.write("large", text), text.split(separator: "\n").count - 1)
        var (count, outcome): (Int, Result<Void, any Error>?) = (0, nil)
        _ = try bench.manifest().importCards(path: path) {
            count += $0.count
            if count == total { outcome = Result(catching: meanwhile) }
        }
        try #require(outcome).get()
    }

    private func sheet(_ numbers: Range<Int>, counter: Int) -> String {
        "uid,generation,counter,label\n" + numbers.map { "\(uid($0)),0,\(counter),No. \($0)\n" }.joined()
    }

    func aLargeGroupSeesWhatChangedAfterItsLookup() throws {
        let count = Registry.largeGroup
        let taps = try Bench.taps(cards: count, each: 3)
        let (first, second) = (try enrollingChecker(), try enrollingChecker())
        let early = try first.authenticate(Array(taps[..<count]))
        #expect(try second.check([taps[0], taps[1], taps[count + 1]]).allSatisfy { $0.status == .valid })
        #expect(
            try first.settle(early).all.map(\.status) == [.replayed, .replayed]
                + repeatElement(.valid, count: count - 2))

        let late = try first.authenticate(Array(taps[(2 * count)...]))
        try bench.registry.revoke(uid(5))
        _ = try bench.registry.setLabel("Six", of: uid(6))
        let verdicts = try first.settle(late).all
        #expect(verdicts.indices.filter { verdicts[$0].status != .valid } == [5])
        #expect(verdicts[6].label == "Six")
        #expect(verdicts.prefix(3).map(\.previousCounter) == [1, 2, 1])
        #expect(try bench.registry.card(uid(0))?.usage.taps == 2)
        #expect(try bench.registry.card(uid(0))?.usage.replays == 1)
    }

    func theTapThatEnrolledACardStaysSpentUnderItsOwnKey() throws {
        let (taps, checker) = (try Bench.taps(cards: 1, each: 9), try enrollingChecker())
        let tap = try #require(try checker.check([taps[7]]).first?.tap)
        let id = CounterID(uid: uid(0), keyID: tap.keyID)
        #expect(try bench.registry.store.counters(of: [uid(0)]).isEmpty)
        #expect(try bench.registry.card(uid(0))?.counter == 8)
        #expect(try bench.registry.card(uid(0))?.usage.lastTapAt != nil)

        try bench.registry.spendTaps(upTo: CounterReading(id, counter: 3))
        #expect(try bench.registry.highestSpent(id) == 8)
        checker.window = 8
        #expect(try checker.check([taps[7], taps[2], taps[4]]).map(\.status) == [.replayed, .replayed, .valid])

        let other = try #require(try checker.check([Bench.taps(cards: 2, each: 5)[9]]).first?.tap)
        try bench.importing("uid,generation\n\(uid(1)),1\n")
        try bench.importing("uid,generation\n\(uid(1)),2\n")
        #expect(try bench.registry.card(uid(1))?.counter == nil)
        #expect(try bench.registry.highestSpent(CounterID(uid: uid(1), keyID: other.keyID)) == 5)
    }

    func anImportKeepsTheCountersOfACardThatIsNotOnRecord() throws {
        let id = CounterID(uid: uid(0), keyID: try bench.profile.keys.keys(for: uid(0), generation: 0).keyID)
        try bench.registry.spendTaps(upTo: CounterReading(id, counter: 9))
        try bench.importing(sheet(0..<1, counter: 2))
        #expect(try bench.registry.card(uid(0))?.counter == 9)
    }

    func tapsGoOnDuringALargeImport() throws {
        let (taps, checker) = (try Bench.taps(cards: 3, each: 9), try enrollingChecker())
        #expect(try checker.check(Array(taps[..<6])).allSatisfy { $0.status == .valid })
        try importing(sheet(1..<3100, counter: 5)) { () throws in
            #expect(try checker.check([taps[6], taps[22], taps[8]]).allSatisfy { $0.status == .valid })
            #expect(try store.open(address).cardCount() == 3)
        }
        #expect(try bench.registry.cardCount() == 3100)
        #expect(try (0..<4).map { try bench.registry.card(uid($0))?.counter } == [3, 8, 5, 5])
        #expect(try bench.registry.card(uid(1))?.usage.taps == 3)
        #expect(try checker.check([taps[22], taps[14], taps[17]]).map(\.status) == [.replayed, .replayed, .valid])
        #expect(try bench.registry.events(of: uid(3099)).map(\.kind) == [.imported])
    }

    func aLargeImportThatIsOvertakenLeavesNothing() throws {
        let (taps, checker) = (try Bench.taps(cards: 2, each: 1), try enrollingChecker())
        _ = try checker.check([taps[0]])
        let changes: [() throws -> Void] = [
            { try store.open(address).revoke(uid(0)) }, { _ = try checker.check([taps[1]]) },
        ]
        for change in changes {
            let error = #expect(throws: NTAGError.self) {
                try importing(sheet(0..<3100, counter: 5), meanwhile: change)
            }
            #expect(error?.code == .wrongState)
            #expect(try bench.registry.card(uid(0))?.state == .revoked)
            #expect(try bench.registry.card(uid(2)) == nil)
        }
        #expect(throws: NTAGError.self) { try bench.importing(sheet(0..<4100, counter: 5) + "no UID,0,0,\n") }
        #expect(try bench.registry.cardCount() == 2)
        try bench.importing(sheet(0..<3100, counter: 5))
        #expect(try bench.registry.cardCount() == 3100)
    }

    func aLargeImportGivesWhatItsPartsGive() throws {
        var parts = try Bench(store)
        parts.profile = bench.profile
        let earlier = Fleet(.withID, 0..<2)
        // The last card takes the id of one that is on record, which then needs a trial key.
        let twin = Fleet(.withID, 9000..<9001).csv.replacing("card9000", with: "card1")
        let lists = [
            Fleet(.withID, 2..<2000).csv, Fleet(.withID, 2000..<3100).csv, Fleet(.withoutID, 4000..<4003).csv, twin,
        ]
        for target in [bench, parts] { try target.importing(earlier.csv) }
        for list in lists { try parts.importing(list) }
        try bench.importing(lists[0] + lists.dropFirst().map { $0.drop { $0 != "\n" }.dropFirst() }.joined())

        let tables: [String] = ["SELECT id, uid FROM @url_ids", "SELECT trial_key, uid FROM @issues"]
        for table in tables + ["SELECT name, 0 FROM @trial_keys"] {
            let rows = try [bench, parts].map {
                try $0.registry.store.sql.rows(table, []) { "\($0.blob(0)?.hex ?? "") \($0.integer(1) ?? -1)" }.sorted()
            }
            #expect(rows[0] == rows[1], "\(table)")
        }
        let urls = [earlier.tap(1), Fleet(.withID, 0..<1).tap(3099), Fleet(.withoutID, 0..<1).tap(4002)]
        #expect(try urls.map(bench.status) == [.valid, .valid, .valid])
    }
}

@Suite(.timeLimit(.minutes(30))) struct SlowDerivationTests {
    @Test func aMadeUpUIDCostsNoDerivationUnlessItCouldEnroll() async throws {
        var bench = try Bench(template: "https://a.example/?u={uid}&n={ctr}&c={mac}", scheme: .sdmBackendLegacy)
        let tag = SoftwareTag()
        try await bench.program(Wire(tag))
        let source = WatchedKeys(in: &bench.profile.keys)
        let genuine = try await tag.tap()
        let urls = [
            genuine.replacing(tag.uid.description, with: "04112233445566"), genuine.dropLast(4) + "0000", genuine,
        ]
        let verifier = TapVerifier(bench.profile.current)
        let verdicts = try TapChecker(verifier: verifier, registry: bench.registry).check(urls)
        #expect(verdicts.map(\.status) == [.invalid, .invalid, .valid])
        #expect(verdicts[0].reason?.contains("not in the registry") == true)
        #expect(source.derivations == 0)
        _ = try TapChecker(verifier: verifier, registry: bench.registry, enroll: true).check([urls[0]])
        #expect(source.derivations == 1)
    }
}
