internal import NTAG424IO

/// Looks for a row that would get another guest's wallet, and for a guest who would get a second one.
struct GuestDoubts {
    private static let namedLimit: Int = 20

    /// The list's rows, with their guests' names as they were before this reading.
    let entries: [Roster.Entry]
    /// The guests who were on record before, by source.
    let known: [[UInt8]: Guest]

    /// Refuses ids that seem to have passed to other people, as when another event's list counts from 1 again, or a
    /// spreadsheet has sorted the names without their ids.
    ///
    /// - Parameter hasLeft: Whether a guest has given the card back.
    func checkIDsAreNotReused(hasLeft: (Roster.Entry) -> Bool) throws(NTAGError) {
        let identified = entries.filter { $0.row.id != nil && known[$0.source]?.id == $0.row.id }
        let renamed = identified.map { (entry: $0, old: $0.guest?.name ?? "", new: $0.row.order.label ?? "") }
            .filter { $0.old.searchForm != $0.new.searchForm }
        guard !renamed.isEmpty else { return }
        let unchanged = Set(entries.filter { $0.guest?.name == $0.row.order.label }.map(\.source))
        let othersNames = Set(known.values.filter { !unchanged.contains($0.source) }.compactMap(\.name?.searchForm))
        let isAnotherList = 2 * renamed.count { !Self.resembles($0.new, $0.old) } > identified.count
        let doubtful = renamed.filter { entry, old, new in
            othersNames.contains(new.searchForm) || ((isAnotherList || hasLeft(entry)) && !Self.resembles(new, old))
        }
        guard !doubtful.isEmpty else { return }
        let changes = doubtful.prefix(Self.namedLimit).map {
            "\($0.entry.row.place) was \"\($0.old.prefix(100))\" and is \"\($0.new.prefix(100))\""
        }
        throw NTAGError(
            .badFile,
            "\(doubtful.count) of the list's ids seem to have passed to other people: \(changes.joined(separator: "; "))",
            hint:
                "no card was touched; an id stands for one guest for good, so give new guests ids that no list has had, "
                + "and keep each name beside its id. `ntag424 cards label` renames a card whatever its row says")
    }

    /// Compares each new guest with the cards in use that no row of this list has.
    ///
    /// A namesake with another id is someone else, as far as can be told. A card in a kept wallet that no guest has came
    /// from an export, which has no guests, and is most likely this very row's.
    ///
    /// - Returns: A warning for each other namesake.
    func checkNewGuestsHaveNoCard(in registry: Registry, pattern: NumberPattern?, isFree: (Roster.Entry) -> Bool)
        throws(NTAGError) -> [String]
    {
        let new = entries.filter { $0.guest != nil && known[$0.source] == nil && isFree($0) }
        guard !new.isEmpty else { return [] }
        let labelsByName = Dictionary(grouping: try registry.labels(includingFormer: false)) {
            (pattern?.name(in: $0) ?? $0).searchForm
        }
        let listed = Set(entries.map(\.source))
        let guestWallets = Set(known.values.compactMap(\.wallet))
        var warnings: [String] = []
        for entry in new {
            guard let labels = entry.row.order.label.flatMap({ labelsByName[$0.searchForm] }) else { continue }
            let cards = try registry.load(Array(registry.cards(labelled: Set(labels)).values.joined()), .issues).values
            for card in cards where card.record.state != .wiped && card.issue.source.map(listed.contains) != true {
                let cause = "has the name of card \(card.uid), \"\(card.record.label?.prefix(100) ?? "")\""
                if let wallet = card.issue.verifier.walletID, !guestWallets.contains(wallet),
                    try registry.sealedWallet(wallet) != nil
                {
                    throw entry.row.refusal(
                        cause + ", which has a wallet already",
                        cure: "remove the rows whose cards are imported, and add a word to the name of anyone else")
                }
                warnings.append("\(entry.row.place) \(cause), and is taken for another guest")
            }
        }
        return warnings
    }

    /// Whether one name may be a correction of the other: they share a word, or most of their letters.
    private static func resembles(_ name: String, _ other: String) -> Bool {
        let forms = [name, other].map { String($0.searchForm.prefix(60)) }
        let words = forms.map { Set($0.split { !$0.isLetter }) }
        let sharedLetters = forms[0].count - forms[1].difference(from: forms[0]).removals.count
        return !words[0].isDisjoint(with: words[1]) || 5 * sharedLetters >= 3 * min(forms[0].count, forms[1].count)
    }
}
