extension Registry {
    /// The step that names each card's origin, in both stores. Until then a card had a key version if a workbench had
    /// written its keys, and a phone's card was marked only until its first tap.
    package static let originMigration: String = """
        ALTER TABLE @cards ADD COLUMN origin TEXT NOT NULL DEFAULT 'enrolled';
        UPDATE @cards SET origin = 'imported'
            WHERE uid IN (SELECT uid FROM @issues UNION SELECT uid FROM @events WHERE event = 'imported');
        UPDATE @cards SET origin = 'phone' WHERE activates_on_tap = 1 OR (state <> 'pending' AND (uid, generation) IN
            (SELECT uid, generation FROM @events WHERE event = 'programmed' AND reason = 'its first tap'));
        UPDATE @cards SET origin = 'workbench:' || key_version WHERE key_version IS NOT NULL;
        ALTER TABLE @cards DROP COLUMN key_version;
        ALTER TABLE @cards DROP COLUMN activates_on_tap
        """
}
