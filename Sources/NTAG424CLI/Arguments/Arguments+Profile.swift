import NTAG424IO
import NTAG424Postgres
import NTAG424Profile
import NTAG424Registry

/// From options and environment to a profile and a registry.
extension Arguments {
    func directory() throws -> ProfileDirectory {
        let dataHome: String? =
            environmentValue("XDG_DATA_HOME") ?? environmentValue("HOME").map { "\($0)/.local/share" }
        guard let path: String = self[.dir] ?? environmentValue("NTAG424_DIR") ?? dataHome.map({ "\($0)/ntag424" })
        else {
            throw misuse("neither --dir nor NTAG424_DIR nor HOME is set")
        }
        return ProfileDirectory(path: path)
    }

    /// The registry that --db or the environment names, if either does.
    var explicitRegistry: String? { self[.db] ?? environmentValue("NTAG424_DB") }

    /// - Parameter patience: How long to wait for another writer of an SQLite file.
    func openRegistry(patience: Duration = .seconds(15)) throws -> Registry {
        let path: String = try explicitRegistry ?? directory().registryPath
        if path.isPostgresAddress {
            return try Registry.postgres(at: path) { console.note("Created the empty registry in PostgreSQL.") }
        }
        return try Registry.sqlite(at: path, patience: patience) { console.note("Created the empty registry \(path).") }
    }

    /// The stored profile. A master key on the command line stands in for the stored one, and is checked like it.
    func storedProfile() throws -> Profile {
        try directory().load(masterKey: key(.masterKey, MasterKey.init(hex:)))
    }

    /// A profile from the options alone.
    func newProfile(masterKey: MasterKey?) throws -> Profile {
        let (meta, file): (AESKey?, AESKey?) = (
            try key(.metaKey, AESKey.init(hex:)), try key(.fileKey, AESKey.init(hex:))
        )
        let keys: Keyring
        if let masterKey {
            let scheme: KeyScheme = try self[.scheme].map(KeyScheme.init(named:)) ?? .bolt
            keys = Keyring(
                try KeyDerivation(scheme, master: masterKey, suffix: hex(.suffix) ?? []), metaKey: meta, fileKey: file)
        } else {
            guard let file else { throw misuse("there is no key for the MAC: give --file-key or --master-key") }
            guard !has(.scheme), !has(.suffix) else { throw misuse("--scheme and --suffix need --master-key") }
            keys = Keyring(metaKey: meta, fileKey: file)
        }
        let profile: Profile = try overriding(Profile(template: nil, keys: keys))
        guard keys.metaKey != nil || profile.template?.has(.picc) != true else {
            throw misuse("there is no key for {picc}: give --meta-key or --master-key")
        }
        return profile
    }

    var hasProfile: Bool { (try? directory().hasProfile) == true }

    var hasKeys: Bool { has(.masterKey) || has(.metaKey) || has(.fileKey) }

    /// Refuses an output that would destroy a key, the profile, the registry or the input.
    func checkMayOverwrite(_ path: String, input: Descriptor? = nil) throws {
        let directory: ProfileDirectory? = try? directory()
        let registries: [String] = [explicitRegistry, directory?.registryPath].compactMap { $0 }
        let keyFiles: [String] = [Option.masterKey, .metaKey, .fileKey].compactMap { self[$0] }.map {
            String($0.dropFirst())
        }
        let kept: [String] =
            (directory?.irreplaceableFiles ?? []) + keyFiles + registries.flatMap { [$0, "\($0)-wal", "\($0)-shm"] }
        guard input?.isFile(at: path) == true || kept.contains(where: { Files.isSame($0, path) }) else { return }
        throw NTAGError(.usage, "the output would overwrite \(path), which is still needed", hint: "name another file")
    }

    func warnOfFactoryKeys(in profile: Profile) {
        guard profile.keys.usesFactoryKeys else { return }
        console.warn("a key is all zeros, as on a new card, so anyone can read or forge these taps")
    }

    /// Applies the options that hold no key.
    func overriding(_ stored: Profile) throws -> Profile {
        try checkExclusive(.url, .template)
        var profile: Profile = stored
        if let text: String = self[.template] { profile.template = try URLTemplate(text) }
        if let base: String = self[.url] { profile.template = try URLTemplate(base: base) }
        profile.generation = try integer(.generation, in: 0...UInt32.max) ?? profile.generation
        profile.tamperOffset = try integer(.tamperOffset, in: 0...110) ?? profile.tamperOffset
        if has(.lrp) { profile.cipher = .lrp }
        if has(.enroll) { profile.enrolls = true }
        return profile
    }
}

extension String {
    /// Such an address may hold a password, so it is never shown.
    var isPostgresAddress: Bool { hasPrefix("postgres://") || hasPrefix("postgresql://") }
}
