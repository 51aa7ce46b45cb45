internal import NTAG424IO
internal import NTAG424Manifest

/// Gives each blank card of one reader a record at LNbits, and has LNbits prove it.
///
/// The record is made before the card is written, and found again by its UID. So a run that was killed in between
/// only gives that record other keys. It is disabled until the proving tap, so a card that is lifted does not pay.
struct LNbitsEnrolment: CardService {
    let lnbits: LNbitsRun
    let wallets: Wallets
    /// Whether a card in a kept wallet can be this run's. That takes a list or a replacement, which say whose card it is.
    var takesKeptWallets: Bool = false

    func knownKeys(for uid: UID?) -> [CardKeys] { lnbits.cards.withLock { $0.keys(for: uid) } }

    func card(_ uid: UID) async throws(NTAGError) -> ServiceCard? {
        let own = takesKeptWallets ? try wallets.wallet(of: wallets.registry.wholeCard(uid)?.issue.verifier) : nil
        var card = try await own?.cards()[uid]
        if card == nil { card = try await lnbits.sharedWallet?.cards()[uid] }
        lnbits.cards.withLock { $0[uid] = card }
        guard let card else { return nil }
        let hasOtherLimits = try card.limits() != lnbits.terms.limits()
        return ServiceCard(
            order: try card.order(), state: card.state,
            warnings: hasOtherLimits ? ["card \(uid) keeps the limits that it has; change them in LNbits"] : [])
    }

    /// The keys are random, so that LNbits learns none that other cards share. It keeps three, and its wipe code repeats
    /// keys 1 and 2 in slots 3 and 4.
    func register(_ order: CardOrder, for uid: UID, showsUID: Bool) async throws(NTAGError) -> CardOrder {
        guard let wallet = try wallets.wallet(of: order.service) ?? lnbits.sharedWallet else {
            throw NTAGError(
                .usage, "no wallet is named for this card", hint: "give the API key of the card's own wallet")
        }
        var keys = CardKeys { _ in .random() }
        keys[.key3] = keys[.key1]
        keys[.key4] = keys[.key2]
        let fields =
            try JSON(["card_name": order.label ?? uid.description, "uid": uid, "counter": 0, "enable": false]).members
            + lnbits.terms.limits().fields + keys.exposedJSON.members.prefix(3)
        var card: LNbits.Card
        if let new = try await wallet.create(fields) {
            card = new
            do {
                if showsUID { try await checkKeepsKeys(of: card) }
            } catch {
                // No card holds the keys of a new record, so one that cannot be deleted does no harm.
                try? await wallet.delete(card)
                throw error
            }
        } else {
            card = try await renewRecord(of: uid, in: wallet, with: fields, label: order.label, showsUID: showsUID)
        }
        if card.isEnabled { card = try await wallet.setEnabled(false, card) }
        if showsUID && lnbits.terms.allowsKeyExposure { try wallets.recordConsentToExposure(in: wallet) }
        lnbits.cards.withLock { $0[uid] = card }
        let created = try card.order()
        var order = order
        order.keys = keys
        order.template = created.template
        order.service = created.service
        return order
    }

    func checkKeepsKeys(of uid: UID) async throws(NTAGError) { try await checkKeepsKeys(of: record(of: uid)) }

    func confirm(tap url: String, of uid: UID) async throws(NTAGError) -> [String] {
        var card = try record(of: uid)
        let wallet = card.wallet
        let wasEnabled = card.isEnabled
        let limits = try lnbits.terms.limits()
        if try card.limits() != limits { card = try await wallet.update(card, with: limits.fields) }
        do throws(NTAGError) {
            if !wasEnabled { try await wallet.setEnabled(true, card) }
            return try await test(tap: url)
        } catch {
            // The first failure says more than a second one, and its hint tells the operator to keep the card.
            if !wasEnabled { _ = try? await wallet.setEnabled(false, card) }
            throw error
        }
    }

    /// Throws unless LNbits accepts the tap as the card's record stands.
    ///
    /// - Returns: What the operator should know.
    func test(tap url: String) async throws(NTAGError) -> [String] {
        let scheme = lnbits.server.link.address.prefix { $0 != ":" }
        return try await lnbits.server.client.confirm(tapAt: BoltLink(String(scheme + url.drop { $0 != ":" })))
    }

    /// For a blank card whose UID LNbits knows already. A new holder gets a new record, since the old one has its holder's
    /// payments and URL. But a record whose keys the registry lacks is never deleted, as another card may still hold them.
    private func renewRecord(
        of uid: UID, in wallet: LNbits, with fields: [JSON.Member], label: String?, showsUID: Bool
    ) async throws(NTAGError) -> LNbits.Card {
        let own = try await wallet.cards()[uid]
        guard let old = if let own { own } else { try await wallets.earlierRecord(of: uid) } else {
            throw taken(uid)
        }
        if showsUID { try await checkKeepsKeys(of: old) }
        let earlierKeys = [KeySlot.master, .key1, .key2].map {
            JSON.Member("prev_k\($0.rawValue)", old.keys.keys[$0].exposedHex().json)
        }
        let hasNewHolder = old.hasTapped && (label == nil || old.label != label)
        let areKeysKept = try wallets.isOnRecord(old)
        guard own == nil || (hasNewHolder && areKeysKept) else {
            return try await wallet.update(old, with: fields + earlierKeys)
        }
        try await old.wallet.delete(old)
        guard let new = try await wallet.create(fields) else { throw taken(uid) }
        // Another wallet's holder has no business with the earlier keys.
        return own == nil ? new : try await wallet.update(new, with: fields + earlierKeys)
    }

    private func taken(_ uid: UID) -> NTAGError {
        NTAGError(
            .serviceRefused, "LNbits at \(lnbits.server.link) has refused the card, which this wallet does not have",
            hint:
                "nothing was changed; if another wallet there has its UID, delete it in that wallet, and lay it again",
            uid: uid)
    }

    private func record(of uid: UID) throws(NTAGError) -> LNbits.Card {
        guard let card = lnbits.cards.withLock({ $0[uid] }) else {
            throw NTAGError(.serviceRefused, "this wallet at LNbits has no card \(uid)", hint: "lay the card again")
        }
        return card
    }

    private func checkKeepsKeys(of card: LNbits.Card) async throws(NTAGError) {
        guard !lnbits.terms.allowsKeyExposure, !lnbits.hasKeptKeys.withLock({ $0 }) else { return }
        guard try await !lnbits.server.givesKeys(of: card) else {
            throw NTAGError(
                .keysExposed,
                "LNbits at \(lnbits.server.link) gives a card's keys to anyone who names its UID, which any phone can read",
                hint: "the card was not changed. Have the proxy in front of LNbits refuse POST /boltcards/api/v1/auth "
                    + "(nginx: location /boltcards/api/v1/auth { limit_except GET { deny all; } proxy_pass …; }), or hide the "
                    + "UID with --random-id --yes. --allow-key-exposure accepts that whoever comes near a card can pay with it"
            )
        }
        lnbits.hasKeptKeys.withLock { $0 = true }
    }
}
