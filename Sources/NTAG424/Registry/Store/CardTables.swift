/// The tables `cards`, `card_revision`, `card_options`, `former_keys` and `key_holders`.
extension RegistryStore {
    func cards(_ uids: [UID]) throws(NTAGError) -> [CardRecord] { try fullRecords(uids).map(\.record) }

    /// With their counters and tap keys, and nothing from other tables.
    func fullRecords(_ uids: [UID]) throws(NTAGError) -> [FullRecord] {
        try settleCounters()
        let cards = try sql.rows(
            """
            SELECT uid, state, generation, key_version, mac_key_id, label, keyset, issued_at, activates_on_tap,
                sealed_tap_keys, first_counter, first_tap_at, coalesce(first_mac_key_id, mac_key_id), opened_at
            FROM @cards WHERE uid = ANY($1)
            """, anyOf: uids.map { .init($0) }, decode: FullRecord.init(row:))
        let counters = Dictionary(grouping: try sql.counters(of: cards.map(\.record.uid)), by: \.id.uid)
        return cards.map { card in
            var card = card
            for row in counters[card.record.uid] ?? [] {
                card.counters[row.id.keyID] = card.counters[row.id.keyID]?.union(row.spent) ?? row.spent
            }
            card.record.usage = card.counters.values.map(\.usage).reduce(TapUsage(), +)
            card.record.counter = card.record.keyID.flatMap { card.counters[$0]?.highest }
            return card
        }
    }

    /// The first cards of a key set that are active or revoked.
    func cardsInUse(keyset: String, limit: Int) throws(NTAGError) -> [CardRecord] {
        let uids = try sql.rows(
            "SELECT uid FROM @cards WHERE keyset = $1 AND state IN ('active', 'revoked') ORDER BY uid LIMIT $2",
            [.text(keyset), .init(limit)]
        ) { $0.uid(0) }
        return try cards(uids).sorted { $0.uid < $1.uid }
    }

    func cardCount() throws(NTAGError) -> Int {
        try sql.rows("SELECT count(*) FROM @cards", []) { $0.integer(0).map(Int.init) }.reduce(0, +)
    }

    /// A page in order of UID.
    func uids(after uid: UID?, limit: Int) throws(NTAGError) -> [UID] {
        try sql.rows(
            "SELECT uid FROM @cards WHERE uid > $1 ORDER BY uid LIMIT $2",
            [uid.map { .init($0) } ?? .integer(-1), .init(limit)]
        ) { $0.uid(0) }
    }

    /// The cards that have these labels, wiped ones included.
    func cards(labelled labels: Set<String>) throws(NTAGError) -> [String: [UID]] {
        try holders(
            of: labels, "SELECT label, uid FROM @cards WHERE substr(label, 1, 100) = ANY($1) AND label IS NOT NULL")
    }

    /// The indexes hold only the start of each label, since PostgreSQL refuses a long entry.
    func holders(of labels: Set<String>, _ query: StaticString) throws(NTAGError) -> [String: [UID]] {
        let starts = Set(labels.map { Array(String($0.unicodeScalars.prefix(100)).utf8) })
        let rows = try sql.rows(query, anyOf: starts.map { .text(String(decoding: $0, as: UTF8.self)) }) { row in
            row.text(0).flatMap { label in row.uid(1).map { (label: label, uid: $0) } }
        }
        return Dictionary(grouping: rows.filter { labels.contains($0.label) }, by: \.label)
            .mapValues { Set($0.map(\.uid)).sorted() }
    }

    /// What `statuses` gives, straight from the table.
    package func readStatuses(_ uids: [UID], withTapKeys: Bool) throws(NTAGError) -> [CardStatus] {
        try sql.rows(
            """
            SELECT uid, CAST(state = 'active' AS integer), generation, mac_key_id, keyset, label, sealed_tap_keys,
                activates_on_tap, first_counter, first_tap_at, coalesce(first_mac_key_id, mac_key_id), opened_at
            FROM @cards WHERE uid = ANY($1)
            """, anyOf: uids.map { .init($0) }
        ) { row in
            guard let uid = row.uid(0), let generation = row.count(2), let keyset = row.text(4) else { return nil }
            return CardStatus(
                uid: uid, isActive: row.integer(1) == 1, activatesOnTap: row.integer(7) == 1, generation: generation,
                keyID: row.integer(3), keyset: keyset,
                label: row.text(5), sealedTapKeys: withTapKeys ? row.blob(6) : nil, firstTap: FirstTap(row: row, at: 8),
                wasOpened: row.integer(11) != nil)
        }
    }

    /// For active cards that are not on record. It fails if one is.
    ///
    /// - Parameter firstCounters: For each card, the one counter that it has spent, if that is to be kept in its row.
    func enroll(_ cards: [TapGroup.Enrolment], firstCounters: [UInt32?], at time: Int64) throws(NTAGError) {
        guard !cards.isEmpty else { return }
        try sql.write(
            """
            INSERT INTO @cards (uid, state, generation, mac_key_id, keyset, sealed_tap_keys, first_counter, first_tap_at) \
            VALUES $rows
            """, count: cards.count
        ) { index in
            let (card, counter) = (cards[index], firstCounters[index])
            return [
                .init(card.id.uid), .text("active"), .init(card.generation), .integer(card.id.keyID),
                .text(card.keyset),
                .init(card.sealedTapKeys), .init(counter), counter == nil ? .null : .integer(time),
            ]
        }
    }

