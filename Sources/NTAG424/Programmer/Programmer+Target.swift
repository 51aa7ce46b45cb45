/// Works out what a card is to become, from the registry, the profile and the order. It does not touch the card.
extension Programmer {
    /// For a card that holds the generation on record, whole or in part.
    func resumption(of known: CardRecord, on card: CardSnapshot, from source: any OrderSource) throws(NTAGError)
        -> ProgramTarget
    {
        let issue = try issuedKeys.registry.issue(of: known.uid, generation: known.generation)
        var target = try recordedTarget(known, issue, card)
        target.warnings = try check(target, on: card, issuedAs: issue, against: source)
        if source.mayHaveMade(issue) { return target }
        if issue == nil, known.state == .pending, let row = source.source(naming: known.uid) {
            // The row is this card's, as in an export of a batch that is not yet active.
            target.details.issue = StoredIssue(
                uid: known.uid, generation: known.generation, sealedKeys: nil, template: nil, source: row)
            return target
        }
        guard known.state == .active else {
            throw NTAGError(
                .wrongState, "the card is half programmed, and not from this link or list",
                hint: "nothing was changed; plain `ntag424 program` finishes it as it was begun, and `wipe` blanks it")
        }
        target.warnings = ["card \(known.uid) was issued before, not from this link or list; wipe it to issue it anew"]
        return target
    }

    /// For a card of ours that the registry has lost. Nil if it is not whole: its counter may then have restarted, so
    /// it needs new keys.
    func adoption(of card: CardSnapshot, generation: UInt32, label: String?, from source: any OrderSource)
        throws(NTAGError) -> ProgramTarget?
    {
        let record = CardRecord(
            uid: card.uid, state: .pending, generation: generation, label: label,
            keyset: card.owner?.keyset ?? issuedKeys.current.name)
        var target = try recordedTarget(record, issuedKeys.registry.issue(of: card.uid, generation: generation), card)
        guard target.isReached(by: card) else { return nil }
        target.warnings = try check(target, on: card, issuedAs: nil, against: source)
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
        target.details.keysFingerprint = order.keys.map(issuedKeys.fingerprint)
        if order.keys != nil || order.template != nil || order.source != nil {
            target.details.issue = StoredIssue(
                uid: uid, generation: generation,
                sealedKeys: order.keys.map { issuedKeys.sealer.seal($0, uid: uid, generation: generation) },
                template: (order.keys == nil ? order.template : template)?.description, source: order.source)
        }
        if let inUse = card.unprovedCard, inUse.sharesKeys(with: keys), !allowsSameKeys {
            throw NTAGError(
                .wrongState,
                "the card is blank, and would get the keys under which its UID is on record as \(inUse.record.state.rawValue)",
                hint:
                    "nothing was changed; \(command: "add --yes", library: "set `allowsSameKeys`") if you are sure that it is that card, and no device that "
                    + "shows its UID")
        }
        let retirement = card.unprovedCard.map { [$0.retirementWarning] } ?? []
        target.warnings = try retirement + warnings(about: order, for: card)
        return target
    }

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
        return try target(record, keys: keys, template: template, options: options, card)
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

    /// A card keeps the keys and the URL that it was issued with. Asking for others is refused, and a profile with
    /// another URL draws a warning.
    private func check(
        _ target: ProgramTarget, on card: CardSnapshot, issuedAs issue: StoredIssue?, against source: any OrderSource
    ) throws(NTAGError) -> [String] {
        try checkIsNotRevoked(target.record)
        if let service { return try service.check(card.uid, issuedWith: target.url?.template ?? card.template) }
        let wantedKeys = source.knownKeys(for: card.uid)
        guard wantedKeys.isEmpty || wantedKeys.contains(target.keys) else {
            throw NTAGError(
                .wrongState, "the card is already issued with other keys",
                hint: "nothing was changed; run `ntag424 wipe` on it first")
        }
        if let warning = try checkKeyset(of: target.record, issuedAs: issue), source is CardOrder,
            source.knownTemplate(for: card.uid, issuedAs: issue) == nil
        {
            return [warning]
        }
        guard let own = target.url?.template ?? card.template else { return [] }
        if let asked = source.knownTemplate(for: card.uid, issuedAs: issue) {
            guard !own.isSame(as: asked) else { return [] }
            throw NTAGError(
                .wrongState, "the card is already issued with another URL, \(own)",
                hint: "nothing was changed; run `ntag424 wipe` on it first")
        }
        guard source is CardOrder, let template, !own.isSame(as: template) else { return [] }
        return [
            "card \(card.uid) keeps its own URL, \(own), and not the profile's; \(command: "--reissue", library: "`reissues`") changes that"
        ]
    }

    func checkIsNotRevoked(_ card: CardRecord) throws(NTAGError) {
        guard card.state == .revoked else { return }
        throw NTAGError(
            .wrongState, "the card is revoked",
            hint: "`ntag424 cards restore \(card.uid)` accepts it again; to issue it anew, wipe it first")
    }

    private func warnings(about order: CardOrder, for card: CardSnapshot) throws(NTAGError) -> [String] {
        var warnings: [String] = []
        if order.requestsRandomID && !enablesRandomID && !card.hasRandomID {
            warnings.append(
                "the service asks for Random ID, which cannot be undone and was left off; "
                    + "\(command: "`ntag424 program --random-id --yes` on this card", library: "programming it with `enablesRandomID`") switches it on"
            )
        }
        guard let keys = order.keys else { return warnings }
        if [keys[.master], keys.metaKey, keys.fileKey].contains(.factory) {
            warnings.append(
                "key 0, \(keys.roles.meta.rawValue) or \(keys.roles.file.rawValue) is all zeros, as on a new card, so anyone can rewrite, read or forge this card"
            )
        }
        if let other = try issuedKeys.registry.holder(ofKeys: issuedKeys.fingerprint(of: keys)), other != card.uid {
            warnings.append("card \(other) was given the same keys, so whoever can wipe or forge one can do so to both")
        }
        return warnings
    }
}
