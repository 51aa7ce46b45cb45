import NTAG424SQLite
import Testing

extension User {
    /// A user who has run `init` with a registry of its own in this store.
    static func initialized(in store: Store, _ options: [String] = ["--url", Bench.base]) async throws -> User {
        let user = User()
        let address = try store.newAddress(in: user.scratch)
        let result = try await user.start(["init", "--master-key", master, "--db", address] + options).wait()
        try #require(result.status == 0, "\(result.err)")
        return user
    }

    /// Makes an empty SQLite registry in the user's folder, and gives its path.
    @discardableResult
    func newRegistry(_ name: String = "db") throws -> String {
        _ = try Registry.sqlite(at: scratch[name])
        return scratch[name]
    }

    /// Fresh taps of made-up cards of the profile, which another seed does not share.
    func simulated(_ count: Int, seed: Int) async throws -> [String] {
        try await run("simulate", "--cards", String(count), "--seed", String(seed)).out.split(separator: "\n")
            .map(String.init)
    }
}
