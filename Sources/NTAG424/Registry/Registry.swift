/// The record of cards, their generations and their spent counters.
///
/// Open one with `Registry.sqlite(at:)` from NTAG424SQLite. Any number of threads and processes may share the
/// database, each through a `Registry` of its own.
public final class Registry {
    /// Only the files of this folder may use it, which `scripts/lint` checks. Other code states a change, and the
    /// registry applies its rules, writes the rows and appends the event in one transaction.
    let store: any RegistryStore
    /// Who makes the changes, for the events.
    let operatorName: () -> String
    /// Why they make them.
    package var reason: String?
    /// What opening it has done to its database.
    package var schemaChange: SchemaChange = .none

    package init(store: any RegistryStore, operatorName: @escaping () -> String) {
        self.store = store
        self.operatorName = operatorName
    }

    /// Nil if the card was never programmed, imported or enrolled here.
    public func card(_ uid: UID) throws(NTAGError) -> CardRecord? {
        try store.cards([uid]).first
    }

    /// Visits every card in order of UID, a page at a time.
    public func forEachCard(_ visit: (CardRecord) throws -> Void) throws {
        try forEachPage(of: CardFilter()) { try $0.forEach(visit) }
    }

    /// Refuses the card's taps from now on.
    @discardableResult
    public func revoke(_ uid: UID) throws(NTAGError) -> CardRecord {
        try setRevoked(true, cards: [uid])[0]
    }

    /// Accepts a revoked card's taps again.
    @discardableResult
    public func restore(_ uid: UID) throws(NTAGError) -> CardRecord {
        try setRevoked(false, cards: [uid])[0]
    }

    package func knownCard(_ uid: UID) throws(NTAGError) -> CardRecord {
        guard let card = try card(uid) else { throw .unknownCard(uid) }
        return card
    }

    /// How many taps a job had best commit at once.
    package var groupSize: Int { store.groupSize }

    /// Wiped cards count too.
    package func cardCount() throws(NTAGError) -> Int { try store.cardCount() }

    /// The known cards among these, which may repeat.
    package func records(of uids: [UID]) throws(NTAGError) -> [UID: CardRecord] {
        Dictionary(try store.cards(Set(uids).sorted()).map { ($0.uid, $0) }) { $1 }
    }

    /// Visits the cards that the filter admits, in order of UID and up to a thousand at a time.
    package func forEachPage(of filter: CardFilter, _ visit: ([CardRecord]) throws -> Void) throws {
        try forEachPage { try visit($0.map(\.record).filter(filter.admits)) }
    }

    /// The same with all that is on record of each.
    package func forEachFullPage(of filter: CardFilter, _ visit: ([FullRecord]) throws -> Void) throws {
        try forEachPage { try visit(completed($0.filter { filter.admits($0.record) })) }
    }

    /// Commits a write of no consequence, so that a full, read-only or locked registry shows before a card is touched.
    package func checkWritable() throws(NTAGError) {
        try store.transaction(cards: [], locks: [], store.countWriteCheck)
    }

    /// A page of cards in order of UID. It is empty after the last card.
    func uids(after uid: UID?) throws(NTAGError) -> [UID] { try store.uids(after: uid, limit: 1000) }

    /// Adds what other tables hold.
    func completed(_ cards: [FullRecord]) throws(NTAGError) -> [FullRecord] {
        let uids = cards.map(\.record.uid)
        let issues = Dictionary(grouping: try store.issues(of: uids), by: \.uid)
        let events = Dictionary(grouping: try store.events(of: uids), by: \.uid)
        let (options, formerKeys) = (try store.sealedOptions(of: uids), try store.sealedFormerKeys(of: uids))
        return zip(uids, cards).map { uid, card in
            var card = card
            (card.issues, card.events) = (issues[uid] ?? [], events[uid] ?? [])
            (card.sealedOptions, card.sealedFormerKeys) = (options[uid], formerKeys[uid])
            return card
        }
    }

    private func forEachPage(_ visit: ([FullRecord]) throws -> Void) throws {
        var page = try uids(after: nil)
        while !page.isEmpty {
            try visit(store.fullRecords(page).sorted { $0.record.uid < $1.record.uid })
            page = try uids(after: page.last)
        }
    }
}

extension NTAGError {
    package static func unknownCard(_ uid: UID) -> NTAGError {
        NTAGError(
            .unknownCard, "card \(uid) is not in the registry",
            hint:
                "\(command: "`ntag424 cards list` shows the cards it knows; check --dir and --db", library: "check the UID, and which registry this is")",
            uid: uid)
    }
}
