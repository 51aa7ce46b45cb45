import NTAG424IO
import NTAG424Service
import Synchronization

/// From options and environment to a registry.
extension Arguments {
    /// Each reader and each thread opens the registry anew.
    private static let hasWarnedOfKeysets: Atomic<Bool> = Atomic(false)

    /// The registry that --db or the environment names, if either does.
    var explicitRegistry: String? { self[.db] ?? environmentValue("NTAG424_DB") }

    /// What a profile that is written now keeps of --db. It warns if that is not all.
    func registryToSave() throws -> SavedRegistry? {
        guard has(.db) else { return nil }
        let saved = SavedRegistry(try registryAddress())
        if let warning = saved.warning { console.warn(warning) }
        return saved
    }

    /// The registry as output names it.
    func registryName() throws -> String {
        let address = try registryAddress()
        return address.isPostgresAddress ? "PostgreSQL" : address
    }

    /// Whether opening the registry would not create its file. An empty file counts, since opening it may show damage.
    func hasRegistry() throws -> Bool {
        let address = try registryAddress()
        return address.isPostgresAddress || Files.exists(address)
    }

    /// Opens the registry for work with a profile's keys.
    func openRegistry(for profile: Profile) throws -> Registry {
        let registry = try openRegistry()
        try checkKeysets(of: profile, in: registry)
        return registry
    }

    /// Refuses a key set that the registry knows under another master key, and warns of those that the profile lacks.
    func checkKeysets(of profile: Profile, in registry: Registry) throws {
        guard let warning = try registry.warning(aboutKeysetsBeyond: profile.sets.map(\.keys)),
            !Self.hasWarnedOfKeysets.exchange(true, ordering: .relaxed)
        else { return }
        console.warn(warning)
    }

    /// - Parameter patience: How long to wait for another writer, or for a server that has fallen silent.
    func openRegistry(patience: Duration? = nil) throws -> Registry {
        let reason = try text(self[.reason])
        let registry = try openStore(patience: patience)
        registry.reason = reason
        return registry
    }

    /// For work that an empty registry would spoil. It creates none.
    func requireRegistry(for work: String) throws {
        guard try registryAddress().isPostgresAddress || Files.size(of: registryAddress()) ?? 0 > 0 else {
            throw NTAGError(
                .registryUnavailable, "there is no registry \(try registryName())",
                hint: "nothing was \(work); name the one that your verifiers use with --db")
        }
    }

    private func openStore(patience: Duration?) throws -> Registry {
        let path = try registryAddress()
        let makesOne = command.name == "init" || self.path.contains("backup") && command.name == "restore"
        let shouldExist = explicitRegistry == nil && !makesOne
        if shouldExist { try LostRegistryPolicy(directory()).allowEmptyRegistry() }
        // No marker in one directory could keep the other machines from enrolling in a shared registry that is new.
        return try Registry.open(at: path, patience: patience, mayCreate: !(shouldExist && path.isPostgresAddress)) {
            console.note("Created the empty registry \(path.isPostgresAddress ? "in PostgreSQL" : path).")
            guard shouldExist else { return }
            console.warn("it knows no earlier card or tap; if this profile has its registry elsewhere, give --db")
        }
    }

    /// Opens a registry that should hold cards already. Without --db the directory must have a profile, so that a
    /// mistyped directory is not taken for an empty registry.
    func existingRegistry() throws -> Registry {
        if explicitRegistry == nil { try LostRegistryPolicy(directory()).requireExistingRegistry() }
        return try openRegistry()
    }

    /// The same for a change to the profile, which needs no registry. It creates none, since that one would look like
    /// the registry in use to a later `keysets retire`.
    func registryIfAny() throws -> Registry? {
        guard try !hasRegistry() else { return try existingRegistry() }
        if explicitRegistry == nil { try LostRegistryPolicy(directory()).requireExistingRegistry() }
        console.warn(
            "there is no registry \(try registryName()), so none is read or changed; if yours is elsewhere, give --db")
        return nil
    }

    func registryAddress() throws -> String {
        guard let address = explicitRegistry else { return try directory().registryAddress() }
        try Registry.check(address: address)
        return address
    }
}
