import NTAG424
import Testing

@testable import NTAG424TestSupport

/// A service tries every stored meta key, and forgeries hold up only the cards that need such trials.
@Suite(.timeLimit(.minutes(30))) struct TrialTurnTests {
    private let bench: Bench
    private let answers = Lines()
    private let named = Fleet(.withID, 10_000..<10_002)

    init() throws { bench = try Bench() }

    private func queue(for fleet: Fleet, _ adjust: (inout TapService.Options) -> Void = { _ in }) throws -> RequestQueue
    {
        try bench.importing(fleet.csv)
        try bench.importing(named.csv)
        var options = TapService.Options()
        options.deadline = .seconds(1800)
        adjust(&options)
        return RequestQueue(owning: bench.profile.checker(registry: bench.registry), options: options)
    }

    private func add(_ name: String, _ request: TapRequest, to queue: RequestQueue) {
        queue.add(
            request,
            completion: { [answers] answer in
                switch answer {
                case .success(let verdicts):
                    answers.add("\(name) \(verdicts.map(\.status.rawValue).joined(separator: " "))")
                case .failure(let error): answers.add("\(name) \(error.code.name)")
                }
            })
    }

    @Test func everyKeyIsTriedForShortAndLongRequests() throws {
        let fleet = Fleet(.withoutID, 0..<4200)
        let queue = try queue(for: fleet)
        add("last", TapRequest(urls: [fleet.tap(4199), fleet.tap(5000), "junk", named.tap(10_000)]), to: queue)
        add("list", TapRequest(urls: (4180..<4199).map { fleet.tap($0) } + [fleet.tap(4180)]), to: queue)
        add("preview", TapRequest(previewing: [fleet.tap(4100)]), to: queue)
        while queue.count > 0 { queue.runRound() }
        let list = "list " + String(repeating: "valid ", count: 19) + "replayed"
        #expect(answers.all.sorted() == ["last valid invalid malformed valid", list, "preview valid"])
    }

    @Test func aFloodLeavesRoomAndTimeForCardsThatNeedNoTrial() throws {
        let fleet = Fleet(.withoutID, 0..<1500)
        let queue = try queue(for: fleet) { $0.queueLimit = 400 }
        for number in 0..<399 { add("forged", TapRequest(urls: [fleet.tap(2000 + number)]), to: queue) }
        add("first", TapRequest(urls: [named.tap(10_000)]), to: queue)
        queue.runRound()
        #expect(answers.all == ["first valid"] + Array(repeating: "forged overloaded", count: 199))
        add("second", TapRequest(urls: [named.tap(10_001)]), to: queue)
        add("preview", TapRequest(previewing: [named.tap(10_000)]), to: queue)
        queue.runRound()
        #expect(answers.all.dropFirst(200) == ["second valid", "preview replayed"])
        while queue.count > 0 { queue.runRound() }
        #expect(answers.all.count { $0 == "forged invalid" } == 200)
    }

    @Test func aLimitHoldsAcrossTurns() throws {
        let fleet = Fleet(.withoutID, 0..<700)
        let queue = try queue(for: fleet) { $0.trialLimit = 600 }
        for number in 450..<700 { add("tap", TapRequest(urls: [fleet.tap(number)]), to: queue) }
        while queue.count > 0 { queue.runRound() }
        #expect(
            answers.all.sorted() == Array(repeating: "tap invalid", count: 100)
                + Array(repeating: "tap valid", count: 150))
    }
}
