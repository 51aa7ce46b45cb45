/// Stores issues so that a verifier can find a card's without loading the others.
///
/// A card's latest issue gets a URL id: a part of its URL that no other card has taken. If there is none, its meta key
/// is listed as a trial key. Use this in a transaction that has the lock `issues`.
struct IssueIndex {
    private struct Key: Hashable {
        let uid: UID
        let generation: UInt32

        init(_ issue: StoredIssue) { (uid, generation) = (issue.uid, issue.generation) }
    }

    let store: any RegistryStore
    /// Nil without the master key. A verifier then completes the trial keys when it first needs them.
    let keys: (any TapKeySource)?

    /// - Parameters:
    ///   - stored: All stored issues of the cards concerned.
    ///   - added: Issues to insert.
    ///   - removed: Stored issues to delete.
    func update(_ stored: [StoredIssue], adding added: [StoredIssue] = [], removing removed: [StoredIssue] = [])
        throws(NTAGError)
    {
        for issue in removed { try store.remove(issue) }
        var before = Dictionary(stored.map { (Key($0), $0) }) { $1 }
        for issue in removed { before[Key(issue)] = nil }
        let all = stored.filter { before[Key($0)] != nil } + added
        let latestGeneration = Dictionary(all.map { ($0.uid, $0.generation) }, uniquingKeysWith: max)
        let latest = all.filter { latestGeneration[$0.uid] == $0.generation }

        var after = Dictionary(all.map { (Key($0), $0) }) { $1 }
        for issue in all where latestGeneration[issue.uid] != issue.generation { after[Key(issue)]?.trialKey = nil }
        let (indexed, sharingTheirID) = try assignIDs(to: latest)
        for issue in sharingTheirID where after[Key(issue)] == nil { before[Key(issue)] = issue }
        for issue in indexed { after[Key(issue)] = issue }

        let sealer = keys?.trialKeySealer
        var trialKeys: [TrialKey] = []
        for var issue in indexed.filter({ $0.urlID == nil || $0.trialKey != nil }) + sharingTheirID {
            let trialKey = try trialKey(for: issue, sealer)
            // An issue that does not open here keeps the trial key that its own profile has listed.
            guard trialKey.kind != .unopened || issue.trialKey == nil else { continue }
            trialKeys.append(trialKey)
            issue.trialKey = trialKey.name
            after[Key(issue)] = issue
        }
        try store.add(trialKeys)
        try store.insert(added.compactMap { after[Key($0)] })
        let changed = before.filter { after[$0.key] != $0.value }
        try store.saveLookup(of: changed.keys.compactMap { after[$0] })
        try store.removeUnused(trialKeys: Set((changed.values + removed).compactMap(\.trialKey)))
    }

    /// Gives an id to each issue that can have one. A card whose id turns up in another card's URL needs a trial key
    /// as well, since that text may be no more than the path of their service.
    private func assignIDs(to issues: [StoredIssue]) throws(NTAGError) -> (
        issues: [StoredIssue], sharingTheirID: [StoredIssue]
    ) {
        let choices = issues.map { $0.urlID == nil && $0.trialKey == nil ? $0.possibleIDs : [] }
        let taken = try store.issues(withURLIDs: Set(choices.joined()))
        var holders = Dictionary(taken.map { ($0.urlID, $0) }) { $1 }
        var issues = issues
        var sharingTheirID: [Key: StoredIssue] = [:]
        for (index, ids) in choices.enumerated() {
            for id in ids {
                if let holder = holders[id], holder.uid != issues[index].uid {
                    if holder.trialKey == nil { sharingTheirID[Key(holder)] = holder }
                    continue
                }
                issues[index].urlID = id
                // The card's earlier issue has shown whether other cards share the id.
                if holders[id]?.trialKey != nil { sharingTheirID[Key(issues[index])] = issues[index] }
                holders[id] = issues[index]
                break
            }
        }
        return (issues, Array(sharingTheirID.values))
    }

    private func trialKey(for issue: StoredIssue, _ sealer: Sealer?) throws(NTAGError) -> TrialKey {
        let shape = issue.shape
        let shapeBytes = Array((shape ?? "").utf8)
        guard let sealedKeys = issue.sealedKeys else {
            return TrialKey(name: SystemCrypto.digest(shapeBytes), kind: .derived, shape: shape)
        }
        guard let sealer, let metaKey = try keys?.storedKeys(of: issue)?.meta else {
            return TrialKey(name: SystemCrypto.digest(sealedKeys), kind: .unopened, shape: shape)
        }
        var secret = metaKey.exposedBlock.bytes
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
