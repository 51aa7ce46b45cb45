import Synchronization
import Testing

@testable import NTAG424Emulator
@testable import NTAG424TestSupport

/// A field that plays a script: each poll takes the next entry, and the last one stays.
private actor ScriptedField: TagField {
    nonisolated let name = SystemCrypto.randomBytes(8).hex
    private var polls: [[FieldTag]]
    private var refusals: [NTAGError.Code]
    private(set) var calls: [String] = []
    private(set) var mostAtOnce = 0
    private var inFlight = 0
    private var isHanging = true

    init(polls: [[FieldTag]] = [[FieldTag()]], refusals: [NTAGError.Code] = []) {
        (self.polls, self.refusals) = (polls, refusals)
    }

    func poll() async throws -> [FieldTag] {
        try await Task.sleep(for: .milliseconds(1))
        return polls.count > 1 ? polls.removeFirst() : polls[0]
    }

    func connect(to tag: FieldTag) async throws -> [UInt8]? {
        while tag.kind == "mute" && isHanging { try await Task.sleep(for: .milliseconds(1)) }
        calls.append("connect \(tag.index)")
        guard refusals.isEmpty else { throw NTAGError(refusals.removeFirst(), "refused", hint: "none") }
        return [UInt8(tag.index)]
    }

    /// Echoes. The command EE hangs until `release`, and DD unplugs the reader.
    func transmit(_ command: [UInt8]) async throws -> [UInt8] {
        inFlight += 1
        defer { inFlight -= 1 }
        mostAtOnce = max(mostAtOnce, inFlight)
        if command == [0xDD] { throw NTAGError(.noReader, "unplugged", hint: "none") }
        if command == [0xEE] { calls.append("hang") }
        repeat { try await Task.sleep(for: .milliseconds(1)) } while command == [0xEE] && isHanging
        return command
    }

    func release() { isHanging = false }
    func disconnect() { calls.append("disconnect") }
    func holdsLastTag() -> Bool { false }
    func end(failure: (any Error)?) { calls.append("end") }
}

private final class Seen: Sendable {
    let counters = Mutex<[Substring]>([])
}

