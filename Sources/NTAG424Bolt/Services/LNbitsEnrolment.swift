internal import NTAG424IO

/// Gives each blank card a record at LNbits, and has LNbits prove it.
///
/// The record is made before the card is written, and found again by its UID. So a run that was killed in between
/// only gives that record other keys.
package struct LNbitsEnrolment: CardService, Sendable {
    private let lnbits: LNbits
    /// In satoshis. With the limits of 0 that LNbits defaults to, every tap fails.
    private let limits: (perPayment: Int, perDay: Int)
    /// The cards that had other limits when `connect` looked.
    private var otherwiseLimited: Set<UID> = []

    package init(_ lnbits: LNbits, paymentLimit: Int, dailyLimit: Int) throws(NTAGError) {
        self.lnbits = lnbits
        limits = (paymentLimit, dailyLimit)
        // LNbits' ids have 22 characters.
        _ = try CardLayout(programming: template(id: String(repeating: "x", count: 22)), cipher: .aes)
    }

    /// Call it before the first card, since a wrong address or API key would fail each of them.
    package mutating func connect() async throws(NTAGError) {
        let wanted = [limits.perPayment.json, limits.perDay.json]
        otherwiseLimited = Set(try await lnbits.cards().filter { $0.value.limits != wanted }.keys)
    }

    /// The keys are random, so that LNbits learns none that other cards share. It keeps three, and its wipe code repeats
    /// keys 1 and 2 in slots 3 and 4.
    package func register(_ order: CardOrder, for uid: UID) async throws(NTAGError) -> CardOrder {
        var keys = CardKeys { _ in .random() }
        (keys[.key3], keys[.key4]) = (keys[.key1], keys[.key2])
        let fields = JSON([
            "card_name": order.label ?? uid.description, "uid": uid, "counter": 0, "enable": true,
            "tx_limit": limits.perPayment, "daily_limit": limits.perDay,
        ])
        let card = try await lnbits.save(.object(fields.members + keys.exposedMembers.prefix(3)), uid: uid)
        var order = order
        (order.keys, order.template) = (keys, try template(id: card.externalID))
        return order
    }

    package func check(_ uid: UID, issuedWith template: URLTemplate?) throws(NTAGError) -> [String] {
        guard template?.description.lowercased().hasPrefix(lnbits.scanBase.lowercased()) == true else {
            throw NTAGError(
                .wrongState, "the card is already issued, and not for this LNbits",
                hint: "nothing was changed; run `ntag424 wipe` on it first")
        }
        guard otherwiseLimited.contains(uid) else { return [] }
        return ["card \(uid) keeps the limits that it was begun with; change them in LNbits, or wipe it first"]
    }

    package func confirm(tap url: String) async throws(NTAGError) {
        let scheme = lnbits.link.address.prefix { $0 != ":" }
        try await lnbits.client.confirm(tapAt: BoltLink(String(scheme + url.drop { $0 != ":" })))
    }

    private func template(id: String) throws(NTAGError) -> URLTemplate { try URLTemplate(base: lnbits.scanBase + id) }
}
