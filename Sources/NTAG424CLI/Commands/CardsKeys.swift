import NTAG424Bolt
import NTAG424IO
import NTAG424Profile

extension Option {
    fileprivate static let qr: Option = Option("qr", help: "Show them as the wipe code for the Bolt phone app")
}

extension Command {
    static let cardKeys: Command = Command(
        name: "keys", operands: "CARD", operandCount: 1...1, summary: "Print a card's five keys in the clear",
        discussion: """
            \(Arguments.cardNote) Whoever sees the keys can forge the card's taps and wipe it, so their release goes
            into its history. --generation picks another than the present one, and --keyset the set that it had. For a
            card that is not on record, --keyset gives the keys that it would get.
            """,
        options: [.qr, .generation, .keyset, .reason, .masterKey] + Option.store,
        example: "ntag424 cards keys 04A39493CC8680 --json",
        action: .run { arguments in
            try arguments.checkExclusive(.qr, .json)
            var chosen = try arguments.integer(.generation, in: 0...UInt32.max)
            let profile = try arguments.storedProfile()
            let issuedKeys = try profile.issuedKeys(registry: arguments.openRegistry(for: profile))
            let (registry, console, set) = (
                issuedKeys.registry, arguments.console, issuedKeys.set(named: arguments[.keyset])
            )
            let uid = try arguments.card(in: registry)
            let record = try registry.card(uid)
            if let set, chosen == nil, record?.keyset != set.name {
                guard record == nil else {
                    throw arguments.misuse("the card is in another key set, so --keyset needs --generation")
                }
                chosen = set.firstGeneration
            }
            guard let generation = chosen ?? record?.generation else { throw NTAGError.unknownCard(uid) }
            // Only a card's present generation has its key set on record, and derived keys depend on the set.
            if profile.sets.count > 1, set == nil, record?.generation != generation,
                try registry.issue(of: uid, generation: generation)?.sealedKeys == nil
            {
                throw arguments.misuse("that generation may be of any key set, so --generation needs --keyset")
            }
            let keys =
                if let record, chosen == nil { try issuedKeys.knownKeys(of: record) } else {
                    try issuedKeys.knownKeys(of: uid, generation: generation, in: set)
                }
            let code = arguments.has(.qr) ? try WipeCode(keys.all(of: uid), uid: uid).code : nil
            if var released = record {
                released.generation = generation
                if let warning = registry.logRelease(ofKeys: [released], as: "cards keys") { console.warn(warning) }
            }
            if let code {
                try console.write(code)
            } else {
                try console.emit(
                    .object(
                        JSON(["uid": uid, "generation": generation]).members + keys.exposedMembers + keys.roles.members),
                    KeySlot.allCases.map { "\($0.fieldName)  \(keys[$0]?.exposedHex() ?? "unknown")" })
            }
            return 0
        })
}
