/// Works out what a card is to become, from the registry, the profile and the order. It does not touch the card.
extension Programmer {
    /// For a card that holds the generation on record, whole or in part.
    func resumption(of known: CardRecord, on card: CardSnapshot, from source: any OrderSource) async throws(NTAGError)
        -> ProgramTarget
    {
        let issue = try issuedKeys.registry.issue(of: known.uid, generation: known.generation)
        var target = try recordedTarget(known, issue, card)
        let asked = try await claim(&target, on: card, issuedAs: issue, for: source)
        if issue == nil, known.state == .pending, let row = asked.source {
            // The row is this card's, as in an export of a batch that is not yet active.
            target.details.issue = StoredIssue(
                uid: known.uid, generation: known.generation, sealedKeys: nil, template: nil, source: row,
                verifier: .registry)
        }
        return target
    }

    /// Whether the card holds some of the keys that the service has for it, and the registry does not have them.
    func holdsKeysKnownOnlyToService(_ card: CardSnapshot) throws(NTAGError) -> Bool {
        guard service != nil, let owner = card.owner, owner.isGiven else { return false }
        return try !issuedKeys.storedKeys(of: card.uid).contains { $0.fileKey == owner.keys.fileKey }
    }

    /// For a card that was begun after the backup from which the registry has come. It keeps what its service has for it.
    func recovery(of card: CardSnapshot, after previous: CardRecord?, from source: any OrderSource)
        async throws(NTAGError) -> ProgramTarget
    {
        if let previous { try checkIsNotRevoked(previous) }
        try checkCurrentSetIsInService()
        guard let order = try await service?.card(card.uid)?.order, order.keys == card.owner?.keys else {
            throw NTAGError(
                .wrongState, "the card's record at its service has changed since this run began",
                hint: "nothing was changed; run the command again")
        }
        var target = try newIssue(on: card, after: previous, order: order)
        let asked = try await claim(&target, on: card, issuedAs: target.details.issue, for: source)
        target.details.issue?.source = asked.source
        return target
    }

    /// For a card of ours that the registry has lost. Nil if it is not whole: its counter may then have restarted, so
    /// it needs new keys.
    func adoption(of card: CardSnapshot, generation: UInt32, label: String?, from source: any OrderSource)
        async throws(NTAGError) -> ProgramTarget?
    {
        let record = CardRecord(
            uid: card.uid, state: .pending, generation: generation, label: label,
            keyset: card.owner?.keyset ?? issuedKeys.current.name)
        let issue = try issuedKeys.registry.issue(of: card.uid, generation: generation)
        var target = try recordedTarget(record, issue, card)
        guard target.isReached(by: card) else { return nil }
        try await claim(&target, on: card, issuedAs: issue, for: source)
        return target
    }

    /// For a card that starts a generation.
    func newIssue(on card: CardSnapshot, after previous: CardRecord?, order: CardOrder) throws(NTAGError)
        -> ProgramTarget
    {
        let uid = card.uid
        let generation = try issuedKeys.generation(after: previous?.generation, from: firstGeneration)
        let keys =
            if let keys = order.keys { keys } else {
                try issuedKeys.current.keys.keys(for: uid, generation: generation)
            }
        let template = order.template ?? template
        let record = CardRecord(
            uid: uid, state: .pending, generation: generation, label: order.label, keyset: issuedKeys.current.name)
        var target = try target(
            record, keys: keys, template: template, options: options.completed(by: order.options), card)
        target.verifier = order.verifier
        target.details = issuedKeys.details(of: order, for: record, template: template, adding: target.details)
        if let inUse = card.unprovedCard {
            guard !inUse.sharesKeys(with: keys) || allowsSameKeys else { throw inUse.sameKeysRefusal }
            target.warnings.append(inUse.retirementWarning)
        }
        if order.requestsRandomID && showsUID(card) {
            target.warnings.append(
                "the service asks for Random ID, which cannot be undone and was left off; "
                    + "\(command: "`ntag424 program --random-id --yes` on this card", library: "programming it with `enablesRandomID`") switches it on"
            )
        }
        return target
    }

    /// Whether any reader will learn the UID of this card once it is programmed.
    func showsUID(_ card: CardSnapshot) -> Bool { !enablesRandomID && !card.hasRandomID }

    /// The mode in which the card's taps are verified if they mirror in plain.
    func cipher(of card: CardRecord) -> CipherMode? {
        card.keyset == issuedKeys.current.name
            ? plainMirrorCipher : issuedKeys.set(named: card.keyset)?.plainMirrorCipher
    }

    private func recordedTarget(_ record: CardRecord, _ issue: StoredIssue?, _ card: CardSnapshot) throws(NTAGError)
        -> ProgramTarget
    {
        let set = issue?.sealedKeys == nil ? try issuedKeys.set(of: record) : issuedKeys.set(named: record.keyset)
        var template = issue?.sealedKeys == nil ? set?.template : nil
        // An import may know only the path of a card's URL, which is enough to verify but not to write.
        if let text = issue?.template, !text.hasPrefix("/") { template = try URLTemplate(text) }
        let keys = try issuedKeys.keys(of: record.uid, generation: record.generation, in: set)
        var options = try options(for: template, keptFrom: record, on: card, holdsItsKeys: card.keys == keys)
        if let set, set.name != issuedKeys.current.name { options.tamperOffset = set.tamperOffset }
        var target = try target(record, keys: keys, template: template, options: options, card)
        target.verifier = issue?.verifier ?? .registry
        return target
    }

    /// The options that were given, and for the rest those of the card's issue.
    func options(for template: URLTemplate?, keptFrom record: CardRecord, on card: CardSnapshot, holdsItsKeys: Bool)
        throws(NTAGError) -> CardLayout.Options
    {
        // A finished card shows its options, which may have been edited since. Those of a torn one are on record.
        var kept = try issuedKeys.options(of: record)
        let isTorn = record.state == .pending && record.keyVersion != nil
        if !isTorn, let mirroring = card.settings.mirroring {
            kept.readLimit = mirroring.counter?.limit
            kept.fileData = card.tap.sample?.fileData(under: card.keys) ?? kept.fileData
            if kept.fileData == nil && holdsItsKeys { kept.fileData = card.storedFileData }
        }
        var options = options
        if options.fileData == nil && template?.has(.fileData) == true { options.fileData = kept.fileData }
        options.readLimit = options.readLimit ?? kept.readLimit
        return options
    }

    func target(
        _ record: CardRecord, keys: CardKeys, template: URLTemplate?, options: CardLayout.Options, _ card: CardSnapshot
    ) throws(NTAGError) -> ProgramTarget {
        let cipher = enablesLRP ? .lrp : card.cipher
        if let template, !template.has(.picc), let verified = self.cipher(of: record), verified != cipher {
            throw NTAGError(
                .unsupportedCard,
                "the card would mirror in plain with \(cipher.rawValue.uppercased()), which this profile could not verify",
                hint: "nothing was changed; "
                    + (cipher == .lrp
                        ? "use a profile \(command: "made with --lrp", library: "for LRP"), or a template with {picc}"
                        : "\(command: "add --enable-lrp --yes, or use a profile without --lrp", library: "set `enablesLRP`, or use a profile for AES")")
            )
        }
        var target = try ProgramTarget(
            record: record, keys: keys, template: template, options: options, switches: switches, cipher: cipher)
        target.needsConfirming = service != nil
        target.details.sealedOptions = issuedKeys.seal(options, for: record)
        target.highestSpent = try issuedKeys.registry.highestSpent(target.counterID)
        return target
    }
}
