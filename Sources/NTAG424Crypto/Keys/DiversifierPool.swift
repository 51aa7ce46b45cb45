internal import Synchronization

/// Lends each thread a `Diversifier` of its own. Setting one up costs several times as much as deriving a key.
package final class DiversifierPool: Sendable {
    /// Unchecked because a diversifier is either idle in the pool or lent to one caller.
    private struct Idle: @unchecked Sendable {
        let diversifier: Diversifier
    }

    private let derivation: KeyDerivation
    private let idle: Mutex<[Idle]> = Mutex([])

    init(_ derivation: KeyDerivation) {
        self.derivation = derivation
    }

    package func borrow<Result>(_ body: (Diversifier) -> Result) -> Result {
        let lent = idle.withLock { $0.popLast() } ?? Idle(diversifier: Diversifier(derivation))
        defer { idle.withLock { $0.append(lent) } }
        return body(lent.diversifier)
    }
}
