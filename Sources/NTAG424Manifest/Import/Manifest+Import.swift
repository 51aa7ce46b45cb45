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
    /// The slot of the key of a tap's PICC data, if that is not 1. Cards that exist may have it in any slot.
    public var metaSlot: KeySlot?
    /// The slot of the key of a tap's MAC, if that is not 2. It may be the same slot.
    public var fileSlot: KeySlot?
    /// The meta key of all the cards, which a service may keep apart from them.
    public var metaKey: AESKey?
    /// Whether a card that has only its key 0 gets the keys of its taps from that key, as under the scheme
    /// `dnacommunicator`. It always does if the key set has that scheme.
    public var derivesFromKey0: Bool = false

    /// The file says everything itself.
    public init() {}
}

extension Manifest {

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
        var options = options
        if keys?.setOrCurrent(named: options.keyset).keys.derivation?.scheme == .dnaCommunicator {
            options.derivesFromKey0 = true
        }
        let file = try ReadAhead(ImportFile(path, options))
        var warnings = ImportWarnings(self, requestedKeyset: options.keyset)
        var pages = try (0...Self.smallImport).map { (_) throws(NTAGError) in try file.next() }[...]
        let wasRetired = try registry.retiredKeysets()
        var retiring: Set<String> = []
        var hasCurrentSet = false
        var spared: String?
        try registry.importCards(under: keys, isLarge: pages.last?.isEmpty == false) { (importer) throws(NTAGError) in
            while case let page = pages.isEmpty ? try file.next() : pages.removeFirst(), !page.isEmpty {
                var haveKeys = page.map { _ in false }
                let results = try importer.add(page.map(\.uid)) { (index, own) throws(NTAGError) in
                    let placement = try Placement(
                        page[index], beside: own, profile: keys, requestedKeyset: options.keyset)
                    haveKeys[index] = own == nil && placement.hasKeys
                    return (try incoming(placement, beside: own), page[index].generation == nil ? .list : .export)
                }
                try importer.keep(page.flatMap(sealedWallets))
                for (index, result) in results.enumerated() {
                    try warnings.note(
                        page[index], merged: result.merge, sharesLabel: result.sharesLabel, hasKeys: haveKeys[index])
                }
                retiring.formUnion(Set(page.flatMap(\.retiredKeysets)).subtracting(wasRetired))
                if !hasCurrentSet { hasCurrentSet = try showsCurrentSet(page) }
                eachPage(results.map(\.merge.card.record))
            }
            // Every profile has a `default` of its own, so the current set's name may stand for another master key.
            if let current = keys?.keyset, !hasCurrentSet { spared = retiring.remove(current) }
            try importer.retire(keysets: retiring)
        }
        var texts = file.remarks + warnings.texts(retired: wasRetired.union(retiring))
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
        guard cards.contains(where: { !$0.retiredKeysets.isEmpty }), let current = keys?.current else { return false }
        for card in cards where card.keyset == current.name && card.retiredKeysets.contains(current.name) {
            if try current.keys.keyID(of: card.uid, generation: card.generation ?? 0) == card.keyID {
                return true
            }
        }
        return false
    }

    /// A row's wallets, under this profile's seal as far as it can open them.
    private func sealedWallets(of row: ImportedCard) -> [SealedWallet] {
        guard let sealer = keys?.sealer else { return row.sealedWallets }
        return row.sealedWallets.map { $0.resealed(by: sealer) } + (row.wallet.map { [$0.sealed(by: sealer)] } ?? [])
    }

    /// A row as a card that can be merged into the own one.
    private func incoming(_ placement: Placement, beside own: Card?) throws(NTAGError) -> Card {
        let row = placement.card
        var card = placement.placed
        try checkCanOpenTaps(of: row, placedAs: card)
        // A vendor's sheet is imported again to activate its cards, which must not undo a renaming.
        if row.isOnlyUID, let label = own?.record.label { card.record.label = label }
        if let wallet = row.wallet, card.hasOwnIssue(card.record.generation) {
            var issue = card.issue
            issue.verifier = .lnbits(wallet: wallet.id)
            // Under another master key the issue is made anew from the keys in the clear, and would lose its predecessor.
            issue.replaces = row.history?.issues.first { $0.generation == issue.generation }?.replaces
            card.set(issue)
        }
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

    /// Refuses a card without a meta key, if its taps are known to need one that the profile does not have for all cards.
    private func checkCanOpenTaps(of row: ImportedCard, placedAs card: Card) throws(NTAGError) {
        guard row.keys != nil, row.keyID == nil, let profile = keys,
            let stored = card.issue.storedKeys(under: profile.sealer),
            stored.metaKey == nil, profile.keys.fixedMetaKey == nil
        else { return }
        let templates = card.issue.template.map { [try? URLTemplate(stored: $0)] } ?? profile.sets.map(\.template)
        guard templates.allSatisfy({ $0?.has(.picc) == true }) else { return }
        throw NTAGError(
            .badFile,
            "\(row.place): \(stored.roles.meta.fieldName) is missing, the key of a tap's PICC data; add a column meta_key",
            hint:
                "nothing was imported. If one key does both jobs, map its column to both meta_key and file_key; if the tags "
                + "mirror their UID in plain, give their template in a column url", uid: card.uid)
    }

    /// The options of a card whose keys are another profile's stay under that profile's seal.
    private func sealedOptions(of row: ImportedCard, for record: CardRecord) throws(NTAGError) -> [UInt8]? {
        guard !row.options.isEmpty, keys != nil || row.options.sealed == nil else { return row.options.sealed }
        let profile = try requireKeys()
        let options = row.options.opened(under: profile, for: nil) ?? (row.keys == nil ? nil : row.options.clear)
        return options.flatMap { profile.seal($0, for: record) } ?? row.options.sealed
    }
}
