extension Registry {
    /// Works out who verifies each issue of SQLite schema 3 or PostgreSQL schema 2, which did not record it.
    ///
    /// Call it in the migration's transaction, after all other steps.
    package static func migrateVerifiers(in store: any RegistryStore) throws(NTAGError) {
        try store.sql.execute("UPDATE @issues SET verifier = 'lnbits' WHERE template LIKE '%/boltcards/api/v1/scan/%'")
    }
}
