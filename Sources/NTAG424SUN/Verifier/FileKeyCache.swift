/// Derived MAC keys of the cards seen lately, in a table of bounded size that is wiped on release.
///
/// Only a tap whose MAC holds gets in, so forged URLs can neither grow it nor push real cards out.
final class FileKeyCache {
    private struct Slot {
        /// The UID with a marker bit, so that zero means empty.
        var card: UInt64 = 0
        var generation: UInt32 = 0
        var key: Block = Block()
    }

    private static let ways: Int = 4
    private static let mostSetBits: Int = 15

    /// The table grows with the cards, since a lookup in a large one mostly waits for memory.
    private var setBits: Int = 0
    private var slots: UnsafeMutableBufferPointer<Slot> = UnsafeMutableBufferPointer(start: nil, count: 0)
    /// Since the table last grew.
    private var insertions: Int = 0

    deinit { release() }

    func key(of uid: UID, generation: UInt32) -> Block? {
        guard !slots.isEmpty else { return nil }
        for index in set(of: uid) where slots[index].card == Self.mark(uid) && slots[index].generation == generation {
            return slots[index].key
        }
        return nil
    }

    func insert(_ key: Block, of uid: UID, generation: UInt32) {
        if insertions >= slots.count / 2 && setBits < Self.mostSetBits { grow() }
        insertions += 1
        let set = set(of: uid)
        let index: Int = set.first { slots[$0].card == 0 } ?? set.lowerBound + insertions % Self.ways
        slots[index] = Slot(card: Self.mark(uid), generation: generation, key: key)
    }

    /// The keys so far are dropped, and derived again when they are next needed.
    private func grow() {
        release()
        setBits += 1
        slots = .allocate(capacity: Self.ways << setBits)
        slots.initialize(repeating: Slot())
        insertions = 0
    }

    private func release() {
        SystemCrypto.wipe(UnsafeMutableRawBufferPointer(slots))
        slots.deallocate()
    }

    private static func mark(_ uid: UID) -> UInt64 { uid.number | 1 << 63 }

    private func set(of uid: UID) -> Range<Int> {
        let start = Int((uid.number &* 0x9E37_79B9_7F4A_7C15) >> (64 - setBits)) * Self.ways
        return start..<start + Self.ways
    }
}
