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
            try directory.checkHasNoProfile()
            let new = try NewKeySet(arguments, named: Keyring.defaultKeyset)
            try arguments.deployment().initialize(Profile(new.set), masterKeyCommand: arguments[.masterKeyCommand])
            try new.report()
        })
}
