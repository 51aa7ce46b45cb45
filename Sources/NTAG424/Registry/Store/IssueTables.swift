/// The tables `issues`, `url_ids` and `trial_keys`.
extension RegistryStore {
    /// Each card's are in order of generation.
    func issues(of uids: [UID]) throws(NTAGError) -> [StoredIssue] {
        try sql.rows(
            """
            SELECT uid, generation, sealed_keys, template, source, trial_key, verifier FROM @issues
            WHERE uid = ANY($1) ORDER BY uid, generation
            """, anyOf: uids.map { .init($0) }, decode: StoredIssue.init(row:))
    }

    func issues(from sources: Set<[UInt8]>) throws(NTAGError) -> [StoredIssue] {
        try sql.rows(
            """
            SELECT uid, generation, sealed_keys, template, source, trial_key, verifier FROM @issues WHERE source = ANY($1)
            """, anyOf: sources.map { .blob($0) }, decode: StoredIssue.init(row:))
    }

    func issues(withTrialKeys names: [[UInt8]]) throws(NTAGError) -> [StoredIssue] {
        try sql.rows(
            """
            SELECT uid, generation, sealed_keys, template, source, trial_key, verifier FROM @issues
            WHERE trial_key = ANY($1)
            """, anyOf: names.map { .blob($0) }, decode: StoredIssue.init(row:))
    }

    /// A page of the cards that have issues, in order of UID.
    func cardsWithIssues(after uid: UID?, limit: Int) throws(NTAGError) -> [UID] {
        try sql.rows(
            "SELECT DISTINCT uid FROM @issues WHERE uid > $1 ORDER BY uid LIMIT $2",
            [uid.map { .init($0) } ?? .integer(-1), .init(limit)]
        ) { $0.uid(0) }
    }

    /// Fails if a generation or a source is taken, so stored keys are never overwritten.
    func insert(_ issues: [StoredIssue]) throws(NTAGError) {
        try sql.write(
            "INSERT INTO @issues (uid, generation, sealed_keys, template, source, trial_key, verifier) VALUES $rows",
            rows: issues
        ) {
            [
                .init($0.uid), .init($0.generation), .init($0.sealedKeys), .init($0.template), .init($0.source),
                .init($0.trialKey), .text($0.verifier.rawValue),
            ]
        }
    }

    /// Changes nothing else of these stored issues.
    func saveTrialKeys(of issues: [StoredIssue]) throws(NTAGError) {
        try sql.write(
            """
            INSERT INTO @issues (uid, generation, trial_key) VALUES $rows
            ON CONFLICT (uid, generation) DO UPDATE SET trial_key = excluded.trial_key
            """, rows: issues
        ) { [.init($0.uid), .init($0.generation), .init($0.trialKey)] }
    }

    /// For the same keys under another seal. It changes nothing else of these stored issues.
    func saveSealedKeys(of issues: [StoredIssue]) throws(NTAGError) {
        try sql.write(
            """
            INSERT INTO @issues (uid, generation, sealed_keys) VALUES $rows
            ON CONFLICT (uid, generation) DO UPDATE SET sealed_keys = excluded.sealed_keys
            """, rows: issues
        ) { [.init($0.uid), .init($0.generation), .init($0.sealedKeys)] }
    }

    /// Changes nothing else of these stored issues.
    func saveVerifiers(of issues: [StoredIssue]) throws(NTAGError) {
        try sql.write(
            """
            INSERT INTO @issues (uid, generation, verifier) VALUES $rows
            ON CONFLICT (uid, generation) DO UPDATE SET verifier = excluded.verifier
            """, rows: issues
        ) { [.init($0.uid), .init($0.generation), .text($0.verifier.rawValue)] }
    }

    func remove(_ issue: StoredIssue) throws(NTAGError) {
        try sql.execute(
            "DELETE FROM @issues WHERE uid = $1 AND generation = $2", .init(issue.uid), .init(issue.generation))
    }

    func owners(ofURLIDs ids: Set<[UInt8]>) throws(NTAGError) -> [[UInt8]: URLIDOwner] {
        let rows = try sql.rows("SELECT id, uid FROM @url_ids WHERE id = ANY($1)", anyOf: ids.map { .blob($0) }) {
            row in
            row.blob(0).map { ($0, row.uid(1).map(URLIDOwner.card) ?? .several) }
        }
        return Dictionary(rows) { $1 }
    }

    func cardsWithURLID(limit: Int) throws(NTAGError) -> [UID] {
        try sql.rows("SELECT DISTINCT uid FROM @url_ids WHERE uid IS NOT NULL ORDER BY uid LIMIT $1", [.init(limit)]) {
            $0.uid(0)
        }
    }

    /// A page of the parts of URLs that several cards have, in order.
    func sharedURLParts(after part: [UInt8]) throws(NTAGError) -> [[UInt8]] {
        try sql.rows("SELECT id FROM @url_ids WHERE id > $1 AND uid IS NULL ORDER BY id LIMIT 1000", [.blob(part)]) {
            $0.blob(0)
        }
    }

    func save(owners: [[UInt8]: URLIDOwner]) throws(NTAGError) {
        try sql.write(
            "INSERT INTO @url_ids VALUES $rows ON CONFLICT (id) DO UPDATE SET uid = excluded.uid",
            rows: Array(owners)
        ) { [.blob($0.key), .init($0.value.card)] }
    }

    func remove(urlIDs: [[UInt8]]) throws(NTAGError) {
        _ = try sql.rows("DELETE FROM @url_ids WHERE id = ANY($1)", anyOf: urlIDs.map { .blob($0) }) { _ in () }
    }

    /// A page in the order in which they were added.
    func trialKeys(after position: Int64, limit: Int) throws(NTAGError) -> [TrialKey] {
        try sql.rows(
            "SELECT name, kind, shape, sealed_key, id FROM @trial_keys WHERE id > $1 ORDER BY id LIMIT $2",
            [.integer(position), .init(limit)]
        ) { row in
            guard let name = row.blob(0), let kind = row.text(1).flatMap(TrialKey.Kind.init(rawValue:)),
                let position = row.integer(4)
            else { return nil }
            return TrialKey(name: name, kind: kind, shape: row.text(2), sealedKey: row.blob(3), position: position)
        }
    }

    /// A key that is there already keeps its position.
    func add(_ keys: [TrialKey]) throws(NTAGError) {
        try sql.write(
            "INSERT INTO @trial_keys (name, kind, shape, sealed_key) VALUES $rows ON CONFLICT DO NOTHING",
            rows: keys
        ) { [.blob($0.name), .text($0.kind.rawValue), .init($0.shape), .init($0.sealedKey)] }
    }

    /// Removes those of these keys that no issue names any more.
    func removeUnused(trialKeys names: Set<[UInt8]>) throws(NTAGError) {
        _ = try sql.rows(
            """
            DELETE FROM @trial_keys WHERE name = ANY($1) AND NOT EXISTS (SELECT 1 FROM @issues WHERE trial_key = name)
            """, anyOf: names.map { .blob($0) }
        ) { _ in () }
    }
}

extension StoredIssue {
    fileprivate init?(row: any SQLRow) {
        guard let uid = row.uid(0), let generation = row.count(1),
            let verifier = row.text(6).flatMap(IssueVerifier.init(rawValue:))
        else { return nil }
        self.init(
            uid: uid, generation: generation, sealedKeys: row.blob(2), template: row.text(3), source: row.blob(4),
            verifier: verifier)
        trialKey = row.blob(5)
    }
}
