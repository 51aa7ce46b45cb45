internal import CSQLite
@_exported public import NTAG424
internal import NTAG424IO

extension Registry {
    /// SQLite's name for a database that has no file.
    package static let memoryAddress: String = ":memory:"

    /// Opens the SQLite registry at `path`, and creates it for its owner alone if it is not there. A damaged one is
    /// refused.
    ///
    /// - Parameters:
    ///   - path: A file on a local disk. SQLite's write-ahead log does not work over a network file system. `:memory:` gives
    ///     a new registry for a test or a preview, which forgets its cards, keys and taps when it is released.
    ///   - patience: How long to wait for another process's write.
    ///   - onCreation: Called if the registry is new. An empty one knows no spent counter, so say so to the operator.
    public static func sqlite(
        at path: String, patience: Duration = .seconds(15), onCreation: () -> Void = {}
    ) throws(NTAGError) -> Registry {
        var opening = RegistryOpening(creates: true)
        opening.patience = patience
        let registry = try path == memoryAddress ? inMemory(opening) : sqlite(at: path, opening)
        if registry.schemaChange == .created { onCreation() }
        return registry
    }

    private static func inMemory(_ opening: RegistryOpening) throws(NTAGError) -> Registry {
        guard !Files.exists(memoryAddress) else {
            throw NTAGError(
                .usage, "a file is named \(memoryAddress), and it may be a registry that holds keys",
                hint: "open it as ./\(memoryAddress), or move it away to get a registry in memory")
        }
        return try Registry(store: SQLiteStore(database: SQLiteDatabase(path: nil, patience: .zero)), opening)
    }

    package static func sqlite(at path: String, _ opening: RegistryOpening) throws(NTAGError) -> Registry {
        guard opening.creates || Files.exists(path) else { throw .noRegistry(at: path) }
        let patience = opening.patience ?? .seconds(15)
        do {
            // Closing a descriptor drops the process's locks on its file, so one that exists is left alone.
            if !Files.exists(path) { try Files.save([], to: path, overwrites: false) }
        } catch {
            throw NTAGError(.registryUnavailable, "cannot create the registry: \(error)", hint: error.hint)
        }
        let database = try SQLiteDatabase(path: path, patience: patience)
        try database.files?.checkBeforeOpening(patience: patience)
        let registry = try Registry(store: SQLiteStore(database: database), opening)
        try database.configure()
        database.pinSideFiles()
        return registry
    }

    /// For a program that has SQLite to itself, before it starts a thread. Counting memory makes threads wait for each other.
    public static func tuneSQLite() { ntag_skip_memory_statistics() }

    /// Opens a registry, and checks every page of it.
    package static func checkedSQLite(at path: String, _ opening: RegistryOpening) throws(NTAGError) -> Registry {
        let registry = try sqlite(at: path, opening)
        let database = try SQLiteDatabase(path: path, patience: .seconds(15))
        try database.files?.checkIntegrity(through: database)
        return registry
    }

    /// Puts a copy of a closed database in the place of a registry that is lost or damaged.
    ///
    /// - Returns: Where the damaged one has been moved, under `suffix`; nil if there was nothing to keep.
    package static func replaceSQLite(at path: String, with copy: String, keepingAs suffix: String) throws(NTAGError)
        -> String?
    {
        let target = try OutputFile(replacing: path)
        try target.write(contentsOf: copy)
        let kept = try SQLiteFiles(at: path).setAside(suffix: suffix)
        try target.finish()
        return kept
    }
}
