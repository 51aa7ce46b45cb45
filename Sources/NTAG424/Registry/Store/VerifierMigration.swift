extension Registry {
    /// Works out who verifies each issue of SQLite schema 3 or PostgreSQL schema 2, which did not record it.
    ///
    /// Call it in the migration's transaction, after all other steps.
    package static func migrateVerifiers(in store: any RegistryStore) throws(NTAGError) {
        var page = try store.cardsWithIssues(after: nil, limit: 5000)
        while !page.isEmpty {
            let foreign = try store.sql.rows(
                "SELECT uid, generation FROM @cards WHERE uid = ANY($1) AND key_version IS NULL",
                anyOf: page.map { .init($0) }
            ) { row in row.uid(0).flatMap { uid in row.count(1).map { (uid, $0) } } }
            let foreignGenerations = Dictionary(foreign) { $1 }
            let events = Dictionary(grouping: try store.events(of: page), by: \.uid)
            let issues = try store.issues(of: page).map { issue in
                var issue = issue
                issue.verifier = .inferred(
                    for: issue, foreignGeneration: foreignGenerations[issue.uid], events: events[issue.uid] ?? [])
                return issue
            }
            try store.saveVerifiers(of: issues.filter { $0.verifier != .registry })
            page = try store.cardsWithIssues(after: page.last, limit: 5000)
        }
    }
}
