import NTAG424Bolt
import NTAG424IO
import NTAG424Service

extension Option {
    fileprivate static let since: Option = Option(
        "since", "TIME", help: "Only from this time on: 2026-12-25T09:00:00Z, or a date in UTC")
    fileprivate static let onlyHere: Option = Option("yes", help: "Rename the card here even if LNbits fails")
}

extension Command {
    static let cards: Command = Command(
        name: "cards", summary: "Find, check, label, revoke, print, import and export cards",
        example: "ntag424 cards list",
        action: .choose([
            list, show, checkCard, history, label, revoke, restore, cardKeys, printCards, importCards, exportCards,
        ]))

    private static let list: Command = Command(
        name: "list", summary: "List the cards", options: Option.filter + Option.store,
        example: "ntag424 cards list --state active --label staff",
        action: .run { arguments in
            _ = try arguments.choice(.state) as CardState?
            let registry = try arguments.deployment().open()
            let filter = try arguments.filter(in: registry)
            var table = try CardTable(console: arguments.console, registry: registry)
            try registry.forEachPage(of: filter) { try table.add($0) }
            try table.close()
            if table.isEmpty {
                arguments.console.note("The registry holds no \(filter == CardFilter() ? "" : "such ")cards.")
            }
        })

    private static let show: Command = Command(
        name: "show", operands: "[CARD]", summary: "Show one card, or the one on a reader",
        discussion: "\(Arguments.cardNote) Without one, --reader names the card in your hand, and spends no tap.",
        options: [.masterKey] + Option.card + Option.store, example: "ntag424 cards show --reader ACR122",
        action: .run { arguments in
            guard !arguments.operands.isEmpty || arguments.has(.reader) else {
                throw arguments.misuse("give a CARD, or --reader for the card in your hand")
            }
            let registry = try arguments.deployment().open()
            let uid =
                try await arguments.operands.isEmpty
                ? arguments.withOneCard { tag, _ in try await registry.uid(of: tag) { try arguments.storedProfile() } }
                : arguments.card(in: registry)
            try arguments.console.emit(registry.record(of: uid))
        })

    private static let history: Command = Command(
        name: "history", operands: "[CARD]",
        summary: "Show what has been done to cards, oldest first",
        discussion: "\(Arguments.cardNote) It may be one that the card had earlier.", options: [.since] + Option.store,
        example: "ntag424 cards history 'No. 017'",
        action: .run { arguments in
            guard let since = arguments[.since].map(Timestamp.parse) ?? 0 else {
                throw arguments.misuse("--since takes a time with its offset, such as 2026-12-25T09:00:00Z, or a date")
            }
            let registry = try arguments.deployment().open()
            let console = arguments.console
            var count = 0
            func show(_ events: [CardEvent]) throws {
                count += events.count
                try console.emit(events)
            }
            if arguments.operands.isEmpty {
                try registry.forEachPageOfEvents(since: since, show)
            } else {
                let card = try registry.record(of: arguments.card(in: registry, includingFormerLabels: true))
                try show(registry.events(of: card.uid).filter { $0.time >= since })
            }
            if count == 0 { console.note("No such event is on record.") }
        })

    private static let label: Command = Command(
        name: "label", operands: "CARD TEXT", summary: "Rename a card",
        discussion:
            "\(Arguments.cardNote) An empty TEXT removes its label. A card in a kept wallet is renamed there too.",
        options: [.reason, .lnbits, .apiKey, .onlyHere] + Option.store,
        example: "ntag424 cards label 04A39493CC8680 'Front desk'",
        action: .run { arguments in
            let label = try arguments.text(arguments.operands[1])
            let registry = try arguments.deployment().open()
            let wallets = try arguments.wallets(in: registry)
            wallets.goesOnWithoutLNbits = arguments.has(.yes)
            let card = try await wallets.setLabel(label, of: arguments.operands[0])
            if let warning = try registry.warning(aboutLabelOf: card) { arguments.console.warn(warning) }
            try arguments.console.emit(card)
        })
}
