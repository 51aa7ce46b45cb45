/// Collects what the operator should know of an import, without keeping its cards.
struct ImportWarnings {
    private typealias Tally = (count: Int, first: UID)

    /// What can be amiss with a card. In the raw value, `%` stands for how many cards it concerns, and one of them.
    private enum Topic: String, CaseIterable {
        case outdated = """
            for %, the file has the keys of an earlier generation, which stay out of use; a higher "generation" in the \
            entry brings them back
            """
        case keptRevoked = """
            %, were revoked after the file was made, or have the MAC key under which they were revoked or wiped, so \
            they are revoked; `ntag424 cards restore` accepts one that has been issued anew
            """
        case keptState = "%, were on record in another state, and keep it; `ntag424 cards show` tells which"
        case keptLabel = "%, have another label already, and keep it; `ntag424 cards label` renames one"
        case urlIgnored = """
            for %, the file's URL is not the one on record and was not imported; an import changes no card, so wipe \
            and program one to give it another URL
            """
        case urlOnlyRecorded = """
            for %, the file's URL replaces the one on record; the card itself keeps its URL until `ntag424 program` is \
            run on it
            """
        case otherKeyset = "%, have the keys of another set than the one given, and stay in it; reissuing moves a card"
        /// This is no error, since a registry may serve several profiles.
        case lacksKeys = """
            this profile lacks the keys of %; use the profile that issued them, or import an export that it \
            made with their keys
            """
        case lacksSomeKeys = """
            %, have only some of their keys, so they verify, but wiping may need the others; `ntag424 cards keys` tells \
            which are unknown
            """
        case foreignUID = "%, have a UID that does not start with 04 as NXP's do, so no tap may ever name them"
        case slotsAssumed = """
            %, are taken to have the keys of their taps in slots 1 and 2, unlike the profile's cards; \
            the columns meta_slot and file_slot name others
            """
        case sharesLabel = "%, have the same label as another card; `ntag424 cards label` renames one"
    }

    private let manifest: Manifest
    private let requestedKeyset: String?
    private var tallies: [Topic: Tally] = [:]
    /// The active cards that each key set derives, and those sealed under the current one. They matter if it is retired.
    private var derived: [String: Tally] = [:]
    private var sealedUnderCurrentSet: Tally?
    private var uncounted: Int = 0

    init(_ manifest: Manifest, requestedKeyset: String?) {
        self.requestedKeyset = requestedKeyset
        self.manifest = manifest
    }

    /// - Parameter hasKeys: True if the profile is known to give the card's keys, which then need not be derived again.
    mutating func note(_ card: ImportedCard, merged merge: CardMerge, sharesLabel: Bool, hasKeys: Bool)
        throws(NTAGError)
    {
        let record = merge.card.record
        let sealedCount = merge.card.issues.count { $0.keys != .derived }
        let isNewlySealed = sealedCount > merge.previous?.issues.count { $0.keys != .derived } ?? 0

        let isKeyless = card.keys == nil && !hasKeys ? try lacksKeys(of: merge.card) : false
        let hasOtherSlots = isNewlySealed && manifest.keys?.keys.roles ?? .standard != .standard
        let topics: [Topic?] = [
            merge.card.issue.isPartial ? .lacksSomeKeys : nil,
            card.uid.number >> 48 != 0x04 && card.keyID == nil ? .foreignUID : nil,
            hasOtherSlots && card.roles == nil && card.keyID == nil ? .slotsAssumed : nil,
            merge.outcome == .outdated ? .outdated : merge.outcome == .keptRevoked ? .keptRevoked : nil,
            card.isOnlyUID && record.state != card.record.state ? .keptState : nil,
            card.isOnlyUID && record.label != card.record.label ?? record.label ? .keptLabel : nil,
            urlMismatch(of: card, merge), record.keyset == requestedKeyset ?? record.keyset ? nil : .otherKeyset,
            isKeyless ? .lacksKeys : nil, sharesLabel ? .sharesLabel : nil,
        ]
        for case let topic? in topics { tallies[topic, default: (0, card.uid)].count += 1 }
        if merge.card.isActiveOnDerivedKeys { derived[record.keyset, default: (0, card.uid)].count += 1 }
        if sealedCount > 0 && record.keyset == manifest.keys?.keyset {
            sealedUnderCurrentSet = sealedUnderCurrentSet.map { ($0.count + 1, $0.first) } ?? (1, card.uid)
        }
        if record.counter == nil && record.state == .active { uncounted += 1 }
    }

    /// - Parameter retired: The key sets that are retired after the import.
    func texts(retired: Set<String>) -> [String] {
        let cards = { (tally: Tally) in "\(tally.count) of the cards, such as \(tally.first)" }
        var texts = Topic.allCases.compactMap { topic in
            tallies[topic].map { topic.rawValue.replacing("%", with: cards($0)) }
        }
        texts += retired.sorted().compactMap { derived[$0] }.map {
            "\(cards($0)), are in a retired key set, so their taps are refused until they are reissued"
        }
        if let sealedUnderCurrentSet, let current = manifest.keys?.keyset, retired.contains(current) {
            texts.append(
                "the keys of \(cards(sealedUnderCurrentSet)), are sealed under the retired key set \(current); "
                    + "`ntag424 keysets use` seals them anew")
        }
        if uncounted > 0 {
            texts.append("\(uncounted) of the cards came without a counter, so their earlier taps can pass once")
        }
        return texts
    }

    private func lacksKeys(of card: Card) throws(NTAGError) -> Bool {
        guard let profile = manifest.keys else { return false }

        return try unlessForeign { () throws(NTAGError) in try profile.presentKeys(of: card) } == nil
    }

    /// Nil if the file, the record and the card agree on the URL, as far as that is known.
    private func urlMismatch(of card: ImportedCard, _ merge: CardMerge) -> Topic? {
        let record = merge.card.record
        let previous = merge.previous?.record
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
