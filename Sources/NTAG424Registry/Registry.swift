internal import NTAG424IO

/// The record of cards, their generations and their spent counters.
///
/// Open one with `Registry.sqlite(at:)` from NTAG424SQLite. Any number of threads and processes may share the
/// database, each through a `Registry` of its own.
public final class Registry {
    let store: any RegistryStore
    /// Why the changes that follow are made, for the cards' history.
    public var reason: String?
    /// What opening it has done to its database.
    package var schemaChange: SchemaChange = .none

    init(store: any RegistryStore) {
        self.store = store
    }

    var sql: any SQLConnection { store.sql }

    /// How many taps a job had best commit at once.
    package var groupSize: Int { store.groupSize }

    /// Nil if the card was never programmed, imported or enrolled here.
    public func card(_ uid: UID) throws(NTAGError) -> CardRecord? { try cards([uid])[uid] }

    /// The cards on record among these, which may repeat.
    public func cards(_ uids: [UID]) throws(NTAGError) -> [UID: CardRecord] {
        try load(uids, .record).mapValues(\.record)
    }

    /// How many cards are on record, wiped ones included.
    public func cardCount() throws(NTAGError) -> Int { try sql.column("SELECT count(*) FROM @cards").reduce(0, +) }

    /// Visits the cards that the filter admits, in order of UID and up to a thousand at a time.
    public func forEachPage(of filter: CardFilter = CardFilter(), _ visit: ([CardRecord]) throws -> Void) throws {
        try forEachPage(of: filter, .record) { try visit($0.map(\.record)) }
    }

    /// Visits the cards that the filter admits, in order of UID and up to a thousand at a time.
    package func forEachPage<Failure>(
        of filter: CardFilter = CardFilter(), _ extent: CardExtent, _ visit: ([Card]) throws(Failure) -> Void
    ) throws {
        var pages = UIDPages(of: CardRow.table, in: sql)
        while let page = try pages.next() {
            let cards = try load(page, extent, where: filter.admits)
            try visit(page.compactMap { cards[$0] })
        }
    }

    package func wholeCard(_ uid: UID) throws(NTAGError) -> Card? { try load([uid], .whole)[uid] }

    /// Throws if the card is not on record.
    public func record(of uid: UID) throws(NTAGError) -> CardRecord {
        guard let record = try card(uid) else { throw .unknownCard(uid) }
        return record
    }

    /// Commits a write of no consequence, so that a full, read-only or locked registry shows before a card is touched.
    package func checkWritable() throws(NTAGError) {
        try store.transaction { () throws(NTAGError) in try sql.execute("UPDATE @write_checks SET total = total + 1") }
    }

    func state() throws(NTAGError) -> RegistryState {
        try sql.select(from: RegistryState.table).first ?? RegistryState()
    }

    /// For the events of a change. Call it in the change's transaction.
    func stamp(reader: String? = nil) throws(NTAGError) -> ChangeStamp {
        ChangeStamp(time: try store.now(), operatorName: Operator.name(), reason: reason, reader: reader)
    }
}
