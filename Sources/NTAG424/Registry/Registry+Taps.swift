/// What a dry run would have changed so far. Its checkers share it, so that a repeated tap is a replay.
package final class DryRunCounters: Sendable {
    fileprivate let spent: Locked<[CounterID: SpentCounters]> = Locked([:])
    fileprivate let opened: Locked<Set<UID>> = Locked([])
    /// False for an audit, which judges each tap as if it were fresh.
    package let checksReplays: Bool

    package init(checksReplays: Bool = true) {
        self.checksReplays = checksReplays
    }
}

extension Registry {
    /// Spends the tap's counter if it is the card's highest yet. Checking and storing are one atomic step.
    ///
    /// - Parameter enroll: Whether a card that the registry has not met joins it.
    /// - Returns: `valid` only once the counter is durably spent.
    public func accept(_ tap: VerifiedTap, enroll: Bool = false) throws(NTAGError) -> TapStatus {
        guard !tap.extras.isDecoded else {
            throw NTAGError(.usage, "the tap is from a decoded verdict, which proves nothing", hint: "verify its URL")
        }
        return try spend(prepare([tap], TapPolicy(enrolling: enroll ? [tap.keyset] : []))) {
            $0.first?.status ?? .invalid
        }
    }

    /// Judges taps in order, and spends the counters of the fresh ones in one transaction.
    ///
    /// - Parameter beforeCommit: Gets the rulings inside that transaction. If it throws, nothing is spent.
    func spend<Result>(_ group: TapGroup, beforeCommit: ([TapRuling]) throws(NTAGError) -> Result) throws(NTAGError)
        -> Result
    {
        let uids = group.ids.map { $0.uid }.withoutRepeats
        return try store.transaction(cards: uids, locks: []) { () throws(NTAGError) in
            var judgement = try judge(group, of: uids, dryRun: nil)
            let firstCounters = judgement.takeFirstCounters()
            try store.enroll(
                judgement.enrolled.compactMap { group.enrolments[$0] }, firstCounters: firstCounters, at: judgement.time
            )
            try store.add(judgement.newKeysets.map { KeySetRecord(name: $0) })
            try save(judgement.changed, as: group.ids, replacing: judgement.stored)
            if !judgement.activated.isEmpty { try activate(judgement.activated.sorted()) }
            if !judgement.opened.isEmpty { try recordOpening(of: judgement.opened.sorted(), at: judgement.time) }
            return try beforeCommit(judgement.rulings)
        }
    }

    /// What `spend` would answer, had it spent the earlier groups of this dry run.
    func preview(_ group: TapGroup, in run: DryRunCounters) throws(NTAGError) -> [TapRuling] {
        let judgement = try judge(group, of: group.ids.map { $0.uid }.withoutRepeats, dryRun: run)
        guard run.checksReplays else { return judgement.rulings }
        run.spent.withLock { spent in
            for case (let id, let counters?) in zip(group.ids, judgement.changed) { spent[id] = counters }
        }
        run.opened.withLock { $0.formUnion(judgement.opened) }
        return judgement.rulings
    }

    private func judge(_ group: TapGroup, of uids: [UID], dryRun: DryRunCounters?) throws(NTAGError) -> Judgement {
        let cards = try presentCards(of: group)
        let keysets = uids.isEmpty ? [] : try store.keysets()
        let retired = Set(keysets.filter(\.isRetired).map(\.name))
        var stored = try store.counters(of: uids).aligned(with: group.ids)
        dryRun?.spent.withLock { spent in
            for row in stored.indices { stored[row] = spent[group.ids[row]] ?? stored[row] }
        }
        return try Judgement(
            of: group, cards: cards, stored: stored, keysets: keysets,
            retiredCards: self.cards(derivedBy: retired, among: cards), opened: dryRun?.opened.withLock { $0 } ?? [],
            checksReplays: dryRun?.checksReplays ?? true, time: uids.isEmpty ? 0 : store.now())
    }

    private func recordOpening(of uids: [UID], at time: Int64) throws(NTAGError) {
        var cards = try store.cards(uids)
        for index in cards.indices { cards[index].openedAt = time }
        try store.save(cards.map { CardRow(record: $0) })
    }

    /// The card of each id as it is now. While the revision stands, none that was on record has changed.
    private func presentCards(of group: TapGroup) throws(NTAGError) -> [CardStatus?] {
        let isCurrent = group.revision == nil ? false : try store.cardRevision() == group.revision
        var cards = isCurrent ? group.cards : group.cards.map { _ in nil }
        let unsure = cards.indices.filter { cards[$0] == nil }
        let found = try store.statuses(unsure.map { group.ids[$0].uid }.withoutRepeats, withTapKeys: false)
        guard !found.isEmpty else { return cards }
        let byUID = Dictionary(found.map { ($0.uid, $0) }) { $1 }
        for row in unsure { cards[row] = byUID[group.ids[row].uid] }
        return cards
    }

    /// A card with stored keys is left out, since no master key gives them.
    private func cards(derivedBy keysets: Set<String>, among cards: [CardStatus?]) throws(NTAGError) -> Set<UID> {
        guard !keysets.isEmpty else { return [] }
        let members = cards.compactMap { $0 }.filter { keysets.contains($0.keyset) }
        let generations = Dictionary(members.map { ($0.uid, $0.generation) }) { $1 }
        let stored = try store.issues(of: generations.keys.sorted()).filter {
            $0.sealedKeys != nil && $0.generation == generations[$0.uid]
        }
        return Set(generations.keys).subtracting(stored.map(\.uid))
    }
}
