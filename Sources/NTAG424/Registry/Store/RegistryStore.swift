/// The database behind a ``Registry``. A store only reads and writes; every rule lives in the registry.
///
/// The extensions in this folder reach most tables through `sql`. What every tap needs, each store does in the way
/// that is quickest for it.
package protocol RegistryStore: AnyObject {
    var sql: any SQLConnection { get }

    /// Runs `body` while no one else can change these cards, or take these locks. Its writes are durable on return, or
    /// none are made.
    func transaction<Result>(
        cards: [UID], locks: [RegistryLock], _ body: () throws(NTAGError) -> Result
    ) throws(NTAGError) -> Result

    /// Runs `body`, which only reads, on the database as it is now, while others go on writing.
    ///
    /// - Parameter body: Gets the counters that are newer than their table, which is not settled meanwhile.
    func snapshot(_ body: (_ unsettled: [CounterID: SpentCounters]) throws(NTAGError) -> Void) throws(NTAGError)

    /// In milliseconds since 1970, by the database's clock.
    func now() throws(NTAGError) -> Int64

    /// The known cards among `uids`, which are sorted and have no repeats.
    func statuses(_ uids: [UID]) throws(NTAGError) -> [UID: CardStatus]
    func save(_ cards: [CardRow]) throws(NTAGError)
    /// The card's counters stay.
    func removeCard(_ uid: UID) throws(NTAGError)

    func counters(_ ids: [CounterID]) throws(NTAGError) -> [CounterID: SpentCounters]
    func save(_ counters: [CounterID: SpentCounters]) throws(NTAGError)
    /// Brings the table of counters up to date, for a query that reads it through `sql`.
    func settleCounters() throws(NTAGError)
}

/// Something other than named cards that a transaction needs to itself.
package enum RegistryLock {
    /// For work that does not know its cards beforehand.
    case allCards
    /// The URL ids and trial keys of all issues.
    case issues
    case profiles
    case claim(source: [UInt8])
}

extension NTAGError {
    package static func schemaTooNew(_ version: some BinaryInteger, in registry: String, newest: Int) -> NTAGError {
        NTAGError(
            .registryTooNew, "\(registry) has schema \(version), and this release knows up to \(newest)",
            hint: "upgrade ntag424; the registry was not changed")
    }
}
