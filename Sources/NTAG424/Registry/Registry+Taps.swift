/// How strictly the registry judges taps.
struct TapPolicy {
    /// The key sets in which a card that the registry has not met joins it.
    let enrolling: Set<String>
    /// How far below a card's highest counter one that was never seen is still accepted.
    var window: Int = 0
    /// Let the registry seal the tap keys of a card that joins.
    var keys: [any TapKeySource] = []
}

/// What the registry says of one genuine tap.
struct TapRuling {
    let status: TapStatus
    /// The highest counter that was spent under the tap's MAC key before it.
    var previousCounter: UInt32?
    var remarks: Remarks?
}

extension Registry {
    /// A group of taps, with the rows that they touch.
    private struct TapGroup {
        let taps: [VerifiedTap]
        /// Each tap's counter row in `ids`; nil for a tap without a UID.
        let rows: [Int?]
        /// In order of first appearance.
        let ids: [CounterID]
        let sortedIDs: [CounterID]
        let uids: [UID]

        init(_ taps: [VerifiedTap]) {
            var rowOfID: [CounterID: Int] = Dictionary(minimumCapacity: min(taps.count, 1024))
            var ids: [CounterID] = []
            rows = taps.map { tap in
                guard let uid = tap.uid else { return nil }
                let id = CounterID(uid: uid, keyID: tap.keyID)
                if let row = rowOfID[id] { return row }
                rowOfID[id] = ids.count
                ids.append(id)
                return ids.count - 1
            }
            self.taps = taps
            self.ids = ids
            sortedIDs = ids.sorted()
            uids = sortedIDs.map(\.uid).withoutRepeats
        }
    }

    /// What a card's record means for the taps under one MAC key. It is worked out once, and not for each tap.
    private struct Standing {
        /// Nil if none is accepted.
        let acceptedGeneration: UInt32?
        let activatesOnTap: Bool
        let remarks: Remarks
    }

    private struct Judgement {
        var rulings: [TapRuling] = []
        var enrolled: [CardRecord] = []
        /// The key sets of enrolled cards that the registry has not met.
        var newKeysets: Set<String> = []
        /// The pending cards that have given their first tap.
        var activated: Set<UID> = []
        var changed: [CounterID: SpentCounters] = [:]
    }

    /// Spends the tap's counter if it is the card's highest yet. Checking and storing are one atomic step.
    ///
    /// - Parameter enroll: Whether a card that the registry has not met joins it.
    /// - Returns: `valid` only once the counter is durably spent.
    public func accept(_ tap: VerifiedTap, enroll: Bool = false) throws(NTAGError) -> TapStatus {
        try spend([tap], TapPolicy(enrolling: enroll ? [tap.keyset] : [])) { $0.first?.status ?? .invalid }
    }

    /// Judges taps in order, and spends the counters of the fresh ones in one transaction.
    ///
    /// - Parameter beforeCommit: Gets the rulings inside that transaction. If it throws, nothing is spent.
    func spend<Result>(
        _ taps: [VerifiedTap], _ policy: TapPolicy, beforeCommit: ([TapRuling]) throws(NTAGError) -> Result
    ) throws(NTAGError) -> Result {
        let group = TapGroup(taps)
        return try store.transaction(cards: group.uids, locks: []) { () throws(NTAGError) in
            let judgement = try judge(group, policy)
            try store.save(
                judgement.enrolled.sorted { $0.uid < $1.uid }.map { (card) throws(NTAGError) in
                    try row(forDerived: card, keys: policy.keys, isProved: true)
                })
            try store.add(judgement.newKeysets.map { KeySetRecord(name: $0) })
            try store.save(judgement.changed)
            if !judgement.activated.isEmpty { try activate(judgement.activated.sorted()) }
            return try beforeCommit(judgement.rulings)
        }
    }

    /// What `spend` would answer.
    func preview(_ taps: [VerifiedTap], _ policy: TapPolicy) throws(NTAGError) -> [TapRuling] {
        try judge(TapGroup(taps), policy).rulings
    }

    /// The known cards among these.
    func statuses(of uids: Set<UID>) throws(NTAGError) -> [UID: CardStatus] { try store.statuses(uids.sorted()) }

    /// The highest counter that is spent under a MAC key.
    func highestSpent(_ id: CounterID) throws(NTAGError) -> UInt32? { try store.counters([id])[id]?.highest }

    /// Spends every tap that a card has given so far.
    func spendTaps(upTo reading: CounterReading) throws(NTAGError) {
        try store.transaction(cards: [reading.id.uid], locks: []) { () throws(NTAGError) in
            try spendAll(upTo: reading)
        }
    }

