import NTAG424IO
import NTAG424Service

/// The key set that `init` or `keysets add` makes from its options.
struct NewKeySet {
    let set: KeySet
    private let arguments: Arguments
    private let directory: ProfileDirectory
    /// Whether its master key was in the directory already, from a run that was cut short or a profile that was moved away.
    private let hadKeyFile: Bool

    init(_ arguments: Arguments, named name: String, like model: SavedKeySet? = nil) throws {
        try arguments.checkExclusive(.masterKey, .masterKeyCommand)
        self.arguments = arguments
        directory = try arguments.directory()
        let given =
            try arguments.key(.masterKey, MasterKey.init(hex:)) ?? Self.printedKey(arguments, for: name)
        let found = try directory.storedMasterKey(of: name)
        hadKeyFile = found != nil
        var set = try arguments.newKeySet(masterKey: given ?? found ?? .random(), like: model)
        set.name = name
        self.set = set
        if arguments.has(.tamperOffset) && set.template?.has(.fileData) == false {
            throw arguments.misuse("--tamper-offset finds the seal's letters in {enc}, which the template lacks")
        }
    }

    /// Call it once the set is saved.
    func report() throws {
        let console = arguments.console
        let keyFile = directory.masterKeyPath(of: set.name)
        let hasCommand = arguments.has(.masterKeyCommand)
        if hadKeyFile && hasCommand {
            console.warn("\(keyFile) still holds the master key, and is not used; remove it once the key is backed up")
        } else if hadKeyFile {
            console.note("Kept the master key that was already in \(directory.path).")
        }
        if set.template == nil {
            console.warn("the profile has no --url or --template, so it can program only cards that bring their own")
        }
        if set.template?.hasAnyText == true {
            console.warn("the template has {any}, so this key set verifies taps but cannot program cards")
        }
        if let cipher = arguments[.url].flatMap(URLTemplate.cipher(ofPlaceholdersIn:)) {
            console.note(
                "The zeros or x's in --url were read as placeholders. They do not show where the MAC's range starts, so "
                    + "try a tap of a card from another tool with `ntag424 explain`.")
            if cipher == .lrp { console.note("48 digits of PICC data mean LRP: see `ntag424 program --enable-lrp`.") }
        }
        arguments.warnOfFactoryKeys(in: Profile(set))
        let warning =
            "Back up \(hasCommand ? "the key that the command prints" : keyFile) now. If you lose the master key, you lose "
            + "the cards: nobody can verify, wipe or program them again. `ntag424 backup create FILE` saves the "
            + (hasCommand ? "profile and the registry, but not that key." : "key with the profile and the registry.")
        let scheme = set.keys.derivation?.scheme.description
        try console.emit(
            JSON([
                "status": "ok", "dir": directory.path, "keyset": set.name,
                "template": (set.template?.description).orNull, "scheme": scheme,
                "master_key_file": (hasCommand ? nil : keyFile).orNull,
                "registry": try arguments.deployment().registryName(),
                "warning": warning,
            ]),
            Console.table([
                ("Directory", directory.path),
                ("Key set", set.name == Keyring.defaultKeyset ? nil : set.name),
                ("Template", set.template?.description), ("Scheme", scheme),
            ]) + ["", warning])
        if console.isJSON { console.warn(warning) }
    }

    private static func printedKey(_ arguments: Arguments, for keyset: String) throws(NTAGError) -> MasterKey? {
        guard let command = arguments[.masterKeyCommand] else { return nil }
        let key = try MasterKey(printedBy: command, for: keyset)
        if command.uppercased().contains(key.exposedHex().uppercased()) {
            arguments.console.warn("the command holds the key itself, so profile.json holds it too")
        }
        return key
    }
}
