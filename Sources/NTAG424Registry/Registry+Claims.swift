/// Keeps a service from being asked twice, and its replies from being lost.
///
/// A source is the fingerprint of a list row or a link. A request may spend a link or make new keys, so it is recorded
/// before it is sent, and its reply is stored as it arrives.
extension Registry {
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
        try updateClaim(on: source) { claim in
            claim.holder = nil
            claim.request = isRefusedForGood ? .refused : .settled
        }
    }

    /// Seals and stores a reply about a card, which settles the request for it.
    package func addReply(_ body: [UInt8], about uid: UID?, to source: [UInt8], under profile: Profile)
        throws(NTAGError)
    {
        try updateClaim(on: source) { claim in
            claim.request = .settled
            claim.replies.append(ServiceReply(body, about: uid, under: profile.sealer))
        }
    }

    /// Oldest first. A reply that the profile does not open has no body.
    package func replies(to source: [UInt8], under profile: Profile) throws(NTAGError) -> [(uid: UID?, body: [UInt8]?)]
    {
        try sql.claim(on: source).replies.map {
            ($0.uid, profile.sealer.open($0.sealedBody, context: ServiceReply.sealingContext))
        }
    }

    package func removeReplies(to source: [UInt8], about uid: UID?) throws(NTAGError) {
        try updateClaim(on: source) { $0.replies.removeAll { $0.uid == uid } }
    }

    /// Moves the newest reply, if there is one, to another source.
    package func moveReply(from origin: [UInt8], to destination: [UInt8]) throws(NTAGError) {
        try store.transaction(locks: [.claim(source: origin), .claim(source: destination)]) { () throws(NTAGError) in
            var (giver, taker) = try (sql.claim(on: origin), sql.claim(on: destination))
            guard let reply = giver.replies.popLast() else { return }
            taker.replies.append(reply)
            try sql.save(giver)
            try sql.save(taker)
        }
    }

    /// The rows and numbers that are kept for a card which is not on record with them yet.
    package func sources(keptFor uid: UID) throws(NTAGError) -> [[UInt8]] {
        try sql.select(from: Claim.table, where: "uid = $1", uid).map(\.source)
    }

    /// Those of these rows that are kept for a card or a reader, or whose link has been asked.
    package func claimedSources(among sources: Set<[UInt8]>) throws(NTAGError) -> [[UInt8]] {
        try sql.select(from: Claim.table, where: "source", in: sources).map(\.source)
    }

    /// The card that each of these rows is kept for, by source.
    package func holders(ofClaims sources: Set<[UInt8]>) throws(NTAGError) -> [[UInt8]: UID] {
        let claims = try sql.select(from: Claim.table, where: "source", in: sources)
        return Dictionary(claims.compactMap { claim in claim.holder.map { (claim.source, $0) } }) { $1 }
    }

    /// Frees a row that this card cannot take. Its stored replies stay with the row.
    package func release(_ source: [UInt8], from uid: UID) throws(NTAGError) {
        try updateClaim(on: source) { if $0.holder == uid { $0.holder = nil } }
    }

    func updateClaim<Result>(on source: [UInt8], _ change: (inout Claim) throws(NTAGError) -> Result)
        throws(NTAGError) -> Result
    {
        try store.transaction(locks: [.claim(source: source)]) { () throws(NTAGError) in
            let before = try sql.claim(on: source)
            var claim = before
            let result = try change(&claim)
            if claim != before { try sql.save(claim) }
            return result
        }
    }
}

extension ServiceReply {
    init(_ body: [UInt8], about uid: UID?, under sealer: Sealer) {
        self.init(uid: uid, sealedBody: sealer.seal(body, context: Self.sealingContext))
    }
}
