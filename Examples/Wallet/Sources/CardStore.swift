import Foundation
import NTAG424

/// Stands in for the wallet's database, with its two columns of bytes and one number. It is in memory only because the
/// example's cards are too: a real store must have a card's key on disk before `add` returns.
actor CardStore {
    struct DamagedRow: Error {}

    private var rows: [Data: (key0: Data, lastCounter: UInt32?)] = [:]

    func cards() throws -> [Card] {
        try rows.map { uid, row in
            guard let uid = UID(bytes: uid), let key0 = AESKey(bytes: row.key0) else { throw DamagedRow() }
            return Card(uid: uid, key0: key0, lastCounter: row.lastCounter)
        }
    }

    func add(_ card: Card) { rows[card.uid.data] = (card.key0.exposedData(), card.lastCounter) }

    /// Compares and writes in one step, so that only one of two copies of a tap gets true.
    func advance(_ uid: UID, to counter: UInt32) -> Bool {
        guard let row = rows[uid.data] else { return false }
        if let last = row.lastCounter, counter <= last { return false }
        rows[uid.data] = (row.key0, counter)
        return true
    }

    func remove(_ uid: UID) { rows[uid.data] = nil }
}
