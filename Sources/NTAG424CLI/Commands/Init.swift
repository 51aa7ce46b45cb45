import NTAG424IO
import NTAG424Service

extension Command {
    static let initialize: Command = Command(
        name: "init", summary: "Make a profile, a master key and a registry",
        discussion: """
            The master key is random unless you give one. Every card's keys come from it: if you lose it, you
            lose the cards. A profile or a key that exists is never overwritten. The profile saves --db
            or $NTAG424_DB, without a password. Zeros or x's in --url are read as placeholders, as other tools write them.
            """,
        options: Option.newKeyset + Option.store,
        example: "ntag424 init --url lnurlw://card.example.com/ln",
        action: .run { arguments in
            let directory = try arguments.directory()
            let wasShared = Files.isOpenToOthers(directory.path)
            try directory.checkHasNoProfile()
            let new = try NewKeySet(arguments, defaults: KeySetOptions())
            // The registry comes first, so that a slip in its name leaves no profile behind. It gets its owner only once
            // the master key is saved.
            try directory.prepare(for: new.profile)
            let address = arguments.explicitRegistry ?? directory.registryPath
            let opening = RegistryOpening(creatingFor: new.profile.owner)
            let registry = try arguments.open(Deployment(directory: nil, address: address), for: nil, opening)
            try registry.check(isOpenTo: new.profile.owner)
            // A master key that was here without its registry may have issued cards.
            if new.hadKeyFile && registry.schemaChange == .created { try registry.recordLoss() }
            try directory.create(
                new.profile, masterKeyCommand: arguments[.masterKeyCommand], registry: arguments.registryToSave())
            let issuedKeys = try new.profile.issuedKeys(registry: arguments.openRegistry(for: new.profile))

            let console = arguments.console
            for warning in try issuedKeys.adopt(template: new.profile.template, cipher: new.profile.cipher) {
                console.warn(warning)
            }
            if wasShared {
                console.warn(
                    Files.isOpenToOthers(directory.path)
                        ? "other users share \(directory.path); a directory of your own is safer"
                        : "\(directory.path) is now closed to other users")
            }
            try new.report()
            return 0
        })
}
