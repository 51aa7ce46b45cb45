@_exported public import NTAG424
internal import NTAG424IO

extension Registry {
    /// Opens the registry in a PostgreSQL database, which several machines can share. It needs the trait Postgres.
    ///
    /// - Parameters:
    ///   - address: A `postgres://` URL, as libpq reads it.
    ///   - patience: How long to wait for another process's lock. A server that is silent for a second longer is given up.
    ///   - onCreation: Called if the tables are new. An empty registry knows no spent counter, so tell the operator.
    public static func postgres(at address: String, patience: Duration = .seconds(60), onCreation: () -> Void = {})
        throws(NTAGError) -> Registry
    {
        try postgres(at: address, patience: patience, mayCreate: true, onCreation: onCreation)
    }

    package static func postgres(at address: String, patience: Duration, mayCreate: Bool, onCreation: () -> Void)
        throws(NTAGError) -> Registry
    {
        #if Postgres
        let connection = try PostgresConnection(address: address, patience: patience)
        let store = PostgresStore(connection: connection)
        if try PostgresSchema.prepare(connection, for: store, mayCreate: mayCreate) { onCreation() }
        return Registry(store: store, operatorName: Operator.name)
        #else
        throw .missingTrait("Postgres", for: "PostgreSQL")
        #endif
    }
}
