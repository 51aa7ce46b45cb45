import NTAG424

@testable import NTAG424Registry

/// Stands between a registry and its store, and counts what the shared statements ask for and get.
final class CountingStore: RegistryStore, SQLConnection {
    private let store: any RegistryStore
    /// Keys looked up, plus rows fetched.
    var work = 0

    init(_ registry: Registry) { store = registry.store }

    var registry: Registry { Registry(store: self) }
    var sql: any SQLConnection { self }

    func run(_ sql: String, _ values: [FieldValue], read: (any SQLRow) -> Bool) throws(NTAGError) {
        work += 1
        try store.sql.run(sql, values) { row in
            work += 1
            return read(row)
        }
    }

    func run(_ sql: String, anyOf keys: [FieldValue], read: (any SQLRow) -> Bool) throws(NTAGError) {
        work += keys.count
        try store.sql.run(sql, anyOf: keys) { row in
            work += 1
            return read(row)
        }
    }

    func write(_ sql: String, count: Int, row: (Int) -> [FieldValue]) throws(NTAGError) {
        try store.sql.write(sql, count: count, row: row)
    }

    func execute(script: String) throws(NTAGError) { try store.sql.execute(script: script) }

    var name: String { store.name }
    var ownSchemaSteps: [String] { store.ownSchemaSteps }
    func schemaVersion() throws(NTAGError) -> Int { try store.schemaVersion() }
    func migrate(to version: Int, _ body: () throws(NTAGError) -> Void) throws(NTAGError) {
        try store.migrate(to: version, body)
    }
    func saveCopy(ofSchema version: Int) throws(NTAGError) -> String? { try store.saveCopy(ofSchema: version) }

    func transaction<Result>(cards: [UID], locks: [RegistryLock], _ body: () throws(NTAGError) -> Result)
        throws(NTAGError) -> Result
    {
        try store.transaction(cards: cards, locks: locks, body)
    }

    func transaction(
        draft: () throws(NTAGError) -> Void, apply: (() throws(NTAGError) -> Void) throws(NTAGError) -> Void
    ) throws(NTAGError) {
        try store.transaction(draft: draft, apply: apply)
    }

    func snapshot(_ body: ([CounterRow]) throws(NTAGError) -> Void) throws(NTAGError) { try store.snapshot(body) }

    func statuses(_ uids: [UID], withTapKeys: Bool) throws(NTAGError) -> [CardStatus] {
        try store.statuses(uids, withTapKeys: withTapKeys)
    }

    func saveCounters(added: [CounterRow], changed: [CounterRow]) throws(NTAGError) {
        try store.saveCounters(added: added, changed: changed)
    }

    var groupSize: Int { store.groupSize }
    var temporarySchema: String { store.temporarySchema }
    func shadow(of table: String) throws(NTAGError) -> String? { try store.shadow(of: table) }
    func now() throws(NTAGError) -> Int64 { try store.now() }
    func willChangeCards() { store.willChangeCards() }
    func counters(of uids: [UID]) throws(NTAGError) -> [CounterRow] { try store.counters(of: uids) }
    func flushCounters() throws(NTAGError) { try store.flushCounters() }
}
