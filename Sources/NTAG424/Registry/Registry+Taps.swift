extension Registry {
    /// Spends the tap's counter if it is the card's highest yet. Checking and storing are one atomic step.
    ///
    /// - Parameter enroll: Whether a card that the registry has not met joins it.
    /// - Returns: `valid` only once the counter is durably spent.
    public func accept(_ tap: VerifiedTap, enroll: Bool = false) throws(NTAGError) -> TapStatus {
        try accept([tap], enroll: enroll, window: 0).first ?? .invalid
    }

    /// Judges taps in order under one commit.
    package func accept(_ taps: [VerifiedTap], enroll: Bool, window: Int) throws(NTAGError) -> [TapStatus] {
        guard !taps.isEmpty else { return [] }
        let ids: [CounterID] = Set(taps.lazy.compactMap(\.counterID)).sorted()
        let uids: [UID] = Set(ids.lazy.map(\.uid)).sorted()
        return try store.transaction(locking: uids) { () throws(NTAGError) in
            var cards: [UID: CardRecord] = Dictionary(try store.cards(uids).lazy.map { ($0.uid, $0) }) { $1 }
            let before: [CounterID: SpentCounters] = try store.counters(ids)
            var counters: [CounterID: SpentCounters] = before
            var enrolled: [CardRecord] = []
            let statuses: [TapStatus] = taps.map { tap in
                guard let id: CounterID = tap.counterID, let counter: UInt32 = tap.counter else { return .invalid }
                if enroll && cards[id.uid] == nil {
                    enrolled.append(
                        CardRecord(uid: id.uid, state: .active, generation: tap.generation, keyID: id.keyID))
                    cards[id.uid] = enrolled.last
                }
                guard let card: CardRecord = cards[id.uid] else { return .unknownCard }
                // The generation differs if the card was re-issued after the tap was verified.
                guard card.state == .active, card.generation == tap.generation else { return .inactive }
                guard let isFresh: Bool = counters[id]?.spend(counter, window: window) else {
                    counters[id] = SpentCounters(highest: counter, seen: 0)
                    return .valid
                }
                return isFresh ? .valid : .replayed
            }
            try store.save(enrolled)
            try store.save(counters.filter { before[$0.key] != $0.value })
            return statuses
        }
    }
}

extension VerifiedTap {
    var counterID: CounterID? { uid.map { CounterID(uid: $0, keyID: keyID) } }
}
