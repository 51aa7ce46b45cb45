/// One card as a file or a backup has it, with its generation and MAC key worked out.
package struct CardImport {
    /// Its issues are those that the registry lacks. One may replace an issue of the same generation that has no stored
    /// keys.
    package let card: FullRecord
    /// Whether the file states the generation, as our own exports do. Another tool's list does not.
    package let statesGeneration: Bool

    package init(_ card: FullRecord, statesGeneration: Bool) {
        self.card = card
        self.statesGeneration = statesGeneration
    }
}

/// What an import has made of one card.
package struct ImportResult {
    package enum Outcome {
        case merged
        /// The registry has a later generation, which stays.
        case outdated
        /// It was revoked after the file was made, or has the MAC key under which it was revoked or wiped. So it came
        /// in as revoked.
        case keptRevoked
    }

    package let previous: CardRecord?
    package fileprivate(set) var record: CardRecord
    package let outcome: Outcome
    /// Whether it has come by a label that another card has too.
    package fileprivate(set) var sharesLabel: Bool = false
}

extension Registry {
    /// What the registry has of a card.
    package typealias History = (record: CardRecord?, issues: [StoredIssue])

    /// An import that is under way. It only ever raises a counter or a generation, never makes a revoked or wiped
    /// generation active again, and keeps the keys that a card had before.
    package struct Importer {
        fileprivate let registry: Registry
        fileprivate let keys: [any TapKeySource]

        /// - Parameters:
        ///   - uids: A page of the cards, each once.
        ///   - resolve: Given a card's index in `uids` and what is on record.
        package func add(_ uids: [UID], resolve: (Int, History) throws(NTAGError) -> CardImport)
            throws(NTAGError) -> [ImportResult]
        {
            let known = try registry.fullRecords(of: uids)
            let imports = try uids.enumerated().map { (index, uid) throws(NTAGError) in
                try resolve(index, (known[uid]?.record, known[uid]?.issues ?? []))
            }
            var results = try registry.merge(imports, over: known, keys: keys)
            // Read again, since each record shows its counters.
            let present = try registry.records(of: uids)
            let holders = try registry.store.cards(
                labelled: Set(results.filter { $0.record.label != $0.previous?.label }.compactMap(\.record.label)))
            for index in results.indices {
                results[index].record = present[uids[index]] ?? results[index].record
                results[index].sharesLabel = results[index].record.label.flatMap { holders[$0]?.count } ?? 0 > 1
            }
            let changed = zip(results, imports).filter { $0.record != $0.previous || !$1.card.issues.isEmpty }
            try registry.log(.imported, for: changed.map(\.0.record))
            return results
        }

        /// An import never ends a retirement.
        package func retire(keysets names: Set<String>) throws(NTAGError) { try registry.retire(names) }
    }

    /// Imports all cards that `body` adds, or none. No card changes otherwise meanwhile.
    ///
    /// - Parameter keys: Nil without a master key.
    package func importCards(keys: IssuedKeys?, _ body: (Importer) throws(NTAGError) -> Void) throws(NTAGError) {
        try store.transaction(cards: [], locks: [.allCards, .issues]) { () throws(NTAGError) in
            try body(Importer(registry: self, keys: keys?.tapSources ?? []))
        }
    }

    func fullRecords(of uids: [UID]) throws(NTAGError) -> [UID: FullRecord] {
        Dictionary(try completed(store.fullRecords(uids.sorted())).map { ($0.record.uid, $0) }) { $1 }
    }

    func retire(_ keysets: Set<String>) throws(NTAGError) {
        try store.add(keysets.map { KeySetRecord(name: $0) })
        for name in keysets.sorted() { try store.save(isRetired: true, ofKeyset: name) }
    }