@Suite(.timeLimit(.minutes(30))) struct ReaderSessionTests {
    private static let patient = ReaderSession.Limits(session: nil, command: .seconds(600), busy: .seconds(600))
    private static let memoryCard = FieldTag(isISO7816: false, kind: "a memory card")

    @Test func itPollsAgainAfterEachMissAndPicksTheISOTag() async throws {
        let field = ScriptedField(
            polls: [[], [Self.memoryCard], [Self.memoryCard], [Self.memoryCard, FieldTag(index: 1)]],
            refusals: [.cardLost, .readerBusy])
        let misses = Mutex(0)
        let countMiss: @Sendable (FieldTag) -> Void = { _ in misses.withLock { $0 += 1 } }
        let radioID = try await ReaderSession.run(on: field, limits: Self.patient, onMiss: countMiss) {
            try await $0.withCard { $1 }
        }
        #expect(radioID == [1])
        #expect(misses.withLock { $0 } == 1)
        #expect(await field.calls == ["connect 1", "connect 1", "connect 1", "disconnect", "end"])
    }

    @Test func waitingInVainSaysWhatWasThere() async throws {
        await expectError(.noCard) { try await ScriptedField(polls: [[]]).withTag(timeout: .zero) { _ in } }
        let other = await expectError(.unsupportedCard) {
            try await ScriptedField(polls: [[Self.memoryCard]]).withTag(timeout: .zero) { _ in }
        }
        #expect(other?.cardKind == "a memory card")
        await expectError(.readerBusy) {
            try await ReaderSession.run(
                on: ScriptedField(refusals: [.readerBusy]),
                limits: .init(session: nil, command: .seconds(600), busy: .zero)
            ) { try await $0.withTag { _ in } }
        }
    }

    @Test func commandsFromManyTasksGoOneAtATime() async throws {
        let field = ScriptedField()
        try await ReaderSession.run(on: field, limits: Self.patient) {
            try await $0.withCard { card, _ in
                try await withThrowingTaskGroup { group in
                    for number in 0..<UInt8(20) { group.addTask { try await card.transmit([number]) == [number] } }
                    for try await isOwnReply in group { #expect(isOwnReply) }
                }
            }
        }
        #expect(await field.mostAtOnce == 1)
    }

    @Test(arguments: [NTAGError.Code.sessionCancelled, .commandTimeout, .noReader])
    func eachEndInMidCommandHasItsOwnCodeAndSticks(code: NTAGError.Code) async throws {
        let field = ScriptedField()
        var limits = Self.patient
        if code == .commandTimeout { limits.command = .milliseconds(500) }
        try await ReaderSession.run(on: field, limits: limits) { session in
            let canceller = Task {
                guard code == .sessionCancelled else { return }
                try await eventually { await field.calls.contains("hang") }
                await session.cancel()
            }
            await expectError(code) {
                try await session.withCard { card, _ in try await card.transmit([code == .noReader ? 0xDD : 0xEE]) }
            }
            await expectError(code) { try await session.withTag { _ in } }
            try await canceller.value
        }
        // The reader stays taken for as long as a command hangs in it.
        if await field.calls.contains("hang") {
            await expectError(.readerBusy) { try await field.withTag(timeout: .zero) { _ in } }
        }
        await field.release()
        try await eventually { (try? await field.withTagUnhurried(timeout: .zero) { _ in }) != nil }
    }

    @Test func aConnectionThatHangsIsGivenUpAndLetGoLater() async throws {
        let field = ScriptedField(polls: [[FieldTag(kind: "mute")]])
        await expectError(.commandTimeout) {
            try await ReaderSession.run(on: field, limits: .init(session: nil, command: .milliseconds(20))) {
                try await $0.withTag { _ in }
            }
        }
        await field.release()
        try await eventually { await field.calls.contains("disconnect") }
    }

    @Test(arguments: [[], [FieldTag()]])
    func theTimeLimitEndsWaitingAndTalkingAlike(tags: [FieldTag]) async throws {
        let field = ScriptedField(polls: [tags])
        await expectError(.sessionTimeout) {
            try await ReaderSession.run(on: field, limits: .init(session: .milliseconds(50), command: .seconds(600))) {
                try await $0.withCard { card, _ in try await card.transmit([0xEE]) }
            }
        }
        await field.release()
    }

    @Test func cancellingTheTaskEndsTheWaitButNotACardInHand() async throws {
        let waiting = Task { try await ScriptedField(polls: [[]]).withTag(timeout: .seconds(600)) { _ in } }
        waiting.cancel()
        await expectError(.sessionCancelled) { try await waiting.value }
        let working = Task {
            try await ReaderSession.run(on: ScriptedField(), limits: Self.patient) {
                try await $0.withCard { card, _ in
                    withUnsafeCurrentTask { $0?.cancel() }
                    return try await card.transmit([1])
                }
            }
        }
        #expect(try await working.value == [1])
    }

    @Test func nothingOutlivesItsBlockAndNothingIsShared() async throws {
        let field = ScriptedField()
        let closed = try await ReaderSession.run(on: field, limits: Self.patient) { session in
            await expectError(.readerBusy) { try await field.withTag(timeout: .zero) { _ in } }
            let kept = try await session.withCard { card, _ in card }
            try await session.withTag { _ in
                await expectError(.cardLost) { try await kept.transmit([1]) }
                await expectError(.readerBusy) { try await session.withTag { _ in } }
            }
            return session
        }
        await expectError(.sessionClosed) { try await closed.withTag { _ in } }
    }

    @Test func watchingReadsATagOnceForEachStay() async throws {
        let (field, layout) = (SoftwareField(), try CardLayout(URLTemplate("x:?u={uid}&n={ctr}&c={mac}")))
        let seen = Seen()
        let tag = SoftwareTag()
        tag.memory.set(layout)
        await field.lay(tag)
        try await ReaderSession.run(on: field, limits: Self.patient) { session in
            let watcher = Task {
                try await session.watchTags { result in
                    let url = try #require(try result.get().message.url)
                    seen.counters.withLock { $0.append(url.split(separator: "&")[1]) }
                    return true
                }
            }
            for stay in 1...3 {
                try await eventually { seen.counters.withLock { $0.count } == stay }
                try await Task.sleep(for: .milliseconds(50))
                await field.lift()
                if stay < 3 { await field.layAgain() }
            }
            await session.cancel()
            try await watcher.value
        }
        #expect(seen.counters.withLock { $0 } == ["n=000001", "n=000002", "n=000003"])
    }
}
