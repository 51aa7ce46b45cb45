/// The rows behind a ``Registry``. A store only reads and writes; every rule lives in the registry.
package protocol RegistryStore: AnyObject {
    /// Runs `body` while no one else can change these cards. Its writes are durable on return, or none are made.
    func transaction<Result>(
        locking uids: [UID], _ body: () throws(NTAGError) -> Result
    ) throws(NTAGError) -> Result

    func card(_ uid: UID) throws(NTAGError) -> CardRecord?
    /// Just what a tap needs to know of the known cards among `uids`, which is cheaper to fetch.
    func standings(_ uids: [UID]) throws(NTAGError) -> [UID: Standing]
    /// A page of cards in order of UID.
    func cards(after uid: UID?, limit: Int) throws(NTAGError) -> [CardRecord]
    func save(_ cards: [CardRecord]) throws(NTAGError)
    /// Removes a card's record and its issue of this generation. Counters stay.
    func remove(_ uid: UID, generation: UInt32) throws(NTAGError)

    func counters(_ ids: [CounterID]) throws(NTAGError) -> [CounterID: SpentCounters]
    /// A card's counters under every MAC key that it has had.
    func counters(of uid: UID) throws(NTAGError) -> [(id: CounterID, spent: SpentCounters)]
    func save(_ counters: [CounterID: SpentCounters]) throws(NTAGError)

    /// The issues of one card, or of all, in order of UID and generation.
    func issues(of uid: UID?) throws(NTAGError) -> [StoredIssue]
    func issue(from source: [UInt8]) throws(NTAGError) -> StoredIssue?
    /// Fails if the generation or the source is taken, so stored keys are never overwritten.
    func insert(_ issue: StoredIssue) throws(NTAGError)

    /// Small values that belong to no card, such as a service's sealed reply.
    func note(_ name: [UInt8]) throws(NTAGError) -> [UInt8]?
    /// Nil removes the note.
    func save(note name: [UInt8], _ value: [UInt8]?) throws(NTAGError)
}

package struct Standing {
    package let isActive: Bool
    package let generation: UInt32

    package init(isActive: Bool, generation: UInt32) {
        self.isActive = isActive
        self.generation = generation
    }
}

extension NTAGError {
    package static func schemaTooNew(_ version: some BinaryInteger, in registry: String, newest: Int) -> NTAGError {
        NTAGError(
            .registryTooNew, "\(registry) has schema \(version), and this release knows up to \(newest)",
            hint: "upgrade ntag424; the registry was not changed")
    }
}
