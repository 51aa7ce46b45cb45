internal import NTAG424IO

/// Takes the profile and its keys into a backup, and puts them back. No key that may be in use is ever overwritten.
extension ProfileDirectory {
    /// The text of each file, by its name in the directory.
    package typealias Contents = [String: String]

    /// A file that restoring has to write.
    private typealias Write = (path: String, text: [UInt8], isDamaged: Bool)

    private static let profileName: String = "profile.json"

    /// Each key is checked first, since a backup of a damaged one would be trusted in vain.
    ///
    /// - Returns: Also a warning for each master key that is kept elsewhere.
    package func contents() throws(NTAGError) -> (files: Contents, warnings: [String]) {
        let file = try readFile()
        var files = [Self.profileName: String(utf8: file.text)]
        var warnings: [String] = []
        for entry in file.keysets {
            let name = entry.options.name
            for (kind, checkValue) in entry.checkValues {
                guard kind != .master || (entry.masterKeyCommand == nil && Files.exists(masterKeyPath(of: name))) else {
                    warnings.append("the master key of the key set \(name) is kept elsewhere, and is not in the backup")
                    continue
                }
                files[fileName(of: kind, in: name)] = try checkedKey(kind, of: entry, against: checkValue).exposedHex()
            }
        }
        if Files.exists(lostRegistryMarkerPath) { files[Self.lostRegistryMarkerName] = "" }
        return (files, warnings)
    }

    /// The registry's address in the profile of a backup. It has no password.
    package static func savedRegistry(in files: Contents) -> String? { profile(in: files)?.registry }

    /// Refuses a directory that holds another profile, or a key that the backup's profile does not account for.
    ///
    /// - Returns: The backup's profile, as a registry asks for it.
    package func checkMayRestore(_ files: Contents) throws(NTAGError) -> RegistryOwner {
        _ = try writes(restoring: files, registry: nil)
        let file = Self.profile(in: files)
        return RegistryOwner(checkValue: file?.ownerCheck) { () throws(NTAGError) in
            try (file?.keysets ?? []).map { (entry) throws(NTAGError) in
                try entry.keySet { (kind, checkValue) throws(NTAGError) in
                    if let hex = files[fileName(of: kind, in: entry.options.name)] { return try MasterKey(hex: hex) }
                    return try checkedKey(kind, of: entry, against: checkValue)
                }.keys
            }
        }
    }

    private func writes(restoring files: Contents, registry: SavedRegistry?) throws(NTAGError) -> [Write] {
        guard var theirs = Self.profile(in: files) else {
            throw NTAGError(
                .badFile, "the profile in the backup is none that this release reads", hint: "upgrade ntag424")
        }
        let own = try? readFile()
        func twin(of entry: SavedKeySet) -> SavedKeySet? {
            own?.keysets.first { $0.options.name.lowercased() == entry.options.name.lowercased() }
        }
        let lacking = theirs.keysets.filter { twin(of: $0) == nil }
        guard theirs.keysets.allSatisfy({ twin(of: $0)?.checkValues ?? $0.checkValues == $0.checkValues }),
            own == nil || lacking.count < theirs.keysets.count
        else {
            throw NTAGError(
                .profileExists, "\(path) holds a profile with other keys than the backup's",
                hint: "nothing was changed; restore into an empty directory")
        }
        var writes: [Write] = []
        for entry in theirs.keysets {
            for kind in SavedKeySet.Key.allCases {
                let name = entry.options.name
                let path = path(of: kind, in: entry.options.name)
                guard let hex = files[fileName(of: kind, in: name)] else { continue }
                let key = try MasterKey(hex: hex)
                let present = try? readKey(kind, in: name)
                guard entry.checkValues[kind] == key.checkValue else {
                    throw NTAGError(
                        .badFile, "a key of the set \(name) in the backup is not the one that its profile names",
                        hint: "nothing was changed; use a copy that has not been edited")
                }
                guard present != key else { continue }
                // Where the profile here agrees with the backup, another key in this file is a damaged one.
                guard present == nil || twin(of: entry) != nil else { throw exists(path) }
                writes.append((path, key.fileText, Files.exists(path)))
            }
        }
        if var own {
            own.keysets += lacking
            if !lacking.isEmpty { writes.append((profilePath, own.text, false)) }
        } else {
            theirs.registry = registry?.address(in: self)
            writes.append((profilePath, theirs.text, hasProfile))
        }
        return writes
    }

    /// Call it once the registry is back, so that a run that is cut short leaves no profile with an empty one.
    ///
    /// - Parameters:
    ///   - files: The backup's.
    ///   - registry: Where the cards are restored to, if not to this directory's own. A new profile saves it.
    ///   - suffix: Goes on the name of each damaged file, which is kept.
    /// - Returns: The damaged files.
    package func restore(_ files: Contents, registry: SavedRegistry?, keepingAs suffix: String) throws(NTAGError)
        -> [String]
    {
        let lock = try lock()
        defer { withExtendedLifetime(lock) {} }
        let writes = try writes(restoring: files, registry: registry)
        for (path, text, isDamaged) in writes {
            guard !isDamaged || rename(path, path + suffix) == 0 else { throw .cannotWrite(path) }
            try write(text, to: path, replacing: true)
        }
        return writes.filter(\.isDamaged).map { $0.path + suffix }
    }

    /// Whether these files have all that the others have: each key set, and each key file.
    package static func contents(_ files: Contents, cover others: Contents) -> Bool {
        guard let new = profile(in: files), let old = profile(in: others) else { return false }
        return old.keysets.allSatisfy { entry in new.keysets.contains { $0.checkValues == entry.checkValues } }
            && others.allSatisfy { !$0.key.hasSuffix(".key") || files[$0.key] == $0.value }
    }

    private static func profile(in files: Contents) -> ProfileFile? {
        files[profileName].flatMap { try? ProfileFile(text: Array($0.utf8)) }
    }
}
