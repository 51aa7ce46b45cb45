/// What a new profile means for the cards that the registry already has.
extension KeyBook {
    /// Deriving a card's keys is slow under one scheme, and one example of each kind is enough.
    private static let cardsToExamine: Int = 100

    /// Notes a new profile, and gives a warning for each way in which it leaves cards in use behind.
    package func adopt(template: URLTemplate?, cipher: CipherMode) throws(NTAGError) -> [String] {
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
        let differences = try note(template, cipher, hasFollowers: following != nil)
        var warnings: [String] = []
        if let foreign {
            warnings.append(
                "the registry has cards in use, such as \(foreign), with keys that this profile does not give, so it "
                    + "refuses their taps and cannot wipe them; they need the master key, scheme, suffix and slots "
                    + "that issued them")
        }
        if let following, !differences.isEmpty {
            warnings.append(
                "the registry has cards in use, such as \(following), from an earlier profile "
                    + differences.joined(separator: ", or ")
                    + "; their taps are malformed or invalid unless they fit this one. `ntag424 program` gives such a "
                    + "card a new URL, but other keys or slots need a wipe under the earlier profile")
        }
        return warnings
    }

    /// Adds this profile to those that cards in use may follow, and gives how the earlier ones differ from it.
    ///
    /// Each has a line: a fingerprint of its keys, slots and mode, then its template. Profiles with other MAC keys have
    /// notes of their own.
    private func note(_ template: URLTemplate?, _ cipher: CipherMode, hasFollowers: Bool) throws(NTAGError) -> [String]
    {
        let keys = try keyring.keys(for: UID(number: 0), generation: 0)
        let name = sealer.fingerprint(Array("profiles".utf8) + keys.fileKey.exposedBlock.bytes)
        // Encrypted PICC data shows its mode by its length.
        let mode = template?.has(.picc) == true ? "" : cipher.rawValue
        let mark = sealer.fingerprint(KeySlot.allCases.flatMap { keys[$0].exposedBlock.bytes } + mode.utf8).hex
        let line = mark + (template?.description ?? "")
        return try registry.store.transaction(locking: [UID(lockFor: name)]) { () throws(NTAGError) in
            let stored = try registry.store.note(name).map { String(decoding: $0, as: UTF8.self) } ?? "?"
            let earlier = hasFollowers ? stored.split(separator: "\n").map(String.init).filter { $0 != line } : []
            try registry.store.save(note: name, Array((earlier + [line]).joined(separator: "\n").utf8))
            return earlier.map { other in
                guard other != "?" else { return "whose template, fixed keys and slots are not on record" }
                let text = other.dropFirst(mark.count)
                return other.hasPrefix(mark) && !text.isEmpty
                    ? "with the template \(text)" : "with another template, meta key, slot or mode"
            }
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
