/// Keeps list rows and links from going to two cards, and a service from being asked twice.
///
/// A source is the fingerprint of a row or a link. A request may spend a link or make new keys, so it is recorded
/// before it is sent, and its reply is stored as it arrives.
extension Registry {
    /// Those of the sources that have gone onto a card that is past `pending`, or never will.
    package func finishedSources(among sources: Set<[UInt8]>, retriesRefused: Bool) throws(NTAGError) -> Set<[UInt8]> {
        let issues = try store.issues(from: sources)
        let pending = try store.cards(Set(issues.map(\.uid)).sorted()).filter { $0.state == .pending }
        let finished = issues.filter { issue in
            !pending.contains { $0.uid == issue.uid && $0.generation == issue.generation }
        }
        return Set(finished.compactMap(\.source) + (retriesRefused ? [] : try store.refusedSources(among: sources)))
    }

    /// Keeps a row for a card. False if it is used, is kept for another card, or has a link that was refused.
    package func claim(_ source: [UInt8], for uid: UID, retriesRefused: Bool) throws(NTAGError) -> Bool {
        try updateClaim(on: source) { (claim) throws(NTAGError) in
            let isFree = (claim.holder == nil || claim.holder == uid) && (claim.request != .refused || retriesRefused)
            guard isFree, try store.issues(from: [source]).isEmpty else { return false }
            claim.holder = uid
            return true
        }
    }

    /// Frees a row that this card cannot take. Its stored replies stay with the row.
    package func release(_ source: [UInt8], from uid: UID) throws(NTAGError) {
        try updateClaim(on: source) { if $0.holder == uid { $0.holder = nil } }
    }

    /// Records that a request is about to be sent. False if an earlier one got no answer and may not be repeated.
    package func beginRequest(for source: [UInt8], repeatsUnanswered: Bool) throws(NTAGError) -> Bool {
        try updateClaim(on: source) { claim in
            guard claim.request != .unanswered || repeatsUnanswered else { return false }
            claim.request = .unanswered
            return true
        }
    }

    /// Records that the request gave no keys, which frees its row.
    package func failRequest(for source: [UInt8], isRefusedForGood: Bool) throws(NTAGError) {
        try updateClaim(on: source) { ($0.holder, $0.request) = (nil, isRefusedForGood ? .refused : .settled) }
    }

    /// Stores a reply, which settles the request for it.
    package func add(_ reply: ServiceReply, to source: [UInt8]) throws(NTAGError) {
        try updateClaim(on: source) { ($0.request, $0.replies) = (.settled, $0.replies + [reply]) }
    }

    /// Oldest first.
    package func replies(to source: [UInt8]) throws(NTAGError) -> [ServiceReply] { try store.claim(on: source).replies }

    package func removeReplies(to source: [UInt8], about uid: UID?) throws(NTAGError) {
        try updateClaim(on: source) { $0.replies.removeAll { $0.uid == uid } }
    }

    /// Moves the newest reply, if there is one, to another source.
    package func moveReply(from origin: [UInt8], to destination: [UInt8]) throws(NTAGError) {
        let locks: [RegistryLock] = [.claim(source: origin), .claim(source: destination)]
        try store.transaction(cards: [], locks: locks) { () throws(NTAGError) in
            var (giver, taker) = try (store.claim(on: origin), store.claim(on: destination))
            guard let reply = giver.replies.popLast() else { return }
            taker.replies.append(reply)
            try store.save(giver, on: origin)
            try store.save(taker, on: destination)
        }
    }

    /// Earlier schemas sealed each claim whole, and a migration has no master key. This finishes their migration.
    ///
    /// - Parameter open: Gives nil for a claim of another master key.
    package func migrateSealedClaims(_ open: (_ sealed: [UInt8], _ source: [UInt8]) throws(NTAGError) -> Claim?)
        throws(NTAGError)
    {
        for (source, sealed) in try store.sealedClaims() {
            guard let opened = try open(sealed, source) else { continue }
            try updateClaim(on: source) { (claim) throws(NTAGError) in
                if try store.removeSealedClaim(on: source) { claim = opened }
            }
        }
    }

    /// Seals anew what other key sets have sealed of claims.
    func resealClaims(with sealer: Sealer) throws(NTAGError) {
        for source in try store.sourcesWithReplies() {
            try updateClaim(on: source) { claim in
                claim.replies = claim.replies.map { reply in
                    let resealed = sealer.reseal(reply.sealedBody, context: ServiceReply.sealingContext)
                    return ServiceReply(uid: reply.uid, sealedBody: resealed ?? reply.sealedBody)
                }
            }
        }
        for (source, sealed) in try store.sealedClaims() {
            guard let resealed = sealer.reseal(sealed, context: source) else { continue }
            try updateClaim(on: source) { (_) throws(NTAGError) in
                if try store.removeSealedClaim(on: source) { try store.add(sealedClaims: [(source, resealed)]) }
            }
        }
    }

    private func updateClaim<Result>(on source: [UInt8], _ change: (inout Claim) throws(NTAGError) -> Result)
        throws(NTAGError) -> Result
    {
        try store.transaction(cards: [], locks: [.claim(source: source)]) { () throws(NTAGError) in
            let before = try store.claim(on: source)
            var claim = before
            let result = try change(&claim)
            if claim != before { try store.save(claim, on: source) }
            return result
        }
    }
}
