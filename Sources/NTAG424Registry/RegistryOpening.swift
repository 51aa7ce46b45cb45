/// What opening a registry may do to its database. By default it makes none, and migrates only SQLite.
package struct RegistryOpening {
    /// Which registries of an earlier schema are brought to this release's. The others are refused unchanged.
    package enum Migration {
        case none
        /// Servers of the earlier release may share a PostgreSQL registry, and a migration would take them down.
        case sqliteOnly
        case all
    }

    /// How long to wait for another writer, or for a server that has fallen silent. Nil for the store's usual time.
    package var patience: Duration?
    package let creates: Bool
    package var migration: Migration
    /// Whether a registry is opened although its cards have moved to another. It still takes no change.
    package let admitsClosed: Bool
    /// Sees a migrated registry before the migration is committed. If it throws, the database stays as it was.
    package var checkMigrated: (Registry) throws(NTAGError) -> Void = { _ throws(NTAGError) in }

    package init(creates: Bool = false, migration: Migration = .sqliteOnly, admitsClosed: Bool = false) {
        self.creates = creates
        self.migration = migration
        self.admitsClosed = admitsClosed
    }

    /// Makes a registry where there is none, and migrates none that belongs to another profile.
    package init(creatingFor owner: RegistryOwner) {
        self.init(creates: true)
        checkMigrated = { (registry) throws(NTAGError) in try registry.admit(owner, records: false) }
    }
}

/// What opening has done to a registry's database.
package enum SchemaChange: Equatable {
    case none
    case created
    /// - Parameter copy: Where an SQLite registry is kept as it was.
    case migrated(copy: String?)
}

extension NTAGError {
    package static func noRegistry(at name: String) -> NTAGError {
        NTAGError(
            .registryUnavailable, "there is no registry at \(name)",
            hint: "check the address. If the registry is lost, `ntag424 backup restore FILE` brings it back. "
                + "`ntag424 registry create` makes an empty one, which knows no card and no spent tap"
        ).noting(.missing)
    }

    package static let registryClosed: NTAGError = NTAGError(
        .registryUnavailable, "the registry is closed, since `ntag424 registry use` has moved its cards to another",
        hint: "use the new address, and restart each server")

    static func schemaTooOld(in name: String) -> NTAGError {
        NTAGError(
            .registryUnavailable, "the registry at \(name) has the schema of an earlier release",
            hint: "nothing was changed; stop that release's servers, then run `ntag424 registry migrate`"
        ).noting(.outdated)
    }

    static func schemaTooNew(_ version: Int, in name: String, newest: Int) -> NTAGError {
        NTAGError(
            .registryTooNew, "the registry at \(name) has schema \(version), and this release knows up to \(newest)",
            hint: "upgrade ntag424; the registry was not changed")
    }

    private func noting(_ flaw: RegistryFlaw) -> NTAGError {
        var error = self
        error.registryFlaw = flaw
        return error
    }
}
