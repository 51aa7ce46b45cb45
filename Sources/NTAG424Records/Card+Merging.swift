/// Where the other record of a card comes from, which decides how much it is taken to know.
package enum MergeSource: Equatable {
    /// Another tool's file, which states no generation and has no history.
    case list
    /// A file that states the card's generation, as our own exports do.
    case export
    case backup
    /// A registry that has been in use until now, so its stored keys are sealed under the key set that is current.
    case move

    fileprivate var isRegistry: Bool { self == .backup || self == .move }
}

/// Two records of one card, made into one. An import, a restore and a move all merge by these rules.
///
/// A merge only ever raises a counter or a generation, never makes a revoked or wiped generation active again, and keeps
/// the keys that the card had before.
package struct CardMerge {
    package enum Outcome {
        case merged
        /// The own record has a later generation, which stays.
        case outdated
        /// One side has revoked the card without the other's knowing, or the incoming issue has the MAC key under which
        /// the card was revoked or wiped. So the card is revoked.
        case keptRevoked
        /// The two registries have issued the card with different keys. The own issue stays.
        case conflict
    }

    /// The own card before the merge; nil if it was not on record.
    package let previous: Card?
    package private(set) var card: Card
    package private(set) var outcome: Outcome = .merged

    /// - Parameters:
    ///   - incoming: From a file, it has only the issues that its importer has found to add something.
    ///   - own: Nil if the card is not on record.
    ///   - source: Where `incoming` comes from.
    package init(_ incoming: Card, into own: Card?, from source: MergeSource) {
        previous = own
        card = own ?? Card(incoming.record)
        var incoming = incoming
        if let own {
            let isConflict = source.isRegistry && own.wasIssuedApart(from: incoming)
            if source.isRegistry {
                incoming = isConflict ? incoming.yielding(to: own) : incoming.updated(withWhatIsNewerIn: own, source)
            }
            mergeRecord(of: incoming, into: own, from: source)
            if isConflict { outcome = .conflict }
        }
        // A TagTamper seal cannot be closed again, so it is opened if either record says so, whatever their generations.
        card.record.openedAt = own?.record.openedAt ?? incoming.record.openedAt
        for issue in incoming.issues { card.set(issue) }
        card.events += incoming.events.filter { own?.events.contains($0) != true }
        mergeCounters(of: incoming)
        mergeSecrets(of: incoming)
    }

    /// Whether the merge has changed the card's record or its issues.
    package var hasChanged: Bool { card.record != previous?.record || card.issues != previous?.issues }

    private mutating func mergeRecord(of incoming: Card, into own: Card, from source: MergeSource) {
        let (known, new) = (own.record, incoming.record)
        if new.generation < known.generation {
            outcome = known.isOrBecomesActive && incoming.hasRevocation(unknownTo: own) ? .keptRevoked : .outdated
        } else if new.generation > known.generation {
            card.record = new
            // Under the same MAC key the old card's taps would pass again. A file that states a later generation may make a
            // wiped card active again, but not a revoked one.
            let barred: [CardState] = source == .list ? [.revoked, .wiping, .wiped] : [.revoked]
            let hasBarredKey = barred.contains(known.state) && known.keyID == new.keyID
            // Another tool's list has no history, and revoking a card is how an operator makes room for its new keys.
            let missedRevocation = source != .list && own.hasRevocation(unknownTo: incoming)
            if new.isOrBecomesActive && (hasBarredKey || missedRevocation) { outcome = .keptRevoked }
        } else {
            // A file without a label says nothing about it, but a registry's history shows that it was removed.
            let since = incoming.changes(since: own)
            let wasRelabelled = since.contains(.replaced) || (source.isRegistry && since.contains(.labelled))
            card.record.label = wasRelabelled ? new.label : new.label ?? known.label
            // A file from before the card was replaced would give its label to two cards.
            if own.replacement != nil && source != .list && !wasRelabelled { card.record.label = nil }
            card.record.issuedAt = known.issuedAt ?? new.issuedAt
            // Only a record from a workbench can tell that the card has given its proving tap.
            card.record.isProved = known.isProved || (new.isProved && new.origin.isWorkbench)
            // A card with stored keys is in the set whose master key seals them, so it changes set only if they are sealed anew.
            let keepsStoredKeys = own.issue.keys != .derived && incoming.issue.keys == .derived
            if !keepsStoredKeys && (known.keyID == new.keyID || known.keyID == nil) { card.record.keyset = new.keyset }
            // States only move on. Another tool's list does not know whether programming that we began was finished.
            let movesOn = CardState.allCases.prefix { $0 != new.state }.contains(known.state)
            let isBegunHere = known.isHalfProgrammed || known.activatesOnTap
            if movesOn && (source != .list || !isBegunHere) { card.record.state = new.state }
            if card.record.state == .active { card.record.isProved = true }
        }
        if outcome == .keptRevoked { card.record.state = .revoked }
    }

    private mutating func mergeCounters(of incoming: Card) {
        card.addSpent(incoming.counters)
        // A file has only the card's totals, so what it has counted beyond the record goes to one of its MAC keys.
        let keyIDs = card.counters.keys
        guard let keyID = keyIDs.first(where: { $0 == incoming.record.keyID }) ?? keyIDs.min(),
            var spent = card.counters[keyID]
        else { return }
        spent.usage = spent.usage + incoming.record.usage.excess(over: card.record.usage)
        card.addSpent([keyID: spent])
    }

    /// Options, former keys and tap keys are sealed for one issue, so they are taken only if the card has ended up with the incoming issue.
    private mutating func mergeSecrets(of incoming: Card) {
        let record = card.record
        if record.state == .active || record.state == .wiped { card.sealedFormerKeys = nil }
        guard record.generation == incoming.record.generation, record.keyID == incoming.record.keyID else { return }
        let isNewIssue = previous?.record.generation != record.generation
        let isInIncomingKeyset = record.keyset == incoming.record.keyset
        let hasChangedKeyset = isInIncomingKeyset && previous?.record.keyset != record.keyset
        if isNewIssue || hasChangedKeyset || card.sealedOptions == nil {
            card.sealedOptions = incoming.sealedOptions ?? card.sealedOptions
        }
        if record.state != .active && record.state != .wiped {
            card.sealedFormerKeys = incoming.sealedFormerKeys ?? card.sealedFormerKeys
        }
        if isInIncomingKeyset && hasChanged { card.sealedTapKeys = incoming.sealedTapKeys ?? card.sealedTapKeys }
    }
}

