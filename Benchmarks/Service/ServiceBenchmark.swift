import Foundation
import NTAG424Service
import Synchronization

/// For scripts/bench: prints how many taps a second 64 tasks get through one `TapService`.
@main
final class ServiceBenchmark: Sendable {
    private static let taskCount: Int = 64

    private let service: TapService
    /// The tasks take a file's URLs in order, as a server's clients would send them.
    private let urls: [Data]
    private let taken: Atomic<Int> = Atomic(0)

    private init(service: TapService, urls: [Data]) {
        self.service = service
        self.urls = urls
    }

    static func main() async throws {
        let words = Array(CommandLine.arguments.dropFirst())
        guard words.count == 4, let seconds = Int(words[3]) else {
            throw NTAGError(
                .usage, "it takes a profile, a registry, a file of URLs and seconds", hint: "run scripts/bench")
        }
        let benchmark = ServiceBenchmark(
            service: try TapService(profile: ProfileDirectory(path: words[0]), registry: words[1]),
            urls: try Data(contentsOf: URL(filePath: words[2])).split(separator: UInt8(ascii: "\n")))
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
        let index = taken.add(1, ordering: .relaxed).oldValue
        guard index < urls.count else {
            throw NTAGError(.badFile, "the taps have run out", hint: "give more, or fewer seconds")
        }
        return String(decoding: urls[index], as: UTF8.self)
    }
}