    /// A card whose seal is on record as opened keeps that time.
    func save(_ cards: [CardRow]) throws(NTAGError) {
        guard !cards.isEmpty else { return }
        willChangeCards()
        try sql.write(
            """
            INSERT INTO @cards (
                uid, state, generation, key_version, mac_key_id, label, keyset, issued_at, activates_on_tap, sealed_tap_keys,
                opened_at
            ) VALUES $rows ON CONFLICT (uid) DO UPDATE
            SET (state, generation, key_version, mac_key_id, label, keyset, issued_at, activates_on_tap) = (
                excluded.state, excluded.generation, excluded.key_version, excluded.mac_key_id, excluded.label,
                excluded.keyset, excluded.issued_at, excluded.activates_on_tap),
                sealed_tap_keys = coalesce(excluded.sealed_tap_keys, @cards.sealed_tap_keys),
                opened_at = coalesce(@cards.opened_at, excluded.opened_at),
                first_mac_key_id = CASE WHEN @cards.first_counter IS NOT NULL
                    THEN coalesce(@cards.first_mac_key_id, @cards.mac_key_id) END
            """, rows: cards
        ) { row in
            let card = row.record
            return [
                .init(card.uid), .text(card.state.rawValue), .init(card.generation), .init(card.keyVersion),
                .init(card.keyID), .init(card.label), .text(card.keyset), .init(card.issuedAt),
                .integer(card.activatesOnTap ? 1 : 0), .init(row.sealedTapKeys), .init(card.openedAt),
            ]
        }
    }

    /// For a card that did not enroll. Its counters stay.
    func removeCard(_ uid: UID) throws(NTAGError) {
        willChangeCards()
        try sql.execute("DELETE FROM @cards WHERE uid = $1", .init(uid))
    }

    /// It goes up with each commit that changes a card, unless that only enrolls cards.
    func cardRevision() throws(NTAGError) -> Int64? {
        try sql.rows("SELECT number FROM @card_revision", []) { $0.integer(0) }.first
    }

    /// Call it just before the commit. It locks a row that all changes share, so a later wait could be a deadlock.
    package func raiseCardRevision() throws(NTAGError) {
        try sql.execute("UPDATE @card_revision SET number = number + 1")
    }

    func sealedOptions(of uids: [UID]) throws(NTAGError) -> [UID: [UInt8]] {
        try blobs(of: uids, "SELECT uid, sealed_options FROM @card_options WHERE uid = ANY($1)")
    }

    /// Nil removes them.
    func save(sealedOptions: [UInt8]?, of uid: UID) throws(NTAGError) {
        try sql.execute("DELETE FROM @card_options WHERE uid = $1", .init(uid))
        guard let sealedOptions else { return }
        try sql.execute("INSERT INTO @card_options VALUES ($1, $2)", .init(uid), .blob(sealedOptions))
    }

    func sealedFormerKeys(of uids: [UID]) throws(NTAGError) -> [UID: [UInt8]] {
        try blobs(of: uids, "SELECT uid, sealed_keys FROM @former_keys WHERE uid = ANY($1)")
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

    /// A page in order of fingerprint.
    func keyHolders(after fingerprint: [UInt8]) throws(NTAGError) -> [(fingerprint: [UInt8], uid: UID)] {
        try sql.rows(
            "SELECT fingerprint, uid FROM @key_holders WHERE fingerprint > $1 ORDER BY fingerprint LIMIT 1000",
            [.blob(fingerprint)]
        ) { row in row.blob(0).flatMap { fingerprint in row.uid(1).map { (fingerprint, $0) } } }
    }

    /// Keys that have a holder keep it.
    func add(keyHolders: [(fingerprint: [UInt8], uid: UID)]) throws(NTAGError) {
        try sql.write("INSERT INTO @key_holders VALUES $rows ON CONFLICT DO NOTHING", rows: keyHolders) {
            [.blob($0.fingerprint), .init($0.uid)]
        }
    }

    func remove(keyHolder uid: UID, of fingerprint: [UInt8]) throws(NTAGError) {
        try sql.execute("DELETE FROM @key_holders WHERE fingerprint = $1 AND uid = $2", .blob(fingerprint), .init(uid))
    }

    private func blobs(of uids: [UID], _ query: StaticString) throws(NTAGError) -> [UID: [UInt8]] {
        let rows = try sql.rows(query, anyOf: uids.map { .init($0) }) { row in
            row.uid(0).flatMap { uid in row.blob(1).map { (uid, $0) } }
        }
        return Dictionary(rows) { $1 }
    }
}

extension FullRecord {
    fileprivate init?(row: any SQLRow) {
        guard let uid = row.uid(0), let state = row.text(1).flatMap(CardState.init(rawValue:)),
            let generation = row.count(2), let keyset = row.text(6)
        else { return nil }
        self.init(
            CardRecord(
                uid: uid, state: state, generation: generation, label: row.text(5),
                keyVersion: row.integer(3).flatMap(UInt8.init(exactly:)), keyID: row.integer(4), keyset: keyset))
        (record.issuedAt, record.activatesOnTap, sealedTapKeys) = (row.integer(7), row.integer(8) == 1, row.blob(9))
        record.openedAt = row.integer(13)
        if let first = FirstTap(row: row, at: 10) { counters[first.keyID] = first.spent }
    }
}

extension FirstTap {
    /// Reads `first_counter`, `first_tap_at` and the id of their key, from that column on. Nil if the card has none.
    fileprivate init?(row: any SQLRow, at column: Int32) {
        guard let counter = row.count(column), let time = row.integer(column + 1), let keyID = row.integer(column + 2)
        else { return nil }
        self.init(keyID: keyID, time: time, counter: counter)
    }
}
