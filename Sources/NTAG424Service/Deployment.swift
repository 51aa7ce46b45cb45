internal import NTAG424IO
@_exported public import NTAG424Postgres
@_exported public import NTAG424Profile
@_exported public import NTAG424SQLite

/// A profile's directory and the registry that belongs to it. The command and `TapService` open every registry through it.
///
/// It never makes an empty registry by accident, and refuses one that belongs to another profile.
public struct Deployment: Sendable {
    /// Asks the operator to accept a consequence, and throws if they do not.
    public typealias Consent = (_ consequence: String) throws(NTAGError) -> Void

    /// Nil where keys are given without a profile.
    public let directory: ProfileDirectory?
    /// Why cards are changed, for their history.
    public var reason: String?
    /// How long to wait for another writer, or for a server that has fallen silent. Nil for the store's usual time.
    public var patience: Duration?
    /// Hears of migrations, of key sets that only the registry knows, and of much else.
    public var notices: Notices = .ignored

    /// The registry that the caller or `$NTAG424_DB` has named in place of the profile's own.
    let namedAddress: String?
    /// Each reader and each thread opens the registry anew, and one warning is enough.
    private let hasWarnedOfKeysets: Locked<Bool> = Locked(false)

    /// Names a deployment, without touching it.
    ///
    /// - Parameters:
    ///   - directory: The profile. It need not exist if the registry is named.
    ///   - address: A path or a `postgres://` address, for another registry than that of `$NTAG424_DB` or else the profile.
    public init(directory: ProfileDirectory?, registry address: String? = nil) {
        self.directory = directory
        namedAddress = address ?? environmentValue("NTAG424_DB")
    }

    /// Whether the registry is another than the one that the profile knows.
    public var isRegistryNamed: Bool { namedAddress != nil }

    /// The registry as output may name it. A PostgreSQL address may hold a password, and is left out.
    public func registryName() throws(NTAGError) -> String { Self.name(of: try address()) }

    /// Opens the registry. SQLite is migrated if it has an earlier release's schema.
    ///
    /// - Parameter profile: The keys that you have loaded, whose sets are then checked against the registry's.
    public func open(for profile: Profile? = nil) throws(NTAGError) -> Registry {
        try open(for: profile, RegistryOpening())
    }

    /// Brings the registry to this release's schema, in either store.
    public func migrate() throws(NTAGError) -> (registry: Registry, wasMigrated: Bool) {
        let registry = try open(for: nil, RegistryOpening(migration: .all))
        return (registry, registry.schemaChange != .none)
    }

    /// A checker with a registry connection of its own. Unless it spends, the registry is neither migrated nor written to.
    ///
    /// - Parameters:
    ///   - profile: Pass it through `limitingEnrolment(of:)` first.
    ///   - settling: What becomes of the counters.
    public func checker(for profile: Profile, settling: Settling = .spending) throws(NTAGError) -> sending TapChecker {
        let registry = try openForOwner(profile, RegistryOpening(migration: settling.spends ? .sqliteOnly : .none))
        var profile = profile
        // A master key that is given without a profile gets the name that its key set has in the registry.
        if directory == nil, let name = try registry.keyset(of: profile.keys) { profile.name = name }
        try checkKeysets(of: profile, in: registry)
        let checker = profile.checker(registry: registry)
        checker.settling = settling
        return checker
    }

    /// The profile with enrolling off, if version 0.1 has marked its own registry as replacing a lost one.
    ///
    /// - Parameters:
    ///   - profile: The directory's.
    ///   - insisting: Whether to throw in that case, and not only warn.
    public func limitingEnrolment(of profile: Profile, insisting: Bool = false) throws(NTAGError) -> Profile {
        guard !isRegistryNamed, profile.sets.contains(where: \.enrolls), let refusal = directory?.refusalToEnroll else {
            return profile
        }
        guard !insisting else { throw refusal }
        notices.warn("\(refusal.message); \(refusal.hint)")
        return profile.changingEachSet { $0.enrolls = false }
    }

    /// Whether writing to this path would destroy a key, the profile, the registry or a backup.
    public func needsFile(at path: String) -> Bool {
        let registries = [namedAddress, directory?.registryPath, try? directory?.savedRegistry()].compactMap { $0 }
        let kept = (directory?.irreplaceableFiles ?? []) + registries.flatMap { [$0, "\($0)-wal", "\($0)-shm"] }
        return BackupFile.isBackup(path) || kept.contains { Files.isSame($0, path) }
    }

