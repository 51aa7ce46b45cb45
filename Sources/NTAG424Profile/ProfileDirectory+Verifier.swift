internal import NTAG424IO

/// A verifier's directory has the keys that all cards share, and opens each card's own MAC key in the registry.
extension ProfileDirectory {
    /// Refuses a directory that holds another profile than a verifier's, or a master key.
    package func checkMayHoldVerifier() throws(NTAGError) {
        guard !hasProfile || isVerifyOnly else { throw exists(profilePath) }
        if let name = Files.names(in: path).first(where: { $0.hasSuffix("master.key") }) {
            throw exists("\(path)/\(name)")
        }
    }

    /// Writes what verifying needs of a profile, in place of any verifier's profile that is here, and gives the registry
    /// the tap keys that it lacks.
    ///
    /// - Returns: A warning for each way in which it will do less or more than verify as the profile does.
    package func saveVerifier(of profile: Profile, sharing registry: Registry, at address: SavedRegistry? = nil)
        throws(NTAGError) -> [String]
    {
        try checkMayHoldVerifier()
        let masters = profile.sets.compactMap(\.keys.derivation?.master)
        if let set = profile.sets.first(where: {
            KeySetEntry.keys(of: $0.keys.forVerifying).values.contains(where: masters.contains)
        }) {
            throw NTAGError(
                .usage, "the key set \(set.keyset) has a master key as its meta key or file key",
                hint: "a verifier would need that key, so none was made; use a profile whose sets have separate keys")
        }
        let (foreign, exposed) = try registry.completeTapKeys(with: profile.issuedKeys(registry: registry))
        try writeVerifier(of: profile, registry: address?.address(in: self) ?? (try? readFile().registry))

        var warnings = profile.sets.filter { $0.enrolls && !$0.keys.hasSharedFileKey }.map {
            "enrolling cannot work there for the key set \($0.keyset), since a verifier cannot derive a new card's key; "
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
        return warnings
    }

    private func writeVerifier(of profile: Profile, registry: String?) throws(NTAGError) {
        try makeDirectory()
        let stale = Set(hasProfile ? irreplaceableFiles : [])
        var (entries, written): ([KeySetEntry], Set<String>) = ([], [profilePath])
        for set in profile.sets {
            for (kind, key) in KeySetEntry.keys(of: set.keys.forVerifying) {
                let path = path(of: kind, in: set.keyset)
                let isOurs = stale.contains(path) || (try? readKey(kind, in: set.keyset)) == key
                try write(key.fileText, to: path, replacing: isOurs)
                written.insert(path)
            }
            var options = KeySetOptions(set)
            options.enrolls = set.enrolls && set.keys.hasSharedFileKey
            entries.append(KeySetEntry(options, keys: set.keys.forVerifying))
        }
        try write(
            ProfileFile(keysets: entries, current: profile.keyset, registry: registry).text, to: profilePath,
            replacing: true)
        for path in stale.subtracting(written) { unlink(path) }
    }
}
