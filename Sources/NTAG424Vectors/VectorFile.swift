internal import CFixtures
@_exported public import NTAG424
internal import NTAG424Emulator
package import NTAG424IO

/// A file of test vectors, which ``run()`` puts through the same code that handles cards. Fixtures/README.md has the
/// layout.
public struct VectorFile: Sendable {
    /// The file's path, or the name of a built-in file.
    public let name: String
    /// What it says of its cases' flags, in the order in which their bugs are best mended.
    public let flags: [VectorFlag]
    private let cases: [JSON]
    /// Whether it is a built-in file or a copy of one, whose keys are no secret.
    private let isPublic: Bool

    /// The files that are built in: NXP's, NIST's and Bolt Card's published figures, and our own for the key schemes
    /// and for verifiers.
    public static func published() throws(NTAGError) -> [VectorFile] {
        try builtIn.map { (file) throws(NTAGError) in try VectorFile(name: file.name, text: file.bytes) }
    }

    /// The built-in files, byte for byte as they are in Fixtures.
    public static let builtIn: [(name: String, bytes: [UInt8])] = (0..<ntag_fixture_count).map { index in
        let file = ntag_fixture_at(index)
        return (String(cString: file.name), Array(UnsafeBufferPointer(start: file.bytes, count: file.size)))
    }

    /// The file at `path`; or, for a folder, the files in it that end in `.json` and are not hidden, by name.
    public static func all(at path: String) throws(NTAGError) -> [VectorFile] {
        guard !path.isEmpty, Files.exists("\(path)/.") else { return [try VectorFile(path: path)] }
        let names = Files.names(in: path).filter { $0.lowercased().hasSuffix(".json") && !$0.hasPrefix(".") }
        guard !names.isEmpty else {
            throw NTAGError(
                .badFile, "the folder \(path) holds no .json file, or cannot be read",
                hint: "name the folder that holds the vectors themselves; folders inside it are not searched")
        }
        let folder = path.hasSuffix("/") ? path : path + "/"
        return try names.sorted().map { (name) throws(NTAGError) in try VectorFile(path: folder + name) }
    }

    /// Reads a file.
    public init(path: String) throws(NTAGError) {
        try self.init(name: path, text: Files.readText(path))
    }

    init(name: String, text: [UInt8]) throws(NTAGError) {
        self.name = name
        isPublic = Self.builtIn.contains { $0.bytes == text }
        do throws(FormatFlaw) {
            let json = try JSON(parsing: text)
            flags = try json["flags"] == nil ? [] : json.array("flags").map(VectorFlag.init)
            cases = try json.array("cases")
            guard !cases.isEmpty else { throw FormatFlaw("it has no cases") }
        } catch {
            throw NTAGError(
                .badFile, "\(name) is no file of vectors: \(error)",
                hint:
                    "it must be an object whose \"cases\" each have id, kind, input and expected; see Fixtures/README.md"
            )
        }
    }

    /// One result for each case, in order. A case of an unknown kind fails.
    public func run() async -> [VectorResult] {
        await results { vector in
            guard vector.kind != "transcript" else {
                try await Transcript.replay(vector.json)
                return .passed
            }
            guard let compute = Computations.byKind[vector.kind] else {
                throw FormatFlaw("\"\(vector.kind)\" is no known kind of case")
            }
            return try vector.judge(compute(vector.json.member("input"), vector.expected()), showsKeys: isPublic)
        }
    }

    /// One result for each case, from the answers of another implementation.
    ///
    /// - Parameter answer: Takes `{"id","kind","input"}`, and gives the fields of `expected` or `{"skip":true}`. Nil
    ///   means that the implementation has stopped answering.
    package func run(against answer: (JSON) -> JSON?) async -> [VectorResult] {
        await results { vector in
            guard let reply = answer(try vector.question()) else { return vector.isOptional ? .skipped : .unanswered }
            return try reply["skip"] == .bool(true) ? .skipped : vector.judge(reply, showsKeys: isPublic)
        }
    }

    private func results(_ check: (VectorCase) async throws -> VectorResult.Outcome) async -> [VectorResult] {
        var results: [VectorResult] = []
        for (index, json) in cases.enumerated() {
            let id = (try? json.string("id")) ?? "case \(index + 1)"
            let outcome: VectorResult.Outcome
            do {
                outcome = try await check(VectorCase(json, id: id))
            } catch {
                outcome = .failed(String(describing: error))
            }
            results.append(
                VectorResult(
                    id: id, kind: (try? json.string("kind")) ?? "", flag: try? json.string("flag"),
                    note: try? json.string("note"), outcome: outcome))
        }
        return results
    }
}
