/// Works out a card's target from its record, the profile and the order.
extension Planner {
    /// For a card that starts a generation.
    func newIssue(_ order: CardOrder) throws(NTAGError) -> ProgramTarget {
        let generation = try rules.generation(after: known?.record.generation, in: profile.current)
        let keys =
            if let keys = order.keys { keys } else { try profile.keys.keys(for: card.uid, generation: generation) }
        let template = order.template ?? profile.template
        var next = nextCard(
            CardRecord(
                uid: card.uid, state: .pending, generation: generation, label: order.label, keyset: profile.keyset))
        if let issue = order.issue(of: next.record, under: profile) { next.set(issue) }
        var target = try target(
            next, keys: keys, template: template, options: settings.options.completed(by: order.options))
        target.keysFingerprint = order.keysFingerprint(under: profile)
        if let inUse = card.unprovedCard {
            guard !inUse.sharesKeys(with: keys) || settings.allowsSameKeys else { throw inUse.sameKeysRefusal }
            target.warnings.append(inUse.retirementWarning)
        }
        if order.requestsRandomID && showsUID {
            target.warnings.append(
                "the service asks for Random ID, which cannot be undone and was left off; "
                    + "programming it with `enablesRandomID` switches it on")
        }
        return target
    }

    /// For a card whose keys only its service has. It keeps what the service has for it.
    func recovery(from serviceCard: ServiceCard?) throws(NTAGError) -> ProgramTarget {
        try checkIsNotRevoked(known?.record)
        try checkCurrentSetIsInService()
        guard let order = serviceCard?.order, order.keys == card.owner?.keys else {
            throw NTAGError(
                .wrongState, "the card's record at its service has changed since this run began",
                hint: "nothing was changed; run the command again")
        }
        return try newIssue(order)
    }

    /// For a card that keeps the issue that it holds.
    func target(keeping held: Card) throws(NTAGError) -> ProgramTarget {
        let record = held.record
        let issue = held.issue
        let set = issue.keys == .derived ? try profile.set(of: record) : profile.set(named: record.keyset)
        var template = issue.keys == .derived ? set?.template : nil
        // An import may know only the path of a card's URL, which is enough to verify but not to write.
        if let text = issue.template, !text.hasPrefix("/") { template = try URLTemplate(stored: text) }
        let keys = try profile.knownKeys(of: held, generation: record.generation, in: set).all(of: record.uid)
        var options = options(for: template, keptFrom: held, holdsItsKeys: card.keys == keys)
        if let set, set.name != profile.keyset { options.tamperOffset = set.tamperOffset }
        return try target(held, keys: keys, template: template, options: options)
    }

    /// The options that were given, and for the rest those of the card's issue.
    func options(for template: URLTemplate?, keptFrom held: Card, holdsItsKeys: Bool) -> CardLayout.Options {
        // A finished card shows its options, which may have been edited since. Those of a torn one are on record.
        var kept = profile.options(of: held) ?? CardLayout.Options()
        if !held.record.isHalfProgrammed, let mirroring = card.settings.mirroring {
            kept.readLimit = mirroring.counter?.limit
            kept.fileData = card.tap.sample?.fileData(under: card.keys) ?? kept.fileData
            if kept.fileData == nil && holdsItsKeys { kept.fileData = card.storedFileData }
        }
        var options = settings.options
        if options.fileData == nil && template?.has(.fileData) == true { options.fileData = kept.fileData }
        options.readLimit = options.readLimit ?? kept.readLimit
        return options
    }

    func target(_ next: Card, keys: CardKeys, template: URLTemplate?, options: CardLayout.Options) throws(NTAGError)
        -> ProgramTarget
    {
        let cipher = settings.enablesLRP ? .lrp : card.cipher
        if template?.has(.picc) == false, let set = profile.set(named: next.record.keyset), set.cipher != cipher {
            throw NTAGError(
                .unsupportedCard,
                "the card would mirror in plain with \(cipher.rawValue.uppercased()), which this profile could not verify",
                hint: "nothing was changed; "
                    + (cipher == .lrp
                        ? "use a profile for LRP, or a template with {picc}"
                        : "set `enablesLRP`, or use a profile for AES"))
        }
        var next = next
        next.record.keyID = keys.keyID
        next.sealedOptions = profile.seal(options, for: next.record)
        let url = try template.map { (template) throws(NTAGError) in
            (template, try CardLayout(programming: template, cipher: cipher, roles: keys.roles, options: options))
        }
        return ProgramTarget(
            card: next, keys: keys, url: url, switches: settings.switches, highestSpent: rules.highestSpent[keys.keyID])
    }
}
