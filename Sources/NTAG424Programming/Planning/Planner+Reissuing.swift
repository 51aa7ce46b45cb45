/// Moves cards from one key set to another.
extension Planner {
    /// What `reissues` makes of a card in use. Nil if the card is blank or half wiped, or its issue follows the current set.
    func reissue(_ order: CardOrder?) throws(NTAGError) -> ProgramTarget? {
        guard let order, order.keys == nil, order.template == nil, let template = profile.template else {
            throw NTAGError(
                .usage, "a card can be reissued only with the URL and the keys of a key set",
                hint: "give the set a template, and leave out the card's own keys, URL, link or list")
        }
        let held: Card
        switch heldIssue {
        case .recorded(let issued), .forgotten(let issued): held = issued
        case .none, .obsolete: return nil
        }
        try checkIsNotRevoked(known?.record)
        let issue = held.issue
        let hasOwnURL = issue.template.map { (try? URLTemplate(stored: $0))?.isSame(as: template) != true } ?? false
        let hasOwnKeysOrURL = issue.keys != .derived || hasOwnURL
        guard held.record.keyset != profile.keyset || hasOwnKeysOrURL else { return nil }
        try checkCurrentSetIsInService()
        let service = issue.verifier == .registry ? nil : issue.verifierName
        if let service, !settings.allowsLeavingService {
            throw NTAGError(
                .wrongState, "\(service) verifies the card's taps, and would refuse them all after a reissue",
                hint:
                    "nothing was changed; disable the card there and set `allowsLeavingService` if it is to leave that service"
            )
        }

        let generation = try rules.generation(after: held.record.generation, in: profile.current)
        var next = nextCard(
            CardRecord(
                uid: card.uid, state: .pending, generation: generation, label: order.label ?? held.record.label,
                keyset: profile.keyset))
        next.sealedFormerKeys = profile.seal(FormerKeys(keys: card.keys, versions: card.versions), for: next.record)
        var target = try target(
            next, keys: profile.keys.keys(for: card.uid, generation: generation), template: template,
            options: options(for: template, keptFrom: held, holdsItsKeys: true))
        if hasOwnKeysOrURL {
            target.warnings.append(
                "card \(card.uid) had keys or a URL of its own; \(service ?? "whoever else has them") can no longer verify its taps"
            )
        }
        if card.settings.mirroring?.mac?.encryptedData != nil && !template.has(.fileData) {
            target.warnings.append("card \(card.uid) loses its file data, since the new URL has no {enc}")
        }
        if switchesToLRP(for: target), settings.options.readLimit == nil,
            let limit = target.url?.layout.settings.mirroring?.counter?.limit
        {
            target.warnings.append(
                "the switch to LRP restarts the counter of card \(card.uid), and so allows all \(limit) taps of its read limit again"
            )
        }
        return target
    }
}
