/// Collects what the operator should know of an import, without keeping its cards.
struct ImportWarnings {
    /// One card of the file, and what became of it.
    struct Row {
        let card: ImportedCard
        let result: ImportResult
        /// The card's issues before and after the import.
        let issues: (before: [StoredIssue], after: [StoredIssue])
    }

    private enum Topic: Hashable {
        case outdated
        case keptRevoked
        /// A sheet of UIDs has named a card that cannot become active.
        case keptState
        /// It has named a card that has another label.
        case keptLabel
        /// The file has another URL than the one that stays on record.
        case urlIgnored
        /// The record has taken the file's URL, which the card itself does not have yet.
        case urlOnlyRecorded
        case otherKeyset
        case derived(keyset: String)
        case sealedUnderCurrentSet
        case lacksKeys
        /// It was imported with only some of its keys.
        case lacksSomeKeys
        /// Its keys are taken to be in the usual slots, and the profile has others.
        case slotsAssumed
        case sharesLabel
        case uncounted
    }

    private static let columnLimit: Int = 20
    private static let usedFields: Set<String> = FieldNames.all.subtracting(["link", "id"])

    private let manifest: Manifest
    private var tallies: [Topic: (count: Int, first: UID)] = [:]
    private var ignoredColumns: Set<String> = []

    init(_ manifest: Manifest) {
        self.manifest = manifest
    }

    mutating func note(columnsOf entry: Entry) {
        for name in entry.names where !Self.usedFields.contains(name) && ignoredColumns.count < Self.columnLimit {
            if !entry.isServiceField(name) { ignoredColumns.insert(FieldNames.shown(name)) }
        }
    }

    mutating func note(_ row: Row) {
        let (card, record, outcome) = (row.card, row.result.record, row.result.outcome)
        let isOnlyUID = card.isOnlyUID
        let isSealed = row.issues.after.contains { $0.sealedKeys != nil }
        let isNewlySealed =
            row.issues.after.count { $0.sealedKeys != nil } > row.issues.before.count { $0.sealedKeys != nil }
        let hasOtherSlots = manifest.issuedKeys?.current.keys.roles ?? .standard != .standard
        let topics: [Topic?] = [
            row.issues.after.contains { $0.generation == record.generation && $0.lacksKeys } ? .lacksSomeKeys : nil,
            isNewlySealed && hasOtherSlots && card.roles == nil && card.keyID == nil ? .slotsAssumed : nil,
            outcome == .outdated ? .outdated : outcome == .keptRevoked ? .keptRevoked : nil,
            isOnlyUID && record.state != card.state ? .keptState : nil,
            isOnlyUID && record.label != card.label ?? record.label ? .keptLabel : nil, urlMismatch(in: row),
            record.keyset == manifest.requestedKeyset ?? record.keyset ? nil : .otherKeyset,
            record.isActive(onDerivedKeysAmong: row.issues.after) ? .derived(keyset: record.keyset) : nil,
            isSealed && record.keyset == manifest.issuedKeys?.current.name ? .sealedUnderCurrentSet : nil,
            lacksKeys(for: row) ? .lacksKeys : nil, row.result.sharesLabel ? .sharesLabel : nil,
            record.counter == nil && record.state == .active ? .uncounted : nil,
        ]
        for case let topic? in topics { tallies[topic, default: (0, card.uid)].count += 1 }
    }

