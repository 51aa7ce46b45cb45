/// Programs cards so that none can be stranded.
///
/// It inspects the card, plans what is left to do and does that, so after a tear the whole cure is to program the
/// card again. Keys are in the registry before they are on the card, and key 0 changes last.
public struct Programmer {
    /// The lowest generation for a new issue.
    public var firstGeneration: UInt32 = 0
    /// Refuses a card without NXP's signature before any key is sent.
    public var requiresGenuine: Bool = false
    /// Switches Random ID on for every card. That cannot be undone.
    public var enablesRandomID: Bool = false
    /// Switches every card to LRP. That cannot be undone.
    public var enablesLRP: Bool = false
    /// Switches every card's tamper detection on, and refuses a chip without it. That cannot be undone.
    public var enablesTamperDetection: Bool = false
    /// File data, read limit and tamper offset. A card that is finished or resumed keeps the first two unless given.
    public var options: CardLayout.Options = CardLayout.Options()
    /// The mode in which taps without `{picc}` will be verified. A card of the other mode is refused such a template.
    public var plainMirrorCipher: CipherMode?
    /// Consent to giving a blank card the very keys under which its UID is on record as active or revoked. If it only
    /// shows that UID, it can then pass for the real card.
    public var allowsSameKeys: Bool = false
    /// Consent to keys that anyone can know: all zeros in key 0 or in a key of the tap, or keys from a master key of zeros.
    public var allowsPublicKeys: Bool = false
    /// Consent to reissuing a card whose taps a service verifies, which that service then no longer can.
    public var allowsLeavingService: Bool = false
    /// The bound on catching a restarted counter up, and who hears of it.
    public var catchUp: CatchUp = CatchUp()

    /// Gives a card in use this programmer's URL and keys, as its next generation. It keeps its label, and its file data
    /// and read limit unless `options` has others.
    public var reissues: Bool = false

    /// Refuses a card of another key set, where it would otherwise be left in it with a warning.
    package var requiresKeyset: Bool = false
    /// Whether a card may get a URL that leads to loopback, where no phone finds its verifier.
    package var allowsLoopback: Bool = true
    package var progress: StepProgress = { _, _, _ in }
    /// Labels each new card.
    package var numbers: RowQueue?
    /// Gives each new card its URL and keys. The card stays pending until the service has accepted its proving tap.
    package var service: (any CardService)?

    package let issuedKeys: IssuedKeys

    var template: URLTemplate? { issuedKeys.current.template }

    /// - Parameter template: May be nil if every card comes with a ``CardOrder`` that has one.
    public init(template: URLTemplate?, keys: Keyring, registry: Registry) throws(NTAGError) {
        try self.init(IssuedKeys(KeySet(keys: keys, template: template), registry: registry))
    }

    package init(_ issuedKeys: IssuedKeys) throws(NTAGError) {
        self.issuedKeys = issuedKeys
        firstGeneration = issuedKeys.current.firstGeneration
        plainMirrorCipher = issuedKeys.current.plainMirrorCipher
        options.tamperOffset = issuedKeys.current.tamperOffset
        if let template { _ = try CardLayout(programming: template, cipher: .aes) }
    }

    /// Programs the card, or finishes it. Done means: writing locked, all keys changed, key 0 proved, one tap verified.
    public func program(_ tag: DNATag, order: CardOrder = CardOrder()) async throws(NTAGError) -> CardOutcome {
        try await program(tag, from: order)
    }

    package func program(_ tag: DNATag, from source: any OrderSource) async throws(NTAGError) -> CardOutcome {
        guard Originality.isAvailable || !requiresGenuine else {
            throw NTAGError(
                .notBuilt, "this system cannot check NXP's originality signature",
                hint: "do not require it, or program on Linux")
        }
        return try await tag.closingSession { () async throws(NTAGError) in
            try issuedKeys.registry.checkWritable()
            return try await makePasses(over: tag, from: source)
        }
    }

    /// The one-way switches that are asked for.
    var switches: [TagConfiguration] {
        TagConfiguration.switches(lrp: enablesLRP, tamperDetection: enablesTamperDetection, randomID: enablesRandomID)
    }

    /// A card that only looks new is noticed when its first secret key fails to change. The switches to LRP and tamper
    /// detection come before that and cannot be undone, so with them every key is tested first.
    ///
    /// - Parameter hasService: A service forgets a card's earlier keys when it gets new ones, so the card must hold none.
    static func mayAssumeNew(before switches: [TagConfiguration], hasService: Bool) -> Bool {
        !hasService && !switches.contains { $0 == .lrp || $0.isTamperDetection }
    }

    /// How one pass of inspecting, planning and acting has ended.
    private enum Pass {
        case finished(CardOutcome)
        /// The card had to be wiped first, and can now be programmed.
        case wiped
        /// The card looked new but holds a secret key. It is back as it was.
        case onlyLookedNew
    }

    private func makePasses(over tag: DNATag, from source: any OrderSource) async throws(NTAGError) -> CardOutcome {
        var mayAssumeNew = Self.mayAssumeNew(before: switches, hasService: service != nil)
        for _ in 0..<3 {
            let inspector = CardInspector(tag)
            let pass: Pass
            do {
                pass = try await makePass(inspector, from: source, mayAssumeNew: mayAssumeNew)
            } catch {
                let command = service == nil ? "`program`" : "the same command"
                throw inspector.explain(
                    error, in: issuedKeys.registry, ifChanged: "half done",
                    cure: "\(command) finishes it and `wipe` blanks it")
            }
            switch pass {
            case .finished(let outcome):
                return outcome
            case .wiped:
                continue
            case .onlyLookedNew:
                // The secret key may be one of the given keys, which a full inspection finds.
                guard !source.knownKeys(for: inspector.uid).isEmpty else {
                    throw inspector.unknownKeys("key 0 is the factory key, but another is not")
                }
                mayAssumeNew = false
            }
        }
        throw NTAGError(.proofFailed, "the card still holds keys after a wipe", hint: "it is faulty; set it aside")
    }

