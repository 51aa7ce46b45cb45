/// Finds the cards that have keys or a URL of their own.
extension Registry {
    /// In order of generation.
    package func issues(of uid: UID) throws(NTAGError) -> [StoredIssue] { try store.issues(of: [uid]) }

    /// The issues of these cards' present generations.
    package func presentIssues(of cards: [CardRecord]) throws(NTAGError) -> [StoredIssue] {
        let generations = Dictionary(cards.map { ($0.uid, $0.generation) }) { $1 }
        return try store.issues(of: generations.keys.sorted()).filter { $0.generation == generations[$0.uid] }
    }

    /// The present issues of those of these cards whose taps a service verifies.
    package func serviceIssues(of cards: [CardRecord]) throws(NTAGError) -> [StoredIssue] {
        try presentIssues(of: cards).filter { $0.verifier != .registry }
    }

    package func issue(of uid: UID, generation: UInt32) throws(NTAGError) -> StoredIssue? {
        try issues(of: uid).first { $0.generation == generation }
    }

    /// For each of these cards that has issues: that of its present generation, or else its latest.
    func issues(ofCards uids: Set<UID>) throws(NTAGError) -> [(issue: StoredIssue, card: CardStatus)] {
        let issues = Dictionary(grouping: try store.issues(of: uids.sorted()), by: \.uid)
        return try statuses(of: Set(issues.keys)).compactMap { uid, card in
            (issues[uid]?.first { $0.generation == card.generation } ?? issues[uid]?.last).map { ($0, card) }
        }
    }

    /// The card that has each of these ids, for those that are ids.
    func cards(withURLIDs ids: Set<[UInt8]>) throws(NTAGError) -> [[UInt8]: UID] {
        try store.owners(ofURLIDs: ids).compactMapValues(\.card)
    }

    /// The latest issues of a few of the cards that have an id.
    func sampleOfIssuesWithURLID() throws(NTAGError) -> [StoredIssue] {
        try store.issues(of: store.cardsWithURLID(limit: 4)).latestOfEachCard
    }

    /// The next page of trial keys. Placeholders that these keys open are replaced, and their keys come in a later page.
    func trialKeys(after position: Int64, keys: [any TapKeySource]) throws(NTAGError) -> [TrialKey] {
        let page = try store.trialKeys(after: position, limit: 1000)
        let unopened = try store.issues(withTrialKeys: page.filter { $0.kind == .unopened }.map(\.name))
        var uids: Set<UID> = []
        for issue in unopened where try keys.storedKeys(of: issue) != nil { uids.insert(issue.uid) }
        guard !uids.isEmpty else { return page }
        try store.transaction(cards: [], locks: [.issues]) { () throws(NTAGError) in
            try IssueIndex(store: store, keys: keys).update(store.issues(of: uids.sorted()))
        }
        return page
    }

    /// A page of all issues, for a card that hides its UID. Pass the last UID of the page before.
    func issues(after uid: UID?) throws(NTAGError) -> [StoredIssue] {
        try store.issues(of: store.cardsWithIssues(after: uid, limit: 1000))
    }
}
