/// A profile, or keys without one, that asks to use a registry.
package struct RegistryOwner {
    /// The check value of the first key set's master key, or of its tap key in a verifier's directory. Nil where only a
    /// fixed meta key and file key are given.
    let checkValue: [UInt8]?
    /// Gives its key sets. It is called only if the registry does not know the check value, since it may run a command.
    let loadKeys: () throws(NTAGError) -> [Keyring]

    package init(checkValue: [UInt8]?, loadKeys: @escaping () throws(NTAGError) -> [Keyring]) {
        self.checkValue = checkValue
        self.loadKeys = loadKeys
    }

    package init(_ profile: Profile) {
        let keys = profile.sets.map(\.keys)
        let first = keys.firstKeyset(named: \.keyset)
        self.init(checkValue: (first?.derivation?.master ?? first?.tapKey)?.checkValue) { () throws(NTAGError) in keys }
    }
}

extension Sequence {
    /// The key set by which a registry knows a profile: `default`, or the first by name if that has been deleted.
    package func firstKeyset(named name: (Element) -> String) -> Element? {
        first { name($0) == Keyring.defaultKeyset } ?? self.min { name($0) < name($1) }
    }
}
