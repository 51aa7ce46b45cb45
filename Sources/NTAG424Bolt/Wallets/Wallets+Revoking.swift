internal import NTAG424IO

/// Revokes, restores and renames cards in the registry and in their wallets together.
extension Wallets {
    /// Says where the cards that have never tapped would enroll, as `Registry.revoke` takes it.
    public typealias Enrolling = ([UID]) throws(NTAGError) -> (keyset: String, generation: UInt32)?

    /// Revokes the cards here, whatever LNbits answers, and then disables them there.
    ///
    /// Unless `goesOnWithoutLNbits` is set, it throws if a service may still accept one of them.
    ///
    /// - Parameters:
    ///   - names: UIDs or labels.
    ///   - enrolling: Lets a card be revoked that the registry has not met.
    @discardableResult
    public func revoke(_ names: [String], enrolling: Enrolling = { (_) throws(NTAGError) in nil })
        async throws(NTAGError) -> [CardRecord]
    {
        let named: NamedCards
        do {
            named = try await cards(called: names)
        } catch {
            return try revokeHereAlone(names, after: error)
        }
        let uids = named.uids
        let known = try registry.load(uids, .issues)
        let records = uids.compactMap { named.records[$0] }
        // A card that cannot be revoked here is refused here as it is, but its wallet may have a later issue of it.
        let revocable = uids.filter { uid in
            named.records[uid] == nil
                || known[uid].map { $0.issue.verifier != .registry || $0.record.canBeRevoked } == true
        }
        try registry.revoke(revocable, areDisabledAtServices: true, enrolling: enrolling(revocable))
        try await atLNbits { () async throws(NTAGError) in try await setEnabled(false, all: records) }
        for card in records where known[card.uid] == nil {
            try bench().record(
                card.uid, fromService: card.order(), state: card.state == .unproved ? .unproved : .enabled)
            try registry.revoke([card.uid], areDisabledAtServices: true)
        }
        if !goesOnWithoutLNbits { try checkNoneIsEnabledElsewhere(named) }
        let revoked = try registry.cards(uids)
        return uids.compactMap { revoked[$0] }
    }

    /// Restores the cards here, and enables those that are finished. Nothing is changed unless each wallet has its cards.
    @discardableResult
    public func restore(_ names: [String]) async throws(NTAGError) -> [CardRecord] {
        let named = try await cards(called: names)
        for card in try registry.load(named.uids, .whole).values where card.replacement != nil {
            throw NTAGError(
                .wrongState, "card \(card.uid) has been replaced, and would be a second card that no name revokes",
                hint: "nothing was changed; wipe it, or first give it a label of its own with `ntag424 cards label`",
                uid: card.uid)
        }
        let strangers = try strangers(among: named)
        for card in strangers where try isInKeptWallet(card) || given != nil {
            throw NTAGError(
                .serviceRefused, "\(given == nil ? "its" : "this") wallet at LNbits has no card \(card.uid)",
                hint: "nothing was changed; "
                    + (given == nil
                        ? "`ntag424 program --replaces` gives its holder another"
                        : "give the API key of the card's own wallet, or restore it here alone"),
                uid: card.uid)
        }
        let restored = try registry.restore(named.uids)
        try await setEnabled(true, all: restored.filter { $0.state == .active }.compactMap { named.records[$0.uid] })
        if let warning = try registry.serviceWarning(for: strangers.map(\.uid)) { notices.warn(warning) }
        return restored
    }

    /// Renames a card in its wallet, and then here. Nil removes its label.
    @discardableResult
    public func setLabel(_ label: String?, of name: String) async throws(NTAGError) -> CardRecord {
        var named: NamedCards?
        try await atLNbits { () async throws(NTAGError) in
            named = try await cards(called: [name])
            guard let uid = named?.uids.first else { return }
            guard let card = try registry.wholeCard(uid) else { throw .unknownCard(uid) }
            if let record = named?.records[uid], record.verifies(card.issue) {
                try await rename(record, to: label, isActive: card.record.state == .active)
            } else if given != nil && card.issue.verifier != .registry {
                throw NTAGError(
                    .serviceRefused, "this wallet at LNbits has no card \(uid)",
                    hint: "nothing was changed; give the API key of the card's own wallet", uid: uid)
            }
        }
        let uids = if let named { named.uids } else { try registry.resolve([name]) }
        return try registry.setLabel(label, of: uids[0])
    }

