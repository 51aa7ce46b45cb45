@_exported public import NTAG424Postgres
@_exported public import NTAG424Profile
@_exported public import NTAG424SQLite

extension TapService {
    /// Verifies the taps of a directory that `ntag424 init` or `keysets verifier` has made, as `ntag424 serve` does.
    ///
    /// It reads files and may run a master key's command, so call it as the program starts. It throws if the profile's
    /// own registry is lost, since an empty one would accept spent URLs or refuse every card.
    ///
    /// - Parameters:
    ///   - directory: The profile, with all its key sets.
    ///   - address: A path or a `postgres://` address, for another registry than the profile's.
    ///   - options: Its limits.
    public convenience init(
        profile directory: ProfileDirectory, registry address: String? = nil, options: Options = Options()
    )
        throws(NTAGError)
    {
        let (profile, policy) = (try directory.load(), address == nil ? try LostRegistryPolicy(directory) : nil)
        try policy?.checkRegistryIsThere()
        _ = try policy?.profileForVerifying(profile, mustEnroll: true)
        let chosen = if let address { address } else { try directory.registryAddress() }
        var isNew = false
        let registry = try Registry.open(at: chosen, patience: options.patience) { isNew = true }
        if isNew { try policy?.noteCreation() }
        // It throws if the registry knows one of these sets under another master key.
        _ = try registry.warning(aboutKeysetsBeyond: profile.sets.map(\.keys))
        self.init(owning: profile.checker(registry: registry), options: options)
    }
}
