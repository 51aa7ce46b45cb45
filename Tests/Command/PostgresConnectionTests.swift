import Foundation
import NTAG424IO
import Testing

@testable import NTAG424Postgres
@testable import NTAG424Registry
@testable import NTAG424TestSupport

#if Postgres && Server

extension PostgresTests {
    /// Opens so many transactions at once that the pooler has that many sessions, and runs `body` in each.
    private func inEachSession(of address: String, _ body: (PostgresConnection) throws -> Void) throws {
        let clients = try (0..<4).map { _ in try PostgresConnection(address: address) }
        for client in clients { try client.execute(script: "BEGIN") }
        for client in clients { try body(client) }
        for client in clients { try client.execute(script: "COMMIT") }
    }

    @Test func behindPgBouncerImportsPassAndNothingIsLeftToOtherClients() async throws {
        let address = try await Cluster.newPooledDatabase()
        try inEachSession(of: address) { _ in }
        let user = try await User.initialized("--url", Bench.base, "--db", address)
        for round in 0..<6 {
            let fleet = Fleet(.withID, 3100 * round..<3100 * (round + 1))
            let result = try await user.json("cards", "import", user.scratch.write("cards.csv", fleet.csv))
            #expect(result["imported"] == "3100", "\(result.out)")
            let tap = fleet.tap(3100 * round)
            #expect(try await user.json("verify", tap, tap).column("status") == ["valid", "replayed"])
        }
        // A script gets none of our settings, so it sees the session as any other client would.
        let check = """
            DO $$ BEGIN
                ASSERT NOT EXISTS (SELECT FROM pg_settings WHERE source = 'session' AND name ~ 'enable_|jit|plan|timeout');
                ASSERT NOT EXISTS (SELECT FROM pg_class WHERE relpersistence = 't');
            END $$
            """
        try inEachSession(of: address) { try $0.execute(script: check) }
    }

    @Test func everyStatementHasOurSettings() async throws {
        let connection = try PostgresConnection(address: await Cluster.newPooledDatabase(), patience: .seconds(7))
        let read = { () throws(NTAGError) in
            try connection.rows("SELECT current_setting('enable_seqscan') || current_setting('lock_timeout')", []) {
                String(fieldValue: $0.value(0, .text))
            }
        }
        #expect(try read() == ["off7s"])
        let refusal = await expectError(.registryUnavailable) {
            try connection.rows("SELECT FROM absent", []) { _ in () }
        }
        #expect(refusal?.message.contains("absent") == true)
        #expect(try read() == ["off7s"])
        #expect(try connection.transaction(locks: [1], read) == ["off7s"])
        #expect(try connection.transaction(opening: "BEGIN READ ONLY", read) == ["off7s"])
    }

    @Test func aLargeImportNamesTheRightThatItLacks() async throws {
        let address = try Cluster.newDatabase()
        let name = address.dropFirst("postgres:///".count).prefix { $0 != "?" }
        try Cluster.execute(
            "CREATE ROLE \(name) LOGIN; GRANT ALL ON SCHEMA public TO \(name); REVOKE TEMP ON DATABASE \(name) FROM PUBLIC",
            at: address)
        let user = try await User.initialized("--url", Bench.base, "--db", "\(address)&user=\(name)")
        let file = try user.scratch.write("cards.csv", Fleet(.withID, 0..<3100).csv)
        let refused = try await user.json("cards", "import", file)
        refused.expectFailure("registry_unavailable", exit: 3)
        #expect(refused["hint"]?.contains("GRANT TEMP") == true)
        try Cluster.execute("GRANT TEMP ON DATABASE \(name) TO \(name)", at: address)
        #expect(try await user.json("cards", "import", file)["imported"] == "3100")
    }
}

@Suite(.timeLimit(.minutes(30))) struct PostgresTLSTests {
    /// Nothing connects here. Should that change, 127.1 is a spelling of loopback that is not known as one.
    @Test(arguments: [
        ("postgres://127.1/d", true), ("postgres://localhost,127.1/d", true),
        ("postgres://localhost/d?hostaddr=127.1", true), ("postgres://127.1/d?sslmode=disable", false),
        ("postgres://127.1/d?sslmode=verify-full", false), ("postgres://127.1/d?hostaddr=127.0.0.1", false),
        ("postgres://localhost/d", false), ("postgres://127.0.0.2/d", false), ("postgres://[::1]/d", false),
        ("postgres:///d?host=/nowhere", false),
    ])
    func itIsImposedOffThisMachine(address: String, isImposed: Bool) throws {
        #expect(try PostgresAddress(address + (address.contains("?") ? "&" : "?") + "port=1").imposesTLS == isImposed)
    }

    /// The server declines TLS, and sees whether the client goes on in plain text.
    @Test(arguments: [
        ("host=127.0.0.1", [:], true), ("host=127.1", [:], false), ("host=127.1&sslmode=prefer", [:], true),
        ("user=u", ["PGHOST": "127.1"], false), ("host=127.1", ["PGSSLMODE": "prefer"], false),
    ])
    func aServerWithoutTLS(query: String, environment: [String: String], getsPlainText: Bool) async throws {
        let (listener, port) = try Sockets.listen(host: "127.0.0.1", port: 0)
        let address = "postgres:///d?port=\(port)&gssencmode=disable&\(query)"
        let child = try User().start(["cards", "list", "--json", "--db", address], environment: environment)
        // The client gives up after ten seconds, so the test must not wait for a turn behind the other tests.
        var waiting = pollfd(fd: listener.number, events: Int16(POLLIN), revents: 0)
        try #require(retrying { poll(&waiting, 1, 120_000) } == 1)
        let client = Descriptor(accept(listener.number, nil, nil), named: "a socket")
        #expect(try client.readAvailable(upTo: 8) == bytes("00000008 04D2162F"))
        try client.writeAll(Array("N".utf8))
        #expect(try client.readAvailable(upTo: 100).isEmpty != getsPlainText)
        shutdown(client.number, Int32(SHUT_RDWR))
        shutdown(listener.number, Int32(SHUT_RDWR))
        let result = await child.wait()
        result.expectFailure("registry_unavailable", exit: 3)
        #expect(result["hint"]?.contains("sslmode=disable") != getsPlainText)
    }
}
#endif
