/// Derived MAC keys of the cards seen lately, in a table of bounded size that is wiped on release.
///
/// Only a tap whose MAC holds gets in, so forged URLs can neither grow it nor push real cards out. A lookup mostly waits
/// for memory, so the keys lie side by side, and the hash table has only their places.
final class FileKeyCache {
    private typealias Entry = (uid: UID, generation: UInt32, key: Block)

    private static let capacityLimit: Int = 1 << 17

    private var entries: UnsafeMutableBufferPointer<Entry> = .allocate(capacity: 0)
    /// How many keys have been offered since the table was last emptied.
    private var count: Int = 0
    /// Each slot has an entry's place plus 1, or 0 if it is free. At least half are free.
    private var slots: [UInt32] = [0]

    deinit { release() }

    func key(of uid: UID, generation: UInt32) -> Block? {
        let place = Int(slots[slot(of: uid, generation: generation)])
        return place == 0 ? nil : entries[place - 1].key
    }

    func insert(_ key: Block, of uid: UID, generation: UInt32) {
        // Emptying a full table at once would leave a larger fleet without a hit, and never emptying it would keep new cards out.
        if count == (entries.count < Self.capacityLimit ? 1 : 3) * entries.count { startAgain() }
        count += 1
        guard count <= entries.count else { return }
        entries.initializeElement(at: count - 1, to: (uid, generation, key))
        slots[slot(of: uid, generation: generation)] = UInt32(count)
    }

    /// The card's slot, or the free one that it would get.
    private func slot(of uid: UID, generation: UInt32) -> Int {
        let mask = slots.count - 1
        var slot = Int(truncatingIfNeeded: (uid.number &* 0x9E37_79B9_7F4A_7C15) >> 40) & mask
        while case let place = Int(slots[slot]) - 1, place >= 0,
            entries[place].uid != uid || entries[place].generation != generation
        {
            slot = (slot + 1) & mask
        }
        return slot
    }

    /// The keys so far are dropped, and derived again when they are next needed.
    private func startAgain() {
        let capacity = min(max(8, 8 * count), Self.capacityLimit)
        release()
        entries = .allocate(capacity: capacity)
        slots = Array(repeating: 0, count: 2 * capacity)
        count = 0
    }

    private func release() {
        SystemCrypto.wipe(UnsafeMutableRawBufferPointer(entries))
        entries.deallocate()
    }
}