    /// Call it in a transaction that locks the card.
    func spendAll(upTo reading: CounterReading) throws(NTAGError) {
        try addSpent([reading.id: SpentCounters(upTo: reading.counter)])
    }

    /// Call it in a transaction that locks the cards.
    func addSpent(_ counters: [CounterID: SpentCounters]) throws(NTAGError) {
        try store.save(store.counters(counters.keys.sorted()).merging(counters) { $0.union($1) })
    }

    private func judge(_ group: TapGroup, _ policy: TapPolicy) throws(NTAGError) -> Judgement {
        var known = try store.statuses(group.uids)
        let before = try store.counters(group.sortedIDs)
        let keysets = group.taps.isEmpty ? [] : try store.keysets()
        let retired = Set(keysets.filter(\.isRetired).map(\.name))
        let retiredCards = try cards(derivedBy: retired, among: known)
        let plainRemarks = keysets.map { Remarks(keyset: $0.name) }
        func standing(of id: CounterID) -> Standing? {
            guard let card = known[id.uid] else { return nil }
            let isRetired = card.acceptsTaps && retiredCards.contains(id.uid)
            let shared = isRetired || card.label != nil ? nil : plainRemarks.first { $0.keyset == card.keyset }
            return Standing(
                acceptedGeneration: card.acceptsTaps && card.isBound(to: id.keyID) && !isRetired
                    ? card.generation : nil,
                activatesOnTap: card.activatesOnTap,
                remarks: shared
                    ?? Remarks(keyset: card.keyset, label: card.label, reason: isRetired ? Remarks.retirement : nil))
        }
        var standings = group.ids.map(standing)
        let stored = group.ids.map { before[$0] }
        var (spent, judgement) = (stored, Judgement())
        let now = group.taps.isEmpty ? 0 : try store.now()
        judgement.rulings = zip(group.taps, group.rows).map { tap, row in
            guard let row, let counter = tap.counter else { return TapRuling(status: .invalid) }
            let (id, previous) = (group.ids[row], spent[row]?.highest)
            if standings[row] == nil {
                guard known[id.uid] != nil || !retired.contains(tap.keyset) else {
                    return TapRuling(
                        status: .inactive, previousCounter: previous,
                        remarks: Remarks(keyset: tap.keyset, reason: Remarks.retirement))
                }
                if known[id.uid] == nil && policy.enrolling.contains(tap.keyset) {
                    judgement.enrolled.append(
                        CardRecord(
                            uid: id.uid, state: .active, generation: tap.generation, keyID: id.keyID, keyset: tap.keyset
                        ))
                    known[id.uid] = CardStatus(
                        uid: id.uid, isActive: true, generation: tap.generation, keyID: id.keyID, keyset: tap.keyset)
                }
                standings[row] = standing(of: id)
            }
            guard let card = standings[row] else { return TapRuling(status: .unknownCard, previousCounter: previous) }
            var status = TapStatus.inactive
            // The generation differs if the card was re-issued after the tap was checked.
            if card.acceptedGeneration == tap.generation {
                var counters = spent[row] ?? SpentCounters(highest: counter, seen: 0)
                if previous == nil || counters.spend(counter, window: policy.window) {
                    (status, counters.usage.taps, counters.usage.lastTapAt) = (.valid, counters.usage.taps &+ 1, now)
                    if card.activatesOnTap { judgement.activated.insert(id.uid) }
                } else {
                    (status, counters.usage.replays) = (.replayed, counters.usage.replays &+ 1)
                }
                spent[row] = counters
            }
            return TapRuling(status: status, previousCounter: previous, remarks: card.remarks)
        }
        judgement.newKeysets = Set(judgement.enrolled.lazy.map(\.keyset)).subtracting(keysets.map(\.name))
        judgement.changed.reserveCapacity(spent.count)
        for row in spent.indices where spent[row] != stored[row] { judgement.changed[group.ids[row]] = spent[row] }
        return judgement
    }

    /// A card with stored keys is left out, since no master key gives them.
    private func cards(derivedBy keysets: Set<String>, among cards: [UID: CardStatus]) throws(NTAGError) -> Set<UID> {
        guard !keysets.isEmpty else { return [] }
        let members = cards.values.filter { keysets.contains($0.keyset) }.map(\.uid)
        let stored = try store.issues(of: members.sorted()).filter {
            $0.sealedKeys != nil && $0.generation == cards[$0.uid]?.generation
        }
        return Set(members).subtracting(stored.map(\.uid))
    }
}

extension [UID] {
    /// For a sorted list.
    fileprivate var withoutRepeats: [UID] { indices.compactMap { $0 > 0 && self[$0] == self[$0 - 1] ? nil : self[$0] } }
}
