@_exported public import NTAG424

extension Registry {
    /// Opens the registry in a PostgreSQL database, which several machines can share. It needs the trait Postgres.
    ///
    /// - Parameters:
    ///   - address: A `postgres://` URL, as libpq reads it.
    ///   - patience: How long to wait for another process's lock. A server that is silent for a second longer is given up.
    ///   - onCreation: Called if the tables are new. An empty registry knows no spent counter, so tell the operator.
    public static func postgres(at address: String, patience: Duration = .seconds(60), onCreation: () -> Void = {})
        throws(NTAGError) -> Registry
    {
        #if Postgres
        let connection = try PostgresConnection(address: address, patience: patience)
        if try PostgresSchema.prepare(connection) { onCreation() }
        return Registry(store: PostgresStore(connection: connection))
        #else
        throw .missingTrait("Postgres", for: "PostgreSQL")
        #endif
    }
}

#if Postgres
/// Each call is one round trip, with its rows passed as arrays.
private final class PostgresStore: RegistryStore {
    /// Cards share this many locks, so that a large group does not overflow the server's lock table.
    private static let lockCount: UInt64 = 61
    private static let selectCards: String = """
        SELECT uid, state, generation, key_version, key_id, label, highest
        FROM ntag424_cards LEFT JOIN ntag424_counters USING (uid, key_id)
        """
    private static let selectIssues: String =
        "SELECT uid, generation, encode(sealed_keys, 'hex'), template, encode(source, 'hex') FROM ntag424_issues"

    private let connection: PostgresConnection

    init(connection: PostgresConnection) {
        self.connection = connection
    }

    func transaction<Result>(locking uids: [UID], _ body: () throws(NTAGError) -> Result) throws(NTAGError) -> Result {
        try connection.transaction(locks: Array(Set(uids.lazy.map { Int($0.number % Self.lockCount) })), body)
    }

    func card(_ uid: UID) throws(NTAGError) -> CardRecord? {
        try connection.query("\(Self.selectCards) WHERE uid = $1", String(uid.number), decode: CardRecord.init(row:))
            .first
    }

    func standings(_ uids: [UID]) throws(NTAGError) -> [UID: Standing] {
        let rows: [(UID, Standing)] = try connection.query(
            "SELECT uid, state, generation FROM ntag424_cards WHERE uid = ANY($1::bigint[])", array(uids.map(\.number))
        ) { row in
            guard let uid: UInt64 = row.number(0), let generation: UInt32 = row.number(2) else { return nil }
            return (
                UID(number: uid), Standing(isActive: row.text(1) == CardState.active.rawValue, generation: generation)
            )
        }
        return Dictionary(rows) { $1 }
    }

    func cards(after uid: UID?, limit: Int) throws(NTAGError) -> [CardRecord] {
        try connection.query(
            "\(Self.selectCards) WHERE uid > $1 ORDER BY uid LIMIT $2", uid.map { String($0.number) } ?? "-1",
            String(limit),
            decode: CardRecord.init(row:))
    }

    func save(_ cards: [CardRecord]) throws(NTAGError) {
        guard !cards.isEmpty else { return }
        try connection.execute(
            """
            INSERT INTO ntag424_cards
            SELECT uid, state, generation, key_version, key_id, convert_from(decode(substr(label, 2), 'hex'), 'UTF8')
            FROM unnest($1::bigint[], $2::text[], $3::bigint[], $4::smallint[], $5::bigint[], $6::text[])
                AS rows (uid, state, generation, key_version, key_id, label)
            ON CONFLICT (uid) DO UPDATE SET (state, generation, key_version, key_id, label) =
                (excluded.state, excluded.generation, excluded.key_version, excluded.key_id, excluded.label)
            """, array(cards.map(\.uid.number)), array(cards.map(\.state.rawValue)), array(cards.map(\.generation)),
            array(cards.map(\.keyVersion)), array(cards.map(\.keyID)),
            // Hex needs no quoting inside an array. PostgreSQL's text cannot hold a NUL.
            array(cards.map { $0.label.map { "x" + $0.utf8.filter { $0 != 0 }.hex } }))
    }

    func remove(_ uid: UID, generation: UInt32) throws(NTAGError) {
        try connection.execute("DELETE FROM ntag424_cards WHERE uid = $1", String(uid.number))
        try connection.execute(
            "DELETE FROM ntag424_issues WHERE uid = $1 AND generation = $2", String(uid.number), String(generation))
    }

