@testable import NTAG424

/// Stands between a registry and its store, and counts what the shared statements ask for and get.
final class CountingStore: RegistryStore, SQLConnection {
    private let store: any RegistryStore
    /// Keys looked up, plus rows fetched.
    var work = 0

    init(_ registry: Registry) { store = registry.store }

    var registry: Registry { Registry(store: self) { "test" } }
    var sql: any SQLConnection { self }

    func rows<Element>(_ sql: StaticString, _ values: [SQLValue], decode: (any SQLRow) -> Element?)
        throws(NTAGError) -> [Element]
    {
        let rows = try store.sql.rows(sql, values, decode: decode)
        work += 1 + rows.count
        return rows
    }

    func rows<Element>(_ sql: StaticString, anyOf keys: [SQLValue], decode: (any SQLRow) -> Element?)
        throws(NTAGError) -> [Element]
    {
        let rows = try store.sql.rows(sql, anyOf: keys, decode: decode)
        work += keys.count + rows.count
        return rows
    }

    func insert(_ sql: StaticString, rows: [[SQLValue]]) throws(NTAGError) { try store.sql.insert(sql, rows: rows) }

    func transaction<Result>(cards: [UID], locks: [RegistryLock], _ body: () throws(NTAGError) -> Result)
        throws(NTAGError) -> Result
    {
        try store.transaction(cards: cards, locks: locks, body)
    }

    func snapshot(_ body: ([CounterID: SpentCounters]) throws(NTAGError) -> Void) throws(NTAGError) {
        try store.snapshot(body)
    }

    func now() throws(NTAGError) -> Int64 { try store.now() }
    func statuses(_ uids: [UID]) throws(NTAGError) -> [UID: CardStatus] { try store.statuses(uids) }
    func save(_ cards: [CardRow]) throws(NTAGError) { try store.save(cards) }
    func removeCard(_ uid: UID) throws(NTAGError) { try store.removeCard(uid) }
    func counters(_ ids: [CounterID]) throws(NTAGError) -> [CounterID: SpentCounters] { try store.counters(ids) }
    func save(_ counters: [CounterID: SpentCounters]) throws(NTAGError) { try store.save(counters) }
    func settleCounters() throws(NTAGError) { try store.settleCounters() }
}
