import Foundation
import NTAG424PCSC
import Testing

@testable import NTAG424Emulator

/// A slot of the pcscd that scripts/with-virtual-reader starts.
struct VirtualReader {
    static let firstPort = ProcessInfo.processInfo.environment["NTAG424_TEST_VPCD"].flatMap { UInt16($0) }
    static let first = VirtualReader(index: 0)
    static let second = VirtualReader(index: 1)

    let index: UInt16

    var name: String { "Virtual PCD 00 0\(index)" }
    var option: String { "--reader=\(name)" }
    private var port: UInt16 { Self.firstPort! + index }

    func wait(forCard isPresent: Bool) async throws {
        try await eventually { try await Reader.slots().first { $0.name == name }?.hasCard == isPresent }
    }

    /// Keeps `ntag424 emulate` running for the length of the block.
    func emulating(_ file: String, _ body: () async throws -> Void) async throws {
        let card = try User().start(["emulate", file, "--vpcd", "127.0.0.1:\(port)"])
        var failure: (any Error)?
        do {
            try await wait(forCard: true)
            try await body()
        } catch {
            failure = error
        }
        #expect(await card.stop().status == 0)
        try await wait(forCard: false)
        if let failure { throw failure }
    }

    /// Lays a tag of this process on the reader for the length of the block, or until the wire tears.
    func laying<Value>(_ wire: Wire, _ body: () async throws -> Value) async throws -> Value {
        let card = try VirtualCard(host: "127.0.0.1", port: port)
        // A card that is lifted before it has answered writes to a closed socket.
        signal(SIGPIPE, SIG_IGN)
        nonisolated(unsafe) let wire = wire
        let serving = Task(executorPreference: OwnThreads()) {
            try? await card.serve(wire.tag, through: wire)
            card.hangUp()
        }
        let result: Result<Value, any Error>
        do {
            result = .success(try await body())
        } catch {
            result = .failure(error)
        }
        card.hangUp()
        await serving.value
        try await wait(forCard: false)
        return try result.get()
    }
}

/// Serving a card blocks, which the shared pool cannot afford.
private final class OwnThreads: TaskExecutor {
    func enqueue(_ job: consuming ExecutorJob) {
        let job = UnownedJob(job)
        Thread.detachNewThread { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
    }
}

extension TagField {
    /// Other tests can keep this process's threads for longer than a command may usually take.
    func withTagUnhurried<Value>(timeout: Duration = .seconds(300), _ body: (DNATag) async throws -> Value) async throws
        -> Value
    {
        try await ReaderSession.run(on: self, limits: .init(session: nil, command: .seconds(600))) {
            try await $0.withTag(timeout: timeout, body)
        }
    }
}
