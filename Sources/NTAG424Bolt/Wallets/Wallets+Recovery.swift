/// Finds the cards that were issued after the backup from which a registry has come. LNbits has their keys and labels, and
/// the backup has their wallets.
extension Wallets {
    /// Lists a kept wallet's cards, and records each one that the registry lacks. Empty if the wallet is not kept.
    @discardableResult
    func synchronize(_ id: String) async throws(NTAGError) -> [UID: LNbits.Card] {
        guard let kept = try kept(id) else { return [:] }
        let cards = try await LNbits(kept, notices: notices).cards()
        // A card that was replaced is disabled, and has to be on record before the card that has taken its place.
        for state in [ServiceState.disabled, .enabled, .unproved] {
            for card in cards.values.filter({ $0.state == state }).sorted(by: { $0.uid < $1.uid }) {
                if try isUnrecorded(card) { try record(card, of: kept, beside: cards) }
            }
        }
        try registry.markChecked(wallet: id)
        return cards
    }

    /// Records the cards that the registry lacks, from each wallet that has come from a backup or an export and has not been
    /// asked since.
    public func recoverCards() async throws(NTAGError) {
        let before = recovered.count
        try await forEach(wallet: registry.walletIDs(onlyUnchecked: true)) { (id) async throws(NTAGError) in
            try await synchronize(id)
            return true
        }
        guard recovered.count > before else { return }
        notices.note("Cards that only LNbits knew, and that are now on record: \(recovered.count - before)")
    }

    /// Synchronizes one kept wallet after another, until one has this card. With no UID, it asks them all.
    @discardableResult
    func search(for uid: UID?) async throws(NTAGError) -> LNbits.Card? {
        guard !hasAskedAllWallets else { return nil }
        var found: LNbits.Card?
        try await forEach(wallet: registry.walletIDs()) { (id) async throws(NTAGError) in
            let cards = try await synchronize(id)
            found = uid.flatMap { cards[$0] }
            return found == nil
        }
        hasAskedAllWallets = found == nil
        return found
    }

    /// Visits wallets while `visit` returns true. One that LNbits refuses, as after it was deleted there, is passed over.
    func forEach(wallet ids: [String], while visit: (String) async throws(NTAGError) -> Bool) async throws(NTAGError) {
        for (index, id) in ids.enumerated() {
            try Self.checkCancellation()
            notices.progress("Looking for cards in wallets", index + 1, ids.count)
            do {
                guard try await visit(id) else { return }
            } catch {
                guard error.code == .serviceRefused || error.code == .wrongMasterKey else { throw error }
                notices.warn("the wallet \(id.prefix(8))… was passed over: \(error.message)")
            }
        }
    }

    /// Does a job on a card, and does it again if a kept wallet turns out to know more of the card than the registry did.
    func recovering<Value>(_ tag: DNATag, _ job: () async throws(NTAGError) -> Value) async throws(NTAGError) -> Value {
        let before = recovered.count
        do {
            return try await job()
        } catch {
            guard !error.isHalfDone else { throw error }
            if error.code == .unknownKeys, try await mayBeInKeptWallet(tag) { try await search(for: error.uid) }
            guard recovered.dropFirst(before).contains(where: { $0 == error.uid ?? $0 }) else { throw error }
            return try await job()
        }
    }

    /// Whether a card that the registry does not know is worth asking every wallet for. Its URL tells, unless a torn wipe
    /// has removed that.
    func mayBeInKeptWallet(_ tag: DNATag) async throws(NTAGError) -> Bool {
        let ids = try registry.walletIDs()
        guard !ids.isEmpty else { return false }
        guard let url = try? await tag.readNDEF().url else {
            return try !registry.walletIDs(onlyUnchecked: true).isEmpty
        }
        return ids.contains { (try? wallet($0))?.server.serves(url) == true }
    }

    /// Whether a record at LNbits is a later issue of its card than the registry has.
    func isUnrecorded(_ card: LNbits.Card) throws(NTAGError) -> Bool {
        guard try !isOnRecord(card) else { return false }
        // A workbench makes the record a moment before it records the card, and keeps a row for the card meanwhile.
        if !card.hasTapped, try !registry.sources(keptFor: card.uid).isEmpty { return false }
        guard let known = try registry.wholeCard(card.uid), known.record.state != .wiped else { return true }
        // A server has one record for each UID, so the registry's issue at that server is over. One elsewhere may be later.
        return card.wallet.server.serves(known.issue.template)
    }

    private func record(_ card: LNbits.Card, of wallet: KeptWallet, beside others: [UID: LNbits.Card])
        throws(NTAGError)
    {
        var order = try card.order()
        // A wallet that was made for a guest has no one else's cards, whatever they are called now.
        let isGuestsOwn = wallet.link != nil
        let disabled = try registry.load(Array(others.keys), .issues).values.filter { known in
            known.uid != card.uid && known.record.label != nil
                && others[known.uid].map { !$0.isEnabled && $0.verifies(known.issue) } == true
        }.sorted { $0.uid < $1.uid }
        if let predecessor = disabled.first(where: { $0.record.label == card.label })
            ?? (isGuestsOwn ? disabled.first : nil)
        {
            try registry.revoke([predecessor.uid], areDisabledAtServices: true)
            order.replaces = predecessor.uid
            order.source = predecessor.issue.source
        } else {
            let guests = try registry.guests(of: wallet.id)
            let named = guests.filter { $0.label == card.label }
            guard isGuestsOwn || !named.isEmpty else { return }
            let sources = (named.isEmpty && guests.count == 1 ? guests : named).map(\.source)
            let used = try registry.issues(from: Set(sources))
            order.source = sources.first { used[$0] == nil }
        }
        try bench().record(card.uid, fromService: order, state: card.state)
        recovered.append(card.uid)
    }
}
