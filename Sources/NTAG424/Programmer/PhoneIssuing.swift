/// Decides which cards a phone may program or reset, and records each release of keys before it is made.
///
/// A phone tells neither success nor failure. A card that it was given keys for becomes active at its first tap, and
/// one that it was given keys to reset stays `wiping` until it is asked about as a blank card.
package struct PhoneIssuing {
    private let keys: IssuedKeys
    private let checker: TapChecker
    private let numbers: RowQueue?

    private var registry: Registry { keys.registry }

    /// - Parameters:
    ///   - keys: Its current set must give each generation another MAC key, since a reset gives the keys away.
    ///   - checker: Must be on the same registry.
    ///   - pattern: Labels the cards.
    package init(keys: IssuedKeys, checker: TapChecker, pattern: NumberPattern?) {
        (self.keys, self.checker) = (keys, checker)
        numbers = pattern.map { RowQueue($0, registry: keys.registry) }
    }

    /// The keys for a card that is known by its UID alone, and so must not be in use.
    ///
    /// - Parameter admit: Called before a new issue is begun, and may refuse it.
    package func keys(toProgram uid: UID, admit: () throws(NTAGError) -> Void) throws(NTAGError) -> (
        card: CardRecord, keys: CardKeys
    ) {
        let (previous, set) = (try registry.card(uid), keys.current)
        guard try !registry.isRetired(keyset: set.name) else {
            throw Self.refusal("the key set \(set.name) has been retired", uid, hint: "start the issuer with another")
        }
        if let previous, previous.activatesOnTap, previous.keyset == set.name {
            let cardKeys = try keys.keys(of: previous)
            try registry.release(forProgramming: previous, replacing: previous, sealedFormerKeys: nil, keys: [])
            return (previous, cardKeys)
        }
        if let previous, try isHalfMoved(previous) || ![.wiping, .wiped].contains(previous.state) {
            throw Self.refusal(
                previous.isInUse ? "the card is \(previous.state.rawValue)" : "the card has been begun elsewhere", uid,
                hint: previous.state == .active ? "reset it first" : "take it to the workbench")
        }
        // Where cards enroll, one that the registry has not met may be in use with the first generation.
        let mayHaveFirst = checker.policy.enrolling.contains(set.name)
        let generation = try keys.generation(
            after: previous?.generation ?? (mayHaveFirst ? set.firstGeneration : nil), from: set.firstGeneration)
        try admit()
        let cardKeys = try set.keys.keys(for: uid, generation: generation)
        var card = CardRecord(
            uid: uid, state: .pending, generation: generation,
            label: try numbers?.take(for: Claimant(card: uid, reader: nil))?.label, keyID: cardKeys.keyID,
            keyset: set.name)
        card.activatesOnTap = true
        let former = try previous.flatMap { (previous) throws(NTAGError) in
            previous.state == .wiping ? FormerKeys(keys: try keys.keys(of: previous), versions: .zeros(5)) : nil
        }
        try registry.release(
            forProgramming: card, replacing: previous, sealedFormerKeys: former?.sealed(under: keys.sealer, for: card),
            keys: keys.tapSources)
        return (card, cardKeys)
    }

    /// The keys of the card that has given this tap. The tap is spent, and the card's taps are refused from now on.
    package func keys(toReset url: String) throws(NTAGError) -> (card: CardRecord, keys: CardKeys) {
        guard case .success(let tap) = try checker.authenticate([url]).outcomes.first, let uid = tap.uid,
            let counter = tap.counter
        else {
            throw Self.refusal("that is no genuine tap of a card of ours", nil, hint: "take the card to the workbench")
        }
        let previous = try registry.card(uid)
        guard previous != nil || checker.policy.enrolling.contains(tap.keyset) else { throw .unknownCard(uid) }
        var card = previous ?? CardRecord(uid: uid, state: .active, generation: tap.generation, keyset: tap.keyset)
        card.keyID = card.keyID ?? tap.keyID
        // A reset would let a revoked card be issued again by whoever has it.
        guard [.active, .wiping].contains(card.state) || card.activatesOnTap, card.keyID == tap.keyID,
            try !isHalfMoved(card)
        else { throw Self.refusal("the card is \(card.state.rawValue)", uid, hint: "take it to the workbench") }
        // Stored keys are a service's, whose spent taps are not known here. Another set's meta key is not this link's to give.
        guard try registry.issue(of: uid, generation: card.generation)?.sealedKeys == nil,
            card.keyset == keys.current.name
        else { throw Self.refusal("the card's keys are not this link's", uid, hint: "wipe it at the workbench") }
        let cardKeys = try keys.keys(of: card)
        let reading = CounterReading(CounterID(uid: uid, keyID: tap.keyID), counter: counter)
        guard try registry.release(forWiping: card, replacing: previous, on: reading) else {
            throw Self.refusal("that tap is spent", uid, hint: "tap the card again")
        }
        return (card, cardKeys)
    }

    /// Such a card holds keys of two issues, which only a workbench can tell apart.
    private func isHalfMoved(_ card: CardRecord) throws(NTAGError) -> Bool {
        try registry.sealedFormerKeys(of: card.uid) != nil && card.keyVersion != nil
    }

    private static func refusal(_ cause: String, _ uid: UID?, hint: String) -> NTAGError {
        NTAGError(.wrongState, cause, hint: hint, uid: uid)
    }
}
