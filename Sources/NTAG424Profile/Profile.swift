@_exported public import NTAG424

/// The choices that programming and verifying must agree on.
///
/// Its properties are those of the current key set. A stored profile may have further sets, and the checker, the wiper and
/// the programmer work across all of them.
public struct Profile: Sendable {
    /// The cards' URL. Without one, a verifier knows the usual parameter names, and each card needs a URL of its own.
    public var template: URLTemplate?
    /// The master key with its scheme, and any fixed keys.
    public var keys: Keyring
    /// The key generation of a card that the registry has not met.
    public var generation: UInt32 = 0
    /// The mode of taps that mirror in plain.
    public var cipher: CipherMode = .aes
    /// Where the two tamper letters lie in the decrypted `{enc}` data.
    public var tamperOffset: Int?
    /// Whether a card that the registry has not met joins it at its first genuine tap.
    public var enrolls: Bool = false
    /// The other key sets, each as a profile of that set alone.
    private var others: [Profile] = []

    /// A profile with the other choices at their defaults.
    public init(template: URLTemplate?, keys: Keyring) {
        self.template = template
        self.keys = keys
    }

    package init(_ current: Profile, others: [Profile]) {
        self = current
        self.others = others
    }

    /// The name of the current key set.
    public var keyset: String { keys.keyset }

    /// Each key set as a profile of its own, the current one first.
    package var sets: [Profile] { [Profile(self, others: [])] + others }

    package var keysets: [KeySet] { sets.map(\.ownSet) }

    package var owner: RegistryOwner { RegistryOwner(keys: sets.map(\.keys)) }

    /// Seals under the current set and opens under any, with whatever secret a verifier has.
    package var verifierSealer: Sealer { Sealer(keys).alsoOpening(others.map { Sealer($0.keys) }) }

    private var ownSet: KeySet {
        KeySet(
            keys: keys, template: template, firstGeneration: generation, plainMirrorCipher: cipher,
            tamperOffset: tamperOffset)
    }

    /// The same profile with another of its key sets as the current one. Nothing is saved.
    public func using(keyset name: String) throws(NTAGError) -> Profile {
        guard let chosen = sets.first(where: { $0.keyset == name }) else {
            throw .unknownKeyset(name, among: sets.map(\.keyset))
        }
        return Profile(chosen, others: sets.filter { $0.keyset != name })
    }

    /// The same change to every key set.
    package func changingEachSet<Failure>(_ change: (inout Profile) throws(Failure) -> Void) throws(Failure) -> Profile
    {
        var changed = sets
        for index in changed.indices { try change(&changed[index]) }
        return Profile(changed[0], others: Array(changed.dropFirst()))
    }

    /// A checker for this profile's taps. Without a registry it does not check for replays.
    public func checker(registry: Registry?) -> TapChecker {
        let keysets = sets.map { set in
            let verifier = TapVerifier(
                template: set.template, keys: set.keys, cipher: set.cipher, tamperOffset: set.tamperOffset)
            return (verifier: verifier, generation: set.generation, enroll: set.enrolls)
        }
        return TapChecker(keysets: keysets, registry: registry)
    }

    /// A wiper for this profile's cards.
    public func wiper(registry: Registry) throws(NTAGError) -> Wiper { Wiper(try issuedKeys(registry: registry)) }

    /// A programmer for this profile's cards. New cards get the current key set.
    public func programmer(registry: Registry) throws(NTAGError) -> Programmer {
        try Programmer(issuedKeys(registry: registry))
    }

    package func issuedKeys(registry: Registry) throws(NTAGError) -> IssuedKeys {
        try IssuedKeys(ownSet, others: others.map(\.ownSet), registry: registry)
    }

    package func explain(_ url: String, registry: Registry?) throws(NTAGError) -> TapExplainer.Explanation {
        try checker(registry: registry)
            .explain(url, with: sets.map { TapExplainer(template: $0.template, keys: $0.keys, cipher: $0.cipher) })
    }
}
