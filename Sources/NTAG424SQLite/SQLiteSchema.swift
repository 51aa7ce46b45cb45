/// The steps that made SQLite schemas 1 to 3. `Registry.sharedSchemaSteps` follow them.
enum SQLiteSchema {
    static let steps: [String] = [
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
    ]
}
