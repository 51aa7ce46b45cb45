/// Collects what the operator should know of an import, without keeping its cards.
struct ImportWarnings {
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
    private let requestedKeyset: String?
    private var tallies: [Topic: (count: Int, first: UID)] = [:]
    private var ignoredColumns: Set<String> = []

    init(_ manifest: Manifest, requestedKeyset: String?) {
        self.requestedKeyset = requestedKeyset
        self.manifest = manifest
    }

    mutating func note(columnsOf entry: Entry) {
        for name in entry.names where !Self.usedFields.contains(name) && ignoredColumns.count < Self.columnLimit {
            if !entry.isServiceField(name) { ignoredColumns.insert(FieldNames.shown(name)) }
        }
    }

    mutating func note(_ card: ImportedCard, merged merge: CardMerge, sharesLabel: Bool) throws(NTAGError) {
        let (record, outcome) = (merge.card.record, merge.outcome)
        let sealedCount = merge.card.issues.count { $0.keys != .derived }
        let isNewlySealed = sealedCount > merge.previous?.issues.count { $0.keys != .derived } ?? 0
        let isKeyless = card.keys == nil ? try lacksKeys(of: merge.card) : false
        let hasOtherSlots = manifest.keys?.keys.roles ?? .standard != .standard
        let topics: [Topic?] = [
            merge.card.issue.isPartial ? .lacksSomeKeys : nil,
            isNewlySealed && hasOtherSlots && card.roles == nil && card.keyID == nil ? .slotsAssumed : nil,
            outcome == .outdated ? .outdated : outcome == .keptRevoked ? .keptRevoked : nil,
            card.isOnlyUID && record.state != card.record.state ? .keptState : nil,
            card.isOnlyUID && record.label != card.record.label ?? record.label ? .keptLabel : nil,
            urlMismatch(of: card, merge), record.keyset == requestedKeyset ?? record.keyset ? nil : .otherKeyset,
            merge.card.isActiveOnDerivedKeys ? .derived(keyset: record.keyset) : nil,
            sealedCount > 0 && record.keyset == manifest.keys?.keyset ? .sealedUnderCurrentSet : nil,
            isKeyless ? .lacksKeys : nil, sharesLabel ? .sharesLabel : nil,
            record.counter == nil && record.state == .active ? .uncounted : nil,
        ]
        for case let topic? in topics { tallies[topic, default: (0, card.uid)].count += 1 }
    }

    /// - Parameters:
    ///   - wasRetired: The key sets that were retired before the import.
    ///   - retiring: Those that it has retired.
    ///   - spared: One that the file has as retired, and that stays current.
    func texts(retired wasRetired: Set<String>, retiring: Set<String>, spared: String?) -> [String] {
        let (retired, current) = (wasRetired.union(retiring), manifest.keys?.keyset ?? "")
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
                "\($0), have the keys of another set than \(requestedKeyset ?? ""), and stay in that one; "
                    + "reissuing moves a card"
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
                    + "made with their keys"
            },
            cards(.lacksSomeKeys).map {
                "\($0), have only some of their keys, so they verify, but wiping may need the others; `ntag424 cards keys` "
                    + "tells which are unknown"
            },
            cards(.slotsAssumed).map {
                "\($0), are taken to have the keys of their taps in slots 1 and 2, unlike the profile's cards; "
                    + "the columns meta_slot and file_slot name others"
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

    private func lacksKeys(of card: Card) throws(NTAGError) -> Bool {
        guard let profile = manifest.keys else { return false }
        return try unlessForeign { () throws(NTAGError) in try profile.presentKeys(of: card) } == nil
    }

    /// Nil if the file, the record and the card agree on the URL, as far as that is known.
    private func urlMismatch(of card: ImportedCard, _ merge: CardMerge) -> Topic? {
        let (record, previous) = (merge.card.record, merge.previous?.record)
        let isSameIssue = previous?.generation == record.generation
        // A new issue takes the file's URL, unless it comes with its whole history.
        guard let wanted = card.template, record.state != .wiped, merge.outcome != .outdated,
            isSameIssue || card.history != nil
        else { return nil }
        // LNbits' list has only the path.
        let fits: (String?) -> Bool = { wanted.hasPrefix("/") ? $0?.hasSuffix(wanted) == true : $0 == wanted }
        let recorded = manifest.url(of: merge.card)
        // An export has the URL of the profile that made it, which a profile without one cannot contradict.
        guard recorded != nil || card.history == nil else { return nil }
        guard fits(recorded) else { return .urlIgnored }
        guard isSameIssue, let earlier = merge.previous.flatMap(manifest.url) else { return nil }
        return fits(earlier) ? nil : .urlOnlyRecorded
    }
}
