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
}
