/// Lends each thread a `Diversifier` of its own. Setting one up costs several times as much as deriving a key.
package final class DiversifierPool: Sendable {
    private let derivation: KeyDerivation
    private let idle: Locked<[Diversifier]> = Locked([])

    init(_ derivation: KeyDerivation) {
        self.derivation = derivation
    }

    package func borrow<Result>(_ body: (Diversifier) -> Result) -> Result {
        let lent = idle.withLock { $0.popLast() } ?? Diversifier(derivation)
        defer { idle.withLock { $0.append(lent) } }
        return body(lent)
    }
}
