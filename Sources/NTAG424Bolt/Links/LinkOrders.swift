/// Gives each card what one link answers for it.
struct LinkOrders: OrderSource {
    let uid: UID? = nil
    let link: BoltLink
    let label: String?
    let client: LinkClient

    func knownKeys(for uid: UID?) -> [CardKeys] { [] }

    /// An issue from before verifiers were recorded names its link only as its source.
    func order(forIssued card: Card) -> CardOrder? {
        var order = CardOrder(label: label)
        order.service = client.profile.verifier(behind: link.address)
        guard card.issue.verifier == order.service || card.issue.source == source(for: card.uid) else { return nil }
        return order
    }

    func order(for uid: UID, on reader: String?) async throws(NTAGError) -> CardOrder {
        let source = source(for: uid)
        if try client.registry.replies(to: source, under: client.profile).isEmpty {
            try client.registry.moveReply(from: givenBack, to: source)
        }
        var order = try await client.order(from: link, for: uid, source: source)
        if let label { order.label = label }
        order.source = source
        return order
    }

    /// The reply of a one-time link suits any card, and cannot be had again. That of another link is for one UID.
    func giveBack(_ order: CardOrder, from uid: UID) throws(NTAGError) {
        if link.kind == .oneTime { try client.registry.moveReply(from: source(for: uid), to: givenBack) }
    }

    private func source(for uid: UID) -> [UInt8] { client.source(named: "link \(uid) \(link.address)") }

    /// Where replies wait for the next card.
    private var givenBack: [UInt8] { client.source(named: "given back \(link.address)") }
}

extension Profile {
    /// The verifier of each card that gets its keys from this link. Links are secret, so it holds only a fingerprint.
    func verifier(behind address: String) -> IssueVerifier {
        .service(link: sealer.fingerprint(Array("verifier \(address)".utf8)))
    }
}
