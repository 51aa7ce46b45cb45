/// Returns cards to the factory state, one-way switches aside. After a tear, wipe the card again.
public struct Wiper {
    package var job: WipeJob
    /// Nil where nothing is recorded.
    package let registry: Registry?

    /// For cards of this keyring. It finds a card's generation from its URL if the registry does not know it.
    public init(keys: Keyring, registry: Registry) throws(NTAGError) {
        self = try Profile(template: nil, keys: keys).wiper(registry: registry)
    }

    /// For cards whose five keys you have. Nothing is recorded.
    public init() { self.init(at: nil, nil) }

    fileprivate init(at bench: Workbench?, _ registry: Registry?) {
        job = WipeJob(at: bench)
        self.registry = registry
    }

    /// Consent to recording a blank card as wiped although its UID is on record as active or revoked, where its next
    /// issue would get that card's keys. If it only shows that UID, it could then pass for the real card.
    public var allowsSameKeys: Bool {
        get { job.settings.allowsSameKeys }
        set { job.settings.allowsSameKeys = newValue }
    }

    /// Hears of each step before it is taken.
    public var progress: StepProgress {
        get { job.settings.progress }
        set { job.settings.progress = newValue }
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
        try await job.run(on: tag, expecting: expected, knownKeys: CardOrder(keys: keys).knownKeys)
    }
}

extension Profile {
    /// A wiper for this profile's cards.
    public func wiper(registry: Registry) throws(NTAGError) -> Wiper {
        Wiper(at: try registry.workbench(for: self), registry)
    }
}