extension Card {
    /// Whether an issue from a file or a backup is worth taking: its generation is new here, or it has every key that
    /// the own issue has and more. Sealed keys cannot be compared, so only two cases count: the other issue has all five keys,
    /// or the own one has only the two of a tap.
    ///
    /// - Parameters:
    ///   - other: The incoming issue.
    ///   - shared: The generation for which both records name the same MAC key, if there is one. Only its keys are replaced.
    package func gains(from other: CardIssue, sharing shared: UInt32?) -> Bool {
        guard hasOwnIssue(other.generation) else { return true }
        guard other.generation == shared, case .partial(let own) = issue(other.generation).keys else { return false }
        return switch other.keys {
        case .derived: false
        case .stored: true
        case .partial(let theirs): Sealer.keyCount(in: own) == 2 && Sealer.keyCount(in: theirs) > 2
        }
    }

    /// Whether this card is revoked by an event that the other copy's history lacks. Whatever that copy has done with
    /// the card, it did so without knowing that the card may be stolen.
    fileprivate func hasRevocation(unknownTo other: Card) -> Bool {
        guard record.state == .revoked, let revocation = events.last(where: { $0.kind == .revoked }) else {
            return false
        }
        return !other.events.contains(revocation)
    }

    /// Whether this copy has given the card keys that the other does not know, although the other is not behind it.
    fileprivate func wasIssuedApart(from other: Card) -> Bool {
        guard let keyID = record.keyID, let otherID = other.record.keyID, keyID != otherID else { return false }
        return record.generation == other.record.generation
            || (record.generation < other.record.generation && changes(since: other).contains(.programmed))
    }

    /// What a card that was issued apart brings: its counters, its history and any revocation, and not its present issue.
    fileprivate func yielding(to own: Card) -> Card {
        var card = Card(own.record)
        card.issues = issues.filter { $0.generation != own.record.generation && own.gains(from: $0, sharing: nil) }
        card.counters = counters
        card.events = events
        card.record.openedAt = record.openedAt
        if hasRevocation(unknownTo: own) && own.record.isOrBecomesActive { card.record.state = .revoked }
        return card
    }

    /// The incoming card without the issues that the own one has already. It also takes the label, the restoration and the
    /// key set that the own card has got since, so that merging does not undo them.
    fileprivate func updated(withWhatIsNewerIn own: Card, _ source: MergeSource) -> Card {
        var card = self
        let isSameIssue = own.record.generation == record.generation && own.record.keyID == record.keyID
        card.issues.removeAll { !own.gains(from: $0, sharing: isSameIssue ? record.generation : nil) }
        let isResealedCopy =
            isSameIssue && record.keyset != own.record.keyset && issue.keys != .derived
            && issue.sealedKeys?.count == own.issue.sealedKeys?.count
        if source == .move && isResealedCopy { card.set(issue) }
        guard own.record.generation == record.generation else { return card }
        let since = own.changes(since: self)
        if since.contains(.labelled) || since.contains(.imported) && own.record.label != nil {
            card.record.label = own.record.label
        }
        if record.state == .revoked && since.contains(.restored) && !hasRevocation(unknownTo: own) {
            card.record.state = own.record.state
        }
        // The own record is the later one, so it has the later name for the set that derives the keys.
        if !since.isEmpty && card.issue.keys == .derived { card.record.keyset = own.record.keyset }
        return card
    }

    /// What has happened to this card after the last event of the other copy.
    fileprivate func changes(since other: Card) -> [CardEvent.Kind] {
        guard let last = other.events.last else { return events.map(\.kind) }
        return events.filter { $0.time > last.time }.map(\.kind)
    }
}
