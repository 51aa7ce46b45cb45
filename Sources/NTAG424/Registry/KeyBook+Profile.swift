/// What a new profile means for the cards that the registry already has.
extension KeyBook {
    /// Deriving a card's keys is slow under one scheme, and one example of each kind is enough.
    private static let cardsToExamine: Int = 100

    /// Notes the template of a new profile, and gives a warning for each way in which it leaves cards in use behind.
    package func adopt(template: URLTemplate?) throws(NTAGError) -> [String] {
        let cards = try firstCardsInUse()
        var (foreign, following): (UID?, UID?) = (nil, nil)
        for card in cards where foreign == nil || following == nil {
            let issue = try issue(of: card.uid, generation: card.generation)
            if (try? keys(of: card)) == nil {
                foreign = foreign ?? card.uid
            } else if issue?.template == nil && issue?.sealedKeys == nil {
                following = following ?? card.uid
            }
        }
        let earlier = try note(template, hasFollowers: following != nil).filter { $0 != template?.description ?? "" }
        var warnings: [String] = []
        if let foreign {
            warnings.append(
                "the registry has cards in use, such as \(foreign), with keys that this profile does not give, so it "
                    + "refuses their taps and cannot wipe them; they need the master key, scheme, suffix and slots "
                    + "that issued them")
        }
        if let following, !earlier.isEmpty {
            let named = earlier.filter { $0 != Self.unknown && !$0.isEmpty }
            warnings.append(
                "the registry has cards in use, such as \(following), from an earlier profile"
                    + (named.isEmpty ? "" : " with the template \(named.joined(separator: " or "))")
                    + "; their taps are malformed unless they fit this one's template, and `ntag424 program` on such a "
                    + "card writes the new URL")
        }
        return warnings
    }

    /// Stands for the template of a profile that left no note.
    private static let unknown: String = "?"

    /// Gives the templates that cards in use may have, and adds this one to them. They are kept a line each.
    private func note(_ template: URLTemplate?, hasFollowers: Bool) throws(NTAGError) -> [String] {
        let (name, new) = (vault.fingerprint(Array("templates".utf8)), template?.description ?? "")
        return try registry.store.transaction(locking: [UID(lockFor: name)]) { () throws(NTAGError) in
            let lines = try registry.store.note(name)?.split(separator: 0x0A, omittingEmptySubsequences: false)
            let earlier = hasFollowers ? lines?.map { String(decoding: $0, as: UTF8.self) } ?? [Self.unknown] : []
            try registry.store.save(
                note: name, Array((earlier.filter { $0 != new } + [new]).joined(separator: "\n").utf8))
            return earlier
        }
    }

    private func firstCardsInUse() throws(NTAGError) -> [CardRecord] {
        var (cards, page): ([CardRecord], [CardRecord]) = ([], [])
        repeat {
            page = try registry.store.cards(after: page.last?.uid, limit: 1000)
            cards += page.filter(\.isInUse)
        } while !page.isEmpty && cards.count < Self.cardsToExamine
        return Array(cards.prefix(Self.cardsToExamine))
    }
}
