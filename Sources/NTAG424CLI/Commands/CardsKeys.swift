import NTAG424Bolt
import NTAG424IO
import NTAG424Manifest
import NTAG424Service

extension Option {
    fileprivate static let qr: Option = Option("qr", help: "Show the keys as the wipe code for the Bolt phone app")
    fileprivate static let chosenGeneration: Option = Option(
        "generation", "N", help: "Give the keys of this generation in place of the present one")
}

extension Command {
    static let cardKeys: Command = Command(
        name: "keys", operands: "CARD", summary: "Print the keys of a card and of its wallet in the clear",
        discussion: """
            \(Arguments.cardNote) Whoever sees the keys can forge the card's taps and wipe it, so the card's history
            records their release. For an earlier generation, --keyset names the set that the card had then. For a
            card that the registry lacks, --keyset gives the keys that the card would get. For a guest without a
            card, the command gives only the wallet's keys.
            """,
        options: [.qr, .chosenGeneration, .keyset, .reason, .masterKey] + Option.store,
        example: "ntag424 cards keys 04A39493CC8680 --json",
        action: .run { arguments in
            try arguments.checkExclusive(.qr, .json)
            let chosen = try arguments.integer(.chosenGeneration, in: 0...UInt32.max)
            let profile = try arguments.storedProfile()
            let registry = try arguments.deployment().open(for: profile)
            let console = arguments.console
            let manifest = try Manifest(registry: registry, profile: profile)
            let name = arguments.operands[0]
            if (try? registry.resolve([name])) == nil, !arguments.has(.qr),
                case let guests = try registry.guests(called: name),
                guests.count == 1, let wallet = try manifest.wallet(guests[0].wallet)
            {
                return try console.emit(JSON(["label": guests[0].label]) + wallet.exposedJSON, wallet.lines)
            }
            let uid = try arguments.card(in: registry)
            let (keys, generation, warning) = try manifest.releaseKeys(
                of: uid, generation: chosen, keyset: arguments[.keyset], needsAll: arguments.has(.qr))
            if let warning { console.warn(warning) }
            guard !arguments.has(.qr) else {
                return try console.write(QRCode(BoltKeys.wipeJSON(keys.all(of: uid), uid: uid)))
            }
            let wallet = try manifest.wallet(registry.wholeCard(uid)?.issue(generation).verifier.walletID)
            try console.emit(
                JSON(["uid": uid, "generation": generation]) + keys.exposedJSON + keys.roles.json
                    + (wallet?.exposedJSON ?? JSON([:])),
                KeySlot.allCases.map { "\($0.fieldName)  \(keys[$0]?.exposedHex() ?? "unknown")" }
                    + (wallet?.lines ?? []))
        })
}

extension KeptWallet {
    fileprivate var lines: [String] {
        let fields = exposedJSON
        return Console.table(fields.members.map { ($0.name, try? fields.string($0.name)) })
    }
}
