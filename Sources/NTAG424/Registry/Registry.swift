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
        var page: [CardRecord] = []
        repeat {
            page = try cards(after: page.last?.uid)
            try page.forEach(visit)
        } while !page.isEmpty
    }

    /// Refuses the card's taps from now on.
    @discardableResult
    public func revoke(_ uid: UID) throws(NTAGError) -> CardRecord {
        try move(uid, from: .active, to: .revoked, as: .revoked)
    }

    /// Accepts a revoked card's taps again.
    @discardableResult
    public func restore(_ uid: UID) throws(NTAGError) -> CardRecord {
        try move(uid, from: .revoked, to: .active, as: .restored)
    }

    package func knownCard(_ uid: UID) throws(NTAGError) -> CardRecord {
        guard let card = try card(uid) else {
            throw NTAGError(
                .unknownCard, "card \(uid) is not in the registry",
                hint: "`ntag424 cards list` shows the cards it knows; check --dir and --db", uid: uid)
        }
        return card
    }

    /// A page of cards in order of UID. It is empty after the last card.
    func cards(after uid: UID?) throws(NTAGError) -> [CardRecord] { try store.cards(after: uid, limit: 1000) }

    /// Oldest first.
    package func events(of uid: UID) throws(NTAGError) -> [CardEvent] { try store.events(of: uid) }

    /// Commits a write of no consequence, so that a full, read-only or locked registry shows before a card is touched.
    package func checkWritable() throws(NTAGError) {
        try store.transaction(cards: [], locks: [], store.countWriteCheck)
    }

    private func move(_ uid: UID, from origin: CardState, to target: CardState, as event: CardEvent.Kind)
        throws(NTAGError) -> CardRecord
    {
        try store.transaction(cards: [uid], locks: []) { () throws(NTAGError) in
            let card = try knownCard(uid)
            guard card.state != target else { return card }
            guard card.state == origin else {
                throw NTAGError(
                    .wrongState, "card \(uid) is \(card.state.rawValue), not \(origin.rawValue)",
                    hint: "its taps are refused as it is; only `ntag424 program` makes it active", uid: uid)
            }
            try store.save([CardRow(record: card.with(target))])
            try store.append(event, for: [card], by: operatorName())
            return card.with(target)
        }
    }
}
