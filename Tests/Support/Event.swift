import NTAG424IO
import Testing

/// An organiser with a list of guests, and an LNbits that makes their wallets.
struct Event {
    let lnbits: FakeLNbits
    var user: User
    /// The cards and the list lie here, so that they outlast a restore into another directory.
    let table = Scratch()

    init(_ rows: String = "id,label\n1,Ann Lee\n2,José García\n3,Bob\n", isBehindProxy: Bool = true) async throws {
        lnbits = try FakeLNbits(isBehindProxy: isBehindProxy)
        user = try await User.initialized("--scheme", "bolt")
        try write(rows)
    }

    var listOptions: [String] { ["--list", table["list.csv"], "--numbered", "{n:3} {label}"] }
    var options: [String] { listOptions + lnbits.guestOptions }

    func write(_ rows: String) throws { try Files.save(Array(rows.utf8), to: table["list.csv"], overwrites: true) }

    func card(_ name: String) -> String { "--reader=emulator:\(table[name])" }

    @discardableResult
    func run(_ words: String...) async throws -> Child.Result { try await run(words) }

    @discardableResult
    func run(_ words: [String]) async throws -> Child.Result { try await user.start(words + ["--json"]).wait() }

    @discardableResult
    func issue(_ name: String, _ words: String...) async throws -> Child.Result {
        try await run(["program", card(name)] + options + words)
    }

    func pays(_ name: String) async throws -> Bool { lnbits.pays(try await user.tap(card(name))) }

    func backUp() async throws { try #require(try await run("backup", "create", table["backup"]).status == 0) }

    /// Goes on from the backup, on a machine that has nothing else.
    mutating func restore(_ options: String...) async throws {
        user = User()
        try #require(try await run(["backup", "restore", table["backup"]] + options).status == 0)
    }
}
