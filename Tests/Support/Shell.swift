import Foundation
import NTAG424IO
import Testing

/// A running program whose output goes to files.
final class Child: Sendable {
    struct Result {
        /// The exit status, or 128 plus the signal.
        let status: Int32
        let out: String
        let err: String

        var lines: [JSON] { out.split(separator: "\n").map { (try? JSON(parsing: Array($0.utf8))) ?? .null } }

        /// A field of the last JSON line, as text.
        subscript(name: String) -> String? { lines.last?.field(name) }

        func column(_ name: String) -> [String?] { lines.map { $0.field(name) } }
    }

    private let scratch = Scratch()
    private let pid: pid_t

    /// The environment is only what is given, so no test meets a real profile.
    init(_ words: [String], environment: [String: String] = [:], input: String = "/dev/null", output: String? = nil)
        throws
    {
        var actions = posix_spawn_file_actions_t()
        posix_spawn_file_actions_init(&actions)
        defer { posix_spawn_file_actions_destroy(&actions) }
        try scratch.write("out", "")
        posix_spawn_file_actions_addopen(&actions, 0, input, O_RDONLY, 0)
        posix_spawn_file_actions_addopen(&actions, 1, output ?? scratch["out"], O_WRONLY, 0)
        posix_spawn_file_actions_addopen(&actions, 2, scratch["err"], O_WRONLY | O_CREAT, 0o600)
        // The test runner's threads block or ignore signals, which a child would inherit.
        var (attributes, signals) = (posix_spawnattr_t(), sigset_t())
        posix_spawnattr_init(&attributes)
        defer { posix_spawnattr_destroy(&attributes) }
        sigemptyset(&signals)
        posix_spawnattr_setsigmask(&attributes, &signals)
        sigaddset(&signals, SIGPIPE)
        posix_spawnattr_setsigdefault(&attributes, &signals)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))
        let variables = ["PATH": "/usr/bin:/bin", "HOME": scratch.path].merging(environment) { $1 }
        let (argv, envp) = (words.map { strdup($0) }, variables.map { strdup("\($0)=\($1)") })
        defer { for text in argv + envp { free(text) } }
        var pid: pid_t = 0
        let status = posix_spawnp(&pid, words[0], &actions, &attributes, argv + [nil], envp + [nil])
        guard status == 0 else { throw Problem(status) }
        self.pid = pid
    }

    var outputSoFar: String { (try? scratch.text("out")) ?? "" }

    var errorsSoFar: String { (try? scratch.text("err")) ?? "" }

    func cap(megabytes: Int) async throws {
        try #require(
            await Child(["prlimit", "--pid=\(pid)", "--data=\(megabytes << 20)", "--cpu=40"]).wait().status == 0)
    }

    func send(_ signal: Int32) { kill(pid, signal) }

    @discardableResult
    func wait() async -> Result {
        let status: Int32 = await withCheckedContinuation { [pid] continuation in
            Thread.detachNewThread {
                var status: Int32 = 0
                while waitpid(pid, &status, 0) < 0 && errno == EINTR {}
                continuation.resume(returning: status)
            }
        }
        return Result(
            status: status & 0x7F == 0 ? status >> 8 : 128 + status & 0x7F, out: outputSoFar, err: errorsSoFar)
    }

    @discardableResult
    func stop(with signal: Int32 = SIGTERM) async -> Result {
        send(signal)
        return await wait()
    }
}

extension JSON {
    func field(_ name: String) -> String? { (try? string(name)) ?? self[name]?.text }
}

/// Polls for something that another process is about to do. The limit only ends a test that would hang.
func eventually(sourceLocation: SourceLocation = #_sourceLocation, _ condition: () async throws -> Bool) async throws {
    for _ in 0..<6000 {
        if try await condition() { return }
        try await Task.sleep(for: .milliseconds(20))
    }
    try #require(try await condition(), sourceLocation: sourceLocation)
}

/// Runs the built command as a user would, with a directory of its own.
struct User {
    static let binary = URL(fileURLWithPath: CommandLine.arguments[0]).deletingLastPathComponent().path + "/ntag424"
    static let master = "0F1E2D3C4B5A69788796A5B4C3D2E1F0"

    let scratch = Scratch()

    /// A user who has run `init`.
    static func initialized(_ options: String...) async throws -> User {
        let user = User()
        let result = try await user.start(
            ["init", "--master-key", master] + (options.isEmpty ? ["--url", Bench.base] : options)
        ).wait()
        try #require(result.status == 0, "\(result.err)")
        return user
    }

    func card(_ name: String = "card") -> String { "--reader=emulator:\(scratch[name])" }

    func start(
        _ words: [String], environment: [String: String] = [:], input: String = "/dev/null", output: String? = nil
    ) throws -> Child {
        try Child(
            [Self.binary] + words, environment: ["NTAG424_DIR": scratch["dir"]].merging(environment) { $1 },
            input: input,
            output: output)
    }

    @discardableResult
    func run(_ words: String..., environment: [String: String] = [:], input: String = "/dev/null") async throws
        -> Child.Result
    {
        try await start(words, environment: environment, input: input).wait()
    }

    @discardableResult
    func json(_ words: String...) async throws -> Child.Result { try await start(words + ["--json"]).wait() }

    func tap(_ reader: String? = nil) async throws -> String {
        try #require(try await json("read", reader ?? card())["url"])
    }
}

extension Child.Result {
    /// A failure as the contract has it: the exit status, and a code with a cause and a cure.
    func expectFailure(_ code: String, exit: Int32, sourceLocation: SourceLocation = #_sourceLocation) {
        #expect(status == exit, "\(out)\(err)", sourceLocation: sourceLocation)
        #expect(self["status"] == "error", "\(out)\(err)", sourceLocation: sourceLocation)
        #expect(self["code"] == code, "\(out)\(err)", sourceLocation: sourceLocation)
        #expect(self["message"]?.isEmpty == false, sourceLocation: sourceLocation)
        #expect(self["hint"]?.isEmpty == false, sourceLocation: sourceLocation)
    }
}

extension User {
    /// Runs a shell line in which `ntag424` is killed past its caps. CPU time, unlike the clock, does not grow with load.
    func capped(_ line: String, megabytes: Int = 400) async throws -> Child.Result {
        let limits = "prlimit --data=\(megabytes << 20) --cpu=40"
        return try await Child(
            ["bash", "-c", "cd '\(scratch.path)'; ntag424() { \(limits) '\(Self.binary)' \"$@\" --json; }; \(line)"],
            environment: ["NTAG424_DIR": scratch["dir"]]
        ).wait()
    }
}
