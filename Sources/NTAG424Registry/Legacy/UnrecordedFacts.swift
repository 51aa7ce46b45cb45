extension Registry {
    /// Works out who verifies each issue of SQLite schema 3 or PostgreSQL schema 2, which did not record it.

    func migrateVerifiers() throws(NTAGError) {
        var pages = UIDPages(of: IssueRow.table, in: sql)
        while let page = try pages.next() {
            let cards = try load(page, .whole)
            var rows = try sql.issues(of: page)
            for (index, row) in rows.enumerated() {
                rows[index].issue.verifier = cards[row.issue.uid]?.inferredVerifier(of: row.issue) ?? .registry
            }
            try sql.insert(rows.filter { $0.issue.verifier != .registry }, into: IssueRow.table, onConflict: .replace)
        }
    }

    /// Marks the cards that a workbench had begun and not finished before that was recorded.
    func migrateProofs() throws(NTAGError) {
        let uids: [UID] = try sql.column("SELECT uid FROM @cards WHERE state IN ('pending', 'revoked')")
        for card in try load(uids, .issues).values where !card.inferredProof {
            try sql.execute("UPDATE @cards SET is_proved = 0 WHERE uid = $1", card.uid)
        }
    }
}

extension Card {
    /// `isProved` for a card from a registry or an export of version 0.1, which did not record it.
    package var inferredProof: Bool {
        guard record.state == .revoked, record.origin.isWorkbench, record.issuedAt == nil else {
            return !record.isHalfProgrammed
        }
        // The first release recorded no time of issue, so a spent counter is all that shows one of its cards as finished. It knew
        // neither former keys, wallets nor the fingerprints of links.
        let mayBeOfFirstRelease = sealedFormerKeys == nil && [.registry, .service(link: nil)].contains(issue.verifier)
        return mayBeOfFirstRelease && record.counter != nil
    }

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
