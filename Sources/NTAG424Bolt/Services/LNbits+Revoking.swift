/// Revokes and restores cards in a registry and in a wallet together.
extension LNbits {
    /// Revokes the cards here, whatever LNbits answers, and then disables those that the wallet has.
    ///
    /// - Parameters:
    ///   - names: UIDs or labels. The wallet's names stand in for cards that the registry has lost.
    ///   - registry: Where the cards are on record.
    ///   - othersAreDisabled: The operator's word that the cards which this wallet does not verify need nothing more.
    ///   - profile: Called only if a card that the registry lacks has to be recorded with its keys.
    public func revoke(
        _ names: [String], in registry: Registry, othersAreDisabled: Bool, profile: () throws -> Profile
    ) async throws -> [CardRecord] {
        let wallet: [UID: Card]
        do throws(NTAGError) {
            wallet = try await cards()
        } catch var error {
            guard (try? registry.revoke(registry.resolve(names), areDisabledAtServices: true)) != nil else {
                throw error
            }
            error.hint += ". The cards are revoked here, but still enabled at LNbits"
            throw error
        }
        let uids = try Self.resolve(names, in: registry, and: wallet)
        let known = try registry.cards(uids)
        let lost = uids.filter { known[$0] == nil }.compactMap { wallet[$0] }
        // A card that cannot be revoked here is refused here as it is, but the wallet may have a later issue of it.
        let atService = Set(try registry.cardsAtServices(among: uids).map(\.uid))
        let revocable = uids.filter { wallet[$0] == nil || atService.contains($0) || known[$0]?.canBeRevoked == true }
        try registry.revoke(revocable, areDisabledAtServices: true)
        try await setEnabled(false, all: uids.compactMap { wallet[$0] })
        if !lost.isEmpty {
            let bench = try registry.workbench(for: profile())
            for card in lost { try bench.record(card.uid, fromService: order(for: card)) }
            try registry.revoke(lost.map(\.uid), areDisabledAtServices: true)
        }
        let records = try registry.cards(uids)
        let revoked = uids.compactMap { records[$0] }
        if !othersAreDisabled, let stranger = try Self.strangers(among: revoked, in: registry, to: wallet).first {
            throw NTAGError(
                .stillEnabled,
                "card \(stranger) is refused here now, but this wallet at LNbits does not have it, so it may still be "
                    + "enabled elsewhere",
                hint: "run this again with the API key of the card's own wallet, unless you have disabled it yourself",
                uid: stranger)
        }
        return revoked
    }

    /// Restores the cards here, and enables those that are finished. Nothing is changed unless the wallet has them all.
    public func restore(_ names: [String], in registry: Registry) async throws(NTAGError) -> [CardRecord] {
        let wallet = try await cards()
        let uids = try registry.resolve(names)
        let known = try registry.cards(uids)
        if let stranger = try Self.strangers(among: uids.compactMap { known[$0] }, in: registry, to: wallet).first {
            throw NTAGError(
                .serviceRefused, "this wallet at LNbits has no card \(stranger)",
                hint: "nothing was changed; give the API key of the card's own wallet, or restore it here alone",
                uid: stranger)
        }
        let records = try registry.restore(uids)
        try await setEnabled(true, all: records.filter { $0.state == .active }.compactMap { wallet[$0.uid] })
        return records
    }

    private func setEnabled(_ isEnabled: Bool, all cards: [Card]) async throws(NTAGError) {
        for (index, card) in cards.enumerated() where card.isEnabled != isEnabled {
            do {
                try await setEnabled(isEnabled, card)
            } catch var error {
                error.uid = card.uid
                error.hint +=
                    ". The cards are changed here, but only \(index) of \(cards.count) at LNbits; the same command does the rest"
                throw error
            }
        }
    }

    /// The cards that the wallet lacks, or has only from an earlier issue while another service verifies the present one.
    private static func strangers(among cards: [CardRecord], in registry: Registry, to wallet: [UID: Card])
        throws(NTAGError) -> [UID]
    {
        let inService = cards.filter { $0.state != .wiped }.map(\.uid)
        let elsewhere = Set(
            try registry.cardsAtServices(among: inService).filter { wallet[$0.uid]?.verifies($0.issue) != true }.map(
                \.uid))
        return cards.map(\.uid).filter { wallet[$0] == nil || elsewhere.contains($0) }
    }

    /// The card that each name stands for, in order and without repeats.
    private static func resolve(_ names: [String], in registry: Registry, and wallet: [UID: Card]) throws(NTAGError)
        -> [UID]
    {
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
