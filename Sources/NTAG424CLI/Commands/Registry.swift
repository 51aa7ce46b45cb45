import NTAG424IO
import NTAG424Service

extension Command {
    static let registry: Command = Command(
        name: "registry", summary: "Show, create, migrate or move the registry", example: "ntag424 registry show",
        action: .choose([showRegistry, createRegistry, migrateRegistry, useRegistry]))

    private static let showRegistry: Command = Command(
        name: "show", summary: "Name the registry in use, and count its cards", options: Option.store,
        example: "ntag424 registry show",
        action: .run { arguments in
            try arguments.report(arguments.deployment().open())
        })

    private static let createRegistry: Command = Command(
        name: "create", summary: "Make an empty registry",
        discussion: """
            With --db it needs no profile, and the first keys that use the registry become its owner. A profile that has
            lost its registry needs --yes: restore a backup instead if you have one.
            """,
        options: [.yes] + Option.store, example: "ntag424 registry create --db counters.sqlite",
        action: .run { arguments in
            try arguments.report(arguments.deployment().createRegistry(confirm: arguments.confirm))
        })

    private static let migrateRegistry: Command = Command(
        name: "migrate", summary: "Bring the registry to this release's schema",
        discussion: """
            Servers of the earlier release accept no tap from then on. PostgreSQL is migrated only by this command; save
            it with pg_dump first, and run this as the owner of its tables. An SQLite file is copied first.
            """,
        options: Option.store, example: "ntag424 registry migrate",
        action: .run { arguments in
            let (registry, wasMigrated) = try arguments.deployment().migrate()
            try arguments.report(registry, wasMigrated: wasMigrated)
        })

    private static let useRegistry: Command = Command(
        name: "use", summary: "Move all cards to the registry of --db, and save its address in the profile",
        discussion: """
            The present registry is merged into that one and closed to every process, so restart your servers
            afterwards. A password is not saved. It needs --yes if the present registry cannot be read.
            """,
        options: [.yes] + Option.store, example: "ntag424 registry use --db postgres://ntag424@db.example/cards",
        action: .run { arguments in
            try arguments.directory().checkHasProfile()
            guard arguments.has(.db) else {
                throw arguments.misuse("give the registry with --db")
            }
            try arguments.report(
                arguments.deployment().moveToNamedRegistry(
                    allowsConflicts: arguments.has(.yes), confirm: arguments.confirm))
        })
}

extension Arguments {
    fileprivate func report(_ registry: Registry, wasMigrated: Bool? = nil) throws {
        let name = try deployment().registryName()
        let count = try registry.cardCount()
        try console.emit(
            JSON(["status": "ok", "registry": name, "cards": count, "migrated": wasMigrated]),
            Console.table([
                ("Registry", name), ("Cards", String(count)),
                ("Schema", wasMigrated.map { $0 ? "migrated" : "was up to date" }),
            ]))
    }
}
