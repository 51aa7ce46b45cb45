internal import NTAG424IO

/// A verifier's directory has the keys that all cards share, and opens each card's own MAC key in the registry.
extension ProfileDirectory {
    /// Refuses a directory that holds another profile than a verifier's, or a master key; and a profile whose verifier would
    /// need a master key.
    package func checkMayHoldVerifier(of profile: Profile) throws(NTAGError) {
        guard !hasProfile || isVerifyOnly else { throw exists(profilePath) }
        if let name = Files.names(in: path).first(where: { $0.hasSuffix("master.key") }) {
            throw exists("\(path)/\(name)")
        }
        let masters = profile.sets.compactMap(\.keys.derivation?.master)
        for set in profile.sets
        where SavedKeySet.keys(of: set.keys.forVerifying).values.contains(where: masters.contains) {
            throw NTAGError(
                .usage, "the key set \(set.name) has a master key as its meta key or file key",
                hint: "a verifier would need that key, so none was made; use a profile whose sets have separate keys")
        }
    }

    /// Writes what verifying needs of a profile, in place of any verifier's profile that is here. Without an address, the
    /// one that is saved here stays.
    package func saveVerifier(of profile: Profile, registry address: SavedRegistry?) throws(NTAGError) {
        try checkMayHoldVerifier(of: profile)
        let registry = address?.address(in: self) ?? (try? readFile().registry)
        try makeDirectory()
        let stale = Set(hasProfile ? irreplaceableFiles : [])
        var entries: [SavedKeySet] = []
        var written: Set<String> = [profilePath]
        for set in profile.sets {
            for (kind, key) in SavedKeySet.keys(of: set.keys.forVerifying) {
                let path = path(of: kind, in: set.name)
                let isOurs = stale.contains(path) || (try? readKey(kind, in: set.name)) == key
                try write(key.fileText, to: path, replacing: isOurs)
                written.insert(path)
            }
            var options = set
            options.enrolls = set.enrolls && set.keys.hasSharedFileKey
            entries.append(SavedKeySet(options, keys: set.keys.forVerifying))
        }
        try write(
            ProfileFile(keysets: entries, current: profile.keyset, registry: registry).text, to: profilePath,
            replacing: true)
        for path in stale.subtracting(written) { unlink(path) }
    }
}
