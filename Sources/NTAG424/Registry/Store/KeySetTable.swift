/// The table `keysets`.
extension RegistryStore {
    /// In order of name.
    func keysets() throws(NTAGError) -> [KeySetRecord] {
        try sql.rows("SELECT name, is_retired, check_value, sealed_fingerprint_key FROM @keysets", []) { row in
            row.text(0).map {
                KeySetRecord(
                    name: $0, isRetired: row.integer(1) == 1, checkValue: row.blob(2), sealedFingerprintKey: row.blob(3)
                )
            }
        }.sorted { $0.name < $1.name }
    }

    /// A set that is there keeps its state, and only gains what it lacks. Its fingerprint key must be from the master key
    /// that it is known by.
    func add(_ keysets: [KeySetRecord]) throws(NTAGError) {
        try sql.write(
            """
            INSERT INTO @keysets (name, check_value, sealed_fingerprint_key) VALUES $rows ON CONFLICT (name) DO UPDATE
            SET check_value = excluded.check_value,
                sealed_fingerprint_key = coalesce(@keysets.sealed_fingerprint_key, excluded.sealed_fingerprint_key)
            WHERE coalesce(@keysets.check_value, excluded.check_value) = excluded.check_value
            """,
            rows: keysets.sorted { $0.name < $1.name }
        ) { [.text($0.name), .init($0.checkValue), .init($0.sealedFingerprintKey)] }
    }

    func save(isRetired: Bool, ofKeyset name: String) throws(NTAGError) {
        try sql.execute("UPDATE @keysets SET is_retired = $1 WHERE name = $2", .init(isRetired ? 1 : 0), .text(name))
    }

    /// Wiped cards hold no set's keys, and are left out.
    func cardCounts() throws(NTAGError) -> [String: Int] {
        let rows = try sql.rows("SELECT keyset, count(*) FROM @cards WHERE state <> 'wiped' GROUP BY keyset", []) {
            row in
            row.text(0).flatMap { name in row.integer(1).map { (name, Int($0)) } }
        }
        return Dictionary(rows) { $1 }
    }
}
