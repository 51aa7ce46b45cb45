import NTAG424IO
import NTAG424Service

/// The key set that `init` or `keysets add` makes from its options.
struct NewKeySet {
    let profile: Profile
    private let arguments: Arguments
    private let directory: ProfileDirectory
    /// Whether its master key was in the directory already, from a run that was cut short or a profile that was moved away.
    let hadKeyFile: Bool

    init(_ arguments: Arguments, defaults: KeySetOptions) throws {
        try arguments.checkExclusive(.masterKey, .masterKeyCommand)
        self.arguments = arguments
        directory = try arguments.directory()
        let given =
            try arguments.key(.masterKey, MasterKey.init(hex:)) ?? Self.printedKey(arguments, for: defaults.name)
        let found = try directory.storedMasterKey(of: defaults.name)
        hadKeyFile = found != nil
        profile = try arguments.newProfile(masterKey: given ?? found ?? .random(), defaults: defaults)
        if arguments.has(.tamperOffset) && profile.template?.has(.fileData) == false {
            throw arguments.misuse("--tamper-offset finds the seal's letters in {enc}, which the template lacks")
        }
    }

    /// Call it once the set is saved.
    func report() throws {
        let (console, keyFile) = (arguments.console, directory.masterKeyPath(of: profile.keyset))
        let hasCommand = arguments.has(.masterKeyCommand)
        if hadKeyFile && hasCommand {
            console.warn("\(keyFile) still holds the master key, and is not used; remove it once the key is backed up")
        } else if hadKeyFile {
            console.note("Kept the master key that was already in \(directory.path).")
        }
        if profile.template == nil {
            console.warn("the profile has no --url or --template, so it can program only cards that bring their own")
        }
        if profile.template?.hasAnyText == true {
            console.warn("the template has {any}, so this key set verifies taps but cannot program cards")
        }
        if let placeholders = arguments[.url].flatMap({ Placeholders(in: Array($0.utf8)) }) {
            console.note(
                "The zeros or x's in --url were read as placeholders. They do not show where the MAC's range starts, so "
                    + "try a tap of a card from another tool with `ntag424 explain`.")
            if placeholders.isLRP {
                console.note("48 digits of PICC data mean LRP: see `ntag424 program --enable-lrp`.")
            }
        }
        arguments.warnOfFactoryKeys(in: profile)
        let warning =
            "Back up \(hasCommand ? "the key that the command prints" : keyFile) now. If you lose the master key, you lose "
            + "the cards: nobody can verify, wipe or program them again."
        let scheme = profile.keys.derivation?.scheme.description
        try console.emit(
            JSON([
                "status": "ok", "dir": directory.path, "keyset": profile.keyset,
                "template": (profile.template?.description).orNull, "scheme": scheme,
                "master_key_file": (hasCommand ? nil : keyFile).orNull, "registry": try arguments.deployment().name,
                "warning": warning,
            ]),
            Console.table([
                ("Directory", directory.path),
                ("Key set", profile.keyset == Keyring.defaultKeyset ? nil : profile.keyset),
                ("Template", profile.template?.description), ("Scheme", scheme),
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
