import NTAG424IO
import NTAG424Service
import Synchronization

/// From options and environment to a registry.
extension Arguments {
    /// Each reader and each thread opens the registry anew.
    private static let hasWarnedOfKeysets: Atomic<Bool> = Atomic(false)

    /// The registry that --db or the environment names, if either does.
    var explicitRegistry: String? { self[.db] ?? environmentValue("NTAG424_DB") }

    /// What a profile that is written now keeps of that registry's address. It warns if that is not all.
    func registryToSave() throws -> SavedRegistry? {
        guard let address = explicitRegistry else { return nil }
        let saved = SavedRegistry(address)
        if let warning = saved.warning { console.warn(warning) }
        return saved
    }

    /// A registry that is named needs no profile.
    func deployment() throws -> Deployment {
        try Deployment(directory: explicitRegistry == nil || hasProfile ? directory() : nil, address: self[.db])
    }

    /// Opens the registry for work that needs no keys.
    func existingRegistry() throws -> Registry { try openRegistry(for: nil) }

    /// Opens the registry, and warns of key sets that it knows and the profile lacks.
    func openRegistry(for profile: Profile?) throws -> Registry {
        let registry = try open(deployment(), for: profile, RegistryOpening())
        if let profile { try checkKeysets(of: profile, in: registry) }
        return registry
    }

    func open(_ deployment: Deployment, for profile: Profile?, _ opening: RegistryOpening) throws -> Registry {
        let reason = try text(self[.reason])
        let registry = try deployment.open(for: profile, opening)
        registry.reason = reason
        if case .migrated(let copy?) = registry.schemaChange {
            console.note(
                "Migrated the registry. What it held before is in \(copy), which the earlier release can open.")
        }
        return registry
    }

    /// Refuses a key set that the registry knows under another master key, and warns of those that the profile lacks.
    func checkKeysets(of profile: Profile, in registry: Registry) throws {
        guard let warning = try registry.warning(aboutKeysetsBeyond: profile.sets.map(\.keys)),
            !Self.hasWarnedOfKeysets.exchange(true, ordering: .relaxed)
        else { return }
        console.warn(warning)
    }
}
