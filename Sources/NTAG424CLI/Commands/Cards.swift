import NTAG424Bolt
import NTAG424IO
import NTAG424Profile

extension Option {
    fileprivate static let qr: Option = Option("qr", help: "Show them as the wipe code for the Bolt phone app")
    fileprivate static let onlyKeyset: Option = Option(
        "keyset", "NAME", help: "Only the cards that hold this set's keys")
}

extension Command {
    static let cards: Command = Command(
        name: "cards", summary: "List, revoke, restore, import and export cards", example: "ntag424 cards list",
        action: .choose([list, show, keys, revoke, restore, importCards, exportCards]))

    private static let list: Command = Command(
        name: "list", summary: "List every card", options: [.onlyKeyset] + Option.store,
        example: "ntag424 cards list --json",
        action: .run { arguments in
            let console = arguments.console
            let registry = try arguments.existingRegistry()
            let keyset = try arguments[.onlyKeyset].map { try arguments.keyset($0, in: registry).name }
            let names = try Set(registry.keysets().map(\.name) + [Keyring.defaultKeyset])
            // With one set, its name would say nothing.
            let width = names.count > 1 ? (names + ["KEYSET"]).map(\.count).max() : nil
            let cell: (String) -> String = { text in width.map { text.padded(to: $0) + "  " } ?? "" }
            var isFirst = true
            try registry.forEachCard { card in
                guard keyset == nil || (card.keyset == keyset && card.state != .wiped) else { return }
                let header = isFirst ? ["UID             STATE    GENERATION  COUNTER   \(cell("KEYSET"))LABEL"] : []
                let cells = [
                    card.uid.description, card.state.rawValue.padded(to: 7), String(card.generation).padded(to: 10),
                    (card.counter.map { String($0) } ?? "-").padded(to: 8), cell(card.keyset) + (card.label ?? "-"),
                ]
                try console.emit(card.json, header + [cells.joined(separator: "  ")])
                isFirst = false
            }
            if isFirst { console.note("\(keyset == nil ? "The registry" : "That key set") holds no cards.") }
            return 0
        })

    private static let show: Command = oneCard("show", summary: "Show one card") { registry, uid, _ in
        try registry.knownCard(uid)
    }

    private static let revoke: Command = oneCard("revoke", summary: "Refuse a card's taps from now on") {
        registry, uid, console in
        let card = try registry.revoke(uid)
        if let warning = try registry.serviceWarning(for: uid, generation: card.generation) { console.warn(warning) }
        return card
    }

    private static let restore: Command = oneCard("restore", summary: "Accept a revoked card's taps again") {
        registry, uid, _ in try registry.restore(uid)
    }

    private static let keys: Command = Command(
        name: "keys", operands: "UID", operandCount: 1...1, summary: "Print a card's five keys in the clear",
        discussion:
            """
            Whoever sees them can forge the card's taps and wipe it. --generation picks another than the present one,
            and --keyset the set that it had.
            """,
        options: [.qr, .generation, .keyset, .masterKey] + Option.store,
        example: "ntag424 cards keys 04A39493CC8680 --json",
        action: .run { arguments in
            let uid = try arguments.uid(arguments.operands[0])
            let chosen = try arguments.integer(.generation, in: 0...UInt32.max)
            guard chosen != nil || !arguments.has(.keyset) else {
                throw arguments.misuse("--keyset needs --generation")
            }
            let profile = try arguments.storedProfile()
            let issuedKeys = try profile.issuedKeys(registry: arguments.openRegistry(for: profile))
            let generation = try chosen ?? issuedKeys.registry.knownCard(uid).generation
            let keys =
                try chosen == nil
                ? issuedKeys.keys(of: issuedKeys.registry.knownCard(uid))
                : issuedKeys.keys(of: uid, generation: generation, in: issuedKeys.set(named: arguments[.keyset]))
            if profile.sets.count > 1, !arguments.has(.keyset),
                try issuedKeys.registry.card(uid)?.generation != generation
            {
                arguments.console.warn("that generation may be of another key set than these keys; --keyset names it")
            }
            if arguments.has(.qr) {
                try arguments.checkExclusive(.qr, .json)
                // White on black, whatever the terminal's own colours.
                let (before, after) =
                    Descriptor.standardOutput.isTerminal ? ("\u{1B}[97;40m", "\u{1B}[0m") : ("", "")
                try arguments.console.write(WipeCode(keys, uid: uid).lines.map { before + $0 + after })
            } else {
                try arguments.console.emit(
                    .object(JSON(["uid": uid, "generation": generation]).members + keys.exposedMembers),
                    KeySlot.allCases.map { "k\($0.rawValue)  \(keys[$0].exposedHex())" })
            }
            return 0
        })

    private static func oneCard(
        _ name: String, summary: String, _ act: @escaping @Sendable (Registry, UID, Console) throws -> CardRecord
    ) -> Command {
        Command(
            name: name, operands: "UID", operandCount: 1...1, summary: summary, options: Option.store,
            example: "ntag424 cards \(name) 04A39493CC8680",
            action: .run { arguments in
                let uid = try arguments.uid(arguments.operands[0])
                let card = try act(arguments.existingRegistry(), uid, arguments.console)
                try arguments.console.emit(
                    card.json,
                    Console.table([
                        ("UID", card.uid.description), ("State", card.state.rawValue),
                        ("Generation", String(card.generation)), ("Key set", card.keyset),
                        ("Counter", card.counter.map { String($0) }), ("Label", card.label),
                    ]))
                return 0
            })
    }
}
