internal import NTAG424IO
@_exported public import NTAG424Postgres
@_exported public import NTAG424Profile
@_exported public import NTAG424SQLite

extension TapService {
    /// Verifies the taps of a directory that `ntag424 init` or `keysets verifier` has made, as `ntag424 serve` does.
    ///
    /// It reads files and may run a master key's command, so call it as the program starts. It creates no
    /// registry, since an empty one would accept spent URLs or refuse every card.
    ///
    /// - Parameters:
    ///   - directory: The profile, with all its key sets.
    ///   - address: A path or a `postgres://` address, for another registry than that of `$NTAG424_DB` or else the profile.
    ///   - options: Its limits.
    public convenience init(
        profile directory: ProfileDirectory, registry address: String? = nil, options: Options = Options()
    )
        throws(NTAGError)
    {
        let stored = try directory.load()
        let deployment = try Deployment(directory: directory, address: address)
        let profile = try deployment.profileForVerifying(stored) { (refusal) throws(NTAGError) in throw refusal }
        let registry = try deployment.open(for: profile, RegistryOpening(patience: options.patience))
        // It throws if the registry knows one of these sets under another master key.
        _ = try registry.warning(aboutKeysetsBeyond: profile.sets.map(\.keys))
        self.init(owning: profile.checker(registry: registry), options: options)
    }
}
