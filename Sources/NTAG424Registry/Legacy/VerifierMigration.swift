extension Registry {
    /// Works out who verifies each issue of SQLite schema 3 or PostgreSQL schema 2, which did not record it.
    ///
    /// Call it in the migration's transaction, after all other steps.
    package func migrateVerifiers() throws(NTAGError) {
        var page = try sql.cardsWithIssues(after: nil)
        while !page.isEmpty {
            let cards = try load(page, .whole)
            var rows = try sql.issues(of: page)
            for (index, row) in rows.enumerated() {
                rows[index].issue.verifier = cards[row.issue.uid]?.inferredVerifier(of: row.issue) ?? .registry
            }
            try sql.insert(rows.filter { $0.issue.verifier != .registry }, into: IssueRow.table, onConflict: .replace)
            page = try sql.cardsWithIssues(after: page.last)
        }
    }
}

extension Card {
    /// The verifier of an issue from a registry or an export of version 0.1, which did not record it.
    ///
    /// A card that was imported is this registry's to verify. Any other card whose keys or URL may be a service's is
    /// taken for that service's, so that revoking it here alone never counts as done.
    package func inferredVerifier(of issue: CardIssue) -> IssueVerifier {
        let isFromElsewhere = issue.generation == record.generation && !record.origin.isWorkbench
        let wasLaidHere = events.contains { $0.kind == .programmed && $0.generation == issue.generation }
        guard !isFromElsewhere || issue.source != nil || wasLaidHere else { return .registry }
        // `program --lnbits` and an LNbits link leave the same record if a list row was their source.
        let isAtLNbits = issue.template?.contains(IssueVerifier.lnbitsPath) == true
        if isAtLNbits && issue.source == nil { return .lnbits(wallet: nil) }
        return isAtLNbits || issue.keys != .derived ? .service(link: nil) : .registry
    }
}
