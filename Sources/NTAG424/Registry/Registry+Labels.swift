/// Finds cards by what people call them, and renames them.
extension Registry {
    /// The most characters in a label that is typed or numbered, and in a reason.
    package static let textLimit: Int = 1000

    /// The card that each name stands for. A name is a UID or a label, and a UID need not be on record.
    ///
    /// - Parameter includingFormer: Whether a label that no card has any more finds the card that had it.
    package func resolve(_ names: [String], includingFormer: Bool = false) throws(NTAGError) -> [UID] {
        let known = try statuses(of: Set(names.compactMap { UID($0) }))
        let labels = Set(names.filter { UID($0).flatMap { known[$0] } == nil })
        var holders = try store.cards(labelled: labels)
        if includingFormer { holders.merge(try store.cards(onceLabelled: labels)) { present, _ in present } }
        return try names.map { (name) throws(NTAGError) in
            guard let cards = holders[name] ?? UID(name).map({ [$0] }) else {
                let isMistypedUID = name.hasPrefix("04") && name.allSatisfy { $0.isHexDigit || $0 == ":" }
                throw NTAGError(
                    isMistypedUID ? .usage : .unknownCard,
                    "no card has \(Self.quoted(label: name)), and that is no UID of 14 hex digits",
                    hint:
                        "nothing was changed; \(command: "`ntag424 cards list --label TEXT` finds a part of a label", library: "check the label")"
                )
            }
            guard cards.count == 1 else {
                let records = try records(of: Array(cards.prefix(20))).values.sorted { $0.uid < $1.uid }
                throw NTAGError(
                    .ambiguousCard,
                    "\(cards.count) cards have \(Self.quoted(label: name)): "
                        + records.map { "\($0.uid) (\($0.state.rawValue))" }.joined(separator: ", ")
                        + (cards.count > records.count ? ", …" : ""),
                    hint: "nothing was changed; name the card by its UID")
            }
            return cards[0]
        }
    }

    /// The cards that have each of these labels, for those that some card has.
    package func cards(labelled labels: Set<String>) throws(NTAGError) -> [String: [UID]] {
        try store.cards(labelled: labels)
    }

    /// - Parameter label: Nil removes it.
    package func setLabel(_ label: String?, of uid: UID) throws(NTAGError) -> CardRecord {
        try store.transaction(cards: [uid], locks: []) { () throws(NTAGError) in
            var card = try knownCard(uid)
            guard card.label != label else { return card }
            card.label = label
            try store.save([CardRow(record: card)])
            try log(.labelled, for: [card])
            return card
        }
    }

    /// What to tell the operator if another card has this one's label.
    package func warning(aboutLabel label: String?, of uid: UID) throws(NTAGError) -> String? {
        guard let label, let other = try store.cards(labelled: [label])[label]?.first(where: { $0 != uid }) else {
            return nil
        }
        return
            "card \(other) has \(Self.quoted(label: label)) too, so it names neither; `ntag424 cards label` renames one"
    }

    /// A slip can put a key where a label belongs, so one that may hold a key is not repeated.
    private static func quoted(label: String) -> String {
        label.count(where: \.isHexDigit) < 32 ? "the label \"\(label.prefix(100))\"" : "that label"
    }
}
