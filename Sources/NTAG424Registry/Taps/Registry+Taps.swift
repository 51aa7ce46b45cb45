/// What becomes of the counters of genuine taps.
public struct Settling: Sendable {
    /// What a dry run would have changed so far.
    fileprivate struct Memory {
        var spent: [CounterID: SpentCounters] = [:]
        var opened: Set<UID> = []
    }

    /// Each fresh tap is spent.
    public static let spending: Settling = Settling(spends: true, memory: nil)
    /// Cards are looked up, and no tap is spent, counted or called `replayed`.
    public static let audit: Settling = Settling(spends: false, memory: nil)

    /// Whether a verdict changes the registry.
    public let spends: Bool
    fileprivate let memory: Locked<Memory>?

    /// Gives the verdicts that spending would, and changes nothing. Checkers that share the value see each other's taps, so
    /// a repeated tap is a replay.
    public static func dryRun() -> Settling { Settling(spends: false, memory: Locked(Memory())) }

    var checksReplays: Bool { spends || memory != nil }
}

extension Registry {
    /// Spends the tap's counter if it is the card's highest yet. Checking and storing are one atomic step.
    ///
    /// - Parameters:
    ///   - tap: A genuine tap.
    ///   - enroll: Whether a card that the registry has not met joins it.
    /// - Returns: `valid` only once the counter is durably spent.
    public func accept(_ tap: VerifiedTap, enroll: Bool = false) throws(NTAGError) -> TapStatus {
        let group = try prepare([tap], enrolling: enroll ? [tap.keyset] : [], under: nil, after: CardLookup())
        return try settle(group, window: 0, as: .spending, beforeCommit: nil).first?.status ?? .invalid
    }

    /// Judges taps in order, and is the one place where a verdict spends them: all fresh ones in one transaction.
    ///
    /// - Parameters:
    ///   - group: The taps.
    ///   - window: How far below a card's highest counter one that was never seen is still accepted.
    ///   - settling: Whether they are spent.
    ///   - beforeCommit: Gets the rulings inside the transaction. If it throws, nothing is spent.
    func settle(_ group: TapGroup, window: Int, as settling: Settling, beforeCommit: (([TapRuling]) throws -> Void)?)
        throws(NTAGError) -> [TapRuling]
    {
        func work() throws(NTAGError) -> [TapRuling] {
            let stored = try storedCounters(group.ids)
            let judgement = try judge(group, stored: stored, window: window, as: settling)
            if settling.spends { try save(judgement, of: group, replacing: stored) }
            settling.memory?.withLock { memory in
                for case (let id, let counters?) in zip(group.ids, judgement.changed) { memory.spent[id] = counters }
                memory.opened.formUnion(judgement.opened)
            }
            do {
                try beforeCommit?(judgement.rulings)
            } catch {
                throw NTAGError(wrapping: error, as: .registryUnavailable, hint: "try again")
            }
            return judgement.rulings
        }
        // Forgeries must not cost a transaction.
        guard !group.taps.isEmpty || beforeCommit != nil else { return [] }
        guard settling.spends || beforeCommit != nil else { return try work() }
        return try store.transaction(cards: group.ids.map { $0.uid }.withoutRepeats, work)
    }

    private func judge(_ group: TapGroup, stored: [SpentCounters?], window: Int, as settling: Settling)
        throws(NTAGError) -> Judgement
    {
        let cards = try presentCards(of: group)
        var spent = stored
        for (row, card) in cards.enumerated() {
            guard let first = card?.firstTap, first.keyID == group.ids[row].keyID else { continue }
            spent[row] = stored[row]?.union(first.spent) ?? first.spent
        }
        let opened = settling.memory?.withLock { memory in
            for row in spent.indices { spent[row] = memory.spent[group.ids[row]] ?? spent[row] }
            return memory.opened
        }
        let keysets = group.ids.isEmpty ? [] : try keysets()
        let retired = Set(keysets.filter(\.isRetired).map(\.name))
        return try Judgement(
            of: group, cards: cards, spent: spent, keysets: keysets,
            retiredCards: self.cards(derivedBy: retired, among: cards), opened: opened ?? [],
            window: settling.checksReplays ? window : nil, time: group.ids.isEmpty ? 0 : store.now())
    }

    private func save(_ judgement: Judgement, of group: TapGroup, replacing stored: [SpentCounters?]) throws(NTAGError)
    {
        var counters = judgement.changed
        let enrolments = judgement.enrolled.compactMap { row in
            var enrolment = group.enrolments[row]
            // A lone first tap goes into the card's own row, and gets no row of counters. See `CardRow.FirstTap`.
            if stored[row] == nil, counters[row]?.usage.taps == 1, counters[row]?.usage.replays == 0 {
                enrolment?.firstCounter = counters[row]?.highest
                counters[row] = nil
                enrolment?.firstTapAt = judgement.time
            }
            return enrolment
        }
        try sql.insert(enrolments, into: Enrolment.table)
        try addKeysets(named: judgement.newKeysets)
        try save(counters, as: group.ids, replacing: stored)
        try apply(.finish(cause: "its first tap"), to: judgement.activated.sorted())
        try apply(.noteOpenedSeal, to: judgement.opened.sorted())
    }

    /// The card of each id as it is now. While the revision stands, no card that was on record has changed.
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

    /// The cards whose present keys one of these sets derives. A card with stored keys outlives its set's retirement.
    private func cards(derivedBy keysets: Set<String>, among cards: [CardStatus?]) throws(NTAGError) -> Set<UID> {
        guard !keysets.isEmpty else { return [] }
        let members = cards.compactMap { $0 }.filter { keysets.contains($0.keyset) }
        let generations = Dictionary(members.map { ($0.uid, $0.generation) }) { $1 }
        let stored = try sql.issues(of: generations.keys.sorted()).map(\.issue).filter {
            $0.keys != .derived && $0.generation == generations[$0.uid]
        }
        return Set(generations.keys).subtracting(stored.map(\.uid))
    }
}
