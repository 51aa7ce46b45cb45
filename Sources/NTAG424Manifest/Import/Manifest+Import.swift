internal import NTAG424IO

/// What the operator says of a file of cards, where the file itself does not.
public struct ImportOptions: Sendable {
    /// The card, for a file of one card that does not name it.
    public var uid: UID?
    /// The key set that derives the cards' keys, so that a UID alone will do. Without one, a file's own names count.
    public var keyset: String?
    /// The state of cards whose rows name none. Without one, they are active.
    public var state: CardState?
    /// The file's names for our fields, each as FIELD=NAME.
    public var columns: [String] = []
    /// The slots that hold the two keys of a tap, if they are not 1 and 2.
    public var roles: KeyRoles?
    /// The meta key of all the cards, which a service may keep apart from them.
    public var metaKey: AESKey?

    /// The file says everything itself.
    public init() {}
}

extension Manifest {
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
    /// - Parameters:
    ///   - path: The file, or `-` for stdin.
    ///   - options: What the file leaves unsaid.
    ///   - eachPage: Gets the file's cards as they will stand in the registry. No page is committed before the last.
    /// - Returns: What the operator should know.
    @discardableResult
    public func importCards(
        path: String, _ options: ImportOptions = ImportOptions(), eachPage: ([CardRecord]) -> Void = { _ in }
    ) throws(NTAGError) -> [String] {
        let file = try EntryFile(
            path,
            hint:
                "nothing was imported; it takes LNbits' card list, Bolt JSON, `cards export` and sheets of UIDs or keys",
            columns: options.columns, limit: Self.fileLimit, labels: .needCards)
        var stateColumns = StateColumns()
        var warnings = ImportWarnings(self, requestedKeyset: options.keyset)
        var seen: Set<UID> = []
        func nextPage() throws(NTAGError) -> [ImportedCard] {
            try file.next(Self.pageSize) { entry in
                warnings.note(columnsOf: entry)
                try stateColumns.checkNoneIsUnknown(in: entry)
                let card = try ImportedCard(entry, options)
                guard seen.insert(card.uid).inserted else { throw entry.flaw("card \(card.uid) already has a row") }
                guard seen.count <= Self.cardLimit else { throw FormatFlaw("it has over \(Self.cardLimit) cards") }
                return card
            }
        }
        var pages = try (0...Self.smallImport).map { (_) throws(NTAGError) in try nextPage() }[...]
        let wasRetired = try registry.retiredKeysets()
        var retiring: Set<String> = []
        var hasCurrentSet = false
        var spared: String?
        try registry.importCards(under: keys, isLarge: pages.last?.isEmpty == false) { (importer) throws(NTAGError) in
            while case let page = pages.isEmpty ? try nextPage() : pages.removeFirst(), !page.isEmpty {
                let results = try importer.add(page.map(\.uid)) { (index, own) throws(NTAGError) in
                    (try incoming(page[index], beside: own, options), page[index].generation == nil ? .list : .export)
                }
                for (card, result) in zip(page, results) {
                    try warnings.note(card, merged: result.merge, sharesLabel: result.sharesLabel)
                }
                retiring.formUnion(Set(page.flatMap(\.retiredKeysets)).subtracting(wasRetired))
                if !hasCurrentSet { hasCurrentSet = try showsCurrentSet(page) }
                eachPage(results.map(\.merge.card.record))
            }
            // Every profile has a `default` of its own, so the current set's name may stand for another master key.
            if let current = keys?.keyset, !hasCurrentSet { spared = retiring.remove(current) }
            try importer.retire(keysets: retiring)
        }
        var texts = file.warnings + warnings.texts(retired: wasRetired.union(retiring))
        if let spared {
            texts.append(
                "the file has a key set \(spared) as retired, but no card of this profile's \(spared), which stays current; if "
                    + "they have one master key, retire it here too")
        }
        return texts
            + retiring.sorted().map {
                "the file has the key set \($0) as retired, so it is now retired here; `ntag424 keysets use` ends that"
            }
    }

    /// Whether a card that comes with the current set's retirement has that set's keys.
    private func showsCurrentSet(_ cards: [ImportedCard]) throws(NTAGError) -> Bool {
        guard let current = keys?.current else { return false }
        for card in cards where card.keyset == current.name && card.retiredKeysets.contains(current.name) {
            if try current.keys.keys(for: card.uid, generation: card.generation ?? 0).keyID == card.keyID {
                return true
            }
        }
        return false
    }

    /// A row as a card that can be merged into the own one.
    private func incoming(_ row: ImportedCard, beside own: Card?, _ options: ImportOptions) throws(NTAGError) -> Card {
        var card = try Placement(row, beside: own, profile: keys, requestedKeyset: options.keyset).placed
        // A vendor's sheet is imported again to activate its cards, which must not undo a renaming.
        if row.isOnlyUID, let label = own?.record.label { card.record.label = label }
        card.events = row.events
        card.sealedFormerKeys = row.sealedFormerKeys
        card.sealedOptions = try sealedOptions(of: row, for: card.record)
        var spent = (row.history?.spent ?? []).map { ($0.id.keyID, $0.counter) }
        if let keyID = card.record.keyID, let counter = row.counter { spent.append((keyID, counter)) }
        card.counters = Dictionary(spent, uniquingKeysWith: max).mapValues(SpentCounters.init(upTo:))
        var withAllIssues = card
        for issue in own?.issues ?? [] where !card.hasOwnIssue(issue.generation) { withAllIssues.set(issue) }
        try row.options.checkTamperOffset(is: tamperOffset(of: withAllIssues), at: row.place)
        return card
    }

    /// The options of a card whose keys are another profile's stay under that profile's seal.
    private func sealedOptions(of row: ImportedCard, for record: CardRecord) throws(NTAGError) -> [UInt8]? {
        guard !row.options.isEmpty, keys != nil || row.options.sealed == nil else { return row.options.sealed }
        let profile = try requireKeys()
        let options = row.options.opened(under: profile, for: nil) ?? (row.keys == nil ? nil : row.options.clear)
        return options.flatMap { profile.seal($0, for: record) } ?? row.options.sealed
    }
}
