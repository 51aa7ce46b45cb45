/// A profile that the registry belongs to, known by the check values of its first key set, as `profile.json` has them.
struct OwnerRecord: Equatable {
    let tapKeyCheck: [UInt8]
    /// Nil while only a verifier's directory has used the registry.
    let masterKeyCheck: [UInt8]?
}

/// A profile, or keys without one, that asks to use a registry.
package struct RegistryOwner {
    /// That of the master key of its first key set, or of a verifier's tap key. Nil for two fixed keys.
    let checkValue: [UInt8]?
    /// Gives its key sets. It is called only if the registry does not know the check value, since it may run a command.
    let loadKeys: () throws(NTAGError) -> [Keyring]

    /// Whether its keys can be read.
    package var hasKeys: Bool { (try? loadKeys()) != nil }

    package init(checkValue: [UInt8]?, loadKeys: @escaping () throws(NTAGError) -> [Keyring]) {
        self.checkValue = checkValue
        self.loadKeys = loadKeys
    }

    package init(keys: [Keyring]) {
        let first = keys.firstKeyset
        self.init(checkValue: (first?.derivation?.master ?? first?.tapKey)?.checkValue) { () throws(NTAGError) in keys }
    }
}

extension [Keyring] {
    /// The set `default`; or, in a profile from which that has been deleted, the first by name.
    var firstKeyset: Keyring? { first { $0.keyset == Keyring.defaultKeyset } ?? self.min { $0.keyset < $1.keyset } }
}
