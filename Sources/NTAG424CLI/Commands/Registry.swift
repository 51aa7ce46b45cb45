import NTAG424IO
import NTAG424Service

extension Command {
    static let registry: Command = Command(
        name: "registry", summary: "Show or change which registry the profile uses", example: "ntag424 registry show",
        action: .choose([showRegistry, useRegistry]))

    private static let showRegistry: Command = Command(
        name: "show", summary: "Name the registry in use, and count its cards", options: Option.store,
        example: "ntag424 registry show",
        action: .run { arguments in
            try arguments.requireRegistry(for: "counted")
            try arguments.report(arguments.existingRegistry())
            return 0
        })

    private static let useRegistry: Command = Command(
        name: "use", summary: "Save --db in the profile, so that no command needs it",
        discussion: """
            A password is not saved. It moves no card: `backup restore --db` does that. A registry with fewer cards than
            the present one needs --yes.
            """,
        options: [.yes] + Option.store, example: "ntag424 registry use --db postgres://ntag424@db.example/cards",
        action: .run { arguments in
            let directory = try arguments.directory()
            try directory.checkHasProfile()
            guard let saved = try arguments.registryToSave() else {
                throw arguments.misuse("give the registry with --db")
            }
            try arguments.requireRegistry(for: "saved")
            let registry = try arguments.openRegistry()
            // The present one may be gone, which is a reason to name another.
            let present = try? cardCount(at: directory.registryAddress())
            let count = try registry.cardCount()
            guard count >= present ?? 0 || arguments.has(.yes) else {
                throw NTAGError(
                    .wrongState,
                    "that registry has \(count.counted("card")) and the present one \(present ?? 0), so spent taps may pass again",
                    hint:
                        "nothing was saved; move them with `ntag424 backup create` and `backup restore --db`, or add --yes"
                )
            }
            try directory.save(saved)
            try arguments.report(registry)
            return 0
        })

    /// It creates no file.
    private static func cardCount(at address: String) throws -> Int {
        address.isPostgresAddress || Files.size(of: address) ?? 0 > 0 ? try Registry.open(at: address).cardCount() : 0
    }
}

extension Arguments {
    fileprivate func report(_ registry: Registry) throws {
        let (name, count) = (try registryName(), try registry.cardCount())
        try console.emit(
            JSON(["status": "ok", "registry": name, "cards": count]),
            Console.table([("Registry", name), ("Cards", String(count))]))
    }
}
