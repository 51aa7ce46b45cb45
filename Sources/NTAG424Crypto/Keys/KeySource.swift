/// Gives the keys that a ``Keyring`` derives.
///
/// A source that is out of reach throws. Every caller reports that as an outage, and never takes it for a card with
/// other keys.
protocol KeySource: Sendable {
    func key(_ slot: KeySlot, of uid: UID, generation: UInt32) throws(NTAGError) -> Block
}

/// Lends each thread a `Diversifier` of its own. Setting one up costs several times as much as deriving a key.
final class DiversifierPool: KeySource {
    private let derivation: KeyDerivation
    private let idle: Locked<[Diversifier]> = Locked([])

    init(_ derivation: KeyDerivation) {
        self.derivation = derivation
    }

    func key(_ slot: KeySlot, of uid: UID, generation: UInt32) -> Block {
        let lent = idle.withLock { $0.popLast() } ?? Diversifier(derivation)
        defer { idle.withLock { $0.append(lent) } }
        return lent.key(slot, uid: uid, generation: generation)
    }
}
