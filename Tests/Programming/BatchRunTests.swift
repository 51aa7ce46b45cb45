import NTAG424
import NTAG424Emulator
import Testing

@testable import NTAG424TestSupport

@Suite(.timeLimit(.minutes(30))) struct BatchRunTests {
    private struct PrinterJam: Error {}

    @Test(arguments: [PrinterJam(), CancellationError()] as [any Error])
    func aWorkersOwnErrorEndsTheRun(error: any Error) async throws {
        let (fields, heard) = ([SoftwareField(), SoftwareField()], Lines())
        await fields[0].lay(SoftwareTag())
        let batch = BatchRun(goal: nil, patience: nil) { result, _, _ in
            if case .failure(let failure) = result { heard.add("\(failure.code.name) \(failure.message)") }
        }
        await batch.run(on: fields, limits: .init(session: nil, command: .seconds(600))) {
            BatchRun.Worker { _ in throw error }
        }
        #expect(heard.all == ["worker_failed \(error)"])
        #expect(await batch.counts.failed == 1)
    }

    @Test func aCardIsLetGoBeforeItIsReported() async throws {
        let (scratch, seen) = (Scratch(), Lines())
        let path = scratch["card"]
        // The file of a software tag is locked for as long as its card is connected.
        let run = BatchRun(goal: 1, patience: nil) { _, _, _ in
            seen.add((try? StoredTag(path: path)) == nil ? "held" : "free")
        }
        await run.run(on: [StoredField(path: path)]) {
            BatchRun.Worker { _ in throw NTAGError(.usage, "enough", hint: "stop") }
        }
        #expect(seen.all == ["free"])
    }
}
