import Testing

/// What scripts/check-api takes for a break.
@Suite(.timeLimit(.minutes(30))) struct APIComparisonTests {
    private static let read = "A Tag.read(at:): func read(at: Int) throws(Failure) -> Result<Int, Failure>"
    private static let rest = ["A is a product", "A Kind: has the cases a, b"]

    private func isBreak(_ present: [String]) async throws -> Bool {
        let scratch = Scratch()
        let lists = try zip(["before", "after"], [Self.rest + [Self.read], present]).map {
            try scratch.write($0, $1.joined(separator: "\n"))
        }
        let result = try await Child(["\(repository)/scripts/compare-api"] + lists).wait()
        #expect(result.err == "")
        #expect(result.status == (result.out.contains("- A ") ? 1 : 0))
        return result.status != 0
    }

    @Test(arguments: [
        ("at: Int", false), ("at: Int = 0", false), ("at: Int, count: Int? = nil", false),
        ("with: (Int, _: Int) -> Void = { _, _ in }, at: Int, as: Result<Int, Failure>? = nil", false),
        ("at: Int, count: Int", true), ("at: Int32", true), ("from: Int = 0", true), ("", true),
    ])
    func onlyAParameterWithADefaultMayBeAdded(parameters: String, breaks: Bool) async throws {
        let changed = Self.read.replacing("(at:)", with: "(other:)").replacing("at: Int", with: parameters)
        #expect(try await isBreak(Self.rest + [changed]) == breaks)
    }

    @Test func aSymbolMayMoveOnlyBehindAReexport() async throws {
        let moved = Self.rest + ["C" + Self.read.dropFirst(), "C is a product"]
        #expect(try await isBreak(moved))
        #expect(try await !isBreak(moved + ["A exports B", "B exports C"]))
    }

    @Test func aNewCaseAnotherResultOrALostProductIsABreak() async throws {
        #expect(try await isBreak([Self.rest[0], Self.rest[1] + ", c", Self.read]))
        #expect(try await isBreak(Self.rest + [Self.read + "?"]))
        #expect(try await isBreak([Self.rest[1], Self.read]))
    }
}
