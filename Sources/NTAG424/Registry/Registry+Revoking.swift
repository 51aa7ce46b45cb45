extension Registry {
    /// Revokes or restores all of these cards, or none. One that has that state already stays as it is.
    ///
    /// It tells no service. Call `checkNoServiceAccepts` afterwards, unless the caller has had the cards disabled there.
    ///
    /// - Parameter enrolling: The key set and generation in which a card that the registry has not met would enroll. Such
    ///   a card is then recorded as revoked, and otherwise refused.
    /// - Returns: A record for each card, in their order and without repeats.
    package func setRevoked(
        _ isRevoked: Bool, cards: [UID], enrolling: (keyset: String, generation: UInt32)? = nil,
        lastLook: LastLook? = nil
    )
        throws(NTAGError) -> [CardRecord]
    {
        let (origin, target): (CardState, CardState) = isRevoked ? (.active, .revoked) : (.revoked, .active)
        var listed: Set<UID> = []
        let uids = cards.filter { listed.insert($0).inserted }
        return try store.transaction(cards: uids, locks: []) { () throws(NTAGError) in
            let known = try records(of: uids)
            let atService = Set(try serviceIssues(of: Array(known.values)).map(\.uid))
            let records = try uids.map { (uid) throws(NTAGError) in
                guard let card = known[uid] else {
                    guard isRevoked, let (keyset, generation) = enrolling else { throw .unknownCard(uid) }
                    return CardRecord(uid: uid, state: target, generation: generation, keyset: keyset)
                }
                if isRevoked && atService.contains(uid) {
                    // A service may accept the taps of a card that is half programmed, and of one that is not yet blank.
                    return card.state == .wiping || card.state == .wiped ? card : card.with(.revoked)
                }
                guard [origin, target].contains(card.state) || (isRevoked && card.canBeRevoked) else {
                    throw NTAGError(
                        .wrongState, "card \(uid) is \(card.state.rawValue), not \(origin.rawValue)",
                        hint:
                            "nothing was changed; its taps are refused here as it is, and only `ntag424 program` makes it active",
                        uid: uid)
                }
                return card.with(!isRevoked && card.wasRevokedHalfDone ? .pending : target)
            }
            let changed = records.filter { known[$0.uid]?.state != $0.state }.sorted { $0.uid < $1.uid }
            try store.save(changed.map { CardRow(record: $0) })
            try log(isRevoked ? .revoked : .restored, for: changed)
            try lastLook?()
            return records
        }
    }

    /// Throws `stillEnabled` if a service verifies one of these cards, which have been revoked here.
    package func checkNoServiceAccepts(_ cards: [CardRecord]) throws(NTAGError) {
        let issues = try serviceIssues(of: cards)
        guard let first = issues.first else { return }
        let others = issues.count > 1 ? "; so it is with \(issues.count - 1) more of these cards" : ""
        throw NTAGError(
            .stillEnabled,
            "card \(first.uid) is refused here now, but \(first.verifierName) verifies its taps, and it is still "
                + "enabled there\(others)",
            hint:
                "it pays until you disable it there\(command: ". For LNbits, run this again with --lnbits and its wallet's --api-key; --yes says that you have disabled it yourself")",
            uid: first.uid)
    }
}

extension CardRecord {
    /// A pending card can be too if a phone or a vendor programs it, since it may become active without being laid here.
    package var canBeRevoked: Bool { isInUse || (state == .pending && keyVersion == nil) }

    /// Whether a workbench began its issue, and it was revoked before its proving tap was spent.
    var wasRevokedHalfDone: Bool { state == .revoked && keyVersion != nil && issuedAt == nil && counter == nil }
}
