/// What the profile and the registry together know of one key set.
public struct KeySetSummary: Sendable {
    /// Where a key set stands.
    public enum State: String, Sendable {
        /// New cards get it.
        case current
        /// Its cards' taps are accepted.
        case accepted
        /// The taps of the cards that it derives are refused.
        case retired
    }

    /// Its name.
    public let name: String
    /// Where it stands.
    public let state: State
    /// Its entry in the profile; nil if only the registry knows the set.
    public let saved: SavedKeySet?
    /// How many cards hold its keys.
    public let cardCount: Int
}

/// Adds, switches and retires key sets, in the profile and in the registry together.
extension Deployment {
    /// The key sets of the profile, if there is one, and then those that only the registry knows. This needs no keys.
    public func keysets(in registry: Registry) throws(NTAGError) -> [KeySetSummary] {
        let own = try ownDirectory?.savedKeysets()
        let retired = try registry.retiredKeysets()
        let counts = try registry.cardCounts()
        let ownNames = own?.all.map(\.options.name) ?? [Keyring.defaultKeyset]
        let otherNames = try Set(registry.keysetNames() + counts.keys).subtracting(ownNames).sorted()
        return (ownNames + otherNames).map { name in
            KeySetSummary(
                name: name,
                state: retired.contains(name) ? .retired : name == own?.current.options.name ? .current : .accepted,
                saved: own?.all.first { $0.options.name == name }, cardCount: counts[name] ?? 0)
        }
    }

    /// Throws if neither the profile nor the registry knows the name.
    public func keyset(_ name: String, in registry: Registry) throws(NTAGError) -> KeySetSummary {
        let all = try keysets(in: registry)
        guard let set = all.first(where: { $0.name == name }) else {
            throw .unknownKeyset(name, among: all.map(\.name))
        }
        return set
    }

    /// Where those of these cards that have never tapped would enroll, so that `Registry.revoke` can bar them beforehand.
    ///
    /// - Parameters:
    ///   - name: Their key set; else the current one, or the first that enrolls.
    ///   - generation: Their generation; else that key set's first.
    ///   - assumesEnrolling: Whether a key set counts although the profile has not saved that it enrolls.
    /// - Returns: Nil if the registry knows them all, or none would enroll.
    public func enrolment(
        ofUnmetAmong uids: [UID], in registry: Registry, keyset name: String? = nil, generation: UInt32? = nil,
        assumesEnrolling: Bool = false
    ) throws(NTAGError) -> (keyset: String, generation: UInt32)? {
        let sets = if let name { [try keyset(name, in: registry)] } else { try keysets(in: registry) }
        let enrolling = sets.filter { assumesEnrolling || $0.saved?.options.enrolls == true }
        guard let set = enrolling.first(where: { $0.state == .current }) ?? enrolling.first else { return nil }
        let unmet = try Set(uids).subtracting(registry.cards(uids).keys)
        guard let example = unmet.min() else { return nil }
        notices.note("\(unmet.count) of these cards, such as \(example), have never tapped; check their UIDs.")
        if enrolling.count > 1 {
            notices.warn("they are taken to be of the key set \(set.name), which matters if one is restored")
        }
        return (set.name, generation ?? set.saved?.options.generation ?? 0)
    }

    /// Adds a key set to the profile. Run again after an interruption, it finds that set's key files.
    ///
    /// - Parameters:
    ///   - set: It must have a master key, and a name that the profile lacks.
    ///   - masterKeyCommand: Prints the master key, and is saved in its place.
    public func add(_ set: KeySet, masterKeyCommand: String? = nil) throws(NTAGError) {
        let registry = try open()
        // Asked before a key is saved, since a key file that the registry refuses would stand in the right one's way.
        try registry.keysets(beyond: Profile(set))
        try registry.checkCardsFit(set.keys)
        let warnings = try requireDirectory().add(set, masterKeyCommand: masterKeyCommand) { () throws(NTAGError) in
            try registry.adopt(Profile(set))
        }
        warnings.forEach(notices.warn)
    }

    /// Makes the profile's current set the saved one, ends its retirement, and seals all stored keys under it.
    ///
    /// - Parameter profile: The directory's, after `using(keyset:)`.
    public func makeCurrent(_ profile: Profile) throws(NTAGError) -> KeySetSummary {
        let registry = try open(for: profile)
        let moved = try registry.resealStoredKeys(under: registry.workbench(for: profile).profile)
        // The profile changes last, so that a run that was cut short does not look done.
        try requireDirectory().makeCurrent(keyset: profile.keyset) { () throws(NTAGError) in
            try registry.setRetired(false, keyset: profile.keyset)
        }
        if moved > 0 {
            notices.note(
                "Cards with stored keys that are now sealed under \(profile.keyset), and need it at every verifier: \(moved)"
            )
        }
        return try keyset(profile.keyset, in: registry)
    }

    /// Refuses a key set's taps on every machine. The current set cannot be retired.
    ///
    /// - Parameters:
    ///   - name: The key set.
    ///   - confirm: Asked if another profile on the registry would lose its set of that name too.
    public func retire(keyset name: String, confirm: Consent) throws(NTAGError) -> KeySetSummary {
        let registry = try open()
        guard directory?.isVerifyOnly != true else { throw .verifyOnly }
        _ = try keyset(name, in: registry)
        func retire() throws(NTAGError) { try registry.setRetired(true, keyset: name) }
        if let directory = ownDirectory {
            if name == Keyring.defaultKeyset, try registry.hasOwner(besides: directory.masterKeyChecks()) {
                try confirm("another profile shares this registry, and its set `default` would be retired too")
            }
            try directory.whileNotCurrent(keyset: name, retire)
        } else {
            try retire()
        }
        return try keyset(name, in: registry)
    }

    /// Writes a profile that may verify and nothing else, and gives the registry the tap keys that it will need.
    ///
    /// - Parameters:
    ///   - profile: This deployment's.
    ///   - target: An empty directory, or one with a verifier's profile, which is replaced.
    /// - Returns: A warning for each way in which the verifier will do less or more than verify as the profile does; and
    ///   whether it names the registry, which it cannot do for a file on this machine.
    public func saveVerifier(of profile: Profile, to target: ProfileDirectory) throws(NTAGError) -> (
        warnings: [String], namesRegistry: Bool
    ) {
        let profile = try limitingEnrolment(of: profile)
        try target.checkMayHoldVerifier(of: profile)
        let registry = try open(for: profile)
        let address = try address()
        let (foreign, exposed) = try registry.completeTapKeys(under: registry.register(profile))
        try target.saveVerifier(of: profile, registry: address.isPostgresAddress ? SavedRegistry(address) : nil)

        var warnings = profile.sets.filter { $0.enrolls && !$0.keys.hasSharedFileKey }.map {
            "enrolling cannot work there for the key set \($0.name), since a verifier cannot derive a new card's key; "
                + "a card that the registry has not met is invalid there until it is imported, programmed or enrolled here"
        }
        if let uid = foreign.first {
            warnings.append(
                "this profile lacks the keys of \(foreign.count) of the cards, such as \(uid), and so does the verifier"
            )
        }
        if let uid = exposed.first {
            warnings.append(
                "key 0 is also a tap key on \(exposed.count) of the cards, such as \(uid), so the verifier could rewrite those"
            )
        }
        return (warnings, address.isPostgresAddress)
    }
}
