import NTAG424Bolt
import NTAG424IO
import NTAG424Manifest
import NTAG424Service

extension Option {
    fileprivate static let names: Option = Option(
        "input", "FILE", help: "Take further cards from lines, CSV or JSON in FILE, or from stdin for -")
    fileprivate static let disabledThere: Option = Option(
        "yes", help: "You have disabled the cards at the service that verifies them")
    fileprivate static let unmet: Option = Option(
        "enroll", help: "Also revoke a card that has never tapped; a profile that enrolls does so anyway")
}

extension Command {
    static let revoke: Command = changing(
        "revoke", summary: "Refuse cards' taps from now on", isRevoked: true, options: [.unmet, .keyset, .generation])
    static let restore: Command = changing("restore", summary: "Accept revoked cards' taps again", isRevoked: false)

    private static func changing(_ name: String, summary: String, isRevoked: Bool, options: [Option] = []) -> Command {
        Command(
            name: name, operands: "[CARD…]", summary: summary,
            discussion: "\(Arguments.cardNote) The command changes all the cards or none."
                + (isRevoked ? " It exits 1 if a service may still accept one of the cards." : ""),
            options: [.names, .column, .reason, .lnbits, .apiKey] + options + (isRevoked ? [.disabledThere] : [])
                + Option.store,
            example: "ntag424 cards \(name) 04A39493CC8680 'No. 017' --reason 'ticket 4711'",
            action: .run { arguments in
                try arguments.check(.names, isNeededBy: .column)
                for option in options { try arguments.checkExclusive(.lnbits, option) }
                let console = arguments.console
                let input = try arguments[.names].map { try CardNames.read(path: $0, columns: arguments.all(.column)) }
                for warning in input?.warnings ?? [] { console.warn(warning) }
                let names = arguments.operands + (input?.names ?? [])
                guard !names.isEmpty else { throw arguments.misuse("give a CARD or --input") }
                let registry = try arguments.deployment().open()
                try input?.checkNoCardIsPassedOver(in: registry)
                let cards =
                    isRevoked
                    ? try await arguments.revoke(names, in: registry)
                    : try await arguments.wallets(in: registry).restore(names)
                guard cards.count > 1 else {
                    return try cards.forEach(console.emit)
                }
                var table = try CardTable(console: console, registry: registry)
                try table.add(cards)
                try table.close()
            })
    }
}

extension Arguments {
    fileprivate func revoke(_ names: [String], in registry: Registry) async throws -> [CardRecord] {
        let wallets = try wallets(in: registry)
        wallets.goesOnWithoutLNbits = has(.yes)
        guard !has(.lnbits) else { return try await wallets.revoke(names) }
        let deployment = try deployment()
        let generation = try integer(.generation, in: 0...UInt32.max)
        return try await wallets.revoke(names) { (uids) throws(NTAGError) in
            try deployment.enrolment(
                ofUnmetAmong: uids, in: registry, keyset: self[.keyset], generation: generation,
                assumesEnrolling: has(.unmet))
        }
    }
}
