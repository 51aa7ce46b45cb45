internal import NTAG424IO
internal import NTAG424Manifest

/// Pages of inserts, one for each card, to print and cut apart. It needs the trait QR.
public struct Inserts {
    /// One QR code, and what it is for.
    private struct Code {
        let title: String
        let text: String
        /// What stands below the title.
        let caption: String
    }

    /// Four rows of 60 mm and a width of 180 mm fit on A4 and on Letter, with 15 mm to spare on each side.
    private static let style: String = """
        @page { margin: 12mm }
        * { box-sizing: border-box; margin: 0 }
        body { font: 9pt/1.3 system-ui, sans-serif; color: #000; background: #fff }
        section { display: grid; grid: auto-flow 60mm / 1fr 1fr; width: 180mm; margin: 0 auto; break-after: page }
        section:last-child { break-after: auto }
        article { display: flex; flex-direction: column; gap: 1mm; min-width: 0; padding: 4mm 5mm 2mm; border: .1mm dashed #888 }
        .secret article { grid-column: span 2 }
        h1 { flex: none; font-size: 15pt; line-height: 1.15; overflow-wrap: anywhere }
        h1.long { font-size: 9pt }
        div { display: flex; flex: 1; gap: 2mm; min-height: 0 }
        figure { display: flex; flex: 1; flex-direction: column; align-items: center; min-width: 0; text-align: center }
        svg { flex: 1; height: 0; max-height: 38mm; aspect-ratio: 1 }
        figcaption { overflow-wrap: anywhere }
        .secret figcaption { font-size: 7pt }
        b { display: block; font-size: 10pt }
        """

    /// What the operator should know.
    public private(set) var warnings: [String] = []
    private let withKeys: Bool
    private var articles: [String] = []

    /// Makes the inserts in the order of their labels. A release of keys goes into each card's history.
    ///
    /// - Parameters:
    ///   - uids: The cards.
    ///   - wallets: Give each card's top-up address and link.
    ///   - withKeys: Whether an insert also has the link that opens the wallet, and the code that wipes the card.
    public init(for uids: [UID], in wallets: Wallets, withKeys: Bool = false) async throws(NTAGError) {
        self.withKeys = withKeys
        let known = try wallets.registry.load(uids, .issues)
        if let uid = uids.first(where: { known[$0] == nil }) { throw .unknownCard(uid) }
        let cards = known.values.map { (card: $0, order: Self.sortingForm(of: $0.record)) }.sorted {
            $0.order < $1.order
        }
        var linked: KeptWallet?
        var withoutAddress = 0
        for (card, _) in cards {
            let wallet = try wallets.kept(card.issue.verifier.walletID)
            var codes = wallet?.topUpAddress.map { [Code(title: "Top up", text: $0, caption: $0)] } ?? []
            if codes.isEmpty { withoutAddress += 1 }
            if withKeys {
                if let link = wallet?.link {
                    codes.append(Code(title: "Your wallet", text: link, caption: link))
                    linked = wallet
                }
                let keys = try wallets.bench().profile.presentKeys(of: card).all(of: card.uid)
                codes.append(
                    Code(
                        title: "Wipe code", text: BoltKeys.wipeJSON(keys, uid: card.uid),
                        caption: "Keep this insert secret: its codes give your money away."))
            }
            articles.append(try Self.article(card.record.label ?? card.uid.description, codes))
        }
        if withoutAddress > 0 {
            warnings.append(
                "only a wallet that was made here, on an LNbits that gives Lightning addresses, has a top-up address; "
                    + "inserts without one: \(withoutAddress)")
        }
        guard withKeys else { return }
        let unrecorded = wallets.registry.logRelease(ofKeys: cards.map(\.card.record), as: "cards print")
        let refusal =
            if let linked { try await LNbitsServer(url: linked.server).warning(aboutLinkOf: linked) } else {
                String?.none
            }
        warnings += [unrecorded, refusal].compactMap { $0 }
    }

    /// How many inserts there are.
    public var count: Int { articles.count }

    /// A page that needs no other file and runs no script.
    public var html: String {
        let perPage = withKeys ? 4 : 8
        let pages = stride(from: 0, to: count, by: perPage).map { start in
            "<section>\n\(articles[start...].prefix(perPage).joined(separator: "\n"))\n</section>"
        }
        return """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8"><title>Inserts</title>
            <style>
            \(Self.style)
            </style></head><body class="\(withKeys ? "secret" : "plain")">
            \(pages.joined(separator: "\n"))
            </body></html>

            """
    }

    private static func article(_ label: String, _ codes: [Code]) throws(NTAGError) -> String {
        let figures = try codes.map { (code) throws(NTAGError) in
            "<figure>\(try QRCode(code.text).svg)<figcaption><b>\(code.title)</b>\(code.caption.htmlEscaped)</figcaption></figure>"
        }
        // A longer label would leave the codes too little room to be read.
        let shown = label.count > 120 ? label.prefix(120) + "…" : label
        let size = label.count > 40 ? " class=\"long\"" : ""
        return "<article><h1 dir=\"auto\"\(size)>\(shown.htmlEscaped)</h1><div>\(figures.joined())</div></article>"
    }

    /// Puts `No. 9` before `No. 10`.
    private static func sortingForm(of card: CardRecord) -> String {
        let padded = (card.label ?? "").searchForm.replacing(/[0-9]{1,12}/) {
            String(repeating: "0", count: 12 - $0.output.count) + $0.output
        }
        return "\(padded) \(card.uid)"
    }
}
