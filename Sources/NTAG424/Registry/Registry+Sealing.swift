/// Keeps the keys in the registry under the right seal: stored keys under the current key set, and each card's tap keys
/// where a verifier's directory can open them.
///
/// Both passes go over the cards a page at a time, so taps go on meanwhile. One that was cut short is simply run again.
extension Registry {
    /// Seals under the current set all stored keys that another set of the profile opens.
    ///
    /// - Returns: How many cards have moved to the current set.
    package func resealStoredKeys(with keys: IssuedKeys) throws(NTAGError) -> Int {
        var (moved, page): (Int, [UID]) = (0, [])
        repeat {
            page = try store.cardsWithIssues(after: page.last, limit: 1000)
            moved += try store.transaction(cards: page, locks: [.issues]) { () throws(NTAGError) in
                try reseal(page, with: keys)
            }
        } while !page.isEmpty
        try resealClaims(with: keys.sealer)
        return moved
    }

    /// Seals the tap keys of the cards that an earlier release, or a process without their master key, has recorded.
    ///
    /// - Returns: The cards whose keys these sets do not give, wiped ones aside; and those whose key 0 is a tap key too.
    package func completeTapKeys(with keys: IssuedKeys) throws(NTAGError) -> (foreign: [UID], exposed: [UID]) {
        var (foreign, exposed, page): ([UID], [UID], [UID]) = ([], [], [])
        repeat {
            page = try uids(after: page.last)
            try store.transaction(cards: page, locks: []) { () throws(NTAGError) in
                let rows = try rows(for: store.cards(page), keys: keys.tapSources)
                try store.save(rows.filter { $0.sealedTapKeys != nil })
                foreign += rows.filter { $0.sealedTapKeys == nil && $0.record.state != .wiped }.map(\.record.uid)
            }
            for issue in try store.issues(of: page).latestOfEachCard {
                guard let stored = issue.keys(under: keys.sealer) else { continue }
                if [stored.metaKey, stored.fileKey].contains(stored[.master]) { exposed.append(issue.uid) }
            }
        } while !page.isEmpty
        var position: Int64 = 0
        while let last = try trialKeys(after: position, keys: keys.tapSources).last { position = last.position }
        return (foreign, exposed)
    }

    /// Writes records with their tap keys. Call it in a transaction that locks the cards, once their issues are stored.
    func save(_ cards: [CardRecord], keys: [any TapKeySource]) throws(NTAGError) {
        try store.save(rows(for: cards, keys: keys))
    }

    func rows(for cards: [CardRecord], keys: [any TapKeySource]) throws(NTAGError) -> [CardRow] {
        let issues = Dictionary(grouping: try store.issues(of: keys.isEmpty ? [] : cards.map(\.uid)), by: \.uid)
        var derived = FileKeySealer(keys)
        return try cards.map { (card) throws(NTAGError) in
            guard let issue = issues[card.uid]?.first(where: { $0.generation == card.generation }),
                let (stored, sealer) = try keys.storedKeys(of: issue)
            else {
                return CardRow(
                    record: card,
                    sealedTapKeys: try derived.seal(
                        of: card.uid, generation: card.generation, keyset: card.keyset, keyID: card.keyID))
            }
            return CardRow(record: card, sealedTapKeys: sealer.seal(stored, of: card))
        }
    }

    private func reseal(_ uids: [UID], with keys: IssuedKeys) throws(NTAGError) -> Int {
        let resealed = try store.issues(of: uids).compactMap { $0.resealed(by: keys.sealer) }
        try store.saveSealedKeys(of: resealed)
        let issues = Dictionary(grouping: try store.issues(of: uids), by: \.uid)
        // Two sets may share a master key, so a card can move although its seal stays.
        var moved = try store.cards(uids).filter { card in
            card.keyset != keys.current.name
                && issues[card.uid]?.first { $0.generation == card.generation }?.keys(under: keys.sealer) != nil
        }
        for index in moved.indices {
            moved[index].keyset = keys.current.name
            let card = moved[index]
            let options = try sealedOptions(of: card.uid)
            if let sealed = options.flatMap({ keys.sealer.reseal($0, context: card.optionsContext) }) {
                try store.save(sealedOptions: sealed, of: card.uid)
            }
        }
        try save(moved, keys: keys.tapSources)
        try IssueIndex(store: store, keys: keys.tapSources)
            .update(Set(resealed.map(\.uid)).sorted().flatMap { issues[$0] ?? [] })
        return moved.count
    }
}
