/// Derived MAC keys of the cards seen lately, in a table of fixed size that is wiped on release.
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
    private static let setBits: Int = 15

    /// Made at the second key, so that verifying one URL does not pay for it.
    private var slots: UnsafeMutableBufferPointer<Slot> = UnsafeMutableBufferPointer(start: nil, count: 0)
    private var insertions: Int = 0

    deinit {
        SystemCrypto.wipe(UnsafeMutableRawBufferPointer(slots))
        slots.deallocate()
    }

    func key(of uid: UID, generation: UInt32) -> Block? {
        guard !slots.isEmpty else { return nil }
        for index in Self.set(of: uid)
        where slots[index].card == Self.mark(uid) && slots[index].generation == generation {
            return slots[index].key
        }
        return nil
    }

    func insert(_ key: Block, of uid: UID, generation: UInt32) {
        insertions += 1
        guard insertions > 1 else { return }
        if slots.isEmpty {
            slots = .allocate(capacity: Self.ways << Self.setBits)
            slots.initialize(repeating: Slot())
        }
        let set = Self.set(of: uid)
        let index: Int = set.first { slots[$0].card == 0 } ?? set.lowerBound + insertions % Self.ways
        slots[index] = Slot(card: Self.mark(uid), generation: generation, key: key)
    }

    private static func mark(_ uid: UID) -> UInt64 { uid.number | 1 << 63 }

    private static func set(of uid: UID) -> Range<Int> {
        let start = Int((uid.number &* 0x9E37_79B9_7F4A_7C15) >> (64 - setBits)) * ways
        return start..<start + ways
    }
}
