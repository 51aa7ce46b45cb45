import Foundation
import Testing

/// Keeps the harnesses of scripts/fuzz working, and each of its findings mended.
@Suite(.timeLimit(.minutes(30))) struct FuzzTests {
    static let inputs = URL(fileURLWithPath: #filePath).deletingLastPathComponent().appending(path: "Inputs")

    @Test func everyFolderOfInputsHasItsHarness() throws {
        #expect(
            try FileManager.default.contentsOfDirectory(atPath: Self.inputs.path).sorted() == harnesses.keys.sorted())
    }

    /// An input named `seed-…` must be accepted, or the fuzzer would have nothing to start from; `refused-…` must not.
    @Test(arguments: harnesses.keys.sorted())
    func seedsGoDeepAndFindingsStayMended(target: String) async throws {
        let harness = try #require(harnesses[target])
        let folder = Self.inputs.appending(path: target)
        let names = try FileManager.default.contentsOfDirectory(atPath: folder.path).sorted()
        #expect(names.contains { $0.hasPrefix("seed-") })
        for name in names {
            await #expect(throws: Never.self, "\(name)") {
                let isAccepted = try await harness(Array(Data(contentsOf: folder.appending(path: name))))
                if name.hasPrefix("seed-") { #expect(isAccepted, "\(name)") }
                if name.hasPrefix("refused-") { #expect(!isAccepted, "\(name)") }
            }
        }
    }
}