    /// - Parameters:
    ///   - wasRetired: The key sets that were retired before the import.
    ///   - retiring: Those that it has retired.
    ///   - spared: One that the file has as retired, and that stays current.
    func texts(retired wasRetired: Set<String>, retiring: Set<String>, spared: String?) -> [String] {
        let (retired, current) = (wasRetired.union(retiring), manifest.issuedKeys?.current.name ?? "")
        let texts: [String?] = [
            ignoredColumns.isEmpty
                ? nil : "these columns are ignored: \(ignoredColumns.sorted().joined(separator: ", "))",
            cards(.outdated).map {
                "for \($0), the file has the keys of an earlier generation, which stay out of use; a higher "
                    + "\"generation\" in the entry brings them back"
            },
            cards(.keptRevoked).map {
                "\($0), were revoked after the file was made, or have the MAC key under which they were revoked or "
                    + "wiped, so they are revoked; `ntag424 cards restore` accepts one that has been issued anew"
            },
            cards(.keptState).map {
                "\($0), were on record in another state, and keep it; `ntag424 cards show` tells which"
            },
            cards(.keptLabel).map {
                "\($0), have another label already, and keep it; `ntag424 cards label` renames one"
            },
            cards(.urlIgnored).map {
                "for \($0), the file's URL is not the one on record and was not imported; an import changes no card, "
                    + "so wipe and program one to give it another URL"
            },
            cards(.urlOnlyRecorded).map {
                "for \($0), the file's URL replaces the one on record; the card itself keeps its URL until "
                    + "`ntag424 program` is run on it"
            },
            cards(.otherKeyset).map {
                "\($0), have the keys of another set than \(manifest.requestedKeyset ?? ""), and stay in that one; "
                    + "\(command: "`ntag424 program --reissue`", library: "reissuing") moves a card"
            },
            cards(among: retired.sorted().map(Topic.derived)).map {
                "\($0), are in a retired key set, so their taps are refused until they are reissued"
            },
            cards(among: retired.contains(current) ? [.sealedUnderCurrentSet] : []).map {
                "the keys of \($0), are sealed under the retired key set \(current); `ntag424 keysets use` seals them anew"
            },
            // This is no error, since a registry may serve several profiles.
            cards(.lacksKeys).map {
                "this profile lacks the keys of \($0); use the profile that issued them, or import an export that it "
                    + "made \(command: "with --with-keys", library: "with their keys")"
            },
            cards(.lacksSomeKeys).map {
                "\($0), have only some of their keys, so they verify, but wiping may need the others; `ntag424 cards keys` "
                    + "tells which are unknown"
            },
            cards(.slotsAssumed).map {
                "\($0), are taken to have the keys of their taps in slots 1 and 2, unlike the profile's cards; "
                    + "\(command: "--meta-slot and --file-slot", library: "the columns meta_slot and file_slot") name others"
            },
            cards(.sharesLabel).map { "\($0), have the same label as another card; `ntag424 cards label` renames one" },
            tallies[.uncounted].map {
                "\($0.count) of the cards came without a counter, so their earlier taps can pass once"
            },
            spared.map {
                "the file has a key set \($0) as retired, but no card of this profile's \($0), which stays current; if "
                    + "they have one master key, retire it here too"
            },
        ]
        return texts.compactMap { $0 }
            + retiring.sorted().map {
                "the file has the key set \($0) as retired, so it is now retired here; `ntag424 keysets use` ends that"
            }
    }

    private func cards(_ topic: Topic) -> String? { cards(among: [topic]) }

    /// Says how many cards a warning is about, and names one. Nil if there is none.
    private func cards(among topics: [Topic]) -> String? {
        let found = topics.compactMap { tallies[$0] }
        return found.first.map { "\(found.map(\.count).reduce(0, +)) of the cards, such as \($0.first)" }
    }

    private func lacksKeys(for row: Row) -> Bool {
        guard let issuedKeys = manifest.issuedKeys, row.card.keys == nil else { return false }
        return (try? issuedKeys.knownKeys(of: row.result.record, issues: row.issues.after)) == nil
    }

    /// Nil if the file, the record and the card agree on the URL, as far as that is known.
    private func urlMismatch(in row: Row) -> Topic? {
        let (record, previous) = (row.result.record, row.result.previous)
        let isSameIssue = previous?.generation == record.generation
        // A new issue takes the file's URL, unless it comes with its whole history.
        guard let wanted = row.card.template, record.state != .wiped, row.result.outcome != .outdated,
            isSameIssue || row.card.history != nil
        else { return nil }
        // LNbits' list has only the path.
        let fits: (String?) -> Bool = { wanted.hasPrefix("/") ? $0?.hasSuffix(wanted) == true : $0 == wanted }
        let recorded = manifest.url(of: record, issues: row.issues.after)
        // An export has the URL of the profile that made it, which a profile without one cannot contradict.
        guard recorded != nil || row.card.history == nil else { return nil }
        guard fits(recorded) else { return .urlIgnored }
        guard isSameIssue, let earlier = manifest.url(of: record, issues: row.issues.before) else { return nil }
        return fits(earlier) ? nil : .urlOnlyRecorded
    }
}
