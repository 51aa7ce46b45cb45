/// One thing that can happen to a card. `apply(to:_:)` has the rules for all of them, and touches no database.
package enum CardChange {
    /// Begins an issue, or goes on with one: the card gets this card's record, its present issue and its sealed options.
    /// It gets former keys too, if this card has any.
    case begin(Card)
    /// The present issue has been proved finished.
    case finish(cause: String?)
    /// Begins to wipe a card, which has turned out to hold the keys of this record.
    case beginWipe(CardRecord)
    case finishWipe(cause: String?)
    /// A tap has shown that the card holds its present keys, so its former keys are of no more use.
    case dropFormerKeys
    case revoke
    case restore
    /// Nil removes the label.
    case label(String?)
    /// The card gives up its label and its row, for another card to take. One that is not finished is revoked too, so
    /// that it never will be.
    case handOver
    /// A tap has shown the TagTamper seal as opened.
    case noteOpenedSeal
    /// The card's keys are about to be shown, exported or given to a phone. Only its history changes.
    case logKeyRelease(cause: String)

    /// The card after this change, with any event that the change adds to its history.
    ///
    /// - Parameters:
    ///   - known: Nil if the card is not on record. Only a change that brings a record can then be made.
    ///   - uid: The card.
    ///   - stamp: Goes into the event.
    package func apply(to known: Card?, _ uid: UID, _ stamp: ChangeStamp) throws(NTAGError) -> Card {
        guard var card = known ?? newRecord.map(Card.init) else { throw .unknownCard(uid) }
        let before = card.record
        if var record = newRecord {
            record.openedAt = before.openedAt
            card.record = record
            card.recountTaps()
        }
        var event: (kind: CardEvent.Kind, cause: String?)?
        switch self {
        case .begin(let next):
            if next.hasOwnIssue(next.record.generation) { try card.add(next.issue) }
            card.sealedOptions = next.sealedOptions
            card.sealedFormerKeys = next.sealedFormerKeys ?? card.sealedFormerKeys
        case .finish(let cause):
            card.record.state = .active
            card.record.isProved = true
            card.record.issuedAt = before.issuedAt ?? stamp.time
            card.sealedFormerKeys = nil
            event = (.programmed, cause)
        case .beginWipe:
            card.record.state = .wiping
        case .finishWipe(let cause):
            card.record.state = .wiped
            card.sealedFormerKeys = nil
            event = (.wiped, cause)
        case .dropFormerKeys:
            card.sealedFormerKeys = nil
        case .revoke:
            card.record.state = try card.stateWhenRevoked()
            if card.record != before { event = (.revoked, nil) }
        case .restore:
            card.record.state = try card.stateWhenRestored()
            if card.record != before { event = (.restored, nil) }
        case .label(let label):
            card.record.label = label
            if card.record != before { event = (.labelled, nil) }
        case .handOver:
            card.events.append(CardEvent(.replaced, of: before, stamp))
            card.record.label = nil
            if before.state == .pending { card.record.state = .revoked }
            card.issues = card.issues.map { $0.generation == before.generation ? $0.withoutSource : $0 }
        case .noteOpenedSeal:
            card.record.openedAt = before.openedAt ?? stamp.time
        case .logKeyRelease(let cause):
            event = (.keysReleased, cause)
        }
        if let event { card.events.append(CardEvent(event.kind, of: card.record, stamp, cause: event.cause)) }
        return card
    }

    private var newRecord: CardRecord? {
        switch self {
        case .begin(let card): card.record
        case .beginWipe(let record): record
        default: nil
        }
    }
}

extension Card {
    /// Stored keys may be the only copy, so an issue that is on record is never replaced by programming.
    fileprivate mutating func add(_ new: CardIssue) throws(NTAGError) {
        if hasOwnIssue(new.generation) {
            guard new == issue(new.generation) else { throw .changedMeanwhile(uid) }
            return
        }
        var new = new
        // A wiped card may come back to the row that names it, or to its link. Only one issue can name each source.
        if issues.contains(where: { $0.source == new.source }) { new.source = nil }
        set(new)
    }

    fileprivate func stateWhenRevoked() throws(NTAGError) -> CardState {
        guard issue.verifier == .registry else {
            // A service may accept a card in any state, so revoking it there must not fail here. A wipe stays a wipe.
            return record.state == .wiping || record.state == .wiped ? record.state : .revoked
        }
        guard record.canBeRevoked else { throw refusal(expecting: .active) }
        return .revoked
    }

    fileprivate func stateWhenRestored() throws(NTAGError) -> CardState {
        guard record.isInUse else { throw refusal(expecting: .revoked) }
        return wasRevokedHalfDone ? .pending : .active
    }

    private func refusal(expecting state: CardState) -> NTAGError {
        NTAGError(
            .wrongState, "card \(uid) is \(record.state.rawValue), not \(state.rawValue)",
            hint: "nothing was changed; its taps are refused here as it is, and only `ntag424 program` makes it active",
            uid: uid)
    }
}

extension NTAGError {
    package static func unknownCard(_ uid: UID) -> NTAGError {
        NTAGError(
            .unknownCard, "card \(uid) is not in the registry", hint: "check the UID, and which registry this is",
            uid: uid)
    }

    package static func changedMeanwhile(_ uid: UID) -> NTAGError {
        NTAGError(
            .wrongState, "another process changed the record of card \(uid) meanwhile", hint: "run the command again",
            uid: uid)
    }
}
