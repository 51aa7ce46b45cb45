import NTAG424IO
import NTAG424Service

/// For scripts/bench: prints how many taps a second 64 tasks get through one `TapService`.
@main
struct ServiceBenchmark {
    private static let taskCount: Int = 64

    private let service: TapService
    /// The tasks take a file's URLs in order, as a server's clients would send them.
    private let input: Locked<(reader: LineReader, batch: LineReader.Batch, next: Int)>

    static func main() async throws {
        let words = Array(CommandLine.arguments.dropFirst())
        guard words.count == 4, let seconds = Int(words[3]) else {
            throw NTAGError(
                .usage, "it takes a profile, a registry, a file of URLs and seconds", hint: "run scripts/bench")
        }
        let reader = LineReader(try Descriptor(path: words[2], flags: O_RDONLY), lengthLimit: 1000)
        let benchmark = ServiceBenchmark(
            service: try TapService(profile: ProfileDirectory(path: words[0]), registry: words[1]),
            input: Locked((reader, LineReader.Batch(), 0)))
        let start = ContinuousClock.now
        let tasks = (0..<taskCount).map { _ in
            Task.detached { try await benchmark.tap(until: start + .seconds(seconds)) }
        }
        var total = 0
        for task in tasks { total += try await task.value }
        print(Int(Double(total) / ((ContinuousClock.now - start) / .seconds(1))))
    }

    private func tap(until end: ContinuousClock.Instant) async throws -> Int {
        var count = 0
        while ContinuousClock.now < end {
            guard try await service.check(nextURL()).status == .valid else {
                throw NTAGError(.badFile, "a tap was refused", hint: "give fresh taps, and a profile that enrolls")
            }
            count += 1
        }
        return count
    }

    private func nextURL() throws -> String {
        try input.withLock { input in
            while input.next == input.batch.lines.count {
                guard let batch = try input.reader.next() else {
                    throw NTAGError(.badFile, "the taps have run out", hint: "give more, or fewer seconds")
                }
                input.batch = batch
                input.next = 0
            }
            input.next += 1
            return String(utf8: input.batch.text[input.batch.lines[input.next - 1]])
        }
    }
}
