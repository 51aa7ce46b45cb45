/// The tables `cards`, `counters`, `events`, `card_options`, `former_keys` and `key_holders`.
extension RegistryStore {
    func cards(_ uids: [UID]) throws(NTAGError) -> [CardRecord] {
        try settleCounters()
        return try sql.rows(
            """
            SELECT uid, state, generation, key_version, mac_key_id, label, keyset, highest
            FROM @cards LEFT JOIN @counters USING (uid, mac_key_id) WHERE uid = ANY($1)
            """, anyOf: uids.map { .init($0) }, decode: CardRecord.init(row:))
    }

    /// The first cards of a key set that are active or revoked.
    func cardsInUse(keyset: String, limit: Int) throws(NTAGError) -> [CardRecord] {
        let uids = try sql.rows(
            "SELECT uid FROM @cards WHERE keyset = $1 AND state IN ('active', 'revoked') ORDER BY uid LIMIT $2",
            [.text(keyset), .init(limit)]
        ) { $0.uid(0) }
        return try cards(uids).sorted { $0.uid < $1.uid }
    }

    /// A page of cards in order of UID.
    func cards(after uid: UID?, limit: Int) throws(NTAGError) -> [CardRecord] {
        try settleCounters()
        return try sql.rows(
            """
            SELECT uid, state, generation, key_version, mac_key_id, label, keyset, highest
            FROM @cards LEFT JOIN @counters USING (uid, mac_key_id) WHERE uid > $1 ORDER BY uid LIMIT $2
            """, [uid.map { .init($0) } ?? .integer(-1), .init(limit)], decode: CardRecord.init(row:))
    }

    /// What `statuses` gives, straight from the table.
    package func readStatuses(_ uids: [UID]) throws(NTAGError) -> [(UID, CardStatus)] {
        try sql.rows(
            """
            SELECT uid, CAST(state = 'active' AS integer), generation, mac_key_id, keyset, label, sealed_tap_keys
            FROM @cards WHERE uid = ANY($1)
            """, anyOf: uids.map { .init($0) }
        ) { row in
            guard let uid = row.uid(0), let generation = row.count(2), let keyset = row.text(4) else { return nil }
            let status = CardStatus(
                uid: uid, isActive: row.integer(1) == 1, generation: generation, keyID: row.integer(3), keyset: keyset,
                label: row.text(5), sealedTapKeys: row.blob(6))
            return (uid, status)
        }
    }

    /// The counters of these cards under every MAC key that they have had, straight from the table.
    package func readCounters(of uids: [UID]) throws(NTAGError) -> [(id: CounterID, spent: SpentCounters)] {
        try sql.rows(
            "SELECT highest, seen, uid, mac_key_id FROM @counters WHERE uid = ANY($1)", anyOf: uids.map { .init($0) }
        ) { row in
            guard let spent = SpentCounters(row: row), let uid = row.uid(2), let keyID = row.integer(3) else {
                return nil
            }
            return (CounterID(uid: uid, keyID: keyID), spent)
        }
    }

    func append(_ kind: CardEvent.Kind, for cards: [CardRecord], by operatorName: String) throws(NTAGError) {
        try sql.insert(
            "INSERT INTO @events (event, uid, generation, label, operator) VALUES $rows",
            rows: cards.map {
                [.text(kind.rawValue), .init($0.uid), .init($0.generation), .init($0.label), .text(operatorName)]
            })
    }

    func events(of uid: UID) throws(NTAGError) -> [CardEvent] {
        try sql.rows(
            "SELECT event, generation, label, operator, time FROM @events WHERE uid = $1 ORDER BY id", [.init(uid)]
        ) { row in
            guard let kind = row.text(0).flatMap(CardEvent.Kind.init(rawValue:)), let generation = row.count(1),
                let operatorName = row.text(3), let time = row.integer(4)
            else { return nil }
            return CardEvent(
                kind: kind, uid: uid, generation: generation, label: row.text(2), operatorName: operatorName, time: time
            )
        }
    }

    func sealedOptions(of uid: UID) throws(NTAGError) -> [UInt8]? {
        try sql.rows("SELECT sealed_options FROM @card_options WHERE uid = $1", [.init(uid)]) { $0.blob(0) }.first
    }

    /// Nil removes them.
    func save(sealedOptions: [UInt8]?, of uid: UID) throws(NTAGError) {
        try sql.execute("DELETE FROM @card_options WHERE uid = $1", .init(uid))
        guard let sealedOptions else { return }
        try sql.execute("INSERT INTO @card_options VALUES ($1, $2)", .init(uid), .blob(sealedOptions))
    }

    func sealedFormerKeys(of uid: UID) throws(NTAGError) -> [UInt8]? {
        try sql.rows("SELECT sealed_keys FROM @former_keys WHERE uid = $1", [.init(uid)]) { $0.blob(0) }.first
    }

    func cardsWithFormerKeys() throws(NTAGError) -> [UID] {
        try sql.rows("SELECT uid FROM @former_keys ORDER BY uid", []) { $0.uid(0) }
    }

    /// Nil removes them.
    func save(sealedFormerKeys: [UInt8]?, of uid: UID) throws(NTAGError) {
        try sql.execute("DELETE FROM @former_keys WHERE uid = $1", .init(uid))
        guard let sealedFormerKeys else { return }
        try sql.execute("INSERT INTO @former_keys VALUES ($1, $2)", .init(uid), .blob(sealedFormerKeys))
    }

    func keyHolder(_ fingerprint: [UInt8]) throws(NTAGError) -> UID? {
        try sql.rows("SELECT uid FROM @key_holders WHERE fingerprint = $1", [.blob(fingerprint)]) { $0.uid(0) }.first
    }

    /// Keys that have a holder keep it.
    func add(keyHolders: [(fingerprint: [UInt8], uid: UID)]) throws(NTAGError) {
        try sql.insert(
            "INSERT INTO @key_holders VALUES $rows ON CONFLICT DO NOTHING",
            rows: keyHolders.map { [.blob($0.fingerprint), .init($0.uid)] })
    }

    func remove(keyHolder uid: UID, of fingerprint: [UInt8]) throws(NTAGError) {
        try sql.execute("DELETE FROM @key_holders WHERE fingerprint = $1 AND uid = $2", .blob(fingerprint), .init(uid))
    }
}

extension CardRecord {
    fileprivate init?(row: any SQLRow) {
        guard let uid = row.uid(0), let state = row.text(1).flatMap(CardState.init(rawValue:)),
            let generation = row.count(2), let keyset = row.text(6)
        else { return nil }
        self.init(
            uid: uid, state: state, generation: generation, counter: row.count(7), label: row.text(5),
            keyVersion: row.integer(3).flatMap(UInt8.init(exactly:)), keyID: row.integer(4), keyset: keyset)
    }
}

extension SpentCounters {
    /// Reads the first two columns, `highest` and `seen`.
    package init?(row: any SQLRow) {
        guard let highest = row.count(0), let seen = row.integer(1) else { return nil }
        self.init(highest: highest, seen: UInt64(bitPattern: seen))
    }
}
