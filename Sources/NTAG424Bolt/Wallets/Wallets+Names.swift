internal import NTAG424IO

/// Finds the cards that people name, in the registry and in their wallets.
extension Wallets {
    /// The cards that some names stand for, and what their wallets have of them.
    struct NamedCards {
        /// In the order of the names, and without repeats.
        let uids: [UID]
        /// Every card of the given wallet, and of each kept wallet that was asked.
        let records: [UID: LNbits.Card]
    }

    /// The card that each name stands for, without repeats. It also finds a card that was issued since the backup from which
    /// the registry has come.
    public func resolve(_ names: [String]) async throws(NTAGError) -> [UID] {
        if try registry.walletIDs(onlyUnchecked: true).isEmpty, let uids = try? registry.resolve(names) { return uids }
        return try await cards(called: names).uids
    }

    /// - Parameter names: UIDs or labels. The given wallet's names stand in for cards that the registry has lost.
    func cards(called names: [String]) async throws(NTAGError) -> NamedCards {
        let givenCards = try await given?.cards() ?? [:]
        try await recoverGuests(called: names)
        var records = givenCards
        let uids = try resolve(names, with: givenCards)
        let known = try registry.load(uids, .issues)
        var ids = Set(known.values.compactMap(\.issue.verifier.walletID))
        if !ids.isEmpty {
            // A namesake may have got a card since the backup, and the name is then ambiguous.
            let forms = Set(names.map(\.searchForm))
            ids.formUnion(
                try registry.guests().filter { forms.contains($0.name?.searchForm ?? "") }.compactMap(\.wallet))
        }
        for id in ids.sorted() {
            records.merge(try await synchronize(id)) { $1 }
        }
        for uid in uids where records[uid] == nil {
            // A card that is unknown here, or has left its wallet, may have gone to another since the backup.
            guard try known[uid].map(isInKeptWallet) ?? true else { continue }
            records[uid] = try await search(for: uid)
        }
        // A label may have passed to a card that has only now been recorded.
        return NamedCards(uids: try resolve(names, with: givenCards), records: records)
    }

    func isInKeptWallet(_ card: Card) throws(NTAGError) -> Bool {
        guard let id = card.issue.verifier.walletID else { return false }
        return try registry.sealedWallet(id) != nil
    }

    /// Asks the wallets that may have a card for a name which the registry cannot resolve.
    private func recoverGuests(called names: [String]) async throws(NTAGError) {
        guard (try? registry.resolve(names)) == nil, try !registry.walletIDs().isEmpty else { return }
        let isResolved = { [registry] (name: String) in (try? registry.resolve([name])) != nil }
        for name in names where !isResolved(name) {
            for case let id? in try registry.guests(called: name).map(\.wallet) { try await synchronize(id) }
            if !isResolved(name) { try await recoverCards() }
            guard isResolved(name) else { return }
        }
    }

    /// The card that each name stands for, in order and without repeats.
    private func resolve(_ names: [String], with wallet: [UID: LNbits.Card]) throws(NTAGError) -> [UID] {
        let asked = Set(names)
        let named = wallet.values.filter { $0.label.map(asked.contains) == true }
        let records = try registry.cards(named.map(\.uid))
        // The registry's label counts for any other card, since it may have been renamed here.
        let lost = named.filter { records[$0.uid] == nil || (records[$0.uid]?.state == .wiped && $0.isEnabled) }
        let lostByName = Dictionary(grouping: lost, by: \.label)
        var uids = try registry.resolve(names.filter { lostByName[$0] == nil })
        for name in names {
            guard let cards = lostByName[name] else { continue }
            var holders = Set(cards.map(\.uid))
            do throws(NTAGError) {
                holders.formUnion(try registry.resolve([name]))
            } catch {
                guard error.code == .unknownCard || error.code == .usage else { throw error }
            }
            guard holders.count == 1 else {
                throw NTAGError(
                    .ambiguousCard,
                    "several cards have that label here or at LNbits: "
                        + holders.sorted().prefix(20).map(\.description).joined(separator: ", "),
                    hint: "nothing was changed; name the card by its UID")
            }
            uids += holders
        }
        var listed: Set<UID> = []
        return uids.filter { listed.insert($0).inserted }
    }
}
