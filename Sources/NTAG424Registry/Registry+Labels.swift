internal import NTAG424IO

/// Finds cards by what people call them.
extension Registry {
    /// The card that each name stands for. A name is a UID or a label, and a UID need not be on record.
    ///
    /// A name that is no card's label exactly may differ from one in case and accents, and may leave out a guest's number.
    ///
    /// - Parameters:
    ///   - names: It throws for one that names no card, or several.
    ///   - includingFormer: Whether a label that no card has any more finds the card that had it.
    public func resolve(_ names: [String], includingFormer: Bool = false) throws(NTAGError) -> [UID] {
        let known = Set(try store.statuses(Set(names.compactMap { UID($0) }).sorted(), withTapKeys: false).map(\.uid))
        let labels = Set(names.filter { UID($0).map(known.contains) != true })
        var holders = try cards(labelled: labels, includingFormer: includingFormer)
        let unmatched = labels.filter { holders[$0] == nil && UID($0) == nil }
        let meant = try self.labels(meantBy: unmatched, includingFormer: includingFormer)
        let loose = try cards(labelled: Set(meant.values.joined()), includingFormer: includingFormer)
        for (name, labels) in meant {
            let uids = Set(labels.flatMap { loose[$0] ?? [] }).sorted()
            if !uids.isEmpty { holders[name] = uids }
        }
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

    /// Every label that a card has, and with `includingFormer` those that one had at one of its events.
    package func labels(includingFormer: Bool) throws(NTAGError) -> [String] {
        let former = includingFormer ? " UNION SELECT label FROM @events WHERE label IS NOT NULL" : ""
        return try sql.column("SELECT DISTINCT label FROM @cards WHERE label IS NOT NULL" + former)
    }

    /// The guests who have this name or label, in any case and with or without accents.
    package func guests(called name: String) throws(NTAGError) -> [Guest] {
        let wanted = name.searchForm
        return try guests().filter { [$0.name, $0.label].contains { $0?.searchForm == wanted } }
    }

    /// The labels that each name may stand for. A part of a name never counts, since it may be meant for someone else.
    private func labels(meantBy names: Set<String>, includingFormer: Bool) throws(NTAGError) -> [String: [String]] {
        guard !names.isEmpty else { return [:] }
        var labelsByForm: [String: [String]] = Dictionary(names.map { ($0.searchForm, []) }) { $1 }
        for label in try labels(includingFormer: includingFormer) {
            let form = label.searchForm
            labelsByForm[form]?.append(label)
            // An export has the labels and not the guests, so a number in front is also known by its digits.
            if case (let number, let name?) = form.cut(at: " "), number.contains(where: \.isNumber) {
                labelsByForm[name]?.append(label)
            }
        }
        for guest in try guests() {
            if let name = guest.name, let label = guest.label { labelsByForm[name.searchForm]?.append(label) }
        }
        return Dictionary(names.map { ($0, labelsByForm[$0.searchForm] ?? []) }) { $1 }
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
