/// The two keys of a tap.
package struct TapKeys {
    /// Decrypts the PICC data (SDMMetaReadKey).
    package let meta: AESKey
    /// Makes the MAC (SDMFileReadKey).
    package let file: AESKey
}

/// Gives the keys of taps, and is all that a verifier sees of keys.
///
/// A source that is out of reach throws. That is an outage, and never an `invalid` tap.
package protocol TapKeySource {
    /// The keys that all cards of the set share. The meta key has to be one, since it reveals the UID.
    func sharedKeys(in keyset: String) throws(NTAGError) -> (meta: AESKey?, file: AESKey?)

    /// Nil if the source has no key for this card. A `Block` needs no allocation; the caller wipes it.
    func fileKey(in keyset: String, uid: UID, generation: UInt32) throws(NTAGError) -> Block?

    /// Nil if the issue has no stored keys, or they are sealed under another master key.
    func storedKeys(of issue: StoredIssue) throws(NTAGError) -> TapKeys?

    /// Seals and opens the meta keys of cards without an id. Nil if the source has no access to stored keys.
    var trialKeySealer: Sealer? { get }
}

/// Gives all five keys of a card. Programming, wiping and moving cards need it; verifying never sees it.
package protocol CardKeySource: TapKeySource {
    /// The slots in which cards get the two keys of a tap.
    var roles: KeyRoles { get }

    /// Whether a re-issued card gets other keys.
    var hasGenerations: Bool { get }

    /// Seals and opens stored keys. Nil without a master key.
    var sealer: Sealer? { get }

    func keys(in keyset: String, uid: UID, generation: UInt32) throws(NTAGError) -> CardKeys

    /// The generation that has this key 0, among `Keyring.generations(from:)`.
    func generation(of uid: UID, withKey0 key: AESKey, from first: UInt32) throws(NTAGError) -> UInt32?
}

extension Keyring: CardKeySource {
    /// The name of the one key set that a keyring holds.
    package static let keyset: String = "default"

    package func sharedKeys(in keyset: String) throws(NTAGError) -> (meta: AESKey?, file: AESKey?) {
        try check(keyset)
        return (metaKey, fixedFileKey)
    }

    package func fileKey(in keyset: String, uid: UID, generation: UInt32) throws(NTAGError) -> Block? {
        try check(keyset)
        return fixedFileKey?.exposedBlock ?? diversifiers?.borrow { $0.key(.key2, uid: uid, generation: generation) }
    }

    package func storedKeys(of issue: StoredIssue) -> TapKeys? {
        issue.sealedKeys.flatMap { sealer?.open($0, uid: issue.uid, generation: issue.generation) }
            .map { TapKeys(meta: $0.metaKey, file: $0.fileKey) }
    }

    package var trialKeySealer: Sealer? { derivation.map(Sealer.forTapKeys) }

    package func keys(in keyset: String, uid: UID, generation: UInt32) throws(NTAGError) -> CardKeys {
        try check(keyset)
        return try keys(for: uid, generation: generation)
    }

    private func check(_ keyset: String) throws(NTAGError) {
        guard keyset != Self.keyset else { return }
        throw NTAGError(
            .wrongMasterKey, "this profile lacks the key set \(keyset)", hint: "use a profile that has that key set")
    }
}
