internal import NTAG424IO
internal import NTAG424Manifest

/// Gives each blank card a record at LNbits, and has LNbits prove it. All readers of a run share one.
///
/// The record is made before the card is written, and found again by its UID. So a run that was killed in between
/// only gives that record other keys. It is disabled until the proving tap, so a card that is lifted does not pay.
final class LNbitsEnrolment: CardService, Sendable {
    /// The URL that cards get, but for their id.
    let sampleTemplate: URLTemplate

    private let lnbits: LNbits
    /// In satoshis. With the limits of 0 that LNbits defaults to, every tap fails.
    private let limits: [JSON.Member]
    /// The wallet's cards as `connect` has listed them, and each card of this run as LNbits has last given it.
    private let cards: Locked<[UID: LNbits.Card]> = Locked([:])
    /// True until LNbits has kept one card's keys from a stranger, unless the operator does not mind.
    private let mustTestExposure: Locked<Bool>

    /// - Parameters:
    ///   - lnbits: The wallet.
    ///   - paymentLimit: The most satoshis in one payment.
    ///   - dailyLimit: The most satoshis in one day.
    ///   - allowsKeyExposure: Consent to an LNbits that gives a card's keys to anyone who names its UID.
    init(_ lnbits: LNbits, paymentLimit: Int, dailyLimit: Int, allowsKeyExposure: Bool = false)
        throws(NTAGError)
    {
        self.lnbits = lnbits
        limits = JSON(["tx_limit": paymentLimit, "daily_limit": dailyLimit]).members
        mustTestExposure = Locked(!allowsKeyExposure)
        // LNbits' ids have 22 characters.
        sampleTemplate = try lnbits.template(id: String(repeating: "x", count: 22))
        _ = try CardLayout(programming: sampleTemplate, cipher: .aes)
    }

    /// Call it before the first card, since a wrong address or API key would fail each of them.
    func connect() async throws(NTAGError) {
        let listed = try await lnbits.cards()
        cards.withLock { $0 = listed }
    }

    func knownKeys(for uid: UID?) -> [CardKeys] { cards.withLock { $0.keys(for: uid) } }

    func card(_ uid: UID) async throws(NTAGError) -> ServiceCard? {
        let card = try await lnbits.cards()[uid]
        cards.withLock { $0[uid] = card }
        guard let card else { return nil }
        return ServiceCard(
            order: try lnbits.order(for: card),
            state: !card.hasTapped ? .unproved : card.isEnabled ? .enabled : .disabled,
            warnings: card.has(limits) ? [] : ["card \(uid) keeps the limits that it has; change them in LNbits"])
    }

    /// The keys are random, so that LNbits learns none that other cards share. It keeps three, and its wipe code repeats
    /// keys 1 and 2 in slots 3 and 4.
    func register(_ order: CardOrder, for uid: UID, showsUID: Bool) async throws(NTAGError) -> CardOrder {
        var keys = CardKeys { _ in .random() }
        keys[.key3] = keys[.key1]
        keys[.key4] = keys[.key2]
        let fields =
            JSON(["card_name": order.label ?? uid.description, "uid": uid, "counter": 0, "enable": false]).members
            + limits + keys.exposedJSON.members.prefix(3)
        let found = try await lnbits.create(fields, uid: uid)
        var card = found.card
        do {
            if showsUID { try await checkKeepsKeys(of: card) }
        } catch {
            // No card holds the keys of a new record, so one that cannot be deleted does no harm.
            if found.isNew { try? await lnbits.delete(card) }
            throw error
        }
        if !found.isNew {
            // If another card still holds the old keys, these fields are the only copy of them.
            let earlier = [KeySlot.master, .key1, .key2].map {
                JSON.Member("prev_k\($0.rawValue)", card.keys.keys[$0].exposedHex().json)
            }
            card = try await lnbits.update(card, with: fields + earlier)
        }
        if card.isEnabled { try await lnbits.setEnabled(false, card) }
        card.isEnabled = false
        cards.withLock { $0[uid] = card }
        var order = order
        order.keys = keys
        order.template = try lnbits.template(id: card.externalID)
        order.service = .lnbits(wallet: card.wallet)
        return order
    }

    func checkKeepsKeys(of uid: UID) async throws(NTAGError) { try await checkKeepsKeys(of: record(of: uid)) }

    func confirm(tap url: String, of uid: UID) async throws(NTAGError) -> [String] {
        var card = try record(of: uid)
        let wasEnabled = card.isEnabled
        if !card.has(limits) { card = try await lnbits.update(card, with: limits) }
        do throws(NTAGError) {
            if !wasEnabled { try await lnbits.setEnabled(true, card) }
            return try await test(tap: url)
        } catch {
            // The first failure says more than a second one, and its hint tells the operator to keep the card.
            if !wasEnabled { try? await lnbits.setEnabled(false, card) }
            throw error
        }
    }

    /// Throws unless LNbits accepts the tap as the card's record stands.
    ///
    /// - Returns: What the operator should know.
    func test(tap url: String) async throws(NTAGError) -> [String] {
        let scheme = lnbits.link.address.prefix { $0 != ":" }
        return try await lnbits.client.confirm(tapAt: BoltLink(String(scheme + url.drop { $0 != ":" })))
    }

    private func record(of uid: UID) throws(NTAGError) -> LNbits.Card {
        guard let card = cards.withLock({ $0[uid] }) else {
            throw NTAGError(.serviceRefused, "this wallet at LNbits has no card \(uid)", hint: "lay the card again")
        }
        return card
    }

    private func checkKeepsKeys(of card: LNbits.Card) async throws(NTAGError) {
        guard mustTestExposure.withLock({ $0 }) else { return }
        guard try await !lnbits.givesKeys(of: card) else {
            throw NTAGError(
                .keysExposed,
                "LNbits at \(lnbits.link) gives a card's keys to anyone who names its UID, which any phone can read",
                hint: "the card was not changed. Have the proxy in front of LNbits refuse POST /boltcards/api/v1/auth "
                    + "(nginx: location /boltcards/api/v1/auth { limit_except GET { deny all; } proxy_pass …; }), or hide the "
                    + "UID with --random-id --yes. --allow-key-exposure accepts that whoever comes near a card can pay with it"
            )
        }
        mustTestExposure.withLock { $0 = false }
    }
}
