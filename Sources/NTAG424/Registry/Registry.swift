/// The record of cards, their generations and their spent counters.
///
/// Open one with `Registry.sqlite(at:)` from NTAG424SQLite. Any number of threads and processes may share the
/// database, each through a `Registry` of its own.
public final class Registry {
    package typealias Note = (name: [UInt8], value: [UInt8]?)

    package let store: any RegistryStore

    package init(store: any RegistryStore) {
        self.store = store
    }

    /// Nil if the card was never programmed, imported or enrolled here.
    public func card(_ uid: UID) throws(NTAGError) -> CardRecord? {
        try store.card(uid)
    }

    /// Visits every card in order of UID, a page at a time.
    public func forEachCard(_ visit: (CardRecord) throws -> Void) throws {
        var page: [CardRecord] = []
        repeat {
            page = try store.cards(after: page.last?.uid, limit: 1000)
            try page.forEach(visit)
        } while !page.isEmpty
    }

    /// Refuses the card's taps from now on.
    @discardableResult
    public func revoke(_ uid: UID) throws(NTAGError) -> CardRecord {
        try move(uid, from: .active, to: .revoked)
    }

    /// Accepts a revoked card's taps again.
    @discardableResult
    public func restore(_ uid: UID) throws(NTAGError) -> CardRecord {
        try move(uid, from: .revoked, to: .active)
    }

    package func knownCard(_ uid: UID) throws(NTAGError) -> CardRecord {
        guard let card = try card(uid) else {
            throw NTAGError(
                .unknownCard, "card \(uid) is not in the registry",
                hint: "`ntag424 cards list` shows the cards it knows; check --dir and --db", uid: uid)
        }
        return card
    }

    private func move(_ uid: UID, from origin: CardState, to target: CardState) throws(NTAGError) -> CardRecord {
        try store.transaction(locking: [uid]) { () throws(NTAGError) in
            var card = try knownCard(uid)
            guard card.state == origin || card.state == target else {
                throw NTAGError(
                    .wrongState, "card \(uid) is \(card.state.rawValue), not \(origin.rawValue)",
                    hint: "its taps are refused as it is; only `ntag424 program` makes it active", uid: uid)
            }
            card.state = target
            try store.save([card])
            return card
        }
    }

    /// The highest counter spent under a MAC key.
    package func floor(_ id: CounterID) throws(NTAGError) -> UInt32? {
        try store.counters([id])[id]?.highest
    }

    /// Records a step of programming or wiping, unless someone else has moved the card on since `previous` was read.
    ///
    /// - Parameter tap: Its counter and every lower one are spent.
    package func advance(
        from previous: CardRecord?, to card: CardRecord, storing issue: StoredIssue? = nil, noting note: Note? = nil,
        spending tap: (id: CounterID, counter: UInt32)? = nil
    ) throws(NTAGError) {
        try store.transaction(locking: [card.uid]) { () throws(NTAGError) in
            let current = try self.card(card.uid)
            guard current?.state == previous?.state, current?.generation == previous?.generation else {
                throw NTAGError(
                    .wrongState, "another process changed the record of card \(card.uid) meanwhile",
                    hint: "run the command again", uid: card.uid)
            }
            if var issue {
                if let source = issue.source {
                    // What was noted about its row or link has now done its job.
                    try store.save(note: source, nil)
                    // A wiped card may come back to the row that names it, or to its link.
                    if try store.issue(from: source)?.uid == card.uid { issue.source = nil }
                }
                try store.insert(issue)
                try renewIssueStamp()
            }
            if let note { try store.save(note: note.name, note.value) }
            if let tap { try spendAll(tap.id, upTo: tap.counter) }
            try store.save([card])
        }
    }

    /// Takes back a `pending` record whose keys have been taken off the card again before it gave a tap.
    func retract(_ pending: CardRecord, to previous: CardRecord?) throws(NTAGError) {
        try store.transaction(locking: [pending.uid]) { () throws(NTAGError) in
            guard try card(pending.uid)?.state == .pending else { return }
            try store.remove(pending.uid, generation: pending.generation)
            try renewIssueStamp()
            if let previous { try store.save([previous]) }
        }
    }

    private static let issueStampName: [UInt8] = Array("issues".utf8)

    /// Changes whenever the stored issues do; nil while there has been none.
    func issueStamp() throws(NTAGError) -> [UInt8]? { try store.note(Self.issueStampName) }

    /// Call it in each transaction that changes issues, and only once: PostgreSQL slows down with each update of a row.
    package func renewIssueStamp() throws(NTAGError) {
        try store.save(note: Self.issueStampName, SystemCrypto.randomBytes(8))
    }

    /// Call it inside a transaction.
    package func spendAll(_ id: CounterID, upTo counter: UInt32) throws(NTAGError) {
        var spent = try store.counters([id])[id] ?? SpentCounters(highest: counter, seen: 0)
        spent.spendAll(upTo: counter)
        try store.save([id: spent])
    }

    /// Commits a write of no consequence, so that a full, read-only or locked registry shows before a card is touched.
    package func checkWritable() throws(NTAGError) {
        try store.transaction(locking: []) { () throws(NTAGError) in
            try store.save(note: Array("write check".utf8), SystemCrypto.randomBytes(8))
        }
    }
}
