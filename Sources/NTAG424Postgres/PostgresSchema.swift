#if Postgres
internal import NTAG424

/// Brings a database to the schema of this release. The tables mirror SQLite's.
enum PostgresSchema {
    /// Step n leads to version n + 1. Released steps never change; new ones are appended.
    private static let migrations: [String] = [
        """
        CREATE TABLE ntag424_schema (version integer NOT NULL);
        INSERT INTO ntag424_schema VALUES (0);
        CREATE TABLE ntag424_cards (
            uid bigint PRIMARY KEY,
            state text NOT NULL CHECK (state IN ('pending', 'active', 'revoked', 'wiping', 'wiped')),
            generation bigint NOT NULL, key_version smallint, key_id bigint, label text
        );
        CREATE TABLE ntag424_counters (
            uid bigint, key_id bigint, highest integer NOT NULL, seen bigint NOT NULL, PRIMARY KEY (uid, key_id)
        ) WITH (fillfactor = 50);
        CREATE TABLE ntag424_issues (
            uid bigint, generation bigint, sealed_keys bytea, template text, source bytea UNIQUE, PRIMARY KEY (uid, generation)
        );
        CREATE TABLE ntag424_notes (name bytea PRIMARY KEY, value bytea NOT NULL);
        """
    ]

    /// Returns whether the database had no registry.
    static func prepare(_ connection: PostgresConnection) throws(NTAGError) -> Bool {
        guard try version(of: connection) < migrations.count else { return false }
        return try connection.transaction(locks: [-1]) { () throws(NTAGError) in
            // Asked again under the lock, since another process may have migrated meanwhile.
            let start = try version(of: connection)
            for step in migrations[start...] { try connection.execute(step) }
            try connection.execute("UPDATE ntag424_schema SET version = \(migrations.count)")
            return start == 0
        }
    }

    private static func version(of connection: PostgresConnection) throws(NTAGError) -> Int {
        let tables = try connection.query(
            "SELECT relname FROM pg_class WHERE relname = 'ntag424_schema' AND pg_table_is_visible(oid)"
        ) { $0.text(0) }
        guard !tables.isEmpty else { return 0 }
        let versions: [UInt16] = try connection.query("SELECT version FROM ntag424_schema") { $0.number(0) }
        let version = versions.max() ?? 0
        guard version <= migrations.count else {
            throw .schemaTooNew(version, in: "the PostgreSQL registry", newest: migrations.count)
        }
        return Int(version)
    }
}
#endif
