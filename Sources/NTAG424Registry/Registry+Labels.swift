/// Finds cards by what people call them.
extension Registry {
    /// The card that each name stands for. A name is a UID or a label, and a UID need not be on record.
    ///
    /// - Parameters:
    ///   - names: It throws for one that names no card, or several.
    ///   - includingFormer: Whether a label that no card has any more finds the card that had it.
    public func resolve(_ names: [String], includingFormer: Bool = false) throws(NTAGError) -> [UID] {
        let known = Set(try store.statuses(Set(names.compactMap { UID($0) }).sorted(), withTapKeys: false).map(\.uid))
        let labels = Set(names.filter { UID($0).map(known.contains) != true })
        let holders = try cards(labelled: labels, includingFormer: includingFormer)
        return try names.map { (name) throws(NTAGError) in
            guard let cards = holders[name] ?? UID(name).map({ [$0] }) else {
                let isMistypedUID = name.hasPrefix("04") && name.allSatisfy { $0.isHexDigit || $0 == ":" }
                throw NTAGError(
                    isMistypedUID ? .usage : .unknownCard,
                    "no card has \(Self.quoted(label: name)), and that is no UID of 14 hex digits",
                    hint: "nothing was changed; check the label")
            }
            guard cards.count == 1 else {
                let records = try self.cards(Array(cards.prefix(20))).values.sorted { $0.uid < $1.uid }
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

    /// The cards that have each of these labels, wiped ones included, for those labels that some card has.
    ///
    /// - Parameters:
    ///   - labels: Each is compared whole.
    ///   - includingFormer: Whether a label that no card has any more gives the cards that had it at one of their events.
    package func cards(labelled labels: Set<String>, includingFormer: Bool = false) throws(NTAGError) -> [String: [UID]]
    {
        // The indexes hold only the start of each label, since PostgreSQL refuses a long entry.
        let starts = Set(labels.map { Array(String($0.unicodeScalars.prefix(100)).utf8) })
            .map { String(decoding: $0, as: UTF8.self) }
        var holders: [String: [UID]] = [:]
        for name in includingFormer ? ["cards", "events"] : ["cards"] {
            let table = Table(
                name, key: "uid", blank: (label: "", uid: UID(number: 0)),
                [Field("label", \.label), Field("uid", \.uid)])
            let rows = try sql.select(from: table, where: "substr(label, 1, 100)", in: starts, "AND label IS NOT NULL")
            let found = Dictionary(grouping: rows.filter { labels.contains($0.label) }, by: \.label)
            holders.merge(found.mapValues { Set($0.map(\.uid)).sorted() }) { present, _ in present }
        }
        return holders
    }

    /// What to tell the operator if another card has this one's label.
    public func warning(aboutLabelOf card: CardRecord) throws(NTAGError) -> String? {
        guard let label = card.label, let other = try cards(labelled: [label])[label]?.first(where: { $0 != card.uid })
        else { return nil }
        return
            "card \(other) has \(Self.quoted(label: label)) too, so it names neither; `ntag424 cards label` renames one"
    }

    /// A slip can put a key where a label belongs, so one that may hold a key is not repeated.
    private static func quoted(label: String) -> String {
        label.count(where: \.isHexDigit) < 32 ? "the label \"\(label.prefix(100))\"" : "that label"
    }
}
