@_exported public import NTAG424
internal import NTAG424Emulator
internal import NTAG424IO

/// The outcome of one test vector.
public struct VectorResult: Sendable {
    /// The case's `id`.
    public let id: String
    /// The case's `kind`.
    public let kind: String
    /// What differed; nil if the case passed. It names fields and positions, never values.
    public let failure: String?
}

/// A file of test vectors, which ``run()`` puts through the same code that handles cards. Fixtures/README.md has the
/// layout.
public struct VectorFile: Sendable {
    /// The file's path, or the name of a built-in file.
    public let name: String
    private let cases: [JSON]

    /// The files that are built in: NXP's, NIST's and Bolt Card's published figures, and our own for the key schemes.
    public static func published() throws(NTAGError) -> [VectorFile] {
        try builtIn.map { (file) throws(NTAGError) in try VectorFile(name: file.name, text: file.bytes) }
    }

    /// The built-in files, byte for byte as they are in Fixtures.
    public static let builtIn: [(name: String, bytes: [UInt8])] = [
        ("an10922.json", PackageResources.an10922_json),
        ("an12196.json", PackageResources.an12196_json),
        ("an12304-lrp.json", PackageResources.an12304_lrp_json),
        ("an12321-lrp.json", PackageResources.an12321_lrp_json),
        ("bolt-deterministic.json", PackageResources.bolt_deterministic_json),
        ("key-schemes.json", PackageResources.key_schemes_json),
        ("nist-aes-cmac.json", PackageResources.nist_aes_cmac_json),
    ]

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
        do throws(FormatFlaw) {
            cases = try JSON(parsing: text).array("cases")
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
        var results: [VectorResult] = []
        for (index, vector) in cases.enumerated() {
            var failure: String?
            do {
                try await Self.run(vector)
            } catch {
                failure = String(describing: error)
            }
            results.append(
                VectorResult(
                    id: (try? vector.string("id")) ?? "case \(index + 1)", kind: (try? vector.string("kind")) ?? "",
                    failure: failure))
        }
        return results
    }

    private static func run(_ vector: JSON) async throws {
        let kind = try vector.string("kind")
        guard kind != "transcript" else { return try await Transcript.replay(vector) }
        guard let compute = Computations.byKind[kind] else {
            throw FormatFlaw("\"\(kind)\" is no known kind of case")
        }
        let expected = try vector.member("expected")
        guard !expected.members.isEmpty else { throw FormatFlaw("it expects nothing") }
        try expected.check(against: compute(vector.member("input"), expected))
    }
}