    func counters(_ ids: [CounterID]) throws(NTAGError) -> [CounterID: SpentCounters] {
        let wanted = Set(ids)
        return Dictionary(try counters(ofAny: ids.map(\.uid)).filter { wanted.contains($0.id) }) { $1 }
    }

    func counters(of uid: UID) throws(NTAGError) -> [(id: CounterID, spent: SpentCounters)] {
        try counters(ofAny: [uid]).sorted { $0.id < $1.id }
    }

    func save(_ counters: [CounterID: SpentCounters]) throws(NTAGError) {
        guard !counters.isEmpty else { return }
        let rows: [(key: CounterID, value: SpentCounters)] = counters.sorted { $0.key < $1.key }
        try connection.execute(
            """
            INSERT INTO ntag424_counters SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::integer[], $4::bigint[])
            ON CONFLICT (uid, key_id) DO UPDATE SET (highest, seen) = (excluded.highest, excluded.seen)
            """, array(rows.map(\.key.uid.number)), array(rows.map(\.key.keyID)), array(rows.map(\.value.highest)),
            array(rows.map { Int64(bitPattern: $0.value.seen) }))
    }

    func issues(of uid: UID?) throws(NTAGError) -> [StoredIssue] {
        try connection.query(
            "\(Self.selectIssues) WHERE uid BETWEEN $1 AND $2 ORDER BY uid, generation", String(uid?.number ?? 0),
            String(uid?.number ?? 1 << 56), decode: StoredIssue.init(row:))
    }

    func issue(from source: [UInt8]) throws(NTAGError) -> StoredIssue? {
        try connection.query(
            "\(Self.selectIssues) WHERE source = decode($1, 'hex')", source.hex, decode: StoredIssue.init(row:)
        ).first
    }

    func insert(_ issue: StoredIssue) throws(NTAGError) {
        try connection.execute(
            "INSERT INTO ntag424_issues VALUES ($1, $2, decode($3, 'hex'), $4, decode($5, 'hex'))",
            String(issue.uid.number),
            String(issue.generation), issue.sealedKeys?.hex, issue.template, issue.source?.hex)
    }

    func note(_ name: [UInt8]) throws(NTAGError) -> [UInt8]? {
        try connection.query("SELECT encode(value, 'hex') FROM ntag424_notes WHERE name = decode($1, 'hex')", name.hex)
        { $0.bytes(0) }.first
    }

    func save(note name: [UInt8], _ value: [UInt8]?) throws(NTAGError) {
        guard let value else {
            return try connection.execute("DELETE FROM ntag424_notes WHERE name = decode($1, 'hex')", name.hex)
        }
        try connection.execute(
            """
            INSERT INTO ntag424_notes VALUES (decode($1, 'hex'), decode($2, 'hex'))
            ON CONFLICT (name) DO UPDATE SET value = excluded.value
            """, name.hex, value.hex)
    }

    private func counters(ofAny uids: [UID]) throws(NTAGError) -> [(id: CounterID, spent: SpentCounters)] {
        try connection.query(
            "SELECT uid, key_id, highest, seen FROM ntag424_counters WHERE uid = ANY($1::bigint[])",
            array(uids.map(\.number))
        ) { row in
            guard let uid: UInt64 = row.number(0), let keyID: Int64 = row.number(1),
                let highest: UInt32 = row.number(2),
                let seen: Int64 = row.number(3)
            else { return nil }
            return (
                CounterID(uid: UID(number: uid), keyID: keyID),
                SpentCounters(highest: highest, seen: UInt64(bitPattern: seen))
            )
        }
    }

    /// For numbers and words, which need no quoting.
    private func array(_ values: [(some CustomStringConvertible)?]) -> String {
        "{\(values.map { $0?.description ?? "NULL" }.joined(separator: ","))}"
    }
}

extension CardRecord {
    fileprivate init?(row: PostgresConnection.Row) {
        guard let uid: UInt64 = row.number(0), let state: CardState = row.text(1).flatMap(CardState.init(rawValue:)),
            let generation: UInt32 = row.number(2)
        else { return nil }
        self.init(
            uid: UID(number: uid), state: state, generation: generation, counter: row.number(6), label: row.text(5),
            keyVersion: row.number(3), keyID: row.number(4))
    }
}

extension StoredIssue {
    fileprivate init?(row: PostgresConnection.Row) {
        guard let uid: UInt64 = row.number(0), let generation: UInt32 = row.number(1) else { return nil }
        self.init(
            uid: UID(number: uid), generation: generation, sealedKeys: row.bytes(2), template: row.text(3),
            source: row.bytes(4))
    }
}
#endif
