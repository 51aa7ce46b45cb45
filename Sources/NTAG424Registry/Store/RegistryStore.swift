/// The database behind a ``Registry``. A store only reads and writes; every rule lives in the registry.
///
/// The registry reaches most tables through `sql`. What every tap needs, each store does in the way that is quickest for it.
package protocol RegistryStore: AnyObject {
    var sql: any SQLConnection { get }

    /// How messages name the registry. It holds no password.
    var name: String { get }

    /// The steps of the schema that are this store's own. `Registry.sharedSchemaSteps` follow them.
    var ownSchemaSteps: [String] { get }

    /// How many steps have been taken on the database; 0 if it is empty. It throws for another program's.
    func schemaVersion() throws(NTAGError) -> Int

    /// Runs `body` while no process of any release uses the registry, and records the version in the same transaction.
    func migrate(to version: Int, _ body: () throws(NTAGError) -> Void) throws(NTAGError)

    /// Keeps the registry as the earlier release can open it. Call it in `migrate`. Nil if the store makes no copy.
    func saveCopy(ofSchema version: Int) throws(NTAGError) -> String?
    /// How many taps a job had best commit at once.
    var groupSize: Int { get }

    /// Runs `body` while no one else can change these cards, or take these locks. Its writes are durable on return, or
    /// none are made. A closed registry refuses it, unless it takes the lock `closing`.
    func transaction<Result>(
        cards: [UID], locks: [RegistryLock], _ body: () throws(NTAGError) -> Result
    ) throws(NTAGError) -> Result

    /// Runs `draft` and then `apply`, while no one else can take the lock `issues`. All writes of both are durable on
    /// return, or none are made. `draft` writes to a table only behind its `shadow`.
    ///
    /// - Parameter apply: Must call `lockCards`, after which no one else can change a card. Before that it may only add
    ///   cards that are not on record.
    func transaction(
        draft: () throws(NTAGError) -> Void,
        apply: (_ lockCards: () throws(NTAGError) -> Void) throws(NTAGError) -> Void
    ) throws(NTAGError)

    /// How to hide a table behind an empty temporary one like it. Nil if writing to the table keeps no tap waiting.
    func shadow(of table: String) throws(NTAGError) -> String?
    /// The schema that holds temporary tables.
    var temporarySchema: String { get }

    /// Runs `body`, which only reads, on the database as it is now, while others go on writing.
    ///
    /// - Parameter body: Gets the counters that are newer than their table, which is not settled meanwhile.
    func snapshot(_ body: (_ unsettled: [CounterRow]) throws(NTAGError) -> Void) throws(NTAGError)

    /// In milliseconds since 1970, by the database's clock.
    func now() throws(NTAGError) -> Int64

    /// The known cards among `uids`, which are sorted and have no repeats.
    ///
    /// - Parameter withTapKeys: If false, the store may leave them out.
    func statuses(_ uids: [UID], withTapKeys: Bool) throws(NTAGError) -> [CardStatus]
    /// Tells the store to forget what it remembers of cards, and to end this transaction with `raiseCardRevision`.
    func willChangeCards()

    /// Under every MAC key that these cards have had. The UIDs are sorted and have no repeats.
    func counters(of uids: [UID]) throws(NTAGError) -> [CounterRow]
    /// Each list is in order of id.
    func saveCounters(added: [CounterRow], changed: [CounterRow]) throws(NTAGError)
    /// Brings the table of counters up to date, for a query that reads it through `sql`.
    func flushCounters() throws(NTAGError)
}

extension RegistryStore {
    /// `transaction(cards:locks:_:)`, for work that needs only some of its locks.
    func transaction<Result>(cards: [UID] = [], _ body: () throws(NTAGError) -> Result) throws(NTAGError) -> Result {
        try transaction(cards: cards, locks: [], body)
    }

    func transaction<Result>(locks: [RegistryLock], _ body: () throws(NTAGError) -> Result) throws(NTAGError) -> Result
    {
        try transaction(cards: [], locks: locks, body)
    }

    /// What `statuses` gives, straight from the table.
    package func readStatuses(_ uids: [UID], withTapKeys: Bool) throws(NTAGError) -> [CardStatus] {
        try CardStatus.read(uids, from: withTapKeys ? CardRow.table : CardRow.tableWithoutTapKeys, in: sql)
    }

    /// It goes up with each commit that changes a card, unless that commit only enrolls cards.
    func cardRevision() throws(NTAGError) -> Int64? { try sql.number("SELECT number FROM @card_revision") }

    /// Call it just before the commit. It locks a row that all changes share, so a later wait could be a deadlock.
    package func raiseCardRevision() throws(NTAGError) {
        try sql.execute("UPDATE @card_revision SET number = number + 1")
    }

    /// Whether the registry's cards have moved to another.
    package func isClosed() throws(NTAGError) -> Bool {
        try sql.select(from: RegistryState.table).first?.isClosed == true
    }
}

/// Something other than named cards that a transaction needs to itself.
package enum RegistryLock: Equatable {
    /// For work that does not know its cards beforehand.
    case allCards
    /// The URL ids and trial keys of all issues.
    case issues
    case profiles
    case guests
    case keptAnswers
    /// Waits for every other transaction, and keeps new ones out.
    case closing
    case claim(source: [UInt8])
}
