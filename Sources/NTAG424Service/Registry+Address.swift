internal import NTAG424IO

extension Registry {
    /// Opens an SQLite file or a PostgreSQL database, whichever the address names.
    package static func open(at address: String, _ opening: RegistryOpening) throws(NTAGError) -> Registry {
        try check(address: address)
        return try address.isPostgresAddress ? postgres(at: address, opening) : sqlite(at: address, opening)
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
