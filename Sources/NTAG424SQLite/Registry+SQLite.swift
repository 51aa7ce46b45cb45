internal import CSQLite
@_exported public import NTAG424
internal import NTAG424IO

extension Registry {
    /// Opens the SQLite registry at `path`, and creates it for its owner alone if it is not there. A damaged one is
    /// refused.
    ///
    /// - Parameters:
    ///   - path: A file on a local disk. SQLite's write-ahead log does not work over a network file system.
    ///   - patience: How long to wait for another process's write.
    ///   - onCreation: Called if the registry is new. An empty one knows no spent counter, so say so to the operator.
    public static func sqlite(
        at path: String, patience: Duration = .seconds(15), onCreation: () -> Void = {}
    ) throws(NTAGError) -> Registry {
        var opening = RegistryOpening(creates: true)
        opening.patience = patience
        let registry = try sqlite(at: path, opening)
        if registry.schemaChange == .created { onCreation() }
        return registry
    }

    package static func sqlite(at path: String, _ opening: RegistryOpening) throws(NTAGError) -> Registry {
        guard opening.creates || Files.exists(path) else { throw .noRegistry("at \(path)") }
        let patience = opening.patience ?? .seconds(15)
        do {
            // Closing a descriptor drops the process's locks on its file, so one that exists is left alone.
            if !Files.exists(path) { try Files.create(path, []) }
        } catch {
            guard error.number == EEXIST else {
                throw NTAGError(
                    .registryUnavailable, "cannot create the registry \(path): \(error)",
                    hint: "check that its directory exists and that you may write to it")
            }
        }
        let database = try SQLiteDatabase(path: path, patience: patience)
        try database.files.checkBeforeOpening(patience: patience)
        let store = SQLiteStore(database: database)
        let registry = Registry(store: store)
        registry.schemaChange = try SQLiteSchema.prepare(database, for: registry, opening)
        database.pinSideFiles()
        if !opening.admitsClosed, try store.isClosed() { throw .registryClosed }
        return registry
    }

    /// For a program that has SQLite to itself, before it starts a thread. Counting memory makes threads wait for each other.
    package static func tuneSQLite() { ntag_skip_memory_statistics() }

    /// Opens a registry, and checks every page of it.
    package static func checkedSQLite(at path: String, _ opening: RegistryOpening) throws(NTAGError) -> Registry {
        let registry = try sqlite(at: path, opening)
        let database = try SQLiteDatabase(path: path, patience: .seconds(15))
        try database.files.checkIntegrity(through: database)
        return registry
    }

    /// Puts a copy of a closed database in the place of a registry that is lost or damaged.
    ///
    /// - Returns: Where the damaged one has been moved, under `suffix`; nil if there was nothing to keep.
    package static func replaceSQLite(at path: String, with copy: String, keepingAs suffix: String) throws(NTAGError)
        -> String?
    {
        var kept: String?
        do throws(SystemError) {
            let (files, source) = (SQLiteFiles(at: path), try Descriptor(path: copy, flags: O_RDONLY))
            let target = try OutputFile(replacing: Files.resolved(path))
            while case let chunk = try source.readAvailable(upTo: 1 << 20), !chunk.isEmpty { try target.write(chunk) }
            kept = try files.setAside(suffix: suffix)
            try target.finish()
        } catch {
            throw .cannotWrite(path, error)
        }
        return kept
    }
}
