/// Spends counters outside a verdict, as programming, wiping and importing do.
extension Registry {
    /// The highest counter that is spent under a MAC key.
    func highestSpent(_ id: CounterID) throws(NTAGError) -> UInt32? {
        let stored = try store.counters(of: [id.uid]).first { $0.id == id }?.spent
        return
            (try store.statuses([id.uid], withTapKeys: false).first?.spent(under: id.keyID, stored: stored) ?? stored)?
            .highest
    }

    /// Spends every tap that a card has given so far.
    func spendTaps(upTo reading: CounterReading) throws(NTAGError) {
        try store.transaction(cards: [reading.id.uid], locks: []) { () throws(NTAGError) in
            try spendAll(upTo: reading)
        }
    }

    /// Call it in a transaction that locks the card.
    func spendAll(upTo reading: CounterReading) throws(NTAGError) {
        try addSpent([CounterRow(reading.id, SpentCounters(upTo: reading.counter))])
    }

    /// Call it in a transaction that locks the cards. No two rows may have the same id.
    func addSpent(_ rows: [CounterRow]) throws(NTAGError) {
        let rows = rows.sorted { $0.id < $1.id }
        let stored = try store.counters(of: rows.map(\.id.uid).withoutRepeats).aligned(with: rows.map(\.id))
        try save(zip(rows, stored).map { $1?.union($0.spent) ?? $0.spent }, as: rows.map(\.id), replacing: stored)
    }

    /// Writes the counters that differ from the stored ones, and skips a nil. The three lists run in parallel, in order of id.
    func save(_ counters: [SpentCounters?], as ids: [CounterID], replacing stored: [SpentCounters?]) throws(NTAGError) {
        var (added, changed): ([CounterRow], [CounterRow]) = ([], [])
        // Pages that are reserved and never written cost nothing.
        added.reserveCapacity(ids.count)
        changed.reserveCapacity(ids.count)
        for index in ids.indices {
            guard let spent = counters[index], spent != stored[index] else { continue }
            let row = CounterRow(ids[index], spent)
            if stored[index] == nil { added.append(row) } else { changed.append(row) }
        }
        try store.saveCounters(added: added, changed: changed)
    }
}

extension [CounterRow] {
    /// What these rows have for each of the ids, which are sorted.
    func aligned(with ids: [CounterID]) -> [SpentCounters?] {
        let isSorted = indices.dropFirst().allSatisfy { self[$0 - 1].id < self[$0].id }
        let rows = isSorted ? self : sorted { $0.id < $1.id }
        var next = 0
        return ids.map { id in
            while next < rows.count && rows[next].id < id { next += 1 }
            return next < rows.count && rows[next].id == id ? rows[next].spent : nil
        }
    }
}

extension [UID] {
    /// For a sorted list.
    var withoutRepeats: [UID] { indices.compactMap { $0 > 0 && self[$0] == self[$0 - 1] ? nil : self[$0] } }
}
