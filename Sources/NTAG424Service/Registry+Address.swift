internal import NTAG424IO

extension Registry {
    /// Opens an SQLite file or a PostgreSQL database, whichever the address names.
    package static func open(
        at address: String, patience: Duration? = nil, mayCreate: Bool, onCreation: () -> Void = {}
    )
        throws(NTAGError)
        -> Registry
    {
        try check(address: address)
        guard mayCreate || address.isPostgresAddress || Files.size(of: address) ?? 0 > 0 else {
            throw .noRegistry("at \(address)")
        }
        return try address.isPostgresAddress
            ? postgres(at: address, patience: patience ?? .seconds(60), mayCreate: mayCreate, onCreation: onCreation)
            : sqlite(at: address, patience: patience ?? .seconds(15), onCreation: onCreation)
    }

    /// Later messages would repeat a path, and a mistyped database address may hold a password.
    package static func check(address: String) throws(NTAGError) {
        let resemblesDatabase =
            ["://", "postgres:", "postgresql:", "password="].contains(where: address.lowercased().contains)
            || address.drop { $0 != ":" }.contains("@")
        guard resemblesDatabase, !address.isPostgresAddress, !Files.exists(address) else { return }
        throw NTAGError(
            .usage, "the registry is neither a file's path nor postgres://USER@HOST/DATABASE",
            hint: "write it as one of them")
    }
}
