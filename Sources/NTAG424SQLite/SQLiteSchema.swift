internal import NTAG424
internal import NTAG424IO

/// Brings a database to the schema of this release.
enum SQLiteSchema {
    /// "N424", in the file's header.
    private static let applicationID: Int64 = 0x4E34_3234

    /// Rows are mostly written in order, which needs little cache. The journal of a statement for many rows is temporary.
    static let memorySettings: String = "PRAGMA cache_size = -8192; PRAGMA temp_store = MEMORY"

    /// The first version without the table `notes`.
    private static let typedVersion: Int = 3
    /// The first version in which each issue names its verifier.
    private static let verifierVersion: Int = 4

    /// Step n leads to version n + 1. Released steps never change; new ones are appended.
    ///
    /// A process checks the version only when it starts. So a step that changes a rule about taps also renames a
    /// column that every tap needs, and processes of earlier releases fail from then on.
    ///
    /// docs/architecture.md says what each table holds.
    private static let migrations: [String] = [
        """
        CREATE TABLE cards (
            uid INTEGER PRIMARY KEY,  -- the seven bytes, big-endian
            state TEXT NOT NULL CHECK (state IN ('pending', 'active', 'revoked', 'wiping', 'wiped')),
            generation INTEGER NOT NULL,
            key_version INTEGER,
            key_id INTEGER,
            label TEXT
        ) STRICT;
        CREATE TABLE counters (
            uid INTEGER NOT NULL,
            key_id INTEGER NOT NULL,
            highest INTEGER NOT NULL,
            seen INTEGER NOT NULL,  -- bit n: the counter n + 1 below the highest is spent
            PRIMARY KEY (uid, key_id)
        ) STRICT, WITHOUT ROWID;
        CREATE TABLE issues (
            uid INTEGER NOT NULL,
            generation INTEGER NOT NULL,
            sealed_keys BLOB,
            template TEXT,
            source BLOB UNIQUE,
            PRIMARY KEY (uid, generation)
        ) STRICT;
        CREATE TABLE notes (name BLOB PRIMARY KEY, value BLOB NOT NULL) STRICT;
        """,
        """
        CREATE TABLE counter_log (
            id INTEGER PRIMARY KEY,
            entries BLOB NOT NULL  -- newer rows of counters, each as four big-endian 64-bit numbers
        ) STRICT;
        """,
        """
        ALTER TABLE cards RENAME COLUMN key_id TO mac_key_id;
        ALTER TABLE counters RENAME COLUMN key_id TO mac_key_id;
        ALTER TABLE cards ADD COLUMN keyset TEXT NOT NULL DEFAULT 'default';
        ALTER TABLE cards ADD COLUMN sealed_tap_keys BLOB;
        ALTER TABLE cards ADD COLUMN activates_on_tap INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE cards ADD COLUMN issued_at INTEGER;  -- all times are milliseconds since 1970
        ALTER TABLE cards ADD COLUMN first_counter INTEGER;
        ALTER TABLE cards ADD COLUMN first_tap_at INTEGER;
        ALTER TABLE cards ADD COLUMN first_key_id INTEGER;  -- null until mac_key_id may have changed
        CREATE INDEX cards_by_label ON cards (substr(label, 1, 100)) WHERE label IS NOT NULL;
        ALTER TABLE counters ADD COLUMN taps INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE counters ADD COLUMN replays INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE counters ADD COLUMN last_tap_at INTEGER;
        ALTER TABLE counter_log ADD COLUMN width INTEGER NOT NULL DEFAULT 4;  -- the numbers in each entry
        CREATE TABLE keysets (
            name TEXT PRIMARY KEY, is_retired INTEGER NOT NULL DEFAULT 0, check_value BLOB, sealed_fingerprint_key BLOB
        ) STRICT;
        INSERT INTO keysets (name) VALUES ('default');
        CREATE TABLE events (
            id INTEGER PRIMARY KEY,
            time INTEGER NOT NULL,
            uid INTEGER NOT NULL,
            event TEXT NOT NULL,
            generation INTEGER NOT NULL,
            label TEXT,
            operator TEXT NOT NULL,
            reader TEXT,
            reason TEXT
        ) STRICT;
        CREATE INDEX events_by_card ON events (uid, time);
        CREATE INDEX events_by_time ON events (time);
        CREATE INDEX events_by_label ON events (substr(label, 1, 100)) WHERE label IS NOT NULL;

        ALTER TABLE issues ADD COLUMN trial_key BLOB;
        CREATE INDEX issues_by_trial_key ON issues (trial_key) WHERE trial_key IS NOT NULL;
        CREATE TABLE url_ids (
            id BLOB PRIMARY KEY,
            uid INTEGER  -- null if several cards have this in their URLs
        ) STRICT, WITHOUT ROWID;
        CREATE INDEX url_ids_by_card ON url_ids (uid) WHERE uid IS NOT NULL;
        CREATE TABLE trial_keys (
            id INTEGER PRIMARY KEY AUTOINCREMENT,  -- verifiers fetch the rows after the last that they have seen
            name BLOB NOT NULL UNIQUE,
            kind TEXT NOT NULL CHECK (kind IN ('derived', 'stored', 'unopened')),
            shape TEXT,
            sealed_key BLOB
        ) STRICT;
        CREATE TABLE card_options (uid INTEGER PRIMARY KEY, sealed_options BLOB NOT NULL) STRICT;
        CREATE TABLE former_keys (uid INTEGER PRIMARY KEY, sealed_keys BLOB NOT NULL) STRICT;
        CREATE TABLE key_holders (fingerprint BLOB PRIMARY KEY, uid INTEGER NOT NULL) STRICT, WITHOUT ROWID;

        CREATE TABLE claims (
            source BLOB PRIMARY KEY,
            uid INTEGER,
            request TEXT NOT NULL CHECK (request IN ('settled', 'unanswered', 'refused')),
            station TEXT,
            reserved_until INTEGER
        ) STRICT;
        CREATE TABLE service_replies (
            source BLOB, number INTEGER, uid INTEGER, sealed_body BLOB NOT NULL, PRIMARY KEY (source, number)
        ) STRICT;
        CREATE TABLE sealed_claims (source BLOB PRIMARY KEY, sealed_claim BLOB NOT NULL) STRICT;
        CREATE TABLE jobs (
            name TEXT PRIMARY KEY,
            identity BLOB NOT NULL,
            stamp BLOB NOT NULL,
            line INTEGER NOT NULL,
            output_size INTEGER NOT NULL,
            output_digest BLOB,
            totals TEXT NOT NULL,
            verdicts BLOB NOT NULL
        ) STRICT;
        CREATE TABLE profiles (
            mac_keys BLOB, number INTEGER, settings BLOB, template TEXT, PRIMARY KEY (mac_keys, number)
        ) STRICT;
        CREATE TABLE kept_answers (
            name BLOB PRIMARY KEY, sealed_answer BLOB NOT NULL, expires_at INTEGER NOT NULL
        ) STRICT;
        CREATE INDEX kept_answers_by_expiry ON kept_answers (expires_at);
        CREATE TABLE card_revision (number INTEGER NOT NULL) STRICT;
        INSERT INTO card_revision VALUES (0);
        CREATE TABLE write_checks (total INTEGER NOT NULL) STRICT;
        INSERT INTO write_checks VALUES (0);
        """,
        """
        ALTER TABLE cards RENAME COLUMN first_key_id TO first_mac_key_id;
        ALTER TABLE cards ADD COLUMN opened_at INTEGER;
        ALTER TABLE issues ADD COLUMN verifier TEXT NOT NULL DEFAULT 'registry';
        CREATE TABLE owners (tap_key_check BLOB PRIMARY KEY, master_key_check BLOB) STRICT, WITHOUT ROWID;
        CREATE TABLE registry_state (is_closed INTEGER NOT NULL, generation_lane INTEGER, mark BLOB) STRICT;
        INSERT INTO registry_state VALUES (0, NULL, NULL);
        """,
        Registry.originMigration.replacing("@", with: ""),
    ]

