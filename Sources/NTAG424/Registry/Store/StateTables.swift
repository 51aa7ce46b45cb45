/// The tables `registry_state` and `owners`, which describe the registry itself.
extension RegistryStore {
    /// Nil unless the registry replaces a lost one.
    func generationLane() throws(NTAGError) -> UInt32? {
        try sql.rows("SELECT generation_lane FROM @registry_state WHERE generation_lane IS NOT NULL", []) {
            $0.count(0)
        }
        .first
    }

    func save(generationLane: UInt32) throws(NTAGError) {
        try sql.execute("UPDATE @registry_state SET generation_lane = $1", .init(generationLane))
    }

    /// Whether its cards have moved to another registry.
    package func isClosed() throws(NTAGError) -> Bool {
        try sql.rows("SELECT is_closed FROM @registry_state", []) { $0.integer(0) }.contains(1)
    }

    func save(isClosed: Bool) throws(NTAGError) {
        try sql.execute("UPDATE @registry_state SET is_closed = $1", .init(isClosed ? 1 : 0))
    }

    /// Random bytes by which two connections find out that they lead to one database. A move hands them on.
    func mark() throws(NTAGError) -> [UInt8]? {
        try sql.rows("SELECT mark FROM @registry_state WHERE mark IS NOT NULL", []) { $0.blob(0) }.first
    }

    func save(mark: [UInt8]) throws(NTAGError) { try sql.execute("UPDATE @registry_state SET mark = $1", .blob(mark)) }

    func owners() throws(NTAGError) -> [OwnerRecord] {
        try sql.rows("SELECT tap_key_check, master_key_check FROM @owners", []) { row in
            row.blob(0).map { OwnerRecord(tapKeyCheck: $0, masterKeyCheck: row.blob(1)) }
        }
    }

    /// An owner that is there only gains what it lacks.
    func add(_ owners: [OwnerRecord]) throws(NTAGError) {
        for owner in owners {
            try sql.execute(
                """
                INSERT INTO @owners VALUES ($1, $2) ON CONFLICT (tap_key_check) DO UPDATE
                SET master_key_check = coalesce(@owners.master_key_check, excluded.master_key_check)
                """, .blob(owner.tapKeyCheck), .init(owner.masterKeyCheck))
        }
    }
}
