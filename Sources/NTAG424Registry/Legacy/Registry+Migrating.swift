/// Brings a database to the schema of this release, in either store.
extension Registry {
    /// The steps that follow each store's own. Released steps never change; new ones are appended. They are in SQLite's
    /// dialect, which the other store translates. docs/architecture.md says what each table holds.
    ///
    /// A process checks the version only when it starts. So a step that changes a rule about taps also renames a
    /// column that every tap needs, and processes of earlier releases fail from then on.
    static let sharedSchemaSteps: [String] = [
        """
        ALTER TABLE @cards RENAME COLUMN first_key_id TO first_mac_key_id;
        ALTER TABLE @cards ADD COLUMN opened_at INTEGER;
        ALTER TABLE @issues ADD COLUMN verifier TEXT NOT NULL DEFAULT 'registry';
        CREATE TABLE @owners (tap_key_check BLOB PRIMARY KEY, master_key_check BLOB) STRICT;
        CREATE TABLE @registry_state (is_closed INTEGER NOT NULL, generation_lane INTEGER, mark BLOB) STRICT;
        INSERT INTO @registry_state VALUES (0, NULL, NULL)
        """,
        // Until this step a card had a key version if a workbench had written its keys, and a phone's card was marked
        // only until its first tap.
        """
        ALTER TABLE @cards ADD COLUMN origin TEXT NOT NULL DEFAULT 'enrolled';
        UPDATE @cards SET origin = 'imported'
        WHERE uid IN (SELECT uid FROM @issues UNION SELECT uid FROM @events WHERE event = 'imported');
        UPDATE @cards SET origin = 'phone' WHERE activates_on_tap = 1 OR (state <> 'pending' AND (uid, generation) IN
            (SELECT uid, generation FROM @events WHERE event = 'programmed' AND reason = 'its first tap'));
        UPDATE @cards SET origin = 'workbench:' || key_version WHERE key_version IS NOT NULL;
        ALTER TABLE @cards DROP COLUMN key_version;
        ALTER TABLE @cards DROP COLUMN activates_on_tap
        """,
        "ALTER TABLE @cards ADD COLUMN is_proved INTEGER NOT NULL DEFAULT 1",
        """
        ALTER TABLE @issues ADD COLUMN replaces INTEGER;
        ALTER TABLE @registry_state ADD COLUMN backed_up_at INTEGER;
        CREATE TABLE @wallets (
            id TEXT PRIMARY KEY, sealed_wallet BLOB NOT NULL, kept_at INTEGER NOT NULL, is_checked INTEGER NOT NULL
        ) STRICT;
        CREATE TABLE @guests (
            source BLOB PRIMARY KEY, content BLOB NOT NULL, id TEXT, name TEXT, numbered_form TEXT, wallet TEXT,
            added_to TEXT
        ) STRICT;
        CREATE INDEX @guests_by_wallet ON @guests (wallet)
        """,
    ]

    /// Nothing is written to a database that is not ours, is newer, or needs more than the opening allows.
    package convenience init(store: any RegistryStore, _ opening: RegistryOpening) throws(NTAGError) {
        self.init(store: store)
        let found = try checkedVersion()
        guard found > 0 || opening.creates else { throw .noRegistry(at: store.name) }
        if found < schemaSteps.count {
            guard found == 0 || opening.migration != .none else { throw .schemaTooOld(in: store.name) }
            try store.migrate(to: schemaSteps.count) { () throws(NTAGError) in try takeMissingSteps(opening) }
        }
        if !opening.admitsClosed, try isClosed() { throw .registryClosed }
    }

    private var schemaSteps: [String] { store.ownSchemaSteps + Self.sharedSchemaSteps }

    private func takeMissingSteps(_ opening: RegistryOpening) throws(NTAGError) {
        // Asked again under the lock, since another process may have migrated meanwhile.
        let start = try checkedVersion()
        guard start < schemaSteps.count else { return }
        for step in schemaSteps[start...] { try sql.execute(script: step) }
        // What SQL cannot do comes last, since it reads the tables as this release has them.
        let sharedStepsTaken = start - store.ownSchemaSteps.count
        if sharedStepsTaken < 0 { try migrateNotes() }
        if sharedStepsTaken < 1 { try migrateVerifiers() }
        if sharedStepsTaken < 3 { try migrateProofs() }
        if start > 0 { try opening.checkMigrated(self) }
        schemaChange = start > 0 ? .migrated(copy: try store.saveCopy(ofSchema: start)) : .created
    }

    private func checkedVersion() throws(NTAGError) -> Int {
        let version = try store.schemaVersion()
        guard version <= schemaSteps.count else {
            throw .schemaTooNew(version, in: store.name, newest: schemaSteps.count)
        }
        return version
    }
}
