import NTAG424Bolt
import NTAG424IO
import NTAG424Manifest
import NTAG424Service

extension Option {
    fileprivate static let qr: Option = Option("qr", help: "Show them as the wipe code for the Bolt phone app")
}

extension Command {
    static let cardKeys: Command = Command(
        name: "keys", operands: "CARD", summary: "Print a card's five keys in the clear",
        discussion: """
            \(Arguments.cardNote) Whoever sees the keys can forge the card's taps and wipe it, so their release goes
            into its history. --generation picks another than the present one, and --keyset the set that it had. For a
            card that is not on record, --keyset gives the keys that it would get.
            """,
        options: [.qr, .generation, .keyset, .reason, .masterKey] + Option.store,
        example: "ntag424 cards keys 04A39493CC8680 --json",
        action: .run { arguments in
            try arguments.checkExclusive(.qr, .json)
            let chosen = try arguments.integer(.generation, in: 0...UInt32.max)
            let profile = try arguments.storedProfile()
            let registry = try arguments.deployment().open(for: profile)
            let uid = try arguments.card(in: registry)
            let console = arguments.console
            let (keys, generation, warning) = try Manifest(registry: registry, profile: profile).releaseKeys(
                of: uid, generation: chosen, keyset: arguments[.keyset], needsAll: arguments.has(.qr))
            if let warning { console.warn(warning) }
            if arguments.has(.qr) {
                try console.write(QRCode(BoltKeys.wipeJSON(keys.all(of: uid), uid: uid)))
            } else {
                try console.emit(
                    JSON(["uid": uid, "generation": generation]) + keys.exposedJSON + keys.roles.json,
                    KeySlot.allCases.map { "\($0.fieldName)  \(keys[$0]?.exposedHex() ?? "unknown")" })
            }
        })
}
