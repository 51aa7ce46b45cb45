/// Gives the keys of one key set's taps, and is all that a verifier sees of keys.
///
/// A source that is out of reach throws. That is an outage, and never an `invalid` tap.
package protocol TapKeySource {
    /// The name of the key set.
    var keyset: String { get }

    /// The keys that all cards of the set share. The meta key has to be one, since it reveals the UID.
    func sharedKeys() throws(NTAGError) -> (meta: AESKey?, file: AESKey?)

    /// Nil if the source cannot derive it. A `Block` needs no allocation; the caller wipes it.
    func fileKey(of uid: UID, generation: UInt32) throws(NTAGError) -> Block?

    var fileKeyCost: KeyCost { get }

    /// Nil if the issue has no stored keys, or they are sealed under another master key.
    func storedKeys(of issue: StoredIssue) throws(NTAGError) -> TapKeys?

    /// Seals and opens the tap keys and the trial keys in the registry. Nil if the source has no access to them.
    var tapSealer: Sealer? { get }
}

/// What it takes for a source to come by a card's file key. Unless it is quick, the registry's sealed copy is used.
package enum KeyCost {
    case quick
    /// Far slower than a query.
    case slow
    /// A verifier's directory cannot derive it.
    case outOfReach
}

/// Gives all five keys of one key set's cards. Programming, wiping and moving cards need it; verifying never sees it.
package protocol CardKeySource: TapKeySource {
    /// The slots in which cards get the two keys of a tap.
    var roles: KeyRoles { get }

    /// Whether a re-issued card gets other keys.
    var hasGenerations: Bool { get }

    /// Seals and opens stored keys. Nil without a master key.
    var sealer: Sealer? { get }

    func keys(for uid: UID, generation: UInt32) throws(NTAGError) -> CardKeys

    /// The generation that has this key 0, among `Keyring.generations(from:)`.
    func generation(of uid: UID, withKey0 key: AESKey, from first: UInt32) throws(NTAGError) -> UInt32?
}

extension TapKeySource {
    /// How the registry recognises the set's master key. A verifier's directory can compute it too.
    var checkValue: [UInt8]? { tapSealer.map { Array($0.fingerprint(Array("key set".utf8)).prefix(8)) } }
}

extension Keyring: CardKeySource {
    package func sharedKeys() -> (meta: AESKey?, file: AESKey?) { (metaKey, fixedFileKey) }

    package func fileKey(of uid: UID, generation: UInt32) -> Block? {
        fixedFileKey?.exposedBlock ?? diversifiers?.borrow { $0.key(.key2, uid: uid, generation: generation) }
    }

    package var fileKeyCost: KeyCost {
        fixedFileKey != nil ? .quick : derivation.map { $0.scheme == .sdmBackendLegacy ? .slow : .quick } ?? .outOfReach
    }

    package func storedKeys(of issue: StoredIssue) -> TapKeys? {
        sealer.flatMap(issue.keys(under:)).map { TapKeys(meta: $0.metaKey, file: $0.fileKey) }
    }
}
