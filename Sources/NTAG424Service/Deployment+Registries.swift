internal import NTAG424IO

/// Gives a profile a registry: its first, an empty one, or one that takes over all that the present one holds.
extension Deployment {
    /// Saves a new profile, and makes its registry unless that exists. It never overwrites a profile or a key.
    ///
    /// - Parameters:
    ///   - profile: It must have a master key.
    ///   - masterKeyCommand: Prints the master key, and is saved in its place.
    public func initialize(_ profile: Profile, masterKeyCommand: String? = nil) throws(NTAGError) {
        let directory = try requireDirectory()
        let isShared = { Files.status(of: directory.path).map { $0.st_mode & 0o077 != 0 } == true }
        let wasShared = isShared()
        let hadKeyFile = Files.exists(directory.masterKeyPath())
        // The registry comes first, so that a slip in its name leaves no profile behind. It gets its owner only once the
        // master key is saved.
        try directory.prepare(for: profile)
        let owner = RegistryOwner(profile)
        let registry = try connect(to: namedAddress ?? directory.registryPath, RegistryOpening(creatingFor: owner))
        try registry.admit(owner, records: false)
        // A master key that was here without its registry may have issued cards.
        if hadKeyFile && registry.schemaChange == .created { try registry.recordLoss() }
        try directory.create(profile, masterKeyCommand: masterKeyCommand, registry: addressToSave())
        try open(for: profile).adopt(profile).forEach(notices.warn)
        guard wasShared else { return }
        notices.warn(
            isShared()
                ? "other users share \(directory.path); a directory of your own is safer"
                : "\(directory.path) is now closed to other users")
    }

    /// Makes an empty registry, and refuses an address that has one.
    ///
    /// - Parameter confirm: Asked if the profile has lost the registry that it had.
    public func createRegistry(confirm: Consent) throws(NTAGError) -> Registry {
        let address = try address()
        let exists = NTAGError(
            .usage, "the registry \(Self.name(of: address)) exists already",
            hint: "it was not changed; use it as it is, or give another address")
        if try hasRegistry(at: address) { throw exists }
        var replacesLostOne = false
        // A verifier's directory begins without a registry.
        if let directory = ownDirectory, case let own = try directory.registryAddress(),
            !directory.isVerifyOnly || own != directory.registryPath
        {
            // A registry that is damaged or out of reach may be lost too.
            replacesLostOne = (try? hasRegistry(at: own)) != true
        }
        if replacesLostOne {
            try confirm(
                "the profile has had a registry, which `ntag424 backup restore` brings back. An empty one knows none "
                    + "of its cards, so revoked cards and spent URLs would pass if they enroll or are programmed again")
        }
        let registry = try connect(to: address, RegistryOpening(creates: true, migration: .none))
        guard registry.schemaChange == .created else { throw exists }
        if replacesLostOne { try registry.recordLoss() }
        return registry
    }

    /// Merges the profile's own registry into the named one, closes it to every process, and saves the new address.
    ///
    /// - Parameters:
    ///   - allowsConflicts: Whether the named registry keeps its record of a card that the two have issued apart.
    ///   - confirm: Asked if there is no open registry to merge.
    public func moveToNamedRegistry(allowsConflicts: Bool = false, confirm: Consent) throws(NTAGError) -> Registry {
        let directory = try requireDirectory()
        try directory.checkHasProfile()
        guard let saved = addressToSave() else {
            throw NTAGError(.usage, "no registry is named", hint: "give the address of the one to move to")
        }
        let opening = RegistryOpening(admitsClosed: true)
        let target = try open(for: nil, opening)
        try directory.save(saved) { (presentAddress) throws(NTAGError) in
            let source: Registry
            do throws(NTAGError) {
                source = try Deployment(directory: directory, registry: presentAddress).open(for: nil, opening)
            } catch {
                guard error.registryFlaw != .outdated else { throw error }
                guard try !target.isClosed() else { throw .registryClosed }
                // A verifier's directory begins without a registry.
                if directory.isVerifyOnly && !presentAddress.isPostgresAddress && !Files.exists(presentAddress) {
                    return
                }
                try confirm(
                    "\(error.message), so nothing of it can be merged, and taps that it has spent may pass again")
                return try target.recordLoss()
            }
            try source.move(to: target, allowsConflicts: allowsConflicts) { () throws(NTAGError) in
                try confirm(
                    "this registry was closed by a move, and taps that the other has spent since then would pass again")
            }
        }
        return target
    }

    /// What a profile that is written now keeps of the named registry's address. It warns if that is not all of it.
    func addressToSave() -> SavedRegistry? {
        let saved = namedAddress.map(SavedRegistry.init)
        if let warning = saved?.warning { notices.warn(warning) }
        return saved
    }

    /// A registry that is damaged, closed or out of reach is an error.
    private func hasRegistry(at address: String) throws(NTAGError) -> Bool {
        do {
            _ = try connect(to: address, RegistryOpening(migration: .none))
            return true
        } catch {
            guard [.missing, .outdated].contains(error.registryFlaw) else { throw error }
            return error.registryFlaw == .outdated
        }
    }
}
