/// What the registry says of one genuine tap.
struct TapRuling {
    let status: TapStatus
    /// The highest counter that was spent under the tap's MAC key before it.
    var previousCounter: UInt32?
    var remarks: Remarks?
}

extension Registry {
    /// What a card's record means for the taps under one MAC key. It is worked out once, and not for each tap.
    private struct Standing {
        /// Nil if none is accepted.
        let acceptedGeneration: UInt32?
        var activatesOnTap: Bool = false
        let remarks: Remarks
    }

    private struct Judgement {
        let time: Int64
        /// What the table has for each of the group's ids.
        let stored: [SpentCounters?]
        /// Nil for an id whose counters stay as they are.
        var changed: [SpentCounters?]
        var rulings: [TapRuling] = []
        /// The places of the ids whose cards enroll.
        var enrolled: [Int] = []
        /// The key sets of enrolled cards that the registry has not met.
        var newKeysets: [String] = []
        /// The pending cards that have given their first tap.
        var activated: Set<UID> = []
    }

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
            var judgement = try judge(group, of: uids)
            try enroll(&judgement, of: group)
            try save(judgement.changed, as: group.ids, replacing: judgement.stored)
            if !judgement.activated.isEmpty { try activate(judgement.activated.sorted()) }
            return try beforeCommit(judgement.rulings)
        }
    }

    /// What `spend` would answer.
    func preview(_ group: TapGroup) throws(NTAGError) -> [TapRuling] {
        try judge(group, of: group.ids.map { $0.uid }.withoutRepeats).rulings
    }

    private func enroll(_ judgement: inout Judgement, of group: TapGroup) throws(NTAGError) {
        var firstCounters: [UInt32?] = []
        for row in judgement.enrolled {
            let usage = judgement.changed[row]?.usage
            let isOneTap = judgement.stored[row] == nil && usage?.taps == 1 && usage?.replays == 0
            firstCounters.append(isOneTap ? judgement.changed[row].take()?.highest : nil)
        }
        try store.enroll(
            judgement.enrolled.compactMap { group.enrolments[$0] }, firstCounters: firstCounters, at: judgement.time)
        try store.add(judgement.newKeysets.map { KeySetRecord(name: $0) })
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

    private func judge(_ group: TapGroup, of uids: [UID]) throws(NTAGError) -> Judgement {
        let (cards, stored) = (try presentCards(of: group), try store.counters(of: uids).aligned(with: group.ids))
        let before = stored.indices.map {
            cards[$0]?.spent(under: group.ids[$0].keyID, stored: stored[$0]) ?? stored[$0]
        }
        var judgement = Judgement(
            time: uids.isEmpty ? 0 : try store.now(), stored: stored, changed: stored.map { _ in nil })
        let keysets = uids.isEmpty ? [] : try store.keysets()
        let retired = Set(keysets.filter(\.isRetired).map(\.name))
        var plainRemarks = keysets.map { Remarks(keyset: $0.name) }
        var standings = try standings(
            of: cards, under: group.ids, retired: retired,
            sharing: plainRemarks)

        // The ids of one card are next to each other. It enrolls under the MAC key that has tapped first.
        var start = 0
        for end in 1..<group.ids.count + 1 where end == group.ids.count || group.ids[end].uid != group.ids[start].uid {
            defer { start = end }
            let candidates = (start..<end).lazy.filter {
                group.enrolments[$0].map { !retired.contains($0.keyset) } == true
            }
            guard standings[start] == nil, let row = candidates.min(by: { group.firstTaps[$0] < group.firstTaps[$1] }),
                let new = group.enrolments[row]
            else { continue }
            let known = plainRemarks.first { $0.keyset == new.keyset }
            let remarks = known ?? Remarks(keyset: new.keyset)
            if known == nil { plainRemarks.append(remarks) }
            judgement.enrolled.append(row)
            for other in start..<end {
                standings[other] = Standing(acceptedGeneration: other == row ? new.generation : nil, remarks: remarks)
            }
        }
        judgement.newKeysets = plainRemarks.dropFirst(keysets.count).compactMap(\.keyset)

        let now = judgement.time
        judgement.rulings = group.taps.indices.map { index in
            let tap = group.taps[index]
            guard let row = group.rows[index], let counter = tap.counter else { return TapRuling(status: .invalid) }
            let spent = judgement.changed[row] ?? before[row]
            let previous = spent?.highest
            guard let card = standings[row] else {
                guard retired.contains(tap.keyset) else {
                    return TapRuling(status: .unknownCard, previousCounter: previous)
                }
                let remarks = Remarks(keyset: tap.keyset, reason: Remarks.retirement)
                return TapRuling(status: .inactive, previousCounter: previous, remarks: remarks)
            }
            var status = TapStatus.inactive
            // The generation differs if the card was re-issued after the tap was checked.
            if card.acceptedGeneration == tap.generation {
                var counters = spent ?? SpentCounters(highest: counter, seen: 0)
                if previous == nil || counters.spend(counter, window: group.window) {
                    (status, counters.usage.taps, counters.usage.lastTapAt) = (.valid, counters.usage.taps &+ 1, now)
                    if card.activatesOnTap { judgement.activated.insert(group.ids[row].uid) }
                } else {
                    (status, counters.usage.replays) = (.replayed, counters.usage.replays &+ 1)
                }
                judgement.changed[row] = counters
            }
            return TapRuling(status: status, previousCounter: previous, remarks: card.remarks)
        }
        return judgement
    }

    /// - Parameter plainRemarks: One for each key set, for its cards that have no label.
    private func standings(
        of cards: [CardStatus?], under ids: [CounterID], retired: Set<String>, sharing plainRemarks: [Remarks]
    ) throws(NTAGError) -> [Standing?] {
        let retiredCards = try self.cards(derivedBy: retired, among: cards)
        return zip(ids, cards).map { id, card in
            guard let card else { return nil }
            let isRetired = card.acceptsTaps && retiredCards.contains(id.uid)
            let shared = isRetired || card.label != nil ? nil : plainRemarks.first { $0.keyset == card.keyset }
            return Standing(
                acceptedGeneration: card.acceptsTaps && card.isBound(to: id.keyID) && !isRetired
                    ? card.generation : nil,
                activatesOnTap: card.activatesOnTap,
                remarks: shared
                    ?? Remarks(keyset: card.keyset, label: card.label, reason: isRetired ? Remarks.retirement : nil))
        }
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
