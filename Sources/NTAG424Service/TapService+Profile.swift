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
    ) throws(NTAGError) {
        var deployment = Deployment(directory: directory, registry: address)
        deployment.patience = options.patience
        let profile = try deployment.limitingEnrolment(of: directory.load(), insisting: true)
        self.init(checker: try deployment.checker(for: profile), options: options)
    }
}
