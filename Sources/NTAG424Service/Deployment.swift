internal import NTAG424IO

/// A profile and the registry that belongs to it. The command and `TapService` open every registry through it.
package struct Deployment: Sendable {
    /// Nil where keys are given without a profile, or a registry is named and there is none.
    package let directory: ProfileDirectory?
    package let address: String
    /// Whether the caller or `$NTAG424_DB` has named the registry, and not the profile.
    package let isNamed: Bool

    /// - Parameter address: Takes the place of `$NTAG424_DB`, which takes the place of the profile's own registry.
    package init(directory: ProfileDirectory?, address: String?) throws(NTAGError) {
        self.directory = directory
        let named = address ?? environmentValue("NTAG424_DB")
        isNamed = named != nil
        if let named {
            try Registry.check(address: named)
            self.address = named
        } else if let directory {
            try directory.checkHasProfile()
            self.address = try directory.registryAddress()
        } else {
            throw NTAGError(.usage, "no registry is named", hint: "give a profile, or the registry's address")
        }
    }

    /// The registry as output names it. A PostgreSQL address may hold a password.
    package var name: String { address.isPostgresAddress ? "PostgreSQL" : address }

    /// Opens the registry, and refuses one that belongs to another profile. A migration of such a one is taken back.
    ///
    /// - Parameters:
    ///   - profile: The keys that the caller has read already.
    ///   - opening: One that migrates nothing records no owner either.
    package func open(for profile: Profile?, _ opening: RegistryOpening) throws(NTAGError) -> Registry {
        if let directory, directory.isVerifyOnly, address == directory.registryPath, !Files.exists(address) {
            throw NTAGError(
                .registryUnavailable, "\(directory.path) holds a verifier's profile, which has no registry of its own",
                hint:
                    "\(command: "save the address of the shared registry with `ntag424 registry use --db ADDRESS`", library: "give the address of the shared registry")"
            )
        }
        guard let owner = try owner(with: profile) else { return try Registry.open(at: address, opening) }
        var opening = opening
        opening.checkMigrated = { (registry) throws(NTAGError) in try admit(owner, to: registry, records: false) }
        let registry = try Registry.open(at: address, opening)
        try admit(owner, to: registry, records: opening.migration != .none && !opening.admitsClosed)
        return registry
    }

    /// The profile, with enrolling off if its own registry is marked as replacing a lost one.
    ///
    /// - Parameter onRefusal: Hears why enrolling is off. If it throws, so does this.
    package func profileForVerifying<Failure>(_ profile: Profile, onRefusal: (NTAGError) throws(Failure) -> Void)
        throws(Failure) -> Profile
    {
        guard !isNamed, profile.sets.contains(where: \.enrolls), let refusal = directory?.refusalToEnroll else {
            return profile
        }
        try onRefusal(refusal)
        return profile.changingEachSet { $0.enrolls = false }
    }

    private func owner(with profile: Profile?) throws(NTAGError) -> RegistryOwner? {
        if let profile { return profile.owner }
        return try directory?.owner()
    }

    private func admit(_ owner: RegistryOwner, to registry: Registry, records: Bool) throws(NTAGError) {
        do {
            if records { try registry.admit(owner) } else { try registry.check(isOpenTo: owner) }
        } catch {
            // A command that needs no key goes on working with the profile's own registry of version 0.1, where the
            // master key is kept elsewhere and so cannot show whose that registry is.
            guard !isNamed, !owner.hasKeys, try !registry.hasOwner() else { throw error }
        }
    }
}
