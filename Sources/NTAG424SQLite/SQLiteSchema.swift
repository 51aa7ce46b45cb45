internal import NTAG424

/// Brings a database to the schema of this release.
enum SQLiteSchema {
    /// "N424", in the file's header.
    private static let applicationID: Int64 = 0x4E34_3234

    /// Step n leads to version n + 1. Released steps never change; new ones are appended.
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
    ]

    /// Returns whether the database was empty. Nothing is written to one that is not ours or is newer.
    static func prepare(_ database: SQLiteDatabase) throws(NTAGError) -> Bool {
        let isCurrent = try version(of: database) == migrations.count
        // A commit writes a whole page for each counter, so small pages keep it short.
        try database.execute(
            script: """
                PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 8000
                """)
        guard !isCurrent else { return false }
        return try database.transaction { () throws(NTAGError) in
            // Asked again under the lock, since another process may have migrated meanwhile.
            let start = try version(of: database)
            for step in migrations[start...] { try database.execute(script: step) }
            try database.execute(
                script: "PRAGMA application_id = \(applicationID); PRAGMA user_version = \(migrations.count)")
            return start == 0
        }
    }

    private static func version(of database: SQLiteDatabase) throws(NTAGError) -> Int {
        let headers = try database.query(
            """
            SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
            FROM pragma_application_id, pragma_user_version
            """
        ) { [$0.integer(0), $0.integer(1), $0.integer(2)] }
        if headers == [[0, 0, 0]] { return 0 }
        guard let header = headers.first, header[0] == applicationID, let version = header[1],
            version > 0
        else {
            throw NTAGError(
                .registryUnavailable, "\(database.path) is a database of another program, not a registry",
                hint: "check --db and NTAG424_DB; the file was not changed")
        }
        guard version <= migrations.count else {
            throw .schemaTooNew(version, in: "the registry \(database.path)", newest: migrations.count)
        }
        return Int(version)
    }
}
