/// Gives a blank card the label, the wallet and the limits of another card, which it revokes.
///
/// The old card is revoked only once a blank card lies on the reader. So running the same replacement again, with the new
/// card still there, finishes that card and does not revoke it.
struct Replacement: OrderSource {
    let uid: UID? = nil
    /// Nil if this registry verifies the old card.
    let lnbits: LNbitsRun?
    private let old: Card
    /// Whether the old card was named by a label, which passes to the new card.
    private let isNamedByLabel: Bool
    private let wallets: Wallets

    /// - Parameters:
    ///   - name: The old card's UID or label.
    ///   - wallets: Reach the old card's wallet.
    ///   - asked: What is to differ from the old card's terms.
    ///   - usualTerms: Those of the run, for an old card that has been deleted at LNbits.
    init(of name: String, in wallets: Wallets, _ asked: CardTerms, usualTerms: CardTerms?) async throws(NTAGError) {
        let named = try await wallets.cards(called: [name])
        guard let old = try wallets.registry.wholeCard(named.uids[0]) else { throw .unknownCard(named.uids[0]) }
        self.old = old
        self.wallets = wallets
        isNamedByLabel = UID(name) != old.uid
        guard old.issue.verifier != .registry else {
            lnbits = nil
            return
        }
        let record = named.records[old.uid].flatMap { $0.verifies(old.issue) ? $0 : nil }
        guard let wallet = try wallets.wallet(of: old.issue.verifier) ?? record?.wallet else {
            throw NTAGError(
                .usage, "\(old.issue.verifierName) verifies card \(old.uid), and the registry has no way to it",
                hint: "nothing was changed; for LNbits, give the API key of the card's own wallet. Another service has "
                    + "to disable the card and give a link for the new one", uid: old.uid)
        }
        let limits = try record?.limits()
        let terms = try CardTerms(
            paymentLimit: asked.paymentLimit ?? limits?.payment ?? usualTerms?.paymentLimit,
            dailyLimit: asked.dailyLimit ?? limits?.daily ?? usualTerms?.dailyLimit,
            allowsKeyExposure: wallets.kept(wallet.keptID)?.allowsKeyExposure == true || asked.allowsKeyExposure)
        _ = try terms.limits()
        lnbits = try LNbitsRun(server: wallet.server, sharedWallet: wallet, terms: terms)
    }

    func knownKeys(for uid: UID?) -> [CardKeys] { [] }

    func order(forIssued card: Card) throws(NTAGError) -> CardOrder? {
        guard card.uid == old.uid else {
            guard card.issue.replaces == old.uid else { throw card.refusal("only a blank card can replace another") }
            return CardOrder()
        }
        guard isNamedByLabel, card.issue.replaces != nil else {
            throw NTAGError(
                .wrongState, "this is the very card that is to be replaced",
                hint: "nothing was changed; lay a blank card")
        }
        return CardOrder()
    }

    func order(for uid: UID, on reader: String?) async throws(NTAGError) -> CardOrder {
        if let replacement = old.replacement {
            throw NTAGError(
                .wrongState, "card \(old.uid) has been replaced already",
                hint: "nothing was changed; name the card that has "
                    + (replacement.label.map { "the label \"\($0.prefix(100))\" now" } ?? "taken its place"))
        }
        // A blank card with the old card's own UID ends the old issue by getting a new one.
        if uid != old.uid { try await revokeOldCard() }
        var order = CardOrder(label: old.record.label)
        order.replaces = old.uid
        order.source = old.issue.source
        guard lnbits == nil else { return order }
        let profile = try wallets.bench().profile
        if old.issue.keys == .derived, let text = old.issue.template { order.template = try URLTemplate(stored: text) }
        order.options = profile.options(of: old) ?? order.options
        if (order.template ?? profile.template)?.has(.fileData) != true { order.options.fileData = nil }
        return order
    }

    func giveBack(_ order: CardOrder, from uid: UID) {}

    private func revokeOldCard() async throws(NTAGError) {
        if lnbits != nil {
            try await wallets.revoke([old.uid.description])
        } else if old.record.canBeRevoked {
            try wallets.registry.revoke(old.uid)
        }
    }
}
