/// How strictly the registry judges taps.
struct TapPolicy {
    /// Whether a card that the registry has not met joins it.
    let enrolls: Bool
    /// How far below a card's highest counter one that was never seen is still accepted.
    var window: Int = 0
    /// The key set of a card that joins.
    var keyset: String = Keyring.keyset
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

    private typealias Judgement = (statuses: [TapStatus], enrolled: [CardRecord], changed: [CounterID: SpentCounters])

    /// Spends the tap's counter if it is the card's highest yet. Checking and storing are one atomic step.
    ///
    /// - Parameter enroll: Whether a card that the registry has not met joins it.
    /// - Returns: `valid` only once the counter is durably spent.
    public func accept(_ tap: VerifiedTap, enroll: Bool = false) throws(NTAGError) -> TapStatus {
        try spend([tap], TapPolicy(enrolls: enroll)) { $0.first ?? .invalid }
    }

    /// Judges taps in order, and spends the counters of the fresh ones in one transaction.
    ///
    /// - Parameter beforeCommit: Gets the statuses inside that transaction. If it throws, nothing is spent.
    func spend<Result>(
        _ taps: [VerifiedTap], _ policy: TapPolicy, beforeCommit: ([TapStatus]) throws(NTAGError) -> Result
    ) throws(NTAGError) -> Result {
        let group = TapGroup(taps)
        return try store.transaction(cards: group.uids, locks: []) { () throws(NTAGError) in
            let judgement = try judge(group, policy)
            try store.save(judgement.enrolled.sorted { $0.uid < $1.uid })
            try store.save(judgement.changed)
            return try beforeCommit(judgement.statuses)
        }
    }

    /// What `spend` would answer.
    func preview(_ taps: [VerifiedTap], _ policy: TapPolicy) throws(NTAGError) -> [TapStatus] {
        try judge(TapGroup(taps), policy).statuses
    }

    /// The known cards among these.
    func statuses(of uids: Set<UID>) throws(NTAGError) -> [UID: CardStatus] { try store.statuses(uids.sorted()) }

    /// The highest counter that is spent under a MAC key.
    func highestSpent(_ id: CounterID) throws(NTAGError) -> UInt32? { try store.counters([id])[id]?.highest }

    /// The same under every MAC key that the card has had.
    package func highestSpent(of uid: UID) throws(NTAGError) -> [CounterReading] {
        try store.settleCounters()
        return try store.readCounters(of: [uid]).sorted { $0.id < $1.id }.map {
            CounterReading($0.id, counter: $0.spent.highest)
        }
    }

    /// Spends every tap that a card has given so far.
    func spendTaps(upTo reading: CounterReading) throws(NTAGError) {
        try store.transaction(cards: [reading.id.uid], locks: []) { () throws(NTAGError) in
            try spendAll(upTo: [reading])
        }
    }

    /// Call it in a transaction that locks the cards.
    func spendAll(upTo readings: [CounterReading]) throws(NTAGError) {
        var spent = try store.counters(Set(readings.map(\.id)).sorted())
        for reading in readings {
            spent[reading.id, default: SpentCounters(highest: reading.counter, seen: 0)].spendAll(upTo: reading.counter)
        }
        try store.save(spent)
    }

    private func judge(_ group: TapGroup, _ policy: TapPolicy) throws(NTAGError) -> Judgement {
        var known = try store.statuses(group.uids)
        let before = try store.counters(group.sortedIDs)
        // The generation in which each row's card is active under that row's MAC key. It is looked up once for each
        // row, and not once for each tap.
        var active = group.ids.map { known[$0.uid]?.activeGeneration(under: $0.keyID) }
        let stored = group.ids.map { before[$0] }
        var spent = stored
        var enrolled: [CardRecord] = []
        let statuses: [TapStatus] = zip(group.taps, group.rows).map { tap, row in
            guard let row, let counter = tap.counter else { return .invalid }
            if active[row] == nil {
                let id = group.ids[row]
                if policy.enrolls && known[id.uid] == nil {
                    enrolled.append(
                        CardRecord(
                            uid: id.uid, state: .active, generation: tap.generation, keyID: id.keyID,
                            keyset: policy.keyset))
                    known[id.uid] = CardStatus(isActive: true, generation: tap.generation, keyID: id.keyID)
                }
                guard let card = known[id.uid] else { return .unknownCard }
                active[row] = card.activeGeneration(under: id.keyID)
            }
            // The generation differs if the card was re-issued after the tap was checked.
            guard active[row] == tap.generation else { return .inactive }
            guard let isFresh = spent[row]?.spend(counter, window: policy.window) else {
                spent[row] = SpentCounters(highest: counter, seen: 0)
                return .valid
            }
            return isFresh ? .valid : .replayed
        }
        var changed: [CounterID: SpentCounters] = Dictionary(minimumCapacity: spent.count)
        for row in spent.indices where spent[row] != stored[row] { changed[group.ids[row]] = spent[row] }
        return (statuses, enrolled, changed)
    }
}

extension CardStatus {
    fileprivate func activeGeneration(under keyID: Int64) -> UInt32? {
        isActive && isBound(to: keyID) ? generation : nil
    }
}

extension [UID] {
    /// For a sorted list.
    fileprivate var withoutRepeats: [UID] { indices.compactMap { $0 > 0 && self[$0] == self[$0 - 1] ? nil : self[$0] } }
}
