import NTAG424IO
import NTAG424Profile

extension Option {
    fileprivate static let metaSlot: Option = Option(
        "meta-slot", "N", help: "The slot for the key of the PICC data (1)")
    fileprivate static let fileSlot: Option = Option("file-slot", "N", help: "The slot for the key of the MAC (2)")
}

extension Command {
    static let initialize: Command = Command(
        name: "init", summary: "Make a profile, a master key and a registry",
        discussion: """
            The master key is random unless you give one. Every card's keys come from it: if you lose it, you
            lose the cards. A profile or a key that exists is never overwritten.
            """,
        options: Option.profile + [.metaSlot, .fileSlot] + Option.store,
        example: "ntag424 init --url lnurlw://card.example.com/ln",
        action: .run { arguments in
            let directory = try arguments.directory()
            let wasShared = Files.isOpenToOthers(directory.path)
            let given = try arguments.key(.masterKey, MasterKey.init(hex:))
            let found = directory.hasProfile ? nil : try directory.storedMasterKey()
            var profile = try arguments.newProfile(masterKey: given ?? found ?? .random())
            profile.keys.roles = try KeyRoles(
                meta: arguments.slot(.metaSlot) ?? .key1, file: arguments.slot(.fileSlot) ?? .key2)
            // A registry elsewhere is tried first, so that a slip in its name leaves no profile behind.
            if arguments.explicitRegistry != nil && !directory.hasProfile {
                try directory.prepare(for: profile)
                _ = try arguments.openRegistry()
            }
            try directory.create(profile)
            let issuedKeys = try IssuedKeys(source: profile.keys, registry: arguments.openRegistry())

            let console = arguments.console
            for warning in try issuedKeys.adopt(template: profile.template, cipher: profile.cipher) {
                console.warn(warning)
            }
            if found != nil { console.note("Kept the master key that was already in \(directory.path).") }
            if wasShared {
                console.warn(
                    Files.isOpenToOthers(directory.path)
                        ? "other users share \(directory.path); a directory of your own is safer"
                        : "\(directory.path) is now closed to other users")
            }
            if arguments.has(.db) { console.warn("--db is not saved: give it to every command, or set NTAG424_DB") }
            if profile.template == nil {
                console.warn(
                    "the profile has no --url or --template, so it can program only cards that bring their own")
            }
            if profile.tamperOffset != nil && profile.template?.has(.fileData) == false {
                console.warn("--tamper-offset does nothing for a template without {enc}")
            }
            arguments.warnOfFactoryKeys(in: profile)
            let warning =
                "Back up \(directory.masterKeyPath) now. If you lose the master key, you lose the cards: "
                + "nobody can verify, wipe or program them again."
            let scheme = profile.keys.derivation?.scheme.description
            let registry =
                arguments.explicitRegistry.map { $0.isPostgresAddress ? "PostgreSQL" : $0 } ?? directory.registryPath
            try console.emit(
                JSON([
                    "status": "ok", "dir": directory.path, "template": (profile.template?.description).orNull,
                    "scheme": scheme, "master_key_file": directory.masterKeyPath, "registry": registry,
                    "warning": warning,
                ]),
                Console.table([
                    ("Directory", directory.path), ("Template", profile.template?.description), ("Scheme", scheme),
                ]) + ["", warning])
            if console.isJSON { console.warn(warning) }
            return 0
        })
}
