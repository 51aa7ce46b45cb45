#if Postgres

/// The steps that made PostgreSQL schemas 1 and 2. `Registry.sharedSchemaSteps` follow them.
///
/// Every number that is written in bulk is a `bigint`, since COPY takes it in binary.
enum PostgresSchema {
    static let steps: [String] = [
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
    ]
}
#endif
