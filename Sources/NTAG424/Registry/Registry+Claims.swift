/// Keeps list rows, numbers and links from going to two cards, and a service from being asked twice.
///
/// A source is the fingerprint of a row or a link. A request may spend a link or make new keys, so it is recorded
/// before it is sent, and its reply is stored as it arrives.
extension Registry {
    /// How long a reservation lasts unless it is renewed, in milliseconds.
    private static let lease: Int64 = 10_000

    /// The sources of those rows that have gone onto a card that is past `pending`, or never will.
    func finishedSources(among rows: [QueuedRow], retriesRefused: Bool) throws(NTAGError) -> Set<[UInt8]> {
        let takers = try takers(of: rows)
        let refused = retriesRefused ? [] : try store.refusedSources(among: Set(rows.map(\.source)))
        return Set(takers.filter { !$0.value.isPending }.keys).union(refused)
    }

    /// Keeps a row for a card or a reader. False if it is used, is kept for another, or has a link that was refused.
    func claim(_ row: QueuedRow, for claimant: Claimant, retriesRefused: Bool) throws(NTAGError) -> Bool {
        try updateClaim(on: row.source) { (claim) throws(NTAGError) in
            let (now, isOwn) = (try store.now(), claim.reservation?.station == claimant.station)
            let timeLeft = (claim.reservation?.until ?? 0) - now
            guard claim.holder == nil || claim.holder == claimant.card, isOwn || timeLeft <= 0,
                claim.request != .refused || retriesRefused, try takers(of: [row]).isEmpty
            else { return false }
            claim.holder = claimant.card
            if claimant.card != nil {
                claim.reservation = nil
            } else if !isOwn || timeLeft < Self.lease * 2 / 3 {
                claim.reservation = claimant.station.map { Claim.Reservation(station: $0, until: now + Self.lease) }
            }
            return true
        }
    }

    func sources(keptFor claimant: Claimant) throws(NTAGError) -> [[UInt8]] { try store.sources(keptFor: claimant) }

    /// The card that a row has gone to, or is kept for.
    package func card(with row: QueuedRow) throws(NTAGError) -> UID? {
        let holder = try store.claim(on: row.source).holder
        return try takers(of: [row])[row.source]?.card ?? holder
    }

    /// Frees what is reserved for a reader.
    package func endReservations(of reader: String) throws(NTAGError) {
        let claimant = Claimant(reader: reader)
        for source in try store.sources(keptFor: claimant) {
            try updateClaim(on: source) { if $0.reservation?.station == claimant.station { $0.reservation = nil } }
        }
    }

    /// A number needs its claim only until a card has its label. Call it in the transaction that records that card.
    func endClaim(onLabelOf card: CardRecord) throws(NTAGError) {
        if let label = card.label { try store.save(Claim(), on: QueuedRow.source(ofLabel: label)) }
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

    /// The card that is on record with each of these rows, by source.
    private func takers(of rows: [QueuedRow]) throws(NTAGError) -> [[UInt8]: (card: UID, isPending: Bool)] {
        let issues = try store.issues(from: Set(rows.filter { !$0.isNumber }.map(\.source)))
        let labels = Set(rows.filter(\.isNumber).compactMap(\.label))
        let labelled = try store.cards(labelled: labels).merging(store.cards(onceLabelled: labels)) { $0 + $1 }
            .compactMapValues(\.first)
        let pending = try records(of: issues.map(\.uid) + labelled.values).filter { $0.value.state == .pending }
        var takers: [[UInt8]: (card: UID, isPending: Bool)] = [:]
        for issue in issues {
            takers[issue.source ?? []] = (issue.uid, pending[issue.uid]?.generation == issue.generation)
        }
        for (label, uid) in labelled { takers[QueuedRow.source(ofLabel: label)] = (uid, pending[uid]?.label == label) }
        return takers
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
