@_exported public import NTAG424

/// The choices that programming and verifying must agree on.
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

    /// A profile with the other choices at their defaults.
    public init(template: URLTemplate?, keys: Keyring) {
        self.template = template
        self.keys = keys
    }

    /// A checker for this profile's taps. Without a registry it does not check for replays.
    public func checker(registry: Registry?) -> TapChecker {
        TapChecker(
            verifier: TapVerifier(template: template, keys: keys, cipher: cipher, tamperOffset: tamperOffset),
            registry: registry, generation: generation, enroll: enrolls)
    }

    /// A wiper for this profile's cards.
    public func wiper(registry: Registry) throws(NTAGError) -> Wiper {
        var wiper = try Wiper(keys: keys, registry: registry)
        wiper.firstGeneration = generation
        return wiper
    }

    /// A programmer for this profile's cards.
    public func programmer(registry: Registry) throws(NTAGError) -> Programmer {
        var programmer = try Programmer(template: template, keys: keys, registry: registry)
        programmer.firstGeneration = generation
        programmer.options.tamperOffset = tamperOffset
        programmer.plainMirrorCipher = cipher
        return programmer
    }
}
