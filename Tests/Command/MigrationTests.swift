import Foundation
import Testing

@testable import NTAG424Registry
@testable import NTAG424SQLite
@testable import NTAG424TestSupport

/// What the release runs for every tap that it accepts, and to save a card.
enum ReleasedStatements {
    static func all(prefix: String) -> [String] {
        [
            "SELECT highest, seen FROM \(prefix)counters WHERE uid = 1 AND key_id = 1",
            "SELECT value FROM \(prefix)notes",
            "UPDATE \(prefix)cards SET key_id = 1 WHERE uid = 1",
        ]
    }
}

@Suite(.timeLimit(.minutes(30))) struct MigrationTests {
    /// A trigger holds the migration in its last step, after it has changed the tables and moved the notes.
    @Test func aMigrationThatIsKilledLeavesTheReleasedRegistry() async throws {
        try await UnfinishedWork().finish { folder in
            let path = "\(folder)/sqlite/registry.sqlite"
            let database = try SQLiteDatabase(path: path, patience: .zero)
            try database.execute(
                script: """
                    INSERT INTO issues (uid, generation, template) VALUES (1, 0, 'https://a.example?p={picc}&c={mac}');
                    CREATE VIEW endless AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n;
                    CREATE TRIGGER hold AFTER UPDATE ON issues BEGIN SELECT * FROM endless; END
                    """)
            let child = try User().start(["cards", "list", "--db", path])
            // The child spins meanwhile, so the test must not wait for a turn behind the other tests.
            var busyPolls = 0
            for _ in 0..<6000 where busyPolls < 50 {
                busyPolls = (try? database.transaction {}) == nil ? busyPolls + 1 : 0
                usleep(20_000)
            }
            #expect(busyPolls == 50)
            #expect(await child.stop(with: SIGKILL).status == 128 + SIGKILL)
            #expect(try database.numbers("PRAGMA user_version", count: 1) == [2])
            for statement in ReleasedStatements.all(prefix: "") { try database.execute(script: statement) }
            try database.execute(script: "DROP TRIGGER hold; DROP VIEW endless; DELETE FROM issues WHERE uid = 1")
            return path
        }
    }

    @Test func aConnectionOfTheReleaseFailsAfterTheMigration() async throws {
        let scratch = Scratch()
        try FileManager.default.copyItem(
            atPath: "\(repository)/Tests/StoredFormats/1/schema-2.sqlite", toPath: scratch["db"])
        let released = try SQLiteDatabase(path: scratch["db"], patience: .seconds(5))
        for statement in ReleasedStatements.all(prefix: "") { try released.execute(script: statement) }
        #expect(try await User().run("cards", "list", "--db", scratch["db"]).status == 0)
        for statement in ReleasedStatements.all(prefix: "") {
            await expectError(.registryUnavailable) { try released.execute(script: statement) }
        }
    }

    @Test func profilesAndKeyHoldersComeThrough() async throws {
        let user = User()
        try FileManager.default.copyItem(
            atPath: "\(repository)/Tests/StoredFormats/unfinished", toPath: user.scratch["old"])
        let (path, macKeys) = (user.scratch["old/sqlite/registry.sqlite"], [UInt8](repeating: 7, count: 32))
        let settings = [UInt8](repeating: 0xAB, count: 32)
        let released = try SQLiteDatabase(path: path, patience: .seconds(5))
        try released.execute(
            "INSERT INTO notes VALUES ($1, $2)", macKeys, Array("?\n\(settings.hex)x:{mac}".utf8))
        let holders = try released.numbers("SELECT 1 FROM notes WHERE length(value) = 7", count: 1)
        _ = try Registry.sqlite(at: path)
        let profiles: [String] = try released.column(
            "SELECT hex(settings) || ifnull(template, '') FROM profiles WHERE mac_keys = $1 ORDER BY number", macKeys)
        #expect(profiles == ["", "\(settings.hex)x:{mac}"])
        #expect(!holders.isEmpty)
        #expect(try released.numbers("SELECT 1 FROM key_holders", count: 1) == holders)
    }
}
