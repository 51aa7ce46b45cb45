/// Returns cards to the factory state, one-way switches aside. After a tear, wipe the card again.
public struct Wiper {
    /// Where the search for a generation starts when the registry does not know a card.
    public var firstGeneration: UInt32 = 0
    /// Consent to recording a blank card as wiped although its UID is on record as active or revoked, where its next
    /// issue would get that card's keys. If it only shows that UID, it could then pass for the real card.
    public var allowsSameKeys: Bool = false

    package var progress: StepProgress = { _, _, _ in }
    /// Called before anything is changed, unless the card has failed to prove that it is the one on record.
    package var beforeWiping: (UID) async throws(NTAGError) -> Void = { _ in }

    /// Nil where nothing is recorded.
    package let issuedKeys: IssuedKeys?

    /// For cards of this keyring. It finds a card's generation from its URL if the registry does not know it.
    public init(keys: Keyring, registry: Registry) throws(NTAGError) {
        self.init(try IssuedKeys(KeySet(keys: keys), registry: registry))
    }

    package init(_ issuedKeys: IssuedKeys) {
        self.issuedKeys = issuedKeys
        firstGeneration = issuedKeys.current.firstGeneration
    }

    /// For cards whose five keys you have. Nothing is recorded.
    public init() {
        issuedKeys = nil
    }

    /// For the cards of this programmer's keys and registry.
    package init(like programmer: Programmer) {
        issuedKeys = programmer.issuedKeys
        progress = programmer.progress
        allowsSameKeys = programmer.allowsSameKeys
    }

    /// Wipes the card, and proves the factory key afterwards.
    ///
    /// - Parameters:
    ///   - tag: The card.
    ///   - keys: Its keys, if another programmer wrote them.
    ///   - expected: The card that the keys are for. Another is refused unchanged. It also names a card that hides its UID.
    public func wipe(_ tag: DNATag, keys: CardKeys? = nil, expecting expected: UID? = nil) async throws(NTAGError)
        -> CardOutcome
    {
        try await wipe(tag, expecting: expected, knownKeys: CardOrder(keys: keys).knownKeys)
    }

    package func wipe(
        _ tag: DNATag, expecting expected: UID?, knownKeys: @escaping (UID?) -> [CardKeys]
    ) async throws(NTAGError) -> CardOutcome {
        let inspector = CardInspector(tag)
        let search = CandidateSearch(
            issuedKeys: issuedKeys, given: knownKeys, defaultGeneration: firstGeneration, expected: expected)
        do {
            return try await tag.closingSession { () async throws(NTAGError) in try await wipe(inspector, search) }
        } catch {
            throw inspector.explain(
                error, in: issuedKeys?.registry, ifChanged: "half wiped", cure: "run the same `wipe` on it again")
        }
    }

    private func wipe(_ inspector: CardInspector, _ search: CandidateSearch) async throws(NTAGError) -> CardOutcome {
        try issuedKeys?.registry.checkWritable()
        let card = try await inspector.inspect(search, for: .wiping)
        let record = try issuedKeys?.registry.card(card.uid)
        let plan = try Planner(card: card, record: record).wipe(hasGivenKeys: !search.given(card.uid).isEmpty)
        if let inUse = card.unprovedCard, card.isProvedBlank, let issuedKeys, !allowsSameKeys {
            let next = try issuedKeys.current.keys.keys(for: card.uid, generation: inUse.record.generation &+ 1)
            if inUse.sharesKeys(with: next) { throw inUse.sameKeysRefusal }
        }
        if card.unprovedCard == nil || card.isProvedBlank { try await beforeWiping(card.uid) }
        let report = try await Executor(inspector.connection, issuedKeys: issuedKeys, progress: progress).run(plan)
        return CardOutcome(
            status: inspector.connection.hasChanged || record?.state == .wiping ? .wiped : .alreadyBlank, uid: card.uid,
            generation: (plan.finalRecord ?? record)?.generation, isGenuine: card.isGenuine, label: record?.label,
            keyset: (plan.finalRecord ?? record)?.keyset,
            warnings: report.warnings)
    }
}
