#if Postgres
internal import NTAG424

/// Brings a database to the schema of this release. The tables mirror SQLite's.
///
/// Every number that is written in bulk is a `bigint`, since COPY takes it in binary.
enum PostgresSchema {
    /// The first version without the table of notes.
    private static let typedVersion: Int = 2
    /// The first version in which each issue names its verifier.
    private static let verifierVersion: Int = 3
    private static let migrationLock: Int = -1

    /// Step n leads to version n + 1. Released steps never change; new ones are appended.
    ///
    /// A process checks the version only when it starts. So a step that changes a rule about taps also renames a
    /// column that every tap needs, and processes of earlier releases fail from then on.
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
        """,
        """
        ALTER TABLE ntag424_cards RENAME COLUMN key_id TO mac_key_id;
        ALTER TABLE ntag424_counters RENAME COLUMN key_id TO mac_key_id;
        ALTER TABLE ntag424_cards
            ADD keyset text NOT NULL DEFAULT 'default', ADD sealed_tap_keys bytea,
            ADD activates_on_tap bigint NOT NULL DEFAULT 0, ADD issued_at bigint, ALTER key_version TYPE bigint,
            ADD first_counter bigint, ADD first_tap_at bigint, ADD first_key_id bigint;
        CREATE INDEX ON ntag424_cards (substr(label, 1, 100)) WHERE label IS NOT NULL;
        ALTER TABLE ntag424_counters
            ADD taps bigint NOT NULL DEFAULT 0, ADD replays bigint NOT NULL DEFAULT 0, ADD last_tap_at bigint,
            ALTER highest TYPE bigint;
        CREATE TABLE ntag424_keysets (
            name text PRIMARY KEY, is_retired integer NOT NULL DEFAULT 0, check_value bytea, sealed_fingerprint_key bytea
        );
        INSERT INTO ntag424_keysets (name) VALUES ('default');
        CREATE TABLE ntag424_events (
            id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
            time bigint NOT NULL, uid bigint NOT NULL, event text NOT NULL, generation bigint NOT NULL, label text,
            operator text NOT NULL, reader text, reason text
        );
        CREATE INDEX ON ntag424_events (uid);
        CREATE INDEX ON ntag424_events (time, id);
        CREATE INDEX ON ntag424_events (substr(label, 1, 100)) WHERE label IS NOT NULL;

        ALTER TABLE ntag424_issues ADD trial_key bytea;
        CREATE INDEX ON ntag424_issues (trial_key) WHERE trial_key IS NOT NULL;
        CREATE TABLE ntag424_url_ids (id bytea PRIMARY KEY, uid bigint);
        CREATE INDEX ON ntag424_url_ids (uid) WHERE uid IS NOT NULL;
        CREATE TABLE ntag424_trial_keys (
            id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name bytea NOT NULL UNIQUE,
            kind text NOT NULL CHECK (kind IN ('derived', 'stored', 'unopened')), shape text, sealed_key bytea
        );
        CREATE TABLE ntag424_card_options (uid bigint PRIMARY KEY, sealed_options bytea NOT NULL);
        CREATE TABLE ntag424_former_keys (uid bigint PRIMARY KEY, sealed_keys bytea NOT NULL);
        CREATE TABLE ntag424_key_holders (fingerprint bytea PRIMARY KEY, uid bigint NOT NULL);

        CREATE TABLE ntag424_claims (
            source bytea PRIMARY KEY, uid bigint,
            request text NOT NULL CHECK (request IN ('settled', 'unanswered', 'refused')), station text,
            reserved_until bigint
        );
        CREATE TABLE ntag424_service_replies (
            source bytea, number bigint, uid bigint, sealed_body bytea NOT NULL, PRIMARY KEY (source, number)
        );
        CREATE TABLE ntag424_sealed_claims (source bytea PRIMARY KEY, sealed_claim bytea NOT NULL);
        CREATE TABLE ntag424_jobs (
            name text PRIMARY KEY, identity bytea NOT NULL, stamp bytea NOT NULL, line bigint NOT NULL,
            output_size bigint NOT NULL, output_digest bytea, totals text NOT NULL, verdicts bytea NOT NULL
        );
        CREATE TABLE ntag424_profiles (
            mac_keys bytea, number bigint, settings bytea, template text, PRIMARY KEY (mac_keys, number)
        );
        CREATE TABLE ntag424_kept_answers (
            name bytea PRIMARY KEY, sealed_answer bytea NOT NULL, expires_at bigint NOT NULL
        );
        CREATE INDEX ON ntag424_kept_answers (expires_at);
        CREATE TABLE ntag424_card_revision (number bigint NOT NULL);
        INSERT INTO ntag424_card_revision VALUES (0);
        CREATE TABLE ntag424_write_checks (total bigint NOT NULL);
        INSERT INTO ntag424_write_checks VALUES (0);
        """,
        """
        ALTER TABLE ntag424_cards RENAME COLUMN first_key_id TO first_mac_key_id;
        ALTER TABLE ntag424_cards ADD opened_at bigint;
        ALTER TABLE ntag424_issues ADD verifier text NOT NULL DEFAULT 'registry';
        CREATE TABLE ntag424_owners (tap_key_check bytea PRIMARY KEY, master_key_check bytea);
        CREATE TABLE ntag424_registry_state (is_closed bigint NOT NULL, generation_lane bigint, mark bytea);
        INSERT INTO ntag424_registry_state VALUES (0, NULL, NULL);
        """,
        Registry.originMigration.replacing("@", with: "ntag424_"),
    ]

    /// Nothing is written to a database that is newer, or needs more than the opening allows.
    static func prepare(_ connection: PostgresConnection, for registry: Registry, _ opening: RegistryOpening)
        throws(NTAGError) -> SchemaChange
    {
        let found = try version(of: connection)
        guard found > 0 || opening.creates else { throw .noRegistry("in that PostgreSQL database") }
        guard found < migrations.count else { return .none }
        guard found == 0 || opening.migration == .all else { throw .schemaTooOld(in: "the PostgreSQL registry") }
        // With the locks of all cards, no transaction of an earlier release is under way.
        return try connection.transaction(locks: [migrationLock] + PostgresStore.cardLocks) { () throws(NTAGError) in
            // Asked again under the lock, since another process may have migrated meanwhile.
            let start = try version(of: connection)
            guard start < migrations.count else { return .none }
            for step in migrations[start...] { try connection.execute(step) }
            if start < typedVersion { try registry.migrateNotes() }
            if start < verifierVersion { try registry.migrateVerifiers() }
            try connection.execute("UPDATE ntag424_schema SET version = \(migrations.count)")
            guard start > 0 else { return .created }
            try opening.checkMigrated(registry)
            return .migrated(copy: nil)
        }
    }

    private static func version(of connection: PostgresConnection) throws(NTAGError) -> Int {
        let tables: [String] = try connection.column(
            "SELECT relname FROM pg_class WHERE relname = 'ntag424_schema' AND pg_table_is_visible(oid)")
        guard !tables.isEmpty else { return 0 }
        let versions: [Int] = try connection.column("SELECT version FROM ntag424_schema")
        let version = versions.max() ?? 0
        guard version <= migrations.count else {
            throw .schemaTooNew(version, in: "the PostgreSQL registry", newest: migrations.count)
        }
        return version
    }
}
#endif