    /// Call it in a transaction that locks the cards and the issues.
    func merge(_ imports: [CardImport], over known: [UID: FullRecord], keys: [any TapKeySource]) throws(NTAGError)
        -> [ImportResult]
    {
        try add(imports.flatMap(\.card.issues), to: known, keys: keys)
        var (results, changed, counters, events):
            ([ImportResult], [FullRecord], [CounterID: SpentCounters], [CardEvent]) =
                ([], [], [:], [])
        for imported in imports {
            let (card, uid) = (imported.card, imported.card.record.uid)
            let (previous, result) = (known[uid], Self.merge(imported, over: known[uid]))
            results.append(result)
            for (keyID, spent) in card.counters(addedTo: previous) {
                counters[CounterID(uid: uid, keyID: keyID)] = spent
            }
            events += card.events.filter { previous?.events.contains($0) != true }

            // What is sealed belongs to one issue.
            let isThisIssue =
                result.record.generation == card.record.generation && result.record.keyID == card.record.keyID
            let isNewIssue = previous?.record.generation != result.record.generation
            if isThisIssue, let sealed = card.sealedOptions, isNewIssue || previous?.sealedOptions == nil {
                try store.save(sealedOptions: sealed, of: uid)
            }
            if isThisIssue, [.pending, .wiping].contains(result.record.state), let sealed = card.sealedFormerKeys {
                try store.save(sealedFormerKeys: sealed, of: uid)
            } else if previous?.sealedFormerKeys != nil, [.active, .wiped].contains(result.record.state) {
                try store.save(sealedFormerKeys: nil, of: uid)
            }
            guard result.record != previous?.record || !card.issues.isEmpty else { continue }
            changed.append(FullRecord(result.record))
            changed[changed.count - 1].sealedTapKeys = isThisIssue ? card.sealedTapKeys : nil
        }
        changed.sort { $0.record.uid < $1.record.uid }
        try store.save(
            zip(rows(for: changed.map(\.record), keys: keys), changed).map {
                CardRow(record: $0.record, sealedTapKeys: $0.sealedTapKeys ?? $1.sealedTapKeys)
            })
        try store.save(counters)
        try store.append(events)
        try store.add(Set(results.map(\.record.keyset)).map { KeySetRecord(name: $0) })
        return results
    }

    private func add(_ issues: [StoredIssue], to known: [UID: FullRecord], keys: [any TapKeySource]) throws(NTAGError) {
        let replaced = issues.compactMap { issue in
            known[issue.uid]?.issues.first { $0.generation == issue.generation && $0.sealedKeys == nil }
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
        guard var known = previous else { return ImportResult(previous: nil, record: incoming, outcome: .merged) }
        guard incoming.generation >= known.generation else {
            return ImportResult(previous: previous, record: known, outcome: .outdated)
        }
        if incoming.generation > known.generation {
            // Under the same MAC key the old card's taps would pass again. A stated generation is enough to end a
            // wipe, but not a revocation.
            let barred: [CardState] = imported.statesGeneration ? [.revoked] : [.revoked, .wiping, .wiped]
            let hasSameKey = barred.contains(known.state) && known.keyID == incoming.keyID
            // A revocation is about the card as it was then, even if the record was behind.
            let revocation = known.state == .revoked ? full?.events.last { $0.kind == .revoked }?.time : nil
            let isRevokedSince = revocation ?? .min > imported.card.events.last?.time ?? .max
            let staysRevoked = (incoming.state == .active || incoming.activatesOnTap) && (hasSameKey || isRevokedSince)
            return ImportResult(
                previous: previous, record: staysRevoked ? incoming.with(.revoked) : incoming,
                outcome: staysRevoked ? .keptRevoked : .merged)
        }
        (known.label, known.issuedAt) = (incoming.label ?? known.label, known.issuedAt ?? incoming.issuedAt)
        if known.keyID == incoming.keyID || known.keyID == nil { known.keyset = incoming.keyset }
        // States only move on. Another tool's list does not know whether programming that we began was finished.
        let movesOn = CardState.allCases.prefix { $0 != incoming.state }.contains(known.state)
        let isBegunHere = known.state == .pending && (known.keyVersion != nil || known.activatesOnTap)
        if movesOn && (imported.statesGeneration || !isBegunHere) { known = known.with(incoming.state) }
        return ImportResult(previous: previous, record: known, outcome: .merged)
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
