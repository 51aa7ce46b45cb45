extension Registry {
    /// A group of taps, with the rows that they touch.
    struct TapPlan {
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

    /// Spends the tap's counter if it is the card's highest yet. Checking and storing are one atomic step.
    ///
    /// - Parameter enroll: Whether a card that the registry has not met joins it.
    /// - Returns: `valid` only once the counter is durably spent.
    public func accept(_ tap: VerifiedTap, enroll: Bool = false) throws(NTAGError) -> TapStatus {
        let plan = TapPlan([tap])
        return try store.transaction(locking: plan.uids) { () throws(NTAGError) in
            try spend(plan, enroll: enroll, window: 0).first ?? .invalid
        }
    }

    /// Judges taps in order. Call it inside a transaction that locks the plan's cards.
    func spend(_ plan: TapPlan, enroll: Bool, window: Int) throws(NTAGError) -> [TapStatus] {
        let judgement = try judge(plan, enroll: enroll, window: window)
        try store.save(judgement.enrolled.sorted { $0.uid < $1.uid })
        try store.save(judgement.changed)
        return judgement.statuses
    }

    typealias Judgement = (statuses: [TapStatus], enrolled: [CardRecord], changed: [CounterID: SpentCounters])

    /// Works out what `spend` would answer and store.
    func judge(_ plan: TapPlan, enroll: Bool, window: Int) throws(NTAGError) -> Judgement {
        var known = try store.standings(plan.uids)
        let before = try store.counters(plan.sortedIDs)
        // The generation in which each row's card is active, looked up once a row and not once a tap.
        var active = plan.ids.map { known[$0.uid].flatMap { $0.isActive ? $0.generation : nil } }
        let stored = plan.ids.map { before[$0] }
        var spent = stored
        var enrolled: [CardRecord] = []
        let statuses: [TapStatus] = zip(plan.taps, plan.rows).map { tap, row in
            guard let row, let counter = tap.counter else { return .invalid }
            if active[row] == nil {
                let id = plan.ids[row]
                if enroll && known[id.uid] == nil {
                    enrolled.append(
                        CardRecord(uid: id.uid, state: .active, generation: tap.generation, keyID: id.keyID))
                    known[id.uid] = Standing(isActive: true, generation: tap.generation)
                }
                guard let card = known[id.uid] else { return .unknownCard }
                if card.isActive { active[row] = card.generation }
            }
            // The generation differs if the card was re-issued after the tap was made.
            guard active[row] == tap.generation else { return .inactive }
            guard let isFresh = spent[row]?.spend(counter, window: window) else {
                spent[row] = SpentCounters(highest: counter, seen: 0)
                return .valid
            }
            return isFresh ? .valid : .replayed
        }
        var changed: [CounterID: SpentCounters] = Dictionary(minimumCapacity: spent.count)
        for row in spent.indices where spent[row] != stored[row] { changed[plan.ids[row]] = spent[row] }
        return (statuses, enrolled, changed)
    }
}

extension [UID] {
    /// For a sorted list.
    fileprivate var withoutRepeats: [UID] { indices.compactMap { $0 > 0 && self[$0] == self[$0 - 1] ? nil : self[$0] } }
}