    /// The directory, unless a registry is named and the directory holds no profile.
    var ownDirectory: ProfileDirectory? { isRegistryNamed && directory?.hasProfile == false ? nil : directory }

    func requireDirectory() throws(NTAGError) -> ProfileDirectory {
        guard let directory else { throw NTAGError(.noProfile, "there is no profile", hint: "name its directory") }
        return directory
    }

    func address() throws(NTAGError) -> String {
        if let namedAddress { return try Self.checked(namedAddress) }
        guard let directory else {
            throw NTAGError(.usage, "no registry is named", hint: "give a profile, or the registry's address")
        }
        try directory.checkHasProfile()
        return try directory.registryAddress()
    }

    static func name(of address: String) -> String { address.isPostgresAddress ? "PostgreSQL" : address }

    /// Opens an SQLite file or a PostgreSQL database, whoever it belongs to.
    func connect(to address: String, _ opening: RegistryOpening) throws(NTAGError) -> Registry {
        var opening = opening
        opening.patience = patience
        let registry =
            try Self.checked(address).isPostgresAddress
            ? Registry.postgres(at: address, opening) : Registry.sqlite(at: address, opening)
        registry.reason = reason
        if case .migrated(let copy?) = registry.schemaChange {
            notices.note(
                "Migrated the registry. What it held before is in \(copy), which the earlier release can open.")
        }
        return registry
    }

    func open(for profile: Profile?, _ opening: RegistryOpening) throws(NTAGError) -> Registry {
        let registry = try openForOwner(profile, opening)
        if let profile { try checkKeysets(of: profile, in: registry) }
        return registry
    }

    /// Refuses a registry that belongs to another profile, and takes its migration back. An opening that migrates nothing
    /// records no owner either.
    private func openForOwner(_ profile: Profile?, _ opening: RegistryOpening) throws(NTAGError) -> Registry {
        let address = try address()
        if let directory, directory.isVerifyOnly, address == directory.registryPath, !Files.exists(address) {
            throw NTAGError(
                .registryUnavailable, "\(directory.path) holds a verifier's profile, which has no registry of its own",
                hint: "give the address of the shared registry")
        }
        let owner = if let profile { RegistryOwner(profile) } else { try ownDirectory?.owner() }
        guard let owner else { return try connect(to: address, opening) }
        var opening = opening
        opening.checkMigrated = { (registry) throws(NTAGError) in try admit(owner, to: registry, records: false) }
        let registry = try connect(to: address, opening)
        try admit(owner, to: registry, records: opening.migration != .none && !opening.admitsClosed)
        return registry
    }

    private func admit(_ owner: RegistryOwner, to registry: Registry, records: Bool) throws(NTAGError) {
        // A command that needs no key goes on working with the profile's own registry of version 0.1, where the master key
        // is kept elsewhere and so cannot show whose that registry is.
        try registry.admit(owner, records: records, trustsWithoutKeys: !isRegistryNamed)
    }

    /// Refuses a key set that the registry knows under another master key, and warns of those that the profile lacks.
    private func checkKeysets(of profile: Profile, in registry: Registry) throws(NTAGError) {
        let names = try registry.keysets(beyond: profile)
        let hadWarned = hasWarnedOfKeysets.withLock { hasWarned in
            defer { hasWarned = hasWarned || !names.isEmpty }
            return hasWarned
        }
        guard !names.isEmpty, !hadWarned else { return }
        notices.warn(
            "this machine lacks key sets that the registry knows, and refuses their cards: \(names.joined(separator: ", ")); "
                + "copy the profile here again, or write a verifier's anew with `ntag424 keysets verifier`")
    }

    /// Later messages would repeat a path, and a mistyped database address may hold a password.
    private static func checked(_ address: String) throws(NTAGError) -> String {
        guard address != Registry.memoryAddress || Files.exists(address) else {
            throw NTAGError(
                .usage, "a registry in memory would forget every card and tap when the program ends",
                hint: "name a file, or postgres://USER@HOST/DATABASE")
        }
        let resemblesDatabase =
            ["://", "postgres:", "postgresql:", "password="].contains(where: address.lowercased().contains)
            || address.drop { $0 != ":" }.contains("@")
        guard resemblesDatabase, !address.isPostgresAddress, !Files.exists(address) else { return address }
        throw NTAGError(
            .usage, "the registry is neither a file's path nor postgres://USER@HOST/DATABASE",
            hint: "write it as one of them")
    }
}
