extension Registry {
    /// Revokes or restores all of these cards, or none. One that has that state already stays as it is.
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
            let records = try uids.map { (uid) throws(NTAGError) in
                guard let card = known[uid] else {
                    guard isRevoked, let (keyset, generation) = enrolling else { throw .unknownCard(uid) }
                    return CardRecord(uid: uid, state: target, generation: generation, keyset: keyset)
                }
                guard [origin, target].contains(card.state) || (isRevoked && card.canBeRevoked) else {
                    throw NTAGError(
                        .wrongState, "card \(uid) is \(card.state.rawValue), not \(origin.rawValue)",
                        hint:
                            "nothing was changed; its taps are refused here as it is, and only `ntag424 program` makes it active. "
                            + "If it is at LNbits too, revoke it \(command: "with --lnbits", library: "there")",
                        uid: uid)
                }
                return card.with(target)
            }
            let changed = records.filter { known[$0.uid]?.state != target }.sorted { $0.uid < $1.uid }
            try store.save(changed.map { CardRow(record: $0) })
            try log(isRevoked ? .revoked : .restored, for: changed)
            try lastLook?()
            return records
        }
    }
}

extension CardRecord {
    /// A pending card can be too if a phone or a vendor programs it, since it may become active without being laid here.
    package var canBeRevoked: Bool { isInUse || (state == .pending && keyVersion == nil) }
}