    /// Disables a card at LNbits, and only then revokes it here. After that it throws if a service may still accept the card.
    func disableAtLNbits(_ uid: UID, then revokeHere: () throws(NTAGError) -> Void) async throws(NTAGError) {
        let named = try await cards(called: [uid.description])
        try await setEnabled(false, all: [named.records[uid]].compactMap { $0 })
        try revokeHere()
        try checkNoneIsEnabledElsewhere(named)
    }

    /// An update writes the card's counter too, and would bring back a tap that was spent since the card was read. So a
    /// card in use is disabled first, and the update enables it again. A mark in the registry tells the next attempt if this
    /// one has been cut short in between.
    private func rename(_ card: LNbits.Card, to label: String?, isActive: Bool) async throws(NTAGError) {
        let mark = SystemCrypto.digest(Array("renaming \(card.id)".utf8))
        let wasCutShort = try !registry.claimedSources(among: [mark]).isEmpty
        let isToPay = card.isEnabled || (wasCutShort && isActive)
        if card.label != label || isToPay != card.isEnabled {
            if isToPay { _ = try registry.beginRequest(for: mark, repeatsUnanswered: true) }
            do throws(NTAGError) {
                let still = card.isEnabled ? try await card.wallet.setEnabled(false, card) : card
                _ = try await card.wallet.update(
                    still, with: JSON(["card_name": label ?? card.uid.description, "enable": isToPay]).members)
            } catch var error {
                if isToPay, (try? await card.wallet.setEnabled(true, card)) == nil {
                    error.hint += ". The card may be left disabled there until it is renamed again"
                } else {
                    try registry.failRequest(for: mark, isRefusedForGood: false)
                }
                throw error
            }
        }
        try registry.failRequest(for: mark, isRefusedForGood: false)
    }

    /// For cards whose wallets cannot be asked or opened.
    private func revokeHereAlone(_ names: [String], after failure: NTAGError) throws(NTAGError) -> [CardRecord] {
        guard failure.code != .ambiguousCard, let uids = try? registry.resolve(names),
            let cards = try? registry.revoke(uids, areDisabledAtServices: true)
        else { throw failure }
        guard !goesOnWithoutLNbits else {
            notices.warn("LNbits was left as it is: \(failure.message)")
            return cards
        }
        // Exit status 2 would say that nothing was changed.
        var error =
            failure.code.category == .badInput ? NTAGError(.stillEnabled, failure.message, hint: failure.hint) : failure
        error.hint += ". The cards are revoked here, but still enabled at LNbits"
        throw error
    }

    private func checkNoneIsEnabledElsewhere(_ named: NamedCards) throws(NTAGError) {
        // A card that its kept wallet lacks has been deleted there, and pays no more.
        var strangers: [UID] = []
        for card in try self.strangers(among: named) where try !isInKeptWallet(card) { strangers.append(card.uid) }
        guard given != nil, let stranger = strangers.first else {
            // The cards are revoked already, so this only words what is left to do.
            if !strangers.isEmpty { try registry.revoke(strangers) }
            return
        }
        throw NTAGError(
            .stillEnabled,
            "card \(stranger) is refused here now, but this wallet at LNbits does not have it, so it may still be "
                + "enabled elsewhere",
            hint: "run this again with the API key of the card's own wallet, unless you have disabled it yourself",
            uid: stranger)
    }

    private func setEnabled(_ isEnabled: Bool, all cards: [LNbits.Card]) async throws(NTAGError) {
        for (index, card) in cards.enumerated() where card.isEnabled != isEnabled {
            do {
                try await card.wallet.setEnabled(isEnabled, card)
            } catch var error {
                error.uid = card.uid
                error.hint +=
                    ". The cards are changed here, but only \(index) of \(cards.count) at LNbits; the same command does the rest"
                throw error
            }
        }
    }

    /// The cards that no wallet has listed, or only from an earlier issue while another service verifies the present one.
    /// Without a given wallet, a card that this registry verifies needs none.
    private func strangers(among named: NamedCards) throws(NTAGError) -> [Card] {
        let known = try registry.load(named.uids, .issues)
        return named.uids.compactMap { known[$0] }.filter { card in
            let isAtService = card.issue.verifier != .registry
            guard let record = named.records[card.uid] else { return isAtService || given != nil }
            return isAtService && card.record.state != .wiped && !record.verifies(card.issue)
        }
    }
}
