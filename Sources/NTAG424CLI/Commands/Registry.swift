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
            A password is not saved. It moves no card: `backup restore --db` does that. A registry that may lack cards
            or taps of the present one needs --yes.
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
            if !arguments.has(.yes) { try checkNothingIsLost(movingTo: registry, from: directory) }
            try directory.save(saved)
            // Whatever fell back to the directory's own file would accept taps a second time.
            if try directory.savedRegistry() != nil,
                let kept = try Registry.setAsideSQLite(at: directory.registryPath, suffix: ".former-\(Timestamp.now)")
            {
                arguments.console.note("The directory's own registry is now \(kept). Restart any server that uses it.")
            }
            try arguments.report(registry)
            return 0
        })

    private static func checkNothingIsLost(movingTo registry: Registry, from directory: ProfileDirectory) throws {
        func totals(of registry: Registry) throws -> (cards: Int, taps: Int64) {
            var totals: (cards: Int, taps: Int64) = (0, 0)
            try registry.forEachCard { totals = (totals.cards + 1, totals.taps &+ $0.usage.taps) }
            return totals
        }
        let (new, address) = (try totals(of: registry), try directory.registryAddress())
        let cause: String
        if !address.isPostgresAddress && !Files.exists(address) {
            guard new.cards == 0, !directory.isVerifyOnly else { return }
            cause = "that registry is empty and the present one is missing"
        } else if let present = try? totals(of: .open(at: address, mayCreate: false)) {
            guard new.cards < present.cards || new.taps < present.taps else { return }
            cause =
                "that registry has \(new.cards.counted("card")) and \(new.taps.counted("tap")), and the present one "
                + "\(present.cards) and \(present.taps)"
        } else {
            cause = "the present registry cannot be read to compare them"
        }
        throw NTAGError(
            .wrongState, "\(cause), so spent taps may pass again",
            hint:
                "nothing was saved; stop the servers and move all with `ntag424 backup create` and `backup restore --db`, or add --yes"
        )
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
