/// Turns an order into what the registry keeps of it.
extension IssuedKeys {
    /// The verifier of each card that gets its keys from this link. Links are secret, so it holds only a fingerprint.
    package func verifier(behind address: String) -> IssueVerifier {
        .service(link: sealer.fingerprint(Array("verifier \(address)".utf8)))
    }

    /// - Parameters:
    ///   - order: What the card is to become.
    ///   - card: Its record, in the new generation.
    ///   - template: The URL that the card gets, which is the profile's if the order has none.
    ///   - details: What is kept of the issue whatever its order.
    func details(
        of order: CardOrder, for card: CardRecord, template: URLTemplate?, adding details: IssueDetails = IssueDetails()
    ) -> IssueDetails {
        guard order.keys != nil || order.template != nil || order.source != nil else { return details }
        var details = details
        details.keysFingerprint = order.keys.map(fingerprint)
        details.issue = StoredIssue(
            uid: card.uid, generation: card.generation,
            sealedKeys: order.keys.map { sealer.seal($0, uid: card.uid, generation: card.generation) },
            template: (order.keys == nil ? order.template : template)?.description, source: order.source,
            verifier: order.verifier)
        return details
    }

    /// Records a card that only its service knows as pending, with the keys, the URL and the label that it has there.
    package func record(_ uid: UID, fromService order: CardOrder) throws(NTAGError) {
        let card = CardRecord(
            uid: uid, state: .pending, generation: try generation(after: nil, from: current.firstGeneration),
            label: order.label, keyID: order.keys?.keyID, keyset: current.name)
        try registry.apply(
            CardChange(previous: nil, record: card, details: details(of: order, for: card, template: order.template)),
            keys: tapSources)
    }
}
