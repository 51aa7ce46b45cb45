import NTAG424Bolt
import NTAG424IO
import NTAG424Service

extension Command {
    static let checkCard: Command = Command(
        name: "check", operands: "[CARD]", summary: "Say in one sentence whether a card pays, and if not, why",
        discussion: """
            \(Arguments.cardNote) Without one, --reader names the card in your hand. It changes nothing and sends no
            tap, and it exits 1 unless the card pays.
            """,
        options: [.lnbits, .apiKey, .masterKey] + Option.card + Option.store, example: "ntag424 cards check 'Ann Lee'",
        action: .run { arguments in
            guard !arguments.operands.isEmpty || arguments.has(.reader) else {
                throw arguments.misuse("give a CARD, or --reader for the card in your hand")
            }
            let wallets = try arguments.wallets(in: arguments.deployment().open())
            let check =
                try await arguments.operands.isEmpty
                ? arguments.withOneCard { tag, _ in try await wallets.check(tag) }
                : wallets.check(arguments.operands[0])
            let facts = Console.table([
                ("Status", check.status.rawValue), ("Label", check.label), ("UID", check.uid?.description),
                ("Balance", check.balance?.counted("sat")), ("Left today", check.leftToday?.counted("sat")),
            ])
            try arguments.console.emit(check.json, [check.advice] + facts)
            guard check.status == .ok else { throw ExitStatus(code: NTAGError.Category.refused.rawValue) }
        })
}
