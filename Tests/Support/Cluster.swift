import Foundation
import NTAG424IO
import NTAG424SQLite
import Testing

@testable import NTAG424Crypto
@testable import NTAG424Postgres

/// The PostgreSQL cluster that scripts/with-postgres starts.
enum Cluster {
    static let folder = ProcessInfo.processInfo.environment["NTAG424_TEST_POSTGRES"]

    /// The address of a new, empty schema.
    static func newAddress() throws -> String {
        let name = "s" + SystemCrypto.randomBytes(8).hex.lowercased()
        let address = "postgres:///postgres?host=\(folder!)&user=ntag424&options=-csearch_path%3D\(name)"
        try execute("CREATE SCHEMA \(name)", at: address)
        return address
    }

    /// The address of a new, empty database.
    static func newDatabase() throws -> String {
        let name = "d" + SystemCrypto.randomBytes(8).hex.lowercased()
        try execute("CREATE DATABASE \(name)", at: newAddress())
        return "postgres:///\(name)?host=\(folder!)&user=ntag424"
    }

    /// The address of a new, empty database, through PgBouncer.
    static func newPooledDatabase() async throws -> String {
        let address = try newDatabase() + "&port=6432"
        try request("pooler")
        try await eventually { (try? execute("SELECT", at: address)) != nil }
        return address
    }

    /// The step that an operator takes after upgrading.
    static func migrated(_ address: String) async throws -> String {
        let result = try await User().run("registry", "migrate", "--db", address)
        try #require(result.status == 0, "\(result.err)")
        return address
    }

    /// The address of a new database that holds a dump.
    static func restore(_ dump: String) async throws -> String {
        let address = try newDatabase()
        let result = try await Child(["psql", "--set=ON_ERROR_STOP=1", "--file", dump, address]).wait()
        try #require(result.status == 0, "\(result.err)")
        return address
    }

    static func execute(_ sql: String, at address: String) throws {
        #if Postgres
        try PostgresConnection(address: address).execute(script: sql)
        #endif
    }

    /// The address of a new, empty schema, through a relay.
    static func newAddress(through relay: Relay) throws -> String {
        try newAddress().replacing("host=\(folder!)", with: "host=\(relay.folder.path)")
    }

    /// Starts a replica on port 5433, and waits until it has what `address` holds.
    static func startStandby(of address: String) async throws {
        try request("standby")
        try await eventually { (try? execute("SELECT FROM ntag424_schema", at: address + "&port=5433")) != nil }
    }

    private static func request(_ word: String) throws {
        try Descriptor(path: "\(folder!)/control", flags: O_WRONLY).writeAll(Array("\(word)\n".utf8))
    }

    /// Stopping is a crash: nothing is flushed.
    static func set(running: Bool) async throws {
        try request(running ? "start" : "stop")
        try await eventually { ((try? newAddress()) != nil) == running }
    }
}

/// Where a registry is kept.
enum Store: CaseIterable {
    case sqlite
    case postgres

    func newAddress(in scratch: Scratch) throws -> String {
        self == .sqlite ? scratch["shared"] : try Cluster.newAddress()
    }

    func open(_ address: String) throws -> Registry {
        try self == .sqlite ? Registry.sqlite(at: address) : Registry.postgres(at: address)
    }
}

extension Bench {
    /// Genuine taps of generation 0 without programming a card, going round `cards` cards.
    static func taps(cards: Int, each: Int) throws -> [String] {
        let keyring = Keyring(try KeyDerivation(master: master))
        let uids = (0..<cards).map { UID(number: 0x04 << 48 | UInt64($0)) }
        let ciphers = try uids.map { SDMCipher(key: try keyring.keys(for: $0, generation: 0)[.key2].exposedBlock) }
        let meta = AES(.encrypt, key: keyring.metaKey!.exposedBlock)
        return (0..<cards * each).map { index in
            let data = PICCData(uid: uids[index % cards], counter: UInt32(index / cards + 1))
            let mac = [UInt8]().withUnsafeBytes { ciphers[index % cards].mac($0, for: data, mode: .aes) }
            return "\(base)?p=\(meta.process(data.plaintext(padding: Block())).bytes.hex)&c=\(mac.bytes.hex)"
        }
    }
}