    private func makePass(_ inspector: CardInspector, from source: any OrderSource, mayAssumeNew: Bool)
        async throws(NTAGError) -> Pass
    {
        let search = CandidateSearch(
            issuedKeys: issuedKeys,
            given: { [service] in source.knownKeys(for: $0) + (service?.knownKeys(for: $0) ?? []) },
            defaultGeneration: firstGeneration, expected: source.uid)
        var card = try await inspector.inspect(
            search, for: .programming(mayAssumeNew: mayAssumeNew, needsTamper: enablesTamperDetection))
        let isKnownOnlyToService = try holdsKeysKnownOnlyToService(card)
        // Such keys are later than any on record, so they prove the card as a later generation's would.
        if isKnownOnlyToService && card.holdsOwnKey { card.unprovedCard = nil }
        if let inUse = card.unprovedCard, !card.isProvedBlank { throw inUse.refusal }
        guard card.isGenuine || !requiresGenuine else {
            throw NTAGError(
                .notGenuine, "the card does not hold NXP's originality signature",
                hint:
                    "nothing was changed; it may be a clone, so return it, or program it without \(command: "--require-genuine", library: "`requiresGenuine`")"
            )
        }
        let planner = Planner(card: card, record: try issuedKeys.registry.card(card.uid))
        if reissues, let target = try move(planner, from: source) {
            return try await planAndExecute(target, planner, inspector.connection)
        }
        let target: ProgramTarget?
        switch planner.action {
        case .newIssue where service == nil || card.owner == nil:
            return try await issueAnew(planner, inspector, from: source)
        case .newIssue:
            target = isKnownOnlyToService ? try await recovery(of: card, after: planner.record, from: source) : nil
        case .resume(let known):
            target = try await resumption(of: known, on: card, from: source)
        case .adopt(let generation):
            target = try await adoption(of: card, generation: generation, label: planner.record?.label, from: source)
        case .wipeFirst:
            target = nil
        }
        if let target { return try await planAndExecute(target, planner, inspector.connection) }
        _ = try await executor(for: inspector.connection).run(planner.wipe())
        return .wiped
    }

    /// Takes an order from the source, and gives it back if this card cannot have it.
    private func issueAnew(_ planner: Planner, _ inspector: CardInspector, from source: any OrderSource)
        async throws(NTAGError) -> Pass
    {
        let card = planner.card
        try card.checkSettingsCanChange()
        try checkCurrentSetIsInService()
        var order = try await source.order(for: card.uid, on: inspector.tag.readerName)
        var number: QueuedRow?
        func giveBack() throws(NTAGError) {
            try source.giveBack(order, from: card.uid)
            if let number { try numbers?.giveBack(number, from: card.uid) }
        }
        let pass: Pass
        do {
            try inspector.check(is: order.uid)
            number = try numbers?.take(for: Claimant(card: card.uid, reader: inspector.tag.readerName))
            order.label = number?.label ?? order.label
            if let service { order = try await service.register(order, for: card.uid, showsUID: showsUID(card)) }
            pass = try await planAndExecute(
                newIssue(on: card, after: planner.record, order: order), planner, inspector.connection)
        } catch var error {
            // A card that was lifted will be laid again, so it keeps its order. The refusal matters more than a
            // failure here, which leaves the order with this card.
            if error.code.category != .unreachable && error.code != .cardLost { try? giveBack() }
            error.label = order.label
            throw error
        }
        if case .onlyLookedNew = pass { try giveBack() }
        return pass
    }

    private func planAndExecute(_ target: ProgramTarget, _ planner: Planner, _ connection: CardConnection)
        async throws(NTAGError)
        -> Pass
    {
        let card = planner.card
        try checkConsent(to: target, on: card)
        let report = try await executor(for: connection).run(planner.program(target, catchUp: catchUp))
        guard !report.isRolledBack else { return .onlyLookedNew }
        var record = target.record
        if let label = target.missingLabel { record = try issuedKeys.registry.setLabel(label, of: card.uid) }
        var warnings = target.warnings
        // The card is done, so a registry that fails now must not make it look undone.
        let isNewlyLabelled = report.proof != nil || target.missingLabel != nil
        if isNewlyLabelled, let warning = try? issuedKeys.registry.warning(aboutLabel: record.label, of: card.uid) {
            warnings.append(warning)
        }
        if cipher(of: record) == .lrp && connection.tag.cipherMode == .aes {
            warnings.append(
                "the profile is for LRP, and the card still uses AES; \(command: "--enable-lrp --yes", library: "`enablesLRP`") switches it"
            )
        }
        warnings += report.warnings
        // Each run uses up a tap or two, which matters only if few are left.
        if let counter = (report.proof?.reading ?? card.tap.reading)?.counter,
            let limit = connection.settings.mirroring?.counter?.limit, limit < counter + 100
        {
            warnings.append(
                "this run has counted toward the card's read limit; taps left: \(limit - min(limit, counter))")
        }
        let isProofSpent = target.verifier == .registry || target.needsConfirming
        return .finished(
            CardOutcome(
                status: report.proof == nil ? .alreadyProgrammed : .programmed, uid: card.uid,
                generation: record.generation, isGenuine: card.isGenuine, url: isProofSpent ? report.proof?.url : nil,
                label: record.label,
                keyset: record.keyset,
                warnings: warnings))
    }

    private func executor(for connection: CardConnection) -> Executor {
        Executor(connection, issuedKeys: issuedKeys, catchUp: catchUp, service: service, progress: progress)
    }
}
