/// A row of the table `counters`.
package struct CounterRow {
    package let id: CounterID
    package var spent: SpentCounters

    package init(_ id: CounterID, _ spent: SpentCounters) {
        (self.id, self.spent) = (id, spent)
    }

    /// Reads all columns, in the table's order.
    init?(row: any SQLRow) {
        guard let uid = row.uid(0), let keyID = row.integer(1), let highest = row.count(2), let seen = row.integer(3),
            let taps = row.integer(4), let replays = row.integer(5), taps >= 0, replays >= 0
        else { return nil }
        let usage = TapUsage(taps: taps, replays: replays, lastTapAt: row.integer(6))
        self.init(
            CounterID(uid: uid, keyID: keyID),
            SpentCounters(highest: highest, seen: UInt64(bitPattern: seen), usage: usage))
    }

    /// In the table's order.
    package var values: [SQLValue] {
        [
            .init(id.uid), .integer(id.keyID), .init(spent.highest), .integer(Int64(bitPattern: spent.seen)),
            .integer(spent.usage.taps), .integer(spent.usage.replays), .init(spent.usage.lastTapAt),
        ]
    }
}

extension SQLConnection {
    /// The counters of these cards under every MAC key that they have had, straight from the table.
    package func counters(of uids: [UID]) throws(NTAGError) -> [CounterRow] {
        try rows("SELECT * FROM @counters WHERE uid = ANY($1)", anyOf: uids.map { .init($0) }, decode: CounterRow.init)
    }
}
