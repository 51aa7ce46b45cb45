/// Stores issues so that a verifier can find a card's without loading the others.
///
/// A card's latest issue is found by its URL ids: the parts of its URL that no other card has. If it has none, its meta
/// key is listed as a trial key. Use this in a transaction that has the lock `issues`.
struct IssueIndex {
    private let sql: any SQLConnection
    private let keys: [Keyring]

    /// - Parameters:
    ///   - sql: The registry's connection.
    ///   - profile: Without one, a verifier completes the trial keys of stored issues when it first needs them.
    init(_ sql: any SQLConnection, under profile: Profile?) {
        self.sql = sql
        keys = profile?.sets.map(\.keys) ?? []
    }

    /// Saves issues in place of rows.
    ///
    /// - Parameters:
    ///   - stored: All rows of the cards whose issues change.
    ///   - issues: All issues that those cards are to have.
    ///   - copied: The rows of another registry that issues come from. They name trial keys that need a master key to work out.
    func replace(_ stored: [IssueRow], by issues: [CardIssue], copying copied: [IssueRow] = []) throws(NTAGError) {
        let storedOfCard = Dictionary(grouping: stored + copied, by: \.issue.uid)
        let rows = issues.map { issue in storedOfCard[issue.uid]?.first { $0.issue == issue } ?? IssueRow(issue: issue)
        }
        // A card that loses an id to these may need a trial key now.
        let others = try sql.issues(of: assignIDs(to: issues.latestOfEachCard, releasing: stored.map(\.issue)))
        let indexed = try assignTrialKeys(to: others + rows)
        try sql.delete(from: IssueRow.table, where: "uid", in: Set((stored + others).map(\.issue.uid)))
        try sql.insert(indexed, into: IssueRow.table)
        try sql.delete(
            from: TrialKey.table, where: "name", in: Set((stored + others).compactMap(\.trialKey)),
            "AND NOT EXISTS (SELECT 1 FROM @issues WHERE trial_key = name)")
    }

    /// Works out the ids and trial keys of these cards anew.
    func reindex(_ uids: some Collection<UID>) throws(NTAGError) {
        let rows = try sql.issues(of: uids)
        try replace(rows, by: rows.map(\.issue))
    }

    /// Records who has each part of these issues' URLs. A part that a second card has is no id from then on.
    ///
    /// - Parameters:
    ///   - issues: The latest issue of each card.
    ///   - earlier: The same cards' issues so far, whose ids are given up first.
    /// - Returns: The other cards that have lost an id.
    private func assignIDs(to issues: [CardIssue], releasing earlier: [CardIssue]) throws(NTAGError) -> [UID] {
        let texts = issues.map(\.possibleIDs)
        let cards = Set((issues + earlier).map(\.uid))
        let asked = Set(texts.joined()).union(earlier.flatMap(\.possibleIDs))
        let before = Dictionary(try sql.select(from: URLPart.table, where: "id", in: asked).map { ($0.text, $0) }) {
            $1
        }
        var after = before.filter { $0.value.soleOwner.map(cards.contains) != true }
        var lostAnID: Set<UID> = []
        for (issue, ids) in zip(issues, texts) {
            for id in ids {
                if let other = after[id]?.soleOwner, !cards.contains(other) { lostAnID.insert(other) }
                after[id] = URLPart(text: id, soleOwner: after[id] == nil ? issue.uid : nil)
            }
        }
        try sql.delete(from: URLPart.table, where: "id", in: before.keys.filter { after[$0] == nil })
        try sql.insert(after.values.filter { before[$0.text] != $0 }, into: URLPart.table, onConflict: .replace)
        return lostAnID.sorted()
    }

    /// Lists a trial key for each card whose latest issue has no id, and gives the rows with those keys' names.
    private func assignTrialKeys(to rows: [IssueRow]) throws(NTAGError) -> [IssueRow] {
        let latest = rows.map(\.issue).latestOfEachCard
        let withID = Set(try sql.cards(withURLIDs: Set(latest.flatMap(\.possibleIDs))).values)
        // A card with the keys and the URL of its key set is found by that set.
        let needy = latest.filter { !withID.contains($0.uid) && ($0.keys != .derived || $0.template != nil) }
        let triedGenerations = Dictionary(needy.map { ($0.uid, $0.generation) }) { $1 }
        var trialKeys: [TrialKey] = []
        let indexed = rows.map { row in
            guard triedGenerations[row.issue.uid] == row.issue.generation else { return IssueRow(issue: row.issue) }
            let key = trialKey(for: row.issue)
            // An issue that does not open here keeps the trial key that its own profile has listed.
            guard key.kind != .unopened || row.trialKey == nil else { return row }
            trialKeys.append(key)
            return IssueRow(issue: row.issue, trialKey: key.name)
        }
        try sql.insert(trialKeys, into: TrialKey.table, onConflict: .keepStored)
        return indexed
    }

    private func trialKey(for issue: CardIssue) -> TrialKey {
        let shape = issue.shape
        let shapeBytes = Array((shape ?? "").utf8)
        let shared = TrialKey(name: SystemCrypto.digest(shapeBytes), kind: .derived, shape: shape)
        switch issue.keys {
        case .derived:
            return shared
        case .stored(let sealed), .partial(let sealed):
            guard let (stored, sealer) = keys.storedKeys(of: issue) else {
                return TrialKey(name: SystemCrypto.digest(sealed), kind: .unopened, shape: shape)
            }
            guard var secret = stored.metaKey?.exposedBlock.bytes else { return shared }
            defer { secret.wipe() }
            return TrialKey(
                name: sealer.fingerprint(secret + shapeBytes), kind: .stored, shape: shape,
                sealedKey: sealer.seal(secret, context: shapeBytes))
        }
    }
}

extension CardIssue {
    /// URLs of one shape are parsed alike. Nil stands for the usual parameter names.
    var shape: String? { template.map(URLParts.shape) }

    fileprivate var possibleIDs: Set<[UInt8]> { template.map(URLParts.possibleIDs(inTemplate:)) ?? [] }
}

extension [CardIssue] {
    /// The issue of each card's highest generation, in the order of this list.
    var latestOfEachCard: [CardIssue] {
        let latest = Dictionary(map { ($0.uid, $0.generation) }, uniquingKeysWith: Swift.max)
        return filter { latest[$0.uid] == $0.generation }
    }
}