    /// Nothing is written to a database that is not ours, is newer, or needs more than the opening allows.
    static func prepare(_ database: SQLiteDatabase, for registry: Registry, _ opening: RegistryOpening)
        throws(NTAGError) -> SchemaChange
    {
        let found = try version(of: database)
        guard found > 0 || opening.creates else { throw .noRegistry("in the empty file \(database.path)") }
        guard [0, migrations.count].contains(found) || opening.migration != .none else {
            throw .schemaTooOld(in: "the registry \(database.path)")
        }
        // A large group changes most pages of a table, and writing each costs calls to the system, so they are large.
        // The checks only guard against other clients, and would cost more than the rest of writing a card.
        try database.execute(
            script: """
                PRAGMA page_size = 32768; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                PRAGMA ignore_check_constraints = ON; \(memorySettings)
                """)
        guard found < migrations.count else { return .none }
        return try database.transaction { () throws(NTAGError) in
            // Asked again under the lock, since another process may have migrated meanwhile.
            let start = try version(of: database)
            guard start < migrations.count else { return .none }
            for step in migrations[start...] { try database.execute(script: step) }
            if start < typedVersion { try registry.migrateNotes() }
            if start < verifierVersion { try registry.migrateVerifiers() }
            try database.execute(
                script: "PRAGMA application_id = \(applicationID); PRAGMA user_version = \(migrations.count)")
            guard start > 0 else { return .created }
            try opening.checkMigrated(registry)
            return .migrated(copy: try saveCopy(of: database, schema: start))
        }
    }

    /// Keeps the registry as the earlier release can open it. A second connection does not see the migration until its
    /// commit, and the migration's lock keeps other writers out.
    private static func saveCopy(of database: SQLiteDatabase, schema: Int) throws(NTAGError) -> String {
        let draft = "\(Files.resolved(database.path)).schema-\(schema)"
        let copy = "\(draft)-\(Timestamp.now)"
        unlink(draft)
        defer { unlink(draft) }
        do { try Files.create(draft, []) } catch { throw .cannotWrite(draft, error) }
        try SQLiteDatabase(path: database.path, patience: database.patience).execute("VACUUM INTO $1", draft)
        do throws(SystemError) {
            try Descriptor(path: draft, flags: O_RDONLY).synchronize()
            try SystemError.check { rename(draft, copy) }
        } catch {
            throw .cannotWrite(copy, error)
        }
        return copy
    }

    private static func version(of database: SQLiteDatabase) throws(NTAGError) -> Int {
        let headers = try database.query(
            """
            SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
            FROM pragma_application_id, pragma_user_version
            """
        ) { (application: $0.integer(0), version: $0.integer(1) ?? 0, tables: $0.integer(2)) }
        if headers.allSatisfy({ $0 == (0, 0, 0) }) { return 0 }
        guard let (application, version, _) = headers.first, application == applicationID, version > 0 else {
            throw NTAGError(
                .registryUnavailable, "\(database.path) is a database of another program, not a registry",
                hint: "check the path; the file was not changed")
        }
        guard version <= migrations.count else {
            throw .schemaTooNew(version, in: "the registry \(database.path)", newest: migrations.count)
        }
        return Int(version)
    }
}
