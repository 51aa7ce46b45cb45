@_exported public import NTAG424

extension Registry {
    /// Opens the registry in a PostgreSQL database, which several machines can share. It needs the trait Postgres.
    ///
    /// A registry of an earlier release is refused until `ntag424 registry migrate` has run.
    ///
    /// - Parameters:
    ///   - address: A `postgres://` URL, as libpq reads it.
    ///   - patience: How long to wait for another process's lock. A server that is silent for a second longer is given up.
    ///   - onCreation: Called if the tables are new. An empty registry knows no spent counter, so tell the operator.
    public static func postgres(at address: String, patience: Duration = .seconds(60), onCreation: () -> Void = {})
        throws(NTAGError) -> Registry
    {
        var opening = RegistryOpening(creates: true)
        opening.patience = patience
        let registry = try postgres(at: address, opening)
        if registry.schemaChange == .created { onCreation() }
        return registry
    }

    package static func postgres(at address: String, _ opening: RegistryOpening) throws(NTAGError) -> Registry {
        #if Postgres
        let connection = try PostgresConnection(address: address, patience: opening.patience ?? .seconds(60))
        var opening = opening
        if opening.migration == .sqliteOnly { opening.migration = .none }
        return try Registry(store: PostgresStore(connection: connection), opening)
        #else
        throw .missingTrait("Postgres", for: "PostgreSQL")
        #endif
    }
}
