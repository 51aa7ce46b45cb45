/// How much of a `Card` is read. What is not read is empty, and saving the card leaves it as it is stored.
package enum CardExtent: Comparable {
    /// The record, the counters and the tap keys.
    case record
    /// The issues and the former keys too, which is all that a verifier's role in PostgreSQL may read.
    case issues
    /// The options and the history too.
    case whole
}

/// Reads cards from their tables, and writes them back. Every change to a card, other than spending its taps, ends in `save`.
extension Registry {
    /// The cards on record among these, which may repeat.
    package func load(_ uids: [UID], _ extent: CardExtent, where admits: (CardRecord) -> Bool = { _ in true })
        throws(NTAGError) -> [UID: Card]
    {
        try store.flushCounters()
        let rows = try sql.select(from: CardRow.table, where: "uid", in: Set(uids).sorted()).filter {
            admits($0.record)
        }
        let found = rows.map(\.record.uid).sorted()
        var cards: [UID: Card] = Dictionary(minimumCapacity: rows.count)
        for row in rows {
            var card = Card(row.record)
            card.sealedTapKeys = row.sealedTapKeys
            if let first = row.firstTap { card.addSpent([first.keyID: first.spent]) }
            cards[card.uid] = card
        }
        for row in try sql.select(from: CounterRow.table, where: "uid", in: found) {
            cards[row.id.uid]?.addSpent([row.id.keyID: row.spent])
        }
        guard extent >= .issues else { return cards }
        for row in try sql.issues(of: found) { cards[row.issue.uid]?.issues.append(row.issue) }
        for row in try sql.select(from: CardBytes.formerKeys, where: "uid", in: found) {
            cards[row.uid]?.sealedFormerKeys = row.bytes
        }
        guard extent == .whole else { return cards }
        for row in try sql.select(from: CardBytes.options, where: "uid", in: found) {
            cards[row.uid]?.sealedOptions = row.bytes
        }
        for row in try sql.select(from: EventRow.table, where: "uid", in: found, "ORDER BY time, id") {
            cards[row.event.uid]?.events.append(row.event)
        }
        return cards
    }

    /// Writes what differs between each card and its stored form. Counters and events are only ever added.
    ///
    /// Call it in a transaction that locks the cards, and that has the lock `issues` if an issue differs.
    ///
    /// - Parameters:
    ///   - cards: The cards as they are to be.
    ///   - stored: The same cards as `load` has given them in this transaction.
    ///   - profile: Lets the registry seal each changed card's tap keys and trial key for verifiers.
    ///   - copied: The rows of the cards' issues in the registry that they come from.
    func save(_ cards: [Card], replacing stored: [UID: Card], under profile: Profile?, copying copied: [IssueRow] = [])
        throws(NTAGError)
    {
        var sealer = TapKeySealer(profile)
        var rows: [CardRow] = []
        var counters: [CounterRow] = []
        var events: [EventRow] = []
        var withChangedIssues: [Card] = []
        for card in cards.sorted(by: { $0.uid < $1.uid }) {
            let old = stored[card.uid]
            let haveIssuesChanged = card.issues != old?.issues ?? []
            if haveIssuesChanged { withChangedIssues.append(card) }
            if haveIssuesChanged || card.record != old?.record || card.sealedTapKeys != old?.sealedTapKeys {
                rows.append(CardRow(record: card.record, sealedTapKeys: try sealer.seal(card) ?? card.sealedTapKeys))
            }
            for (keyID, spent) in card.counters where spent != old?.counters[keyID] {
                counters.append(CounterRow(CounterID(uid: card.uid, keyID: keyID), spent))
            }
            events += card.events.dropFirst(old?.events.count ?? 0).map { EventRow(event: $0) }
        }
        if !withChangedIssues.isEmpty {
            let storedIssues = try sql.issues(
                of: withChangedIssues.map(\.uid).filter { stored[$0]?.issues.isEmpty == false })
            try IssueIndex(sql, under: profile).replace(
                storedIssues, by: withChangedIssues.flatMap(\.issues), copying: copied)
        }
        for (table, bytes) in [
            (CardBytes.options, \Card.sealedOptions), (CardBytes.formerKeys, \Card.sealedFormerKeys),
        ] {
            let changed = cards.filter { $0[keyPath: bytes] != stored[$0.uid]?[keyPath: bytes] }
            try sql.delete(from: table, where: "uid", in: changed.map(\.uid))
            let new = changed.compactMap { card in card[keyPath: bytes].map { CardBytes(uid: card.uid, bytes: $0) } }
            try sql.insert(new, into: table)
        }
        if !rows.isEmpty { store.willChangeCards() }
        try sql.insert(rows, into: CardRow.table, onConflict: CardRow.saving)
        try addSpent(counters)
        try sql.insert(events, into: EventRow.table)
    }

    /// Adds to the spent counters. Call it in a transaction that locks the cards. No two rows may have the same id.
    func addSpent(_ rows: [CounterRow]) throws(NTAGError) {
        guard !rows.isEmpty else { return }
        let rows = rows.sorted { $0.id < $1.id }
        let ids = rows.map(\.id)
        let stored = try storedCounters(ids)
        try save(zip(rows, stored).map { $1?.union($0.spent) ?? $0.spent }, as: ids, replacing: stored)
    }

    /// What the table `counters` has for each of the ids, which are sorted.
    func storedCounters(_ ids: [CounterID]) throws(NTAGError) -> [SpentCounters?] {
        var rows = try store.counters(of: ids.map { $0.uid }.withoutRepeats)
        if !rows.indices.dropFirst().allSatisfy({ rows[$0 - 1].id < rows[$0].id }) { rows.sort { $0.id < $1.id } }
        var next = 0
        return ids.map { id in
            while next < rows.count && rows[next].id < id { next += 1 }
            return next < rows.count && rows[next].id == id ? rows[next].spent : nil
        }
    }

    /// Writes the counters that differ from the stored ones, and skips a nil. The three lists run in parallel, in order of id.
    func save(_ counters: [SpentCounters?], as ids: [CounterID], replacing stored: [SpentCounters?]) throws(NTAGError) {
        var added: [CounterRow] = []
        var changed: [CounterRow] = []
        // Memory that is reserved and never written costs nothing.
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

extension [UID] {
    /// For a sorted list.
    var withoutRepeats: [UID] { indices.compactMap { $0 > 0 && self[$0] == self[$0 - 1] ? nil : self[$0] } }
}
