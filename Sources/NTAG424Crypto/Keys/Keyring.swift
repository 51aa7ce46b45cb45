/// The keys of a deployment: a derivation, fixed keys for the PICC data and the MAC, or both.
public struct Keyring: Sendable {
    /// The name of a profile's first key set, and of any keyring that is not from a profile.
    public static let defaultKeyset: String = "default"

    /// The name of its key set.
    package var keyset: String = Keyring.defaultKeyset
    /// Computes every key that is not fixed.
    public let derivation: KeyDerivation?
    /// The slots in which cards get the two keys of a tap. Verifying does not depend on them.
    public var roles: KeyRoles = .standard
    /// The key of the PICC data, if it is not derived.
    public let fixedMetaKey: AESKey?
    /// The key of the MAC, if all cards share one that is not derived.
    public let fixedFileKey: AESKey?
    /// Seals and opens stored keys. Nil without a derivation.
    package var sealer: Sealer?
    /// Gives every key that is not fixed. Nil without a derivation.
    var source: (any KeySource)?
    /// Opens the tap keys that the registry keeps for each card. It is all that a verifier's directory has of a master key.
    package let tapKey: MasterKey?
    package let tapSealer: Sealer?

    /// Derives all keys but those given. Such a keyring can program cards as well as verify them.
    public init(_ derivation: KeyDerivation, metaKey: AESKey? = nil, fileKey: AESKey? = nil) {
        self.derivation = derivation
        sealer = Sealer(derivation.master)
        tapKey = derivation.master.tapKey
        tapSealer = tapKey.map { Sealer($0) }
        source = DiversifierPool(derivation)
        fixedMetaKey = metaKey
        fixedFileKey = fileKey
    }

    /// Two fixed keys, enough to verify. A plain mirror needs no `metaKey`.
    public init(metaKey: AESKey?, fileKey: AESKey) {
        self.init(metaKey: metaKey, fileKey: fileKey, tapKey: nil)
    }

    package init(metaKey: AESKey?, fileKey: AESKey?, tapKey: MasterKey?) {
        derivation = nil
        self.tapKey = tapKey
        tapSealer = tapKey.map { Sealer($0) }
        fixedMetaKey = metaKey
        fixedFileKey = fileKey
    }

    /// The key of the PICC data, which all cards share.
    public var metaKey: AESKey? { fixedMetaKey ?? derivation?.metaKey }

    /// All five keys of a card. Throws if there is no derivation.
    public func keys(for uid: UID, generation: UInt32) throws(NTAGError) -> CardKeys {
        try CardKeys { (slot) throws(NTAGError) in try key(in: slot, of: uid, generation: generation) }.with(roles)
    }

    /// One of a card's five keys. Throws if there is no derivation.
    package func key(in slot: KeySlot, of uid: UID, generation: UInt32) throws(NTAGError) -> AESKey {
        guard let source else {
            throw NTAGError(
                .usage, "two fixed keys do not tell all five keys of a card", hint: "give a master key as well")
        }
        let usual = roles.usualSlot(ofKeyIn: slot)
        if usual == .key1, let fixedMetaKey { return fixedMetaKey }
        if usual == .key2, let fixedFileKey { return fixedFileKey }
        return AESKey(try source.key(usual, of: uid, generation: generation))
    }

    /// Where to look for a card's generation when the registry is no help: the 256 from `first` on, and the first 256.
    package static func generations(from first: UInt32) -> [UInt32] {
        (0...255).map { first &+ $0 } + (0..<min(first, 256))
    }

    /// A card's file key, or nil if this keyring cannot derive it. A `Block` needs no allocation; the caller wipes it.
    package func fileKey(of uid: UID, generation: UInt32) throws(NTAGError) -> Block? {
        if let fixedFileKey {
            fixedFileKey.exposedBlock
        } else {
            try source?.key(.key2, of: uid, generation: generation)
        }
    }

    /// Names a card's file key in a registry. Throws if there is no derivation.
    package func keyID(of uid: UID, generation: UInt32) throws(NTAGError) -> Int64 {
        SDMCipher.keyID(of: try key(in: roles.file, of: uid, generation: generation).exposedBlock)
    }

    /// `fileKey(of:generation:)` for one thread, which then takes no lock for each key.
    package func makeFileKeyDeriver() -> (UID, UInt32) throws(NTAGError) -> Block? {
        guard let derivation, fixedFileKey == nil, source is DiversifierPool else { return fileKey }
        let diversifier = Diversifier(derivation)
        return { diversifier.key(.key2, uid: $0, generation: $1) }
    }

    /// The generation among `generations(from:)` in which a card has this key 0.
    package func generation(of uid: UID, withKey0 key: AESKey, from first: UInt32) throws(NTAGError) -> UInt32? {
        for generation in hasGenerations ? Self.generations(from: first) : [first]
        where try (source?.key(.master, of: uid, generation: generation)).map(AESKey.init) == key {
            return generation
        }
        return nil
    }

    /// The keys that verifying needs, from which neither the master key nor a card's other keys follow.
    package var forVerifying: Keyring {
        // The UID plays no part in this scheme's file key.
        let isShared = derivation?.scheme == .dnaCommunicator
        let sharedKey = isShared ? derivation?.keys(for: UID(number: 0), generation: 0)[.key2] : nil
        var keys = Keyring(metaKey: metaKey, fileKey: fixedFileKey ?? sharedKey, tapKey: tapKey)
        keys.keyset = keyset
        keys.roles = roles
        return keys
    }

    /// Whether it comes from a verifier's directory.
    public var isVerifyOnly: Bool { derivation == nil && tapKey != nil }

    /// Whether a verifier's directory can check a tap without the registry.
    public var hasSharedFileKey: Bool { forVerifying.fixedFileKey != nil }

    /// Whether deriving a card's file key takes far longer than a query.
    package var derivesSlowly: Bool { fixedFileKey == nil && derivation?.scheme == .sdmBackendLegacy }

    /// Whether a re-issued card gets other keys.
    public var hasGenerations: Bool { derivation?.scheme == .bolt }

    /// Whether anyone can read or forge the taps.
    public var usesFactoryKeys: Bool { metaKey == .factory || fixedFileKey == .factory }
}
