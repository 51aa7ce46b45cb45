/// The rules by which a card from a file or a backup joins what is on record.
extension Registry {
    func fullRecords(of uids: [UID]) throws(NTAGError) -> [UID: FullRecord] {
        Dictionary(try completed(store.fullRecords(uids.sorted())).map { ($0.record.uid, $0) }) { $1 }
    }

    /// Call it in a transaction that locks the cards and the issues.
    func merge(_ imports: [CardImport], over known: [UID: FullRecord], keys: [any TapKeySource]) throws(NTAGError)
        -> [ImportResult]
    {
        try add(imports.flatMap(\.card.issues), to: known, keys: keys)
        var (results, changed, counters, events): ([ImportResult], [FullRecord], [CounterRow], [CardEvent]) =
            ([], [], [], [])
        for imported in imports {
            let (card, uid) = (imported.card, imported.card.record.uid)
            let previous = known[uid]
            var result = Self.merge(imported, over: previous)
            // A seal cannot be closed again, so it is opened if either record says so, whatever their generations.
            result.record.openedAt = previous?.record.openedAt ?? card.record.openedAt
            results.append(result)
            counters += card.counters(addedTo: previous).map { CounterRow(CounterID(uid: uid, keyID: $0), $1) }
            events += card.events.filter { previous?.events.contains($0) != true }

            // What is sealed belongs to one issue.
            let isThisIssue =
                result.record.generation == card.record.generation && result.record.keyID == card.record.keyID
            let isNewIssue = previous?.record.generation != result.record.generation
            let isThisKeyset = result.record.keyset == card.record.keyset
            let hasMoved = isThisKeyset && previous?.record.keyset != card.record.keyset
            if isThisIssue, let sealed = card.sealedOptions, isNewIssue || hasMoved || previous?.sealedOptions == nil {
                try store.save(sealedOptions: sealed, of: uid)
            }
            if isThisIssue, [.pending, .wiping].contains(result.record.state), let sealed = card.sealedFormerKeys {
                try store.save(sealedFormerKeys: sealed, of: uid)
            } else if previous?.sealedFormerKeys != nil, [.active, .wiped].contains(result.record.state) {
                try store.save(sealedFormerKeys: nil, of: uid)
            }
            guard result.record != previous?.record || !card.issues.isEmpty else { continue }
            changed.append(FullRecord(result.record))
            changed[changed.count - 1].sealedTapKeys = isThisIssue && isThisKeyset ? card.sealedTapKeys : nil
        }
        changed.sort { $0.record.uid < $1.record.uid }
        try store.save(
            zip(rows(for: changed.map(\.record), keys: keys), changed).map {
                CardRow(record: $0.record, sealedTapKeys: $0.sealedTapKeys ?? $1.sealedTapKeys)
            })
        try addSpent(counters)
        try store.append(events)
        try store.add(Set(results.map(\.record.keyset)).map { KeySetRecord(name: $0) })
        return results
    }

    private func add(_ issues: [StoredIssue], to known: [UID: FullRecord], keys: [any TapKeySource]) throws(NTAGError) {
        let replaced = issues.compactMap { issue in
            known[issue.uid]?.issues.first { $0.generation == issue.generation && $0.mayGiveWay(to: issue) }
        }
        // A row or link that has gone to one card here cannot also be the source of another.
        var used = Set(try store.issues(from: Set(issues.compactMap(\.source))).compactMap(\.source))
        used.subtract(replaced.compactMap(\.source))
        let added = issues.map { issue in
            var issue = issue
            if let source = issue.source, !used.insert(source).inserted { issue.source = nil }
            return issue
        }
        let earlier = Set(issues.map(\.uid)).sorted().flatMap { known[$0]?.issues ?? [] }
        try IssueIndex(store: store, keys: keys).update(earlier, adding: added, removing: replaced)
    }

    private static func merge(_ imported: CardImport, over full: FullRecord?) -> ImportResult {
        let (incoming, previous) = (imported.card.record, full?.record)
        guard let full else { return ImportResult(previous: nil, record: incoming, outcome: .merged) }
        var known = full.record
        guard incoming.generation >= known.generation else {
            let isRevoked = known.acceptsTaps && imported.card.hasRevocation(unknownTo: full)
            return ImportResult(
                previous: previous, record: isRevoked ? known.with(.revoked) : known,
                outcome: isRevoked ? .keptRevoked : .outdated)
        }
        if incoming.generation > known.generation {
            // Under the same MAC key the old card's taps would pass again. A stated generation is enough to end a
            // wipe, but not a revocation.
            let barred: [CardState] = imported.statesGeneration ? [.revoked] : [.revoked, .wiping, .wiped]
            let hasSameKey = barred.contains(known.state) && known.keyID == incoming.keyID
            // Another tool's list has no history, and revoking a card is how an operator makes room for its new keys.
            let missedRevocation = imported.statesGeneration && full.hasRevocation(unknownTo: imported.card)
            let staysRevoked = incoming.acceptsTaps && (hasSameKey || missedRevocation)
            return ImportResult(
                previous: previous, record: staysRevoked ? incoming.with(.revoked) : incoming,
                outcome: staysRevoked ? .keptRevoked : .merged)
        }
        (known.label, known.issuedAt) = (incoming.label ?? known.label, known.issuedAt ?? incoming.issuedAt)
        // A card with stored keys is in the set whose master key seals them, so it moves only together with its seal.
        let keepsSeal = full.presentIssue?.sealedKeys != nil && imported.card.presentIssue?.sealedKeys == nil
        if !keepsSeal && (known.keyID == incoming.keyID || known.keyID == nil) { known.keyset = incoming.keyset }
        // States only move on. Another tool's list does not know whether programming that we began was finished.
        let movesOn = CardState.allCases.prefix { $0 != incoming.state }.contains(known.state)
        let isBegunHere = known.state == .pending && (known.keyVersion != nil || known.activatesOnTap)
        if movesOn && (imported.statesGeneration || !isBegunHere) { known = known.with(incoming.state) }
        return ImportResult(previous: previous, record: known, outcome: .merged)
    }
}

extension StoredIssue {
    /// Stored keys are replaced only by as many or more. Any other issue of their generation fails to be inserted.
    fileprivate func mayGiveWay(to other: StoredIssue) -> Bool {
        sealedKeys == nil || lacksKeys || (other.sealedKeys != nil && !other.lacksKeys)
    }
}

extension FullRecord {
    /// The counters that change when this card's are added to those on record.
    fileprivate func counters(addedTo known: FullRecord?) -> [Int64: SpentCounters] {
        var merged = (known?.counters ?? [:]).merging(counters) { $0.union($1) }
        // A file has only the card's totals, so what it has counted beyond the record goes to one of its MAC keys.
        if let keyID = merged.keys.first(where: { $0 == record.keyID }) ?? merged.keys.min(), var spent = merged[keyID]
        {
            spent.usage = spent.usage + record.usage.excess(over: merged.values.map(\.usage).reduce(TapUsage(), +))
            merged[keyID] = spent
        }
        return merged.filter { known?.counters[$0.key] != $0.value }
    }
}
