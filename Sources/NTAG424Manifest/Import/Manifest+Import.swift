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

    /// How the file's URL and a card disagree.
    private enum URLMismatch {
        /// The file has another URL than the one that stays on record.
        case ignored
        /// The record has taken the file's URL, which the card itself does not have yet.
        case onlyRecorded
    }

    /// One card of the file, and what became of it.
    private struct Row {
        let card: ImportedCard
        let result: ImportResult
        /// The card's issues before and after the import.
        let issues: (before: [StoredIssue], after: [StoredIssue])

        var isActiveOnDerivedKeys: Bool { result.record.isActive(onDerivedKeysAmong: issues.after) }
    }

    /// Imports LNbits' card list, Bolt JSON or an export of ours, whole or not at all.
    ///
    /// It only ever raises a counter floor or a generation, never makes a revoked or wiped generation active again, and
    /// keeps the keys that a card had before.
    ///
    /// - Parameter uid: The card, for a file that does not name it.
    public func importCards(path: String, uid: UID? = nil) throws(NTAGError) -> Import {
        let hint =
            "nothing was imported; it takes LNbits' card list, Bolt JSON and the output of `cards export`"
        var (places, ignored): ([UID: String], Set<String>) = ([:], [])
        let incoming = try EntryFile.read(path, hint: hint, needsCard: false) { (entry) throws(FormatFlaw) in
            if !entry.isFromLNbits {
                ignored.formUnion(entry.names.filter { !Entry.allNames.contains($0) }.map { String($0.prefix(12)) })
            }
            let imported = try ImportedCard(entry, fallback: uid)
            guard let earlier = places.updateValue(entry.place, forKey: imported.uid) else { return imported }
            throw entry.flaw("card \(imported.uid) already has \(earlier)")
        }
        var issues: [(before: [StoredIssue], after: [StoredIssue])] = []
        let wasRetired = try registry.keysets().filter(\.isRetired).map(\.name)
        var retiring = Set(incoming.flatMap(\.retiredKeysets)).subtracting(wasRetired)
        let spared = try namesake(among: retiring, of: incoming).flatMap { retiring.remove($0) }
        let results = try registry.importCards(incoming.map(\.uid), keys: issuedKeys, retired: retiring) {
            (index, history) throws(NTAGError) in
            let placement = try place(incoming[index], in: history)
            issues.append((history.issues, history.issues.overlaid(with: placement.added)))
            return Self.change(for: incoming[index], placement)
        }
        let rows = zip(incoming, zip(results, issues)).map { Row(card: $0, result: $1.0, issues: $1.1) }
        var warnings = warnings(about: rows, retired: retiring.union(wasRetired))
        warnings += retiring.sorted().map {
            "the file has the key set \($0) as retired, so it is now retired here; `ntag424 keysets use` ends that"
        }
        if let spared {
            warnings.append(
                "the file has a key set \(spared) as retired, but no card of this profile's \(spared), which stays "
                    + "current; if they have one master key, retire it here too")
        }
        if !ignored.isEmpty {
            warnings.insert("these columns are ignored: \(ignored.sorted().prefix(20).joined(separator: ", "))", at: 0)
        }
        // The import is committed, so a registry that fails now must not make it look undone.
        if let warning = try? registry.trialLimitWarning(TapChecker.serverTrialLimit) { warnings.append(warning) }
        return Import(
            cards: results.map(\.record), outdated: results.filter { $0.outcome == .outdated }.map(\.record.uid),
            warnings: warnings)
    }

    /// The current set, if the file retires its name and shows no card of it. Every profile has a `default` of its own.
    private func namesake(among retired: Set<String>, of cards: [ImportedCard]) throws(NTAGError) -> String? {
        guard let current = issuedKeys?.current, retired.contains(current.name) else { return nil }
        for card in cards where card.keyset == current.name {
            if try current.keys.keys(for: card.uid, generation: card.generation ?? 0).keyID == card.keyID { return nil }
        }
        return current.name
    }

    private static func change(for card: ImportedCard, _ placement: Placement) -> CardImport {
        var spent = card.history?.spent ?? []
        if let keyID = placement.keyID, let counter = card.counter {
            spent.append(CounterReading(CounterID(uid: card.uid, keyID: keyID), counter: counter))
        }
        let record = CardRecord(
            uid: card.uid, state: card.state, generation: placement.generation, label: card.label,
            keyVersion: card.keyVersion, keyID: placement.keyID, keyset: placement.keyset)
        return CardImport(
            record: record, statesGeneration: card.generation != nil, issues: placement.added, spent: spent,
            sealedFormerKeys: card.sealedFormerKeys)
    }

    private func warnings(about rows: [Row], retired: Set<String>) -> [String] {
        var warnings: [String] = []
        /// Says how many cards a warning is about, and names the first. Nil if there is none.
        func cards(where applies: (Row) -> Bool) -> String? {
            let uids = rows.filter(applies).map(\.card.uid)
            return uids.first.map { "\(uids.count) of the cards, such as \($0)" }
        }
        if let cards = cards(where: { $0.result.outcome == .outdated }) {
            warnings.append(
                "for \(cards), the file has the keys of an earlier generation, which stay out of use; a higher "
                    + "\"generation\" in the entry brings them back")
        }
        if let cards = cards(where: { $0.result.outcome == .keptRevoked }) {
            warnings.append(
                "\(cards), have the MAC key under which they were revoked or wiped, so they are revoked; "
                    + "`ntag424 cards restore` accepts one that has been issued anew")
        }
        if let cards = cards(where: { urlMismatch(in: $0) == .ignored }) {
            warnings.append(
                "for \(cards), the file's URL is not the one on record and was not imported; an import changes no card, "
                    + "so wipe and program one to give it another URL")
        }
        if let cards = cards(where: { urlMismatch(in: $0) == .onlyRecorded }) {
            warnings.append(
                "for \(cards), the file's URL replaces the one on record; the card itself keeps its URL until "
                    + "`ntag424 program` is run on it")
        }
        if let requestedKeyset, let cards = cards(where: { $0.result.record.keyset != requestedKeyset }) {
            warnings.append(
                "\(cards), have the keys of another set than \(requestedKeyset), and stay in that one; "
                    + "`ntag424 program --reissue` moves a card")
        }
        if let cards = cards(where: { retired.contains($0.result.record.keyset) && $0.isActiveOnDerivedKeys }) {
            warnings.append("\(cards), are in a retired key set, so their taps are refused until they are reissued")
        }
        if let name = issuedKeys?.current.name, retired.contains(name),
            let cards = cards(where: {
                $0.issues.after.contains { $0.sealedKeys != nil } && $0.result.record.keyset == name
            })
        {
            warnings.append(
                "the keys of \(cards), are sealed under the retired key set \(name); `ntag424 keysets use` seals them anew"
            )
        }
        // This is no error, since a registry may serve several profiles.
        if let cards = cards(where: lacksKeys) {
            warnings.append(
                "this profile lacks the keys of \(cards); use the profile that issued them, or import an export that it "
                    + "made with --with-keys")
        }
        let uncounted = rows.count { $0.result.record.counter == nil && $0.result.record.state == .active }
        if uncounted > 0 {
            warnings.append("\(uncounted) of the cards came without a counter, so their earlier taps can pass once")
        }
        return warnings
    }

    private func lacksKeys(for row: Row) -> Bool {
        guard let issuedKeys, row.card.keys == nil else { return false }
        return (try? issuedKeys.keys(of: row.result.record, issues: row.issues.after)) == nil
    }

    /// Nil if the file, the record and the card agree on the URL, as far as that is known.
    private func urlMismatch(in row: Row) -> URLMismatch? {
        let (record, previous) = (row.result.record, row.result.previous)
        let isSameIssue = previous?.generation == record.generation
        // A new issue takes the file's URL, unless it comes with its whole history.
        guard let wanted = row.card.template, record.state != .wiped, row.result.outcome != .outdated,
            isSameIssue || row.card.history != nil
        else { return nil }
        // LNbits' list has only the path.
        let fits: (String?) -> Bool = { wanted.hasPrefix("/") ? $0?.hasSuffix(wanted) == true : $0 == wanted }
        let recorded = url(of: record, issues: row.issues.after)
        // An export has the URL of the profile that made it, which a profile without one cannot contradict.
        guard recorded != nil || row.card.history == nil else { return nil }
        guard fits(recorded) else { return .ignored }
        guard isSameIssue, let earlier = url(of: record, issues: row.issues.before) else { return nil }
        return fits(earlier) ? nil : .onlyRecorded
    }
}
