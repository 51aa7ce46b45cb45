import Testing

@testable import NTAG424Emulator
@testable import NTAG424SQLite
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct CounterLogTests {
    /// Runs of small commits fill the log; other connections, large groups, rollbacks and plain reads cut in.
    @Test(arguments: 1...4 as ClosedRange<UInt64>)
    func connectionsThatTakeTurnsAgreeWithAPlainTable(seed: UInt64) throws {
        var (bench, random) = (try Bench(), Seeded(state: seed))
        bench.profile.enrolls = true
        let cards = CounterTable.largestLoggedGroup + 6
        let taps = try Bench.taps(cards: cards, each: 12)
        let registries = [bench.registry, try Registry.sqlite(at: bench.scratch["registry"])]
        let checkers = registries.map(bench.profile.checker)
        var (highest, revoked, turn) = ([Int: Int](), Set<Int>(), 0)
        for step in 0..<400 {
            if Int.random(in: 0..<8, using: &random) == 0 { turn = 1 - turn }
            let (card, round) = (Int.random(in: 0..<20, using: &random), step / 40)
            let uid = UID(number: 0x04 << 48 | UInt64(card))
            let chosen = (step % 97 == 96 ? Array(0..<cards) : [card, (card + 7) % 20]).map {
                (card: $0, counter: round + Int.random(in: 1...3, using: &random))
            }
            let urls = chosen.map { taps[($0.counter - 1) * cards + $0.card] }
            switch Int.random(in: 0..<20, using: &random) {
            case 0:
                #expect(throws: NTAGError.self) {
                    try checkers[turn].settle(checkers[turn].authenticate(urls)) { _ in
                        throw NTAGError(.outputFailed, "", hint: "")
                    }
                }
            case 1:
                #expect(try registries.randomElement(using: &random)?.card(uid)?.counter.map(Int.init) == highest[card])
            case 2 where highest[card] != nil:
                let registry = try #require(registries.randomElement(using: &random))
                if revoked.remove(card) == nil { revoked.insert(card) }
                _ = try revoked.contains(card) ? registry.revoke(uid) : registry.restore(uid)
            default:
                let expected: [TapStatus] = chosen.map { card, counter in
                    defer { highest[card] = max(counter, highest[card] ?? 0) }
                    guard !revoked.contains(card) else { return .inactive }
                    return counter > highest[card] ?? 0 ? .valid : .replayed
                }
                #expect(try checkers[turn].check(urls).map(\.status) == expected, "step \(step)")
            }
        }
    }

    @Test func theLogIsUsedAndStaysBounded() throws {
        var bench = try Bench()
        bench.profile.enrolls = true
        let checker = bench.profile.checker(registry: bench.registry)
        let taps = try Bench.taps(cards: 1000, each: CounterTable.logLimit / 1000 + 4)
        let database = try SQLiteDatabase(path: bench.scratch["registry"], patience: .seconds(60))
        let lengths = try stride(from: 0, to: taps.count, by: 1000).flatMap { start in
            #expect(try checker.check(Array(taps[start..<start + 1000])).allSatisfy { $0.status == .valid })
            return try database.numbers("SELECT count(*) FROM counter_log", count: 1)
        }
        #expect(lengths.max() == 33)
        #expect(lengths.last == 2)
        #expect(try checker.check(taps.suffix(2000)).allSatisfy { $0.status == .replayed })
    }
}
