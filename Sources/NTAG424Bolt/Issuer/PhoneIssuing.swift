/// Decides which cards a phone may program or reset, and records each release of keys before it is made.
///
/// A phone tells neither success nor failure. A card that it was given keys for becomes active at its first tap, and
/// one that it was given keys to reset stays `wiping` until it is asked about as a blank card.
struct PhoneIssuing {
    /// Verifies the taps of cards that are to be reset.
    let checker: TapChecker
    private let profile: Profile
    private let registry: Registry
    private let numbers: RowQueue?

    /// - Parameters:
    ///   - profile: Its current set must give each generation another MAC key, since a reset gives the keys away.
    ///   - registry: Where the cards are recorded.
    ///   - pattern: Labels the cards.
    init(profile: Profile, registry: Registry, pattern: NumberPattern?) throws(NTAGError) {
        self.profile = try registry.register(profile)
        try registry.skipGenerationsOfUnknownCards(in: profile.current)
        self.registry = registry
        checker = profile.checker(registry: registry)
        numbers = pattern.map { RowQueue($0, registry: registry) }
    }

    /// The keys for a card that is known by its UID alone, and so must not be in use.
    ///
    /// - Parameters:
    ///   - uid: The card.
    ///   - admit: Called before a new issue is begun, and may refuse it.
    func keys(toProgram uid: UID, admit: () throws(NTAGError) -> Void) throws(NTAGError) -> (
        card: CardRecord, keys: CardKeys
    ) {
        let known = try registry.wholeCard(uid)
        let rules = try registry.issuingRules(for: uid)
        let set = profile.current
        let previous = known?.record
        let release = CardChange.logKeyRelease(cause: "program link")
        guard !rules.retiredKeysets.contains(set.name) else {
            throw Self.refusal("the key set \(set.name) has been retired", uid, hint: "start the issuer with another")
        }
        if let known, known.record.activatesOnTap, known.record.keyset == set.name {
            let keys = try profile.presentKeys(of: known).all(of: uid)
            try registry.apply(CardUpdate([release], to: uid, previous: previous), under: profile)
            return (known.record, keys)
        }
        if let previous, known?.isHalfMoved == true || ![.wiping, .wiped].contains(previous.state) {
            throw Self.refusal(
                previous.isInUse ? "the card is \(previous.state.rawValue)" : "the card has been begun elsewhere", uid,
                hint: previous.state == .active ? "reset it first" : "take it to the workbench")
        }
        // Where cards enroll, one that the registry has not met may be in use with the first generation.
        let generation = try rules.generation(
            after: previous?.generation ?? (set.enrolls ? set.generation : nil), in: set)
        try admit()
        let keys = try set.keys.keys(for: uid, generation: generation)
        var card = Card(
            CardRecord(
                uid: uid, state: .pending, generation: generation, label: try numbers?.label(for: uid, on: nil),
                origin: .phone, keyID: keys.keyID, keyset: set.name))
        var ending: [CardChange] = []
        if let known, known.record.state == .wiping {
            // The phone's reset may have been torn, so the card may still hold these keys.
            let former = FormerKeys(keys: try profile.presentKeys(of: known).all(of: uid), versions: .zeros(5))
            card.sealedFormerKeys = profile.seal(former, for: card.record)
            ending = [.finishWipe(cause: "asked for as a blank card through the program link")]
        }
        try registry.apply(CardUpdate(ending + [.begin(card), release], to: uid, previous: previous), under: profile)
        return (card.record, keys)
    }

    /// The keys of the card that has given this tap. The tap is spent, and the card's taps are refused from now on.
    func keys(toReset url: String) throws(NTAGError) -> (card: CardRecord, keys: CardKeys) {
        guard let tap = try checker.authenticate([url]).findings.first?.tap, let uid = tap.uid,
            let counter = tap.counter
        else {
            throw Self.refusal("that is no genuine tap of a card of ours", nil, hint: "take the card to the workbench")
        }
        let known = try registry.wholeCard(uid)
        guard known != nil || profile.set(named: tap.keyset)?.enrolls == true else { throw .unknownCard(uid) }
        var card = known ?? Card(CardRecord(uid: uid, state: .active, generation: tap.generation, keyset: tap.keyset))
        // A reset would let a revoked card be issued again by whoever has it.
        guard card.record.acceptsTaps || card.record.state == .wiping, card.record.isBound(to: tap.keyID),
            !card.isHalfMoved
        else { throw Self.refusal("the card is \(card.record.state.rawValue)", uid, hint: "take it to the workbench") }
        // Stored keys are a service's, whose spent taps are not known here. Another set's meta key is not this link's to give.
        guard card.issue.keys == .derived, card.record.keyset == profile.keyset else {
            throw Self.refusal("the card's keys are not this link's", uid, hint: "wipe it at the workbench")
        }
        card.record.keyID = tap.keyID
        let keys = try profile.presentKeys(of: card).all(of: uid)
        var update = CardUpdate(
            [.beginWipe(card.record), .dropFormerKeys, .logKeyRelease(cause: "reset link")], to: uid,
            previous: known?.record,
            spending: CounterReading(CounterID(uid: uid, keyID: tap.keyID), counter: counter))
        update.needsFreshTap = true
        try registry.apply(update, under: profile)
        return (card.record, keys)
    }

    private static func refusal(_ cause: String, _ uid: UID?, hint: String) -> NTAGError {
        NTAGError(.wrongState, cause, hint: hint, uid: uid)
    }
}

extension Card {
    /// Whether a workbench has begun to move the card to other keys. It then holds keys of two issues, which only a
    /// workbench can tell apart.
    fileprivate var isHalfMoved: Bool { record.origin.isWorkbench && sealedFormerKeys != nil }
}
