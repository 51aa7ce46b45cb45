import Foundation
import NTAG424
import NTAG424IO
import Testing

@testable import NTAG424TestSupport

/// A damaged SQLite registry is refused, and brings no tap back.
@Suite(.timeLimit(.minutes(30))) struct DamagedRegistryTests {
    private let user = User()
    private let taps = try! Bench.taps(cards: 300, each: 1)

    init() throws { try user.newRegistry() }

    private var options: [String] { ["--master-key", Bench.master.exposedHex(), "--db", user.scratch["db"]] }

    @discardableResult
    private func verify(_ urls: some Sequence<String>) async throws -> Child.Result {
        try await user.start(["verify", "--json"] + urls + options).wait()
    }

    @Test(arguments: [-1, 1, -512, -1024, Int.min])
    func aFileOfTheWrongSize(change: Int) async throws {
        try await verify(taps)
        let whole = try user.scratch.read("db")
        let damaged = Array((whole + [0]).prefix(change == .min ? 1 : whole.count + change))
        try user.scratch.write("db", damaged)
        try await verify(taps).expectFailure("registry_unavailable", exit: 3)
        #expect(try user.scratch.read("db") == damaged)
    }

    @Test(arguments: [["keysets", "list"], ["keysets", "add", "next"], ["explain", "https://a.example/t"]])
    func anEmptiedFileWithALogIsNotTakenForNoRegistry(words: [String]) async throws {
        let user = try await User.initialized()
        try user.scratch.write("dir/registry.sqlite", "")
        try user.scratch.write("dir/registry.sqlite-wal", "spent taps")
        let result = try await user.start(words + ["--json"]).wait()
        result.expectFailure("registry_unavailable", exit: 3)
        #expect(result["message"]?.contains("is damaged") == true)
    }

    /// A limit on the size of files stands in for the disk. The log fits, and the database cannot take its new pages.
    @Test(arguments: [1000, 4096])
    func aDiskThatFillsDuringACheckpointDamagesNothing(room: Int) async throws {
        let user = try await User.initialized("--url", Bench.base, "--enroll")
        let backup = user.scratch["backup"]
        try await user.run("backup", "create", backup)
        let taps = try user.scratch.write("taps", await user.run("simulate", "--cards", "2000").out)
        let limit = try user.scratch.read("dir/registry.sqlite").count + room
        let line = "trap '' XFSZ; prlimit --fsize=\(limit) '\(User.binary)' verify --input '\(taps)'"
        let full = try await Child(["bash", "-c", line], environment: ["NTAG424_DIR": user.scratch["dir"]]).wait()
        #expect(full.err.contains("2000 checked: 2000 valid"), "\(full.err)")
        try #require(user.scratch.read("dir/registry.sqlite").count == limit)

        #expect(try await user.run("backup", "restore", backup).status == 0)
        #expect(try await user.run("verify", "--input", taps).err.contains("2000 checked: 2000 replayed"))
        #expect(!Files.names(in: user.scratch["dir"]).contains { $0.contains("damaged") })
    }

    #if Server
    @Test func aRestoreKeepsADatabaseWhoseLogIsLost() async throws {
        let user = try await User.initialized("--url", Bench.base, "--enroll")
        let backup = user.scratch["backup"]
        try await user.run("backup", "create", backup)
        let taps = try await user.run("simulate", "--cards", "2").out.split(separator: "\n").map(String.init)
        #expect(try await user.json("verify", taps[0])["status"] == "valid")
        let server = try await Served(user)
        #expect(try server.ask("GET", taps[1]).status == 200)
        await server.child.stop(with: SIGKILL)
        unlink(user.scratch["dir/registry.sqlite-wal"])

        try await user.json("backup", "restore", backup).expectFailure("registry_unavailable", exit: 3)
        unlink(user.scratch["dir/registry.sqlite-shm"])
        #expect(try await user.json("verify", taps[0])["status"] == "replayed")
    }

    /// Leaves these taps spent in the write-ahead log alone.
    private func crash(after urls: some Sequence<String>) async throws {
        let server = try await Served(user, options)
        for url in urls { #expect(try server.ask("GET", url).status == 200) }
        await server.child.stop(with: SIGKILL)
    }

    @Test(arguments: [["-wal", "-shm"], ["-wal"], ["-shm"]], [SIGTERM, SIGKILL])
    func sideFilesThatAreRemovedUnderAServer(suffixes: [String], signal: Int32) async throws {
        let server = try await Served(user, options)
        #expect(try server.ask("GET", taps[0]).status == 200)
        for suffix in suffixes { try FileManager.default.removeItem(atPath: user.scratch["db\(suffix)"]) }
        try await verify([taps[0]]).expectFailure("registry_unavailable", exit: 3)
        #expect(try [taps[1], "/healthz"].map { try server.ask("GET", $0).status } == [503, 503])
        await server.child.stop(with: signal)
        #expect(try await verify(taps[...1]).column("status") == ["replayed", "valid"])
    }

    /// A few taps leave a log that passes the integrity check, since it does not touch the file's first page.
    @Test(arguments: [1500, 1995])
    func aBackupUnderTheLogOfACrash(firstLogged: Int) async throws {
        // They fill several pages, so that the log does not have them all.
        let taps = try Bench.taps(cards: 2000, each: 1)
        try await verify(taps[..<1])
        let backup = try user.scratch.read("db")
        try await verify(taps[1..<firstLogged])
        try await crash(after: taps[firstLogged...])
        try user.scratch.write("db", backup)
        for _ in 0..<2 { try await verify(taps).expectFailure("registry_unavailable", exit: 3) }
        #expect(try user.scratch.read("db") == backup)
        for suffix in ["-wal", "-shm"] { unlink(user.scratch["db\(suffix)"]) }
        #expect(try await verify(taps[..<1])["status"] == "replayed")
    }

    @Test(arguments: ["db", "db-wal"], [false, true])
    func aFileThatIsRemovedOrCutAfterACrash(name: String, isCut: Bool) async throws {
        try await verify(taps[..<1])
        try await crash(after: taps[1..<3])
        let contents = try user.scratch.read(name)
        if isCut { try user.scratch.write(name, contents.dropLast()) } else { unlink(user.scratch[name]) }
        for _ in 0..<2 { try await verify(taps[1..<3]).expectFailure("registry_unavailable", exit: 3) }
        try user.scratch.write(name, contents)
        #expect(try await verify(taps[1..<3]).column("status") == ["replayed", "replayed"])
    }

    @Test func aServerThatIsStoppedLeavesNothingToCheck() async throws {
        let server = try await Served(user, options)
        #expect(try server.ask("GET", taps[0]).status == 200)
        await server.child.stop()
        #expect(try FileManager.default.contentsOfDirectory(atPath: user.scratch.path) == ["db"])
    }
    #endif
}
