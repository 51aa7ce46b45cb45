/// Moves cards from one key set to another, and keeps cards out of a retired one. It does not touch the card.
extension Programmer {
    /// What `reissues` makes of a card in use. Nil if the card is blank or half wiped, or its issue follows the current set.
    func move(_ planner: Planner, from source: any OrderSource) throws(NTAGError) -> ProgramTarget? {
        let (card, current) = (planner.card, issuedKeys.current)
        guard let order = source as? CardOrder, order.keys == nil, order.template == nil, let template else {
            throw NTAGError(
                .usage, "a card can be reissued only with the URL and the keys of a key set",
                hint: "give the set a template, and leave out the card's own keys, URL, link or list")
        }
        let present: CardRecord
        switch planner.action {
        case .resume(let known):
            present = known
        case .adopt(let generation):
            present = CardRecord(
                uid: card.uid, state: .active, generation: generation, label: planner.record?.label,
                keyset: card.owner?.keyset ?? current.name)
        case .newIssue, .wipeFirst:
            return nil
        }
        if let record = planner.record { try checkIsNotRevoked(record) }
        let issue = try issuedKeys.registry.issue(of: card.uid, generation: present.generation)
        let hasOwnURL = issue?.template.map { (try? URLTemplate($0))?.isSame(as: template) != true } ?? false
        guard present.keyset != current.name || issue?.sealedKeys != nil || hasOwnURL else { return nil }
        try checkCurrentSetIsInService()
        let service = issue?.verifier == .registry ? nil : issue?.verifierName
        if let service, !allowsLeavingService {
            throw NTAGError(
                .wrongState, "\(service) verifies the card's taps, and would refuse them all after a reissue",
                hint:
                    "nothing was changed; disable the card there and \(command: "add --yes", library: "set `allowsLeavingService`") if it is to leave that service"
            )
        }

        let next = CardRecord(
            uid: card.uid, state: .pending,
            generation: try issuedKeys.generation(after: present.generation, from: firstGeneration),
            label: order.label ?? present.label, keyset: current.name)
        var target = try target(
            next, keys: current.keys.keys(for: card.uid, generation: next.generation), template: template,
            options: options(for: template, keptFrom: present, on: card, holdsItsKeys: true), card)
        target.details.sealedFormerKeys = FormerKeys(keys: card.keys, versions: card.versions)
            .sealed(under: issuedKeys.sealer, for: next)
        if issue?.sealedKeys != nil || hasOwnURL {
            target.warnings.append(
                "card \(card.uid) had keys or a URL of its own; \(service ?? "whoever else has them") can no longer verify its taps"
            )
        }
        if card.settings.mirroring?.mac?.encryptedData != nil && !template.has(.fileData) {
            target.warnings.append("card \(card.uid) loses its file data, since the new URL has no {enc}")
        }
        if let settings = target.url?.layout.settings, settings != card.settings, options.readLimit == nil,
            let limit = settings.mirroring?.counter?.limit
        {
            target.warnings.append(
                "new settings may restart the counter of card \(card.uid), and so allow all \(limit) taps of its read limit again"
            )
        }
        return target
    }

    func checkCurrentSetIsInService() throws(NTAGError) {
        let name = issuedKeys.current.name
        guard try issuedKeys.registry.isRetired(keyset: name) else { return }
        throw NTAGError(
            .usage, "the key set \(name) is retired, so a card that got its keys would be refused",
            hint: "nothing was changed; choose another set\(command: " with --keyset or `ntag424 keysets use`")")
    }

    /// A card stays in its key set unless it is reissued.
    ///
    /// - Returns: A warning if that is another set than the current one.
    func checkKeyset(of card: CardRecord, issuedAs issue: StoredIssue?) throws(NTAGError) -> String? {
        guard issue?.sealedKeys == nil else { return nil }
        let (current, cure) = (
            issuedKeys.current.name,
            "\(command: "`ntag424 program --reissue`", library: "a programmer with `reissues`") moves it"
        )
        guard try !issuedKeys.registry.isRetired(keyset: card.keyset) else {
            throw NTAGError(
                .wrongState, "the card is in the retired key set \(card.keyset), so its taps are refused",
                hint: "nothing was changed; \(cure) to the current set")
        }
        guard card.keyset != current else { return nil }
        guard !requiresKeyset else {
            throw NTAGError(
                .wrongState, "the card is in the key set \(card.keyset), not in \(current)",
                hint: "nothing was changed; \(command: "add --reissue", library: "set `reissues`") to move it")
        }
        return "card \(card.uid) stays in the key set \(card.keyset); \(cure) to \(current)"
    }
}
