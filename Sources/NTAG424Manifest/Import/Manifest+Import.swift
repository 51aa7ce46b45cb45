internal import NTAG424IO

extension Manifest {
    /// What an import has done.
    public struct Import: Sendable {
        /// The file's cards, as they now stand in the registry.
        public let cards: [CardRecord]
        /// Those for which the file is behind the registry.
        public let outdated: [UID]
        /// What the operator should know.
        public let warnings: [String]
    }

    private static let fileLimit: Int = 16 << 30
    /// The file's UIDs are remembered, to refuse one that comes twice.
    private static let cardLimit: Int = 10_000_000
    private static let pageSize: Int = 1000
    /// Taps wait for an import of up to this many pages.
    private static let smallImport: Int = 3

    /// Imports LNbits' card list, Bolt JSON, a table of keys or an export of ours, whole or not at all.
    ///
    /// It only ever raises a counter floor or a generation, never makes a revoked or wiped generation active again, and
    /// keeps the keys that a card had before.
    ///
    /// - Parameter uid: The card, for a file that does not name it.
    public func importCards(path: String, uid: UID? = nil) throws(NTAGError) -> Import {
        var results: [ImportResult] = []
        let warnings = try importCards(path: path, uid: uid) { results += $0 }
        return Import(
            cards: results.map(\.record), outdated: results.filter { $0.outcome == .outdated }.map(\.record.uid),
            warnings: warnings)
    }

    /// The same a page at a time. No page is committed before the last.
    ///
    /// - Returns: What the operator should know.
    package func importCards(path: String, uid: UID?, eachPage: ([ImportResult]) -> Void) throws(NTAGError) -> [String]
    {
        let file = try EntryFile(
            path,
            hint:
                "nothing was imported; it takes LNbits' card list, Bolt JSON, `cards export` and sheets of UIDs or keys",
            columns: columns, limit: Self.fileLimit, labels: .needCards)
        var stateColumns = StateColumns()
        var (warnings, seen): (ImportWarnings, Set<UID>) = (ImportWarnings(self), [])
        func nextPage() throws(NTAGError) -> [ImportedCard] {
            try file.next(Self.pageSize) { (entry) throws(FormatFlaw) in
                warnings.note(columnsOf: entry)
                try stateColumns.checkNoneIsUnknown(in: entry)
                let card = try ImportedCard(
                    entry, fallback: uid, state: requestedState, hasKeyset: requestedKeyset != nil,
                    keyOptions: keyOptions)
                guard seen.insert(card.uid).inserted else { throw entry.flaw("card \(card.uid) already has a row") }
                guard seen.count <= Self.cardLimit else { throw FormatFlaw("it has over \(Self.cardLimit) cards") }
                return card
            }
        }
        var pages = try (0...Self.smallImport).map { (_) throws(NTAGError) in try nextPage() }[...]
        let wasRetired = Set(try registry.keysets().filter(\.isRetired).map(\.name))
        var (retiring, hasCurrentSet): (Set<String>, Bool) = ([], false)
        var spared: String?
        try registry.importCards(keys: issuedKeys, isLarge: pages.last?.isEmpty == false) {
            (importer) throws(NTAGError) in
            while case let page = pages.isEmpty ? try nextPage() : pages.removeFirst(), !page.isEmpty {
                let rows = try add(page, with: importer)
                for row in rows { warnings.note(row) }
                retiring.formUnion(Set(page.flatMap(\.retiredKeysets)).subtracting(wasRetired))
                if !hasCurrentSet { hasCurrentSet = try showsCurrentSet(page) }
                eachPage(rows.map(\.result))
            }
            // Every profile has a `default` of its own, so the current set's name may stand for another master key.
            if let current = issuedKeys?.current.name, !hasCurrentSet { spared = retiring.remove(current) }
            try importer.retire(keysets: retiring)
        }
        return file.warnings + warnings.texts(retired: wasRetired, retiring: retiring, spared: spared)
    }

    private func add(_ cards: [ImportedCard], with importer: Registry.Importer) throws(NTAGError) -> [ImportWarnings
        .Row]
    {
        var issues: [(before: [StoredIssue], after: [StoredIssue])] = []
        let results = try importer.add(cards.map(\.uid)) { (index, history) throws(NTAGError) in
            let placement = try place(cards[index], in: history)
            let merged = history.issues.overlaid(with: placement.added)
            issues.append((history.issues, merged))
            let change = try change(for: cards[index], placement, over: history.record)
            try cards[index].options.checkTamperOffset(
                is: tamperOffset(of: change.card.record, issues: merged), at: cards[index].place)
            return change
        }
        return zip(cards, zip(results, issues)).map { ImportWarnings.Row(card: $0, result: $1.0, issues: $1.1) }
    }

    /// Whether a card that comes with the current set's retirement has that set's keys.
    private func showsCurrentSet(_ cards: [ImportedCard]) throws(NTAGError) -> Bool {
        guard let current = issuedKeys?.current else { return false }
        for card in cards where card.keyset == current.name && card.retiredKeysets.contains(current.name) {
            if try current.keys.keys(for: card.uid, generation: card.generation ?? 0).keyID == card.keyID {
                return true
            }
        }
        return false
    }

    private func change(for card: ImportedCard, _ placement: Placement, over known: CardRecord?) throws(NTAGError)
        -> CardImport
    {
        // A vendor's sheet is imported again to activate its cards, which must not undo a renaming.
        let label = (card.isOnlyUID ? known?.label : nil) ?? card.label
        var full = FullRecord(
            CardRecord(
                uid: card.uid, state: card.state, generation: placement.generation, label: label,
                keyVersion: card.keyVersion, keyID: placement.keyID, keyset: placement.keyset))
        (full.record.issuedAt, full.record.usage) = (card.issuedAt, card.usage)
        full.record.openedAt = card.openedAt
        full.record.activatesOnTap = card.activatesOnTap
        (full.issues, full.events, full.sealedFormerKeys) = (placement.added, card.events, card.sealedFormerKeys)
        full.sealedOptions = try sealedOptions(of: card, for: full.record)
        var spent = (card.history?.spent ?? []).map { ($0.id.keyID, $0.counter) }
        if let keyID = placement.keyID, let counter = card.counter { spent.append((keyID, counter)) }
        full.counters = Dictionary(spent, uniquingKeysWith: max).mapValues(SpentCounters.init(upTo:))
        return CardImport(full, statesGeneration: card.generation != nil)
    }

    /// Those of a card whose keys are another profile's stay under that one's seal.
    private func sealedOptions(of card: ImportedCard, for record: CardRecord) throws(NTAGError) -> [UInt8]? {
        guard !card.options.isEmpty, issuedKeys != nil || card.options.sealed == nil else { return card.options.sealed }
        let issuedKeys = try requireKeys()
        let options = card.options.opened(with: issuedKeys, for: nil) ?? (card.keys == nil ? nil : card.options.clear)
        return options.flatMap { issuedKeys.seal($0, for: record) } ?? card.options.sealed
    }
}
