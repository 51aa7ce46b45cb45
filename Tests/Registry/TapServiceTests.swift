import Dispatch
import Foundation
import NTAG424Emulator
import NTAG424IO
import NTAG424Jobs
import NTAG424Service
import Testing

@testable import NTAG424
@testable import NTAG424Registry
@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct TapServiceTests {
    private let scratch = Scratch()

    /// No deadline ends a call unless the test sets one.
    private func service(_ adjust: (inout TapService.Options) -> Void = { _ in }) throws -> TapService {
        var options = TapService.Options()
        options.deadline = .seconds(1800)
        adjust(&options)
        return TapService(
            template: nil, keys: Keyring(try KeyDerivation(master: Bench.master)),
            registry: try .sqlite(at: scratch["db"]), enroll: true, options: options)
    }

    /// Keeps the service's thread busy until the result is signalled.
    private func occupy(_ service: TapService) async throws -> DispatchSemaphore {
        let (release, lines) = (DispatchSemaphore(value: 0), Lines())
        Task {
            try await service.worker.answer(
                TapRequest { _, _ in
                    lines.add("begun")
                    release.wait()
                })
        }
        try await eventually { !lines.all.isEmpty }
        return release
    }

    @Test func racingTasksAcceptEachTapOnce() async throws {
        let (service, taps) = (try service(), try Bench.taps(cards: 200, each: 1))
        let verdicts = try await withThrowingTaskGroup(of: (String, Verdict).self) { tasks in
            for url in taps + taps + taps { tasks.addTask { (url, try await service.check(url)) } }
            return try await tasks.reduce(into: []) { $0.append($1) }
        }
        #expect(verdicts.filter { $0.1.status == .valid }.map(\.0).sorted() == taps.sorted())
        #expect(verdicts.count { $0.1.status == .replayed } == 400)
        #expect(verdicts.allSatisfy { taps[Int(($1.uid?.number ?? 0) & 0xFFFF)] == $0 })
    }

    @Test func callsThatWaitTogetherShareOneRound() throws {
        let (service, lines) = (try service(), Lines())
        for url in try Bench.taps(cards: 50, each: 1) {
            service.worker.queue.add(
                TapRequest(urls: [url]), completion: { lines.add("\((try? $0.get())?.map(\.status) ?? [])") })
        }
        #expect(service.worker.queue.runRound() == 50)
        #expect(Set(lines.all) == ["\([TapStatus.valid])"])
    }

    @Test func aTapOvertakesALongListThatIsStillWholeAndInOrder() throws {
        let (service, lines, taps) = (try service(), Lines(), try Bench.taps(cards: 100, each: 1))
        for (name, urls) in [("list", taps + ["x", taps[0]]), ("tap", [taps[99]])] {
            service.worker.queue.add(
                TapRequest(urls: urls),
                completion: { answer in
                    lines.add("\(name) \((try? answer.get())?.suffix(4).map(\.status.rawValue) ?? [])")
                })
        }
        while service.worker.queue.count > 0 { service.worker.queue.runRound() }
        #expect(lines.all == [#"tap ["valid"]"#, #"list ["valid", "replayed", "malformed", "replayed"]"#])
    }

    @Test func aCallThatIsCancelledInTheQueueSpendsNothing() async throws {
        let (service, url) = (try service(), try Bench.taps(cards: 1, each: 1)[0])
        let release = try await occupy(service)
        let call = Task { try await service.check(url) }
        try await eventually { service.worker.queue.count == 1 }
        call.cancel()
        await expectError(.cancelled) { try await call.value }
        let early = Task {
            withUnsafeCurrentTask { $0?.cancel() }
            return try await service.check(url)
        }
        await expectError(.cancelled) { try await early.value }
        release.signal()
        #expect(try await service.check(url).status == .valid)
    }

    @Test func aCallThatIsCancelledUnderWayGetsItsVerdict() async throws {
        let (service, url) = (try service(), try Bench.taps(cards: 1, each: 1)[0])
        let (release, lines) = (DispatchSemaphore(value: 0), Lines())
        let call = Task {
            try await service.worker.answer(
                TapRequest(urls: [url]) { checker, group, checkIsWanted in
                    lines.add("begun")
                    release.wait()
                    return try checker.settle(group) { _ in try checkIsWanted() }.all
                })
        }
        try await eventually { !lines.all.isEmpty }
        call.cancel()
        release.signal()
        #expect(try await call.value.map(\.status) == [.valid])
    }

    @Test func aFullQueueRefusesAndRecovers() async throws {
        let (service, taps) = (try service { $0.queueLimit = 2 }, try Bench.taps(cards: 3, each: 1))
        let release = try await occupy(service)
        let calls = taps[..<2].map { url in Task { try await service.check(url) } }
        try await eventually { service.worker.queue.count == 2 }
        await expectError(.overloaded) { try await service.check(taps[2]) }
        release.signal()
        for call in calls { #expect(try await call.value.status == .valid) }
        #expect(try await service.check(taps[2]).status == .valid)
    }

    @Test func aCallPastItsDeadlineSpendsAndChangesNothing() async throws {
        let (hurried, url) = (try service { $0.deadline = .milliseconds(100) }, try Bench.taps(cards: 1, each: 2)[1])
        let (holder, release, lines) = (try service(), DispatchSemaphore(value: 0), Lines())
        let uid = try #require(try await holder.check(Bench.taps(cards: 1, each: 1)[0]).uid)
        let hold = Task {
            try await holder.worker.answer(
                TapRequest { checker, _ in
                    try checker.registry?.store.transaction(cards: [], locks: []) {
                        lines.add("locked")
                        release.wait()
                    }
                })
        }
        try await eventually { !lines.all.isEmpty }
        await expectError(.registryUnavailable) { try await hurried.revoke(uid) }
        await expectError(.registryUnavailable) { try await hurried.check(url) }
        release.signal()
        _ = try await hold.value
        try await eventually { hurried.worker.queue.stall == .zero }
        #expect(try await holder.check(url).status == .valid)
    }

    @Test func itPreviewsAndChangesCards() async throws {
        let (service, taps) = (try service(), try Bench.taps(cards: 1, each: 3))
        let uid = try #require(try await service.preview(taps[0]).uid)
        #expect(try await service.card(uid) == nil)
        await expectError(.unknownCard) { try await service.revoke(uid) }
        #expect(try await service.check(taps[0]).status == .valid)
        #expect(try await service.revoke(uid).state == .revoked)
        #expect(try await service.check(taps[1]).status == .inactive)
        #expect(try await service.restore(uid).state == .active)
        #expect(try await service.check(Array(taps[1...])).map(\.status) == [.replayed, .valid])
    }

    @Test func aProfileVerifiesAReissuedCardInItsSavedRegistry() async throws {
        let user = User()
        try await user.run("init", "--url", Bench.base, "--enroll", "--db", user.scratch["elsewhere"])
        for step in ["program", "wipe", "program"] { try await user.run(step, user.card()) }
        let directory = ProfileDirectory(path: user.scratch["dir"])
        var options = TapService.Options()
        options.deadline = .seconds(1800)
        let verdict = try await TapService(profile: directory, options: options).check(await user.tap())
        #expect(verdict.status == .valid)
        #expect(verdict.tap?.generation == 1)

        try FileManager.default.moveItem(atPath: user.scratch["elsewhere"], toPath: user.scratch["moved"])
        let error = await expectError(.registryUnavailable) { try TapService(profile: directory) }
        #expect(error?.hint.contains("--") == false)
        await expectError(.registryUnavailable) {
            try TapService(profile: directory, registry: user.scratch["elsewhere"])
        }
        #expect(!Files.exists(user.scratch["elsewhere"]))
    }

    private func json(_ value: some Encodable) throws -> JSON { try JSON(parsing: Array(JSONEncoder().encode(value))) }

    @Test(arguments: [true, false])
    func verdictsAreCodedAsTheCommandPrintsThem(hasRegistry: Bool) async throws {
        let bench = try Bench(template: "https://a.example/?p={picc}&{mac_start}e={enc}&c={mac}")
        let tag = SoftwareTag()
        try await bench.program(Wire(tag), order: CardOrder(label: "Tea \"1\""))
        let url = try await tag.tap()
        let checker = bench.profile.checker(registry: hasRegistry ? bench.registry : nil)
        for verdict in try checker.check([url, url, String(url.dropLast(4)) + "0000", "x"]) {
            var text = VerdictText(.json)
            let line = text.lines([verdict], numbers: [1])
            let printed = JSON.object(try JSON(parsing: line).members.filter { $0.name != "line" })
            let decoded = try JSONDecoder().decode(Verdict.self, from: Data(line))
            #expect(try json(verdict) == printed)
            #expect(try json(decoded) == printed)
            #expect(decoded.uid == verdict.uid)
            if let tap = decoded.tap { await expectError(.usage) { try bench.registry.accept(tap) } }
        }
        let card = try #require(try bench.registry.card(tag.uid))
        let printed = try JSON(parsing: Array(card.json.text.utf8))
        #expect(try json(card) == printed)
        #expect(try json(JSONDecoder().decode(CardRecord.self, from: Data(card.json.text.utf8))) == printed)
    }

    @Test(arguments: [
        #"{"status":"valid","replay_checked":true}"#, #"{"status":"fine","replay_checked":true}"#,
        #"{"status":"valid","replay_checked":true,"uid":"04","counter":1}"#,
    ])
    func aDamagedVerdictIsNotDecoded(text: String) {
        #expect(throws: DecodingError.self) { try JSONDecoder().decode(Verdict.self, from: Data(text.utf8)) }
    }
}
