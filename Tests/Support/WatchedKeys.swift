import NTAG424
import Synchronization

@testable import NTAG424Crypto

/// Stands in front of a keyring's key source. It counts the file keys that are asked for, or is out of reach.
final class WatchedKeys: KeySource {
    private let source: any KeySource
    private let isDown: Bool
    private let count = Mutex(0)

    /// Takes the place of the keyring's own source.
    @discardableResult
    init(in keys: inout Keyring, isDown: Bool = false) {
        source = keys.source!
        self.isDown = isDown
        keys.source = self
    }

    var derivations: Int { count.withLock { $0 } }

    func key(_ slot: KeySlot, of uid: UID, generation: UInt32) throws(NTAGError) -> Block {
        guard !isDown else { throw NTAGError(.serviceUnreachable, "the key store is down", hint: "try again") }
        if slot == .key2 { count.withLock { $0 += 1 } }
        return try source.key(slot, of: uid, generation: generation)
    }
}
