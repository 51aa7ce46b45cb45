/// The changes that an operator makes to cards. `CardChange` has their rules.
extension Registry {
    /// Refuses the card's taps from now on. If a service verifies them, the card still pays there, so it then throws
    /// `stillEnabled`.
    @discardableResult
    public func revoke(_ uid: UID) throws(NTAGError) -> CardRecord { try revoke([uid])[0] }

    /// Accepts a revoked card's taps again.
    @discardableResult
    public func restore(_ uid: UID) throws(NTAGError) -> CardRecord { try restore([uid])[0] }

    /// Revokes all of these cards, or none. If a service verifies one of them, it then throws `stillEnabled`.
    ///
    /// - Parameters:
    ///   - uids: The cards. One that is revoked already stays as it is.
    ///   - areDisabledAtServices: Your word that no service accepts these cards any more.
    ///   - enrolling: The key set and generation in which a card that the registry has not met would enroll. Such a card
    ///     is then recorded as revoked, and is otherwise an error.
    ///   - beforeCommit: Runs inside the transaction, and calls it off by throwing.
    /// - Returns: A record for each card, in their order and without repeats.
    @discardableResult
    public func revoke(
        _ uids: [UID], areDisabledAtServices: Bool = false, enrolling: (keyset: String, generation: UInt32)? = nil,
        beforeCommit: () throws(NTAGError) -> Void = {}
    ) throws(NTAGError) -> [CardRecord] {
        let cards = try store.transaction(cards: uids) { () throws(NTAGError) in
            let cards = try apply(.revoke, to: uids) { uid in
                enrolling.map { Card(CardRecord(uid: uid, state: .active, generation: $1, keyset: $0)) }
            }
            try beforeCommit()
            return cards
        }
        let atServices = cards.filter { $0.issue.verifier != .registry }
        guard !areDisabledAtServices, let first = atServices.first else { return cards.map(\.record) }
        let others = atServices.count > 1 ? "; so it is with \(atServices.count - 1) more of these cards" : ""
        throw NTAGError(
            .stillEnabled,
            "card \(first.uid) is refused here now, but \(first.issue.verifierName) verifies its taps, and it is still "
                + "enabled there\(others)",
            hint: "it pays until you disable it there", uid: first.uid)
    }

    /// Restores all of these cards, or none. It tells no service.
    ///
    /// - Parameters:
    ///   - uids: The cards. One that is active already stays as it is.
    ///   - beforeCommit: Runs inside the transaction, and calls it off by throwing.
    /// - Returns: A record for each card, in their order and without repeats.
    @discardableResult
    public func restore(_ uids: [UID], beforeCommit: () throws(NTAGError) -> Void = {}) throws(NTAGError)
        -> [CardRecord]
    {
        try store.transaction(cards: uids) { () throws(NTAGError) in
            let cards = try apply(.restore, to: uids)
            try beforeCommit()
            return cards.map(\.record)
        }
    }

    /// Renames a card. Nil removes its label.
    @discardableResult
    public func setLabel(_ label: String?, of uid: UID) throws(NTAGError) -> CardRecord {
        try store.transaction(cards: [uid]) { () throws(NTAGError) in try apply(.label(label), to: [uid])[0].record }
    }

    /// Frees a card's label and its row for another card, and revokes it if it is not finished.
    package func freeLabelAndRow(of uid: UID) throws(NTAGError) {
        try store.transaction(cards: [uid], locks: [.issues]) { () throws(NTAGError) in _ = try handOver(uid) }
    }

    /// Lets a row go to another card, if its card has been wiped or has been issued anew since.
    ///
    /// - Returns: Whether the row was such a one.
    package func reopen(row source: [UInt8]) throws(NTAGError) -> Bool {
        guard let uid = try issues(from: [source])[source]?.uid else { return false }
        return try store.transaction(cards: [uid], locks: [.issues]) { () throws(NTAGError) in
            guard let stored = try wholeCard(uid), stored.issue.source != source || stored.record.state == .wiped else {
                return false
            }
            var card = stored
            card.issues = stored.issues.map { $0.source == source ? $0.withoutSource : $0 }
            try save([card], replacing: [uid: stored], under: nil)
            return true
        }
    }

    /// Call it in a transaction that locks the card and the issues. It throws if another process has come first.
    ///
    /// - Returns: The card as it was.
    func handOver(_ uid: UID) throws(NTAGError) -> Card {
        guard let card = try wholeCard(uid) else { throw .unknownCard(uid) }
        guard card.replacement == nil else { throw .changedMeanwhile(uid) }
        try save([CardChange.handOver.apply(to: card, uid, stamp())], replacing: [uid: card], under: nil)
        return card
    }

    /// Gives a card its label and its row again, since the card that was to replace it could not be programmed.
    func takeBackHandOver(of earlier: Card) throws(NTAGError) {
        guard let stored = try wholeCard(earlier.uid) else { return }
        var card = try CardChange.label(earlier.record.label).apply(to: stored, earlier.uid, stamp())
        card.issues = earlier.issues
        card.record.state = earlier.record.state
        try save([card], replacing: [earlier.uid: stored], under: nil)
    }

    /// Makes one change to each of these cards. Call it in a transaction that locks them.
    ///
    /// - Parameters:
    ///   - change: It must leave a card's issues as they are.
    ///   - uids: The cards, which may repeat.
    ///   - unrecorded: What to take a card for that is not on record. Nil makes that an error.
    /// - Returns: The cards as they are afterwards, in their order and without repeats.
    @discardableResult
    func apply(_ change: CardChange, to uids: [UID], unrecorded: (UID) -> Card? = { _ in nil }) throws(NTAGError)
        -> [Card]
    {
        guard !uids.isEmpty else { return [] }
        let stored = try load(uids, .issues)
        let stamp = try stamp()
        var listed: Set<UID> = []
        let cards = try uids.filter { listed.insert($0).inserted }.map { (uid) throws(NTAGError) in
            try change.apply(to: stored[uid] ?? unrecorded(uid), uid, stamp)
        }
        try save(cards, replacing: stored, under: nil)
        return cards
    }
}
