/// One step in a card's life that programming or wiping asks the registry to record.
struct CardChange {
    /// The record as the caller has read it. The change is refused if someone else has moved the card on since.
    let previous: CardRecord?
    let record: CardRecord
    /// A tap that the card has given, and that must never be accepted.
    var spending: CounterReading?
    /// What is stored with a `pending` record, so that any later run can finish the card.
    var details: IssueDetails?
    /// The reader on which the card lies.
    var reader: String?

    /// Beginning an issue or a wipe leaves no event. Finishing it does.
    var event: CardEvent.Kind? {
        switch record.state {
        case .active: .programmed
        case .wiped: .wiped
        case .pending, .wiping, .revoked: nil
        }
    }
}

/// What the registry keeps of an issue beside the card's record.
struct IssueDetails {
    /// Nil if the keys and the URL follow from the profile, or are stored already.
    var issue: StoredIssue?
    /// The file data and the read limit; nil if there are none.
    var sealedOptions: [UInt8]?
    /// Names keys that the operator has given, so that they go to no second card.
    var keysFingerprint: [UInt8]?
    /// The `FormerKeys` of a card that begins a move. Nil leaves those that are stored.
    var sealedFormerKeys: [UInt8]?
}

extension Registry {
    /// All that is needed to take a change back.
    struct Receipt {
        fileprivate let change: CardChange
        /// The claim on the issue's row or link, which the change has used up.
        fileprivate let claim: Claim?
    }

    /// - Parameter keys: Let the registry seal the card's tap keys for verifiers.
    @discardableResult
    func apply(_ change: CardChange, keys: [any TapKeySource]) throws(NTAGError) -> Receipt {
        let uid = change.record.uid
        return try store.transaction(cards: [uid], locks: Self.locks(for: change)) { () throws(NTAGError) in
            try checkIsUnchanged(uid, since: change.previous)
            var claim: Claim?
            if var issue = change.details?.issue {
                let earlier = try store.issues(of: [uid])
                if let source = issue.source {
                    claim = try store.claim(on: source)
                    try store.save(Claim(), on: source)
                    // A wiped card may come back to the row that names it, or to its link.
                    if earlier.contains(where: { $0.source == source }) { issue.source = nil }
                }
                try IssueIndex(store: store, keys: keys).update(earlier, adding: [issue])
            }
            if let details = change.details {
                try store.save(sealedOptions: details.sealedOptions, of: uid)
                if let fingerprint = details.keysFingerprint { try give(keys: fingerprint, to: change.record) }
                try endClaim(onLabelOf: change.record)
            }
            if let sealed = change.details?.sealedFormerKeys { try store.save(sealedFormerKeys: sealed, of: uid) }
            if change.event != nil { try store.save(sealedFormerKeys: nil, of: uid) }
            if let reading = change.spending { try spendAll(upTo: reading) }
            var record = change.record
            if change.event == .programmed && record.issuedAt == nil { record.issuedAt = try store.now() }
            try save([record], keys: keys)
            if let event = change.event { try log(event, for: [record], reader: change.reader) }
            return Receipt(change: change, claim: claim)
        }
    }

    /// Takes back a `pending` record whose keys came off the card again before it gave a tap. A service's reply is
    /// stored again, so its keys can go to another card.
    func withdraw(_ receipt: Receipt, keys: [any TapKeySource]) throws(NTAGError) {
        let (change, uid) = (receipt.change, receipt.change.record.uid)
        try store.transaction(cards: [uid], locks: Self.locks(for: change)) { () throws(NTAGError) in
            let current = try card(uid)
            guard current?.state == .pending, current?.generation == change.record.generation else { return }
            if let issue = change.details?.issue {
                let issues = try store.issues(of: [uid])
                try IssueIndex(store: store, keys: keys)
                    .update(issues, removing: issues.filter { $0.generation == issue.generation })
                if let source = issue.source, let claim = receipt.claim { try store.save(claim, on: source) }
            }
            try store.save(sealedOptions: nil, of: uid)
            if let fingerprint = change.details?.keysFingerprint { try store.remove(keyHolder: uid, of: fingerprint) }
            if let previous = change.previous { try save([previous], keys: keys) } else { try store.removeCard(uid) }
        }
    }

    func sealedOptions(of uid: UID) throws(NTAGError) -> [UInt8]? { try store.sealedOptions(of: [uid])[uid] }

    /// Nil unless the card is half moved to other keys.
    package func sealedFormerKeys(of uid: UID) throws(NTAGError) -> [UInt8]? {
        try store.sealedFormerKeys(of: [uid])[uid]
    }

    func halfMovedCards() throws(NTAGError) -> [CardRecord] { try store.cards(store.cardsWithFormerKeys()) }

    /// Records the holder of given keys, unless another card still holds them. Call it with the lock `issues`.
    private func give(keys fingerprint: [UInt8], to record: CardRecord) throws(NTAGError) {
        if let holder = try store.keyHolder(fingerprint), holder != record.uid {
            if let other = try card(holder), other.state != .wiped, other.keyID == record.keyID {
                throw NTAGError(
                    .wrongState,
                    "these keys are already those of card \(holder)\(other.label.map { ", \"\($0.prefix(100))\"" } ?? "")",
                    hint:
                        "nothing was changed; whoever can wipe or forge one of two such cards can do so to both, so get "
                        + "new keys for this card, or wipe that one first", uid: record.uid)
            }
            try store.remove(keyHolder: holder, of: fingerprint)
        }
        try store.add(keyHolders: [(fingerprint, record.uid)])
    }

    /// Call it in a transaction that locks the card.
    func checkIsUnchanged(_ uid: UID, since previous: CardRecord?) throws(NTAGError) {
        let current = try card(uid)
        guard current?.state == previous?.state, current?.generation == previous?.generation else {
            throw NTAGError(
                .wrongState, "another process changed the record of card \(uid) meanwhile",
                hint: "run the command again", uid: uid)
        }
    }

    private static func locks(for change: CardChange) -> [RegistryLock] {
        guard let issue = change.details?.issue else { return [] }
        return [.issues] + (issue.source.map { [.claim(source: $0)] } ?? [])
    }
}
