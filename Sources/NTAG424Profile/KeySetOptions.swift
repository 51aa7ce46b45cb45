/// All of a key set that is no secret.
package struct KeySetOptions: Sendable {
    package var name: String = Keyring.defaultKeyset
    package var template: URLTemplate?
    package var scheme: KeyScheme = .bolt
    package var suffix: [UInt8] = []
    package var roles: KeyRoles = .standard
    package var generation: UInt32 = 0
    package var cipher: CipherMode = .aes
    package var tamperOffset: Int?
    package var enrolls: Bool = false

    /// The defaults of `init`.
    package init() {}

    /// Keys without a derivation leave the scheme at its default.
    init(_ profile: Profile) {
        (name, template, roles) = (profile.keyset, profile.template, profile.keys.roles)
        (scheme, suffix) = (profile.keys.derivation?.scheme ?? scheme, profile.keys.derivation?.suffix ?? [])
        (generation, cipher) = (profile.generation, profile.cipher)
        (tamperOffset, enrolls) = (profile.tamperOffset, profile.enrolls)
    }

    /// A profile of this set alone.
    package func profile(keys: Keyring) -> Profile {
        var profile = Profile(template: template, keys: keys)
        (profile.keys.keyset, profile.keys.roles) = (name, roles)
        (profile.generation, profile.cipher) = (generation, cipher)
        (profile.tamperOffset, profile.enrolls) = (tamperOffset, enrolls)
        return profile
    }
}
