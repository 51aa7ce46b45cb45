/// Merges cards from files into the registry. `CardMerge` has the rules.
extension Registry {
    /// An import that is under way.
    package struct Importer {
        fileprivate let registry: Registry
        fileprivate let profile: Profile?

        /// - Parameters:
        ///   - uids: A page of the cards, each once.
        ///   - resolve: Gets a card's index in `uids` and what is on record of it, and gives the card as the file has it.
        /// - Returns: Each card's merge, and whether the card has come by a label that another card has too.
        package func add(_ uids: [UID], resolve: (Int, Card?) throws(NTAGError) -> (Card, MergeSource))
            throws(NTAGError) -> [(merge: CardMerge, sharesLabel: Bool)]
        {
            let stored = try registry.load(uids, .whole)
            let merges = try uids.enumerated().map { (index, uid) throws(NTAGError) in
                let (card, source) = try resolve(index, stored[uid])
                return CardMerge(card, into: stored[uid], from: source)
            }
            let stamp = try registry.stamp()
            let cards = merges.map { merge in
                var card = merge.card
                if merge.hasChanged { card.events.append(CardEvent(.imported, of: card.record, stamp)) }
                return card
            }
            try registry.saveMerged(cards, replacing: stored, under: profile)
            let newLabels = merges.filter { $0.card.record.label != $0.previous?.record.label }
            let holders = try registry.cards(labelled: Set(newLabels.compactMap(\.card.record.label)))
            return merges.map { ($0, $0.card.record.label.flatMap { holders[$0] }.map { $0.count > 1 } ?? false) }
        }

        /// Keeps these wallets, other than those that the registry has already in a form that the profile opens.
        package func keep(_ wallets: [SealedWallet]) throws(NTAGError) {
            var stored = try registry.sealedWallets(Set(wallets.map(\.id)))
            let sealer = profile?.sealer
            for wallet in wallets {
                let isBetter = sealer.map { stored[wallet.id]?.opened(by: $0) == nil && wallet.opened(by: $0) != nil }
                guard stored[wallet.id] == nil || isBetter == true else { continue }
                try registry.save(wallet, isChecked: false)
                stored[wallet.id] = wallet
            }
        }

        /// An import never ends a retirement.
        package func retire(keysets names: Set<String>) throws(NTAGError) {
            try registry.save(isRetired: true, ofKeysets: names)
        }
    }

    /// Imports all cards that `body` adds, or none.
    ///
    /// - Parameters:
    ///   - profile: Nil without a master key.
    ///   - isLarge: Whether to work on a draft. That keeps taps from waiting, and costs a copy of the registry.
    ///   - body: Adds the cards.
    package func importCards(under profile: Profile?, isLarge: Bool, _ body: (Importer) throws(NTAGError) -> Void)
        throws(NTAGError)
    {
        let importer = Importer(registry: self, profile: profile)
        guard isLarge else {
            return try store.transaction(locks: [.allCards, .issues]) { () throws(NTAGError) in try body(importer) }
        }
        guard try store.drafting({ () throws(NTAGError) in try body(importer) }, addSpent: addSpent) else {
            throw NTAGError(
                .wrongState, "another process enrolled or changed one of the file's cards during the import",
                hint: "nothing was imported; import the file again")
        }
    }

    /// Saves cards that have come from elsewhere. Call it in a transaction that locks all cards and the issues.
    func saveMerged(
        _ merged: [Card], replacing stored: [UID: Card], under profile: Profile?, copying copied: [IssueRow] = []
    ) throws(NTAGError) {
        // A row or link that has gone to one issue here cannot also be the source of another.
        let sources = Set(merged.flatMap { $0.issues.compactMap(\.source) })
        var takers = Dictionary(
            try sql.select(from: IssueRow.table, where: "source", in: sources).map { ($0.issue.source, $0.issue) }
        ) { $1 }
        var cards = merged
        for card in cards.indices {
            for (index, issue) in cards[card].issues.enumerated() where issue.source != nil {
                let taker = takers[issue.source] ?? issue
                takers[issue.source] = taker
                if (taker.uid, taker.generation) != (issue.uid, issue.generation) {
                    cards[card].issues[index].source = nil
                }
            }
        }
        try save(cards, replacing: stored, under: profile, copying: copied)
        try addKeysets(named: Set(cards.map(\.record.keyset)))
    }
}
