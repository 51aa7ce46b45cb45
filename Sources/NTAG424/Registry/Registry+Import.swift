/// One card as a file has it, with its generation and MAC key worked out.
package struct CardImport {
    package let record: CardRecord
    /// Whether the file states the generation, as our own exports do. Another tool's list does not.
    package let statesGeneration: Bool
    /// Issues that the registry lacks. One may replace an issue of the same generation that has no stored keys.
    package let issues: [StoredIssue]
    package let spent: [CounterReading]
    /// Of a card that was exported while it was half moved.
    package let sealedFormerKeys: [UInt8]?

    package init(
        record: CardRecord, statesGeneration: Bool, issues: [StoredIssue], spent: [CounterReading],
        sealedFormerKeys: [UInt8]?
    ) {
        self.sealedFormerKeys = sealedFormerKeys
        self.record = record
        self.statesGeneration = statesGeneration
        self.issues = issues
        self.spent = spent
    }
}

/// What an import has made of one card.
package struct ImportResult {
    package enum Outcome {
        case merged
        /// The registry has a later generation, which stays.
        case outdated
        /// It has the MAC key under which it was revoked or wiped, so it came in as revoked.
        case keptRevoked
    }

    package let previous: CardRecord?
    package let record: CardRecord
    package let outcome: Outcome
}

extension Registry {
    /// What the registry has of a card.
    package typealias History = (record: CardRecord?, issues: [StoredIssue])

    /// Imports all cards or none. It only ever raises a counter or a generation, never makes a revoked or wiped
    /// generation active again, and keeps the keys that a card had before.
    ///
    /// - Parameters:
    ///   - uids: The cards, each once.
    ///   - keys: Nil without a master key.
    ///   - retired: The key sets that the file has as retired. An import never ends a retirement.
    ///   - resolve: Given a card's index in `uids` and what is on record, while no one else can change that.
    package func importCards(
        _ uids: [UID], keys: IssuedKeys?, retired: Set<String>,
        resolve: (Int, History) throws(NTAGError) -> CardImport
    ) throws(NTAGError) -> [ImportResult] {
        let (sorted, keys) = (uids.sorted(), keys?.tapSources ?? [])
        return try store.transaction(cards: sorted, locks: [.issues]) { () throws(NTAGError) in
            let known = try records(of: sorted)
            let stored = try store.issues(of: sorted)
            let issues = Dictionary(grouping: stored, by: \.uid)
            let imports = try uids.enumerated().map { (index, uid) throws(NTAGError) in
                try resolve(index, (known[uid], issues[uid] ?? []))
            }
            try add(imports.flatMap(\.issues), to: issues, keys: keys)
            try spendAll(upTo: imports.flatMap(\.spent))

            let merged = imports.map { Self.merge($0, over: known[$0.record.uid]) }
            let toSave = zip(merged, imports).filter { $0.record != known[$0.record.uid] || !$1.issues.isEmpty }
            try save(toSave.map(\.0.record).sorted { $0.uid < $1.uid }, keys: keys)
            for (result, imported) in toSave where [.pending, .wiping].contains(result.record.state) {
                guard result.outcome == .merged, let sealed = imported.sealedFormerKeys else { continue }
                try store.save(sealedFormerKeys: sealed, of: result.record.uid)
            }
            try store.add(retired.union(merged.map(\.record.keyset)).map { KeySetRecord(name: $0) })
            for name in retired.sorted() { try store.save(isRetired: true, ofKeyset: name) }
            // Read again, since each record shows its highest counter.
            let present = try records(of: sorted)
            let results = merged.map {
                ImportResult(
                    previous: known[$0.record.uid], record: present[$0.record.uid] ?? $0.record, outcome: $0.outcome)
            }
            let changed = zip(results, imports).filter { $0.record != $0.previous || !$1.issues.isEmpty }
            try store.append(.imported, for: changed.map(\.0.record), by: operatorName())
            return results
        }
    }

    private func records(of uids: [UID]) throws(NTAGError) -> [UID: CardRecord] {
        Dictionary(try store.cards(uids).map { ($0.uid, $0) }) { $1 }
    }

    private func add(_ issues: [StoredIssue], to stored: [UID: [StoredIssue]], keys: [any TapKeySource])
        throws(NTAGError)
    {
        let replaced = issues.compactMap { issue in
            stored[issue.uid]?.first { $0.generation == issue.generation && $0.sealedKeys == nil }
        }
        // A row or link that has gone to one card here cannot also be the source of another.
        var used = Set(try store.issues(from: Set(issues.compactMap(\.source))).compactMap(\.source))
        used.subtract(replaced.compactMap(\.source))
        let added = issues.map { issue in
            var issue = issue
            if let source = issue.source, !used.insert(source).inserted { issue.source = nil }
            return issue
        }
        let earlier = Set(issues.map(\.uid)).sorted().flatMap { stored[$0] ?? [] }
        try IssueIndex(store: store, keys: keys).update(earlier, adding: added, removing: replaced)
    }

    private static func merge(_ imported: CardImport, over known: CardRecord?) -> (
        record: CardRecord, outcome: ImportResult.Outcome
    ) {
        let incoming = imported.record
        guard var known else { return (incoming, .merged) }
        guard incoming.generation >= known.generation else { return (known, .outdated) }
        if incoming.generation > known.generation {
            // Under the same MAC key the old card's taps would pass again. A stated generation is enough to end a
            // wipe, but not a revocation.
            let barred: [CardState] = imported.statesGeneration ? [.revoked] : [.revoked, .wiping, .wiped]
            let revivesOldTaps =
                incoming.state == .active && barred.contains(known.state) && known.keyID == incoming.keyID
            return revivesOldTaps ? (incoming.with(.revoked), .keptRevoked) : (incoming, .merged)
        }
        known.label = incoming.label ?? known.label
        if known.keyID == incoming.keyID || known.keyID == nil { known.keyset = incoming.keyset }
        // States only move on. Another tool's list does not know whether our programming was finished.
        let movesOn = CardState.allCases.prefix { $0 != incoming.state }.contains(known.state)
        if movesOn && (imported.statesGeneration || known.state != .pending) { known.state = incoming.state }
        return (known, .merged)
    }
}
