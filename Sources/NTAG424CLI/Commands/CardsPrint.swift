import NTAG424Bolt
import NTAG424IO
import NTAG424Service

extension Option {
    fileprivate static let withSecrets: Option = Option(
        "with-keys", help: "Add the link that opens the wallet, and the code that wipes the card")
}

extension Command {
    /// The page is made in memory, and a browser has to lay all of it out.
    private static let insertLimit: Int = 10_000

    static let printCards: Command = Command(
        name: "print", operands: "[CARD…]", summary: "Write a page of inserts to print, one for each card",
        discussion: """
            \(Arguments.cardNote) Without one, it takes the active cards that the filters admit. An insert has the
            card's label and the QR code of its top-up address. The pages fit A4 and Letter.
            """,
        options: [.output, .withSecrets] + Option.filter + [.reason, .masterKey] + Option.store,
        example: "ntag424 cards print --output inserts.html",
        action: .run { arguments in
            let path = arguments[.output]?.unlessStandardOutput
            if let path, try arguments.needsFile(at: path) { throw NTAGError.wouldOverwrite(path) }
            let registry = try arguments.deployment().open()
            // Here --keyset only filters, and may name a set that the profile lacks.
            let wallets = try arguments.without(.keyset).wallets(in: registry)
            let inserts = try await Inserts(
                for: arguments.cardsToPrint(in: wallets), in: wallets, withKeys: arguments.has(.withSecrets))
            try arguments.writing(to: path) { try $0(Array(inserts.html.utf8)) }
            inserts.warnings.forEach(arguments.console.warn)
            guard let path else { return }
            let hasKeys = arguments.has(.withSecrets)
            try arguments.console.emit(
                JSON(["status": "ok", "printed": inserts.count, "file": path, "keys": hasKeys]),
                ["Inserts written to \(path)\(hasKeys ? ", with secrets in the clear" : ""): \(inserts.count)"])
        })

    fileprivate static func checkCanPrint(count: Int) throws(NTAGError) {
        guard count > 0 else {
            throw NTAGError(
                .unknownCard, "the registry holds no such cards",
                hint: "nothing was written; only active cards are printed, unless --state names others")
        }
        guard count <= insertLimit else {
            throw NTAGError(
                .usage, "\(count) cards are too many for one page, which takes \(insertLimit)",
                hint: "print them in parts, with --label")
        }
    }
}

extension Arguments {
    fileprivate func cardsToPrint(in wallets: Wallets) async throws -> [UID] {
        let registry = wallets.registry
        var uids = try await wallets.resolve(operands)
        if operands.isEmpty {
            try await wallets.recoverCards()
            try registry.forEachPage(of: filter(in: registry)) { cards in
                uids += cards.filter { $0.state == .active || has(.state) }.map(\.uid)
            }
        } else if let filter = Option.filter.first(where: has) {
            throw misuse("give either CARD or --\(filter.name)")
        }
        try Command.checkCanPrint(count: uids.count)
        return uids
    }
}
