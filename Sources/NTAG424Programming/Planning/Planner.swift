/// Works out what a card is to become and the steps that take it there. It touches no card, no archive and no service.
struct Planner {
    /// What programming has to do with a card.
    enum Action {
        /// The card is blank, or holds keys that the operator gave. It needs an order, for `newIssue`.
        case issueAnew
        /// It holds an issue of ours, whole or in part. `claim` has yet to check that the card is this run's to finish.
        case goOn(ProgramTarget)
        /// It is in use, and moves to the current key set.
        case reissue(ProgramTarget)
        /// It was begun after the backup from which the registry has come, and only its service has its keys.
        case recoverFromService
        /// It is half wiped, or holds an earlier generation.
        case wipeFirst
    }

    /// What the card on the reader holds.
    private(set) var card: CardSnapshot
    /// What is on record of that card; nil if nothing is.
    let known: Card?
    let rules: IssuingRules
    let profile: Profile
    let settings: ProgramSettings
    /// Whether a `CardService` gives new cards their keys, and must accept each proving tap.
    let hasService: Bool

    init(
        card: CardSnapshot, known: Card?, rules: IssuingRules, profile: Profile, settings: ProgramSettings,
        hasService: Bool
    ) {
        self.card = card
        self.known = known
        self.rules = rules
        self.profile = profile
        self.settings = settings
        self.hasService = hasService
        // Keys that only the service knows are later than any on record, so they prove the card as a later generation's would.
        if holdsKeysKnownOnlyToService && card.holdsOwnKey { self.card.unprovedCard = nil }
    }

    /// Whether any reader will learn the card's UID once it is programmed.
    var showsUID: Bool { !settings.enablesRandomID && !card.hasRandomID }

    /// Refuses a card that may be an impostor or a clone.
    ///
    /// - Parameter singleOrder: The run's order, unless its orders come from a list or a link.
    func action(singleOrder: CardOrder?) throws(NTAGError) -> Action {
        if let inUse = card.unprovedCard, !card.isProvedBlank { throw inUse.refusal }
        guard card.isGenuine || !settings.requiresGenuine else {
            throw NTAGError(
                .notGenuine, "the card does not hold NXP's originality signature",
                hint: "nothing was changed; it may be a clone, so return it, or program it without `requiresGenuine`")
        }
        if settings.reissues, let target = try reissue(singleOrder) { return .reissue(target) }
        switch heldIssue {
        case .recorded(let held):
            return .goOn(try target(keeping: held))
        case .forgotten(let held):
            try checkIsNotRevoked(known?.record)
            // The counter of a card that lacks some of its keys, URL or settings may have restarted, so it needs new keys.
            let target = try target(keeping: held)
            return target.isReached(by: card) ? .goOn(target) : .wipeFirst
        case .obsolete:
            return .wipeFirst
        case .none where hasService && card.owner != nil:
            return holdsKeysKnownOnlyToService ? .recoverFromService : .wipeFirst
        case .none:
            try card.checkSettingsCanChange()
            try checkCurrentSetIsInService()
            return .issueAnew
        }
    }

    /// Which issue of ours the card's keys belong to.
    enum HeldIssue {
        /// The card is blank, or holds keys that the operator gave.
        case none
        /// The generation on record, or some of it.
        case recorded(Card)
        /// A generation that the registry has lost, as it would be recorded.
        case forgotten(Card)
        /// One that is being wiped, or an earlier generation.
        case obsolete
    }

    var heldIssue: HeldIssue {
        guard let owner = card.owner else {
            return if let known, known.record.state == .pending { .recorded(known) } else { .none }
        }
        if let known, owner.isRecorded { return known.record.state == .wiping ? .obsolete : .recorded(known) }
        guard let generation = owner.generation else { return .none }
        if let known, known.record.generation >= generation { return .obsolete }
        return .forgotten(
            nextCard(
                CardRecord(
                    uid: card.uid, state: .pending, generation: generation, label: known?.record.label,
                    keyset: owner.keyset ?? profile.keyset)))
    }

    /// The card with the record of another issue. It keeps its history and its issues, and nothing sealed for this one.
    func nextCard(_ record: CardRecord) -> Card {
        var next = Card(record)
        next.issues = known?.issues ?? []
        next.events = known?.events ?? []
        return next
    }

    func checkCurrentSetIsInService() throws(NTAGError) {
        guard rules.retiredKeysets.contains(profile.keyset) else { return }
        throw NTAGError(
            .usage, "the key set \(profile.keyset) is retired, so a card that got its keys would be refused",
            hint: "nothing was changed; choose another set")
    }

    /// Whether the card holds some of the keys that the service has for it, and the archive does not have them.
    private var holdsKeysKnownOnlyToService: Bool {
        guard hasService, let owner = card.owner, owner.isGiven else { return false }
        return known?.issues.contains { $0.storedKeys(under: profile.sealer)?.fileKey == owner.keys.fileKey } != true
    }
}
