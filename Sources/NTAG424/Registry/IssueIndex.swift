/// Stores issues so that a verifier can find a card's without loading the others.
///
/// A card's latest issue is found by its URL ids: the parts of its URL that no other card has. If it has none, its meta
/// key is listed as a trial key. Use this in a transaction that has the lock `issues`.
struct IssueIndex {
    let store: any RegistryStore
    /// Empty without a master key. A verifier then completes the trial keys when it first needs them.
    let keys: [any TapKeySource]

    /// - Parameters:
    ///   - stored: All stored issues of the cards concerned.
    ///   - added: Issues to insert.
    ///   - removed: Stored issues to delete.
    func update(_ stored: [StoredIssue], adding added: [StoredIssue] = [], removing removed: [StoredIssue] = [])
        throws(NTAGError)
    {
        for issue in removed { try store.remove(issue) }
        let removedGenerations = Dictionary(grouping: removed, by: \.uid).mapValues { $0.map(\.generation) }
        let remaining = stored.filter { removedGenerations[$0.uid]?.contains($0.generation) != true }
        let lostAnID = try assignIDs(to: (remaining + added).latestOfEachCard, releasing: stored)

        // A card that has lost an id to these may need a trial key now.
        let existing = try remaining + store.issues(of: lostAnID.sorted())
        let indexed = try assignTrialKeys(to: existing + added)
        try store.insert(Array(indexed.suffix(added.count)))
        let changed = zip(existing, indexed).filter { $0.trialKey != $1.trialKey }
        try store.saveTrialKeys(of: changed.map(\.1))
        try store.removeUnused(trialKeys: Set((changed.map(\.0) + removed).compactMap(\.trialKey)))
    }

    /// Records who has each part of these issues' URLs. A part that a second card has is no id from then on.
    ///
    /// - Parameter earlier: The same cards' issues so far, whose ids are given up first.
    /// - Returns: The other cards that have lost an id.
    private func assignIDs(to issues: [StoredIssue], releasing earlier: [StoredIssue]) throws(NTAGError) -> Set<UID> {
        let parts = issues.map(\.possibleIDs)
        let cards = Set((issues + earlier).map(\.uid))
        let before = try store.owners(ofURLIDs: Set(parts.joined()).union(earlier.flatMap(\.possibleIDs)))
        var after = before.filter { $0.value.card.map(cards.contains) != true }
        var lostAnID: Set<UID> = []
        for (issue, ids) in zip(issues, parts) {
            for id in ids {
                if let other = after[id]?.card, !cards.contains(other) { lostAnID.insert(other) }
                after[id] = after[id] == nil ? .card(issue.uid) : .several
            }
        }
        try store.remove(urlIDs: before.keys.filter { after[$0] == nil })
        try store.save(owners: after.filter { before[$0.key] != $0.value })
        return lostAnID
    }

    /// Lists a trial key for each card whose latest issue has no id, and gives the issues with those keys' names.
    private func assignTrialKeys(to issues: [StoredIssue]) throws(NTAGError) -> [StoredIssue] {
        let latest = issues.latestOfEachCard
        let owners = try store.owners(ofURLIDs: Set(latest.flatMap(\.possibleIDs)))
        let withID = Set(owners.values.compactMap(\.card))
        let withoutID = latest.filter { !withID.contains($0.uid) && !$0.followsKeyset }
        let triedGenerations = Dictionary(withoutID.map { ($0.uid, $0.generation) }) { $1 }
        var (issues, trialKeys): ([StoredIssue], [TrialKey]) = (issues, [])
        for (index, issue) in issues.enumerated() {
            guard triedGenerations[issue.uid] == issue.generation else {
                issues[index].trialKey = nil
                continue
            }
            let key = try trialKey(for: issue)
            // An issue that does not open here keeps the trial key that its own profile has listed.
            guard key.kind != .unopened || issue.trialKey == nil else { continue }
            trialKeys.append(key)
            issues[index].trialKey = key.name
        }
        try store.add(trialKeys)
        return issues
    }

    private func trialKey(for issue: StoredIssue) throws(NTAGError) -> TrialKey {
        let shape = issue.shape
        let shapeBytes = Array((shape ?? "").utf8)
        guard let sealedKeys = issue.sealedKeys else {
            return TrialKey(name: SystemCrypto.digest(shapeBytes), kind: .derived, shape: shape)
        }
        guard let (stored, sealer) = try keys.storedKeys(of: issue) else {
            return TrialKey(name: SystemCrypto.digest(sealedKeys), kind: .unopened, shape: shape)
        }
        var secret = stored.meta.exposedBlock.bytes
        defer { secret.wipe() }
        return TrialKey(
            name: sealer.fingerprint(secret + shapeBytes), kind: .stored, shape: shape,
            sealedKey: sealer.seal(secret, context: shapeBytes))
    }
}

extension TrialKey {
    /// Nil unless it is a stored key that this sealer has sealed.
    func open(with sealer: Sealer) -> AESKey? {
        guard var secret = sealedKey.flatMap({ sealer.open($0, context: Array((shape ?? "").utf8)) }) else {
            return nil
        }
        defer { secret.wipe() }
        return AESKey(bytes: secret)
    }
}
