/// One card as a file or a backup has it, with its generation and MAC key worked out.
package struct CardImport {
    /// Its issues are those that the registry lacks. One may replace an issue of the same generation that has no stored
    /// keys, or only some.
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
        /// The file or the registry has revoked it without the other's knowing, or it has the MAC key under which it was
        /// revoked or wiped. So it is revoked.
        case keptRevoked
    }

    package let previous: CardRecord?
    package var record: CardRecord
    package let outcome: Outcome
    /// Whether it has come by a label that another card has too.
    package var sharesLabel: Bool = false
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
        package func retire(keysets names: Set<String>) throws(NTAGError) {
            try registry.save(isRetired: true, ofKeysets: names)
        }
    }

    /// Imports all cards that `body` adds, or none.
    ///
    /// - Parameters:
    ///   - keys: Nil without a master key.
    ///   - isLarge: Whether to work on a draft. That keeps taps from waiting, and costs a copy of the registry.
    package func importCards(keys: IssuedKeys?, isLarge: Bool, _ body: (Importer) throws(NTAGError) -> Void)
        throws(NTAGError)
    {
        let importer = Importer(registry: self, keys: keys?.tapSources ?? [])
        guard isLarge else {
            return try store.transaction(cards: [], locks: [.allCards, .issues]) { () throws(NTAGError) in
                try body(importer)
            }
        }
        guard try store.drafting({ () throws(NTAGError) in try body(importer) }, addSpent: addSpent) else {
            throw NTAGError(
                .wrongState, "another process enrolled or changed one of the file's cards during the import",
                hint: "nothing was imported; import the file again")
        }
    }
}
