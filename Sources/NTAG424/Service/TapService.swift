/// Verifies taps for any number of tasks at once, and accepts each tap once.
///
/// Calls that arrive together share one commit, and none returns before it. All blocking work is done on a thread of the
/// service's own. Make one for the life of the program.
public final class TapService: Sendable {
    /// What a service allows.
    public struct Options: Sendable {
        /// The longest that a call waits. It then throws `registryUnavailable`.
        public var deadline: Duration = .seconds(8)
        /// How many calls may wait. A further one throws `overloaded`. Half of them may wait for stored meta keys to
        /// be tried, so that forged URLs leave room for the cards that need no trial.
        public var queueLimit: Int = 100_000
        /// How many stored meta keys to try on a URL that names no card: all, unless it is set. The taps of cards
        /// whose keys lie beyond the limit are `invalid`.
        public var trialLimit: Int = .max
        /// How far below a card's highest counter one that was never seen is still accepted, up to 64.
        public var window: Int = 0

        /// Hears of the first failure of each outage of the registry, on the service's own thread.
        public var onOutage: @Sendable (NTAGError) -> Void = { _ in }

        /// The limits of `ntag424 serve`.
        public init() {}

        /// How long to wait for the registry. It is under the deadline, so that an outage is reported with its cause.
        public var patience: Duration { min(max(deadline, .zero), .seconds(86_400)) * 5 / 8 }
    }

    let worker: QueueWorker

    /// For cards whose keys follow from one keyring, or are stored under it.
    ///
    /// - Parameters:
    ///   - template: Without one, the usual parameter names are recognised.
    ///   - keys: Decide what is genuine.
    ///   - registry: Decides what is fresh, and knows each card's generation. The service takes it over.
    ///   - enroll: Whether a card that the registry has not met joins it at its first genuine tap.
    ///   - options: Its limits.
    public convenience init(
        template: URLTemplate?, keys: Keyring, registry: sending Registry, enroll: Bool = false,
        options: Options = Options()
    ) {
        var profile = Profile(template: template, keys: keys)
        profile.enrolls = enroll
        self.init(checker: profile.checker(registry: registry), options: options)
    }

    /// For any other checker. The service takes it over, and sets its `window` and `trialLimit` from the options.
    public init(checker: sending TapChecker, options: Options = Options()) {
        worker = QueueWorker(RequestQueue(owning: checker, options: options))
    }

    /// The verdict on a whole URL, or on its path and query. It is `valid` only once the tap is durably spent.
    ///
    /// A call that throws has spent nothing, unless the registry fell silent after the commit was sent. A task that is
    /// cancelled before its group begins gets `cancelled`; after that it gets its verdict.
    public func check(_ url: String) async throws(NTAGError) -> Verdict { try await check([url])[0] }

    /// One verdict for each URL, in order and under one commit. A long list does not keep other calls waiting.
    public func check(_ urls: [String]) async throws(NTAGError) -> [Verdict] {
        urls.isEmpty ? [] : try await worker.answer(TapRequest(urls: urls))
    }

    /// The verdict that `check` would give now. Nothing is spent or counted, so do not act on it.
    public func preview(_ url: String) async throws(NTAGError) -> Verdict {
        try await worker.answer(TapRequest(previewing: [url]))[0]
    }

    /// Nil if the card was never programmed, imported or enrolled.
    public func card(_ uid: UID) async throws(NTAGError) -> CardRecord? {
        try await withRegistry { registry, _ in try registry.card(uid) }
    }

    /// Refuses the card's taps from now on. If another service verifies them, the card still pays there, so it then
    /// throws `stillEnabled`.
    @discardableResult
    public func revoke(_ uid: UID) async throws(NTAGError) -> CardRecord {
        try await change(uid) { try $0.revoke([uid], beforeCommit: $1).first }
    }

    /// Accepts a revoked card's taps again.
    @discardableResult
    public func restore(_ uid: UID) async throws(NTAGError) -> CardRecord {
        try await change(uid) { try $0.restore([uid], beforeCommit: $1).first }
    }

    private func change(_ uid: UID, _ work: @escaping @Sendable (Registry, CancellationCheck) throws -> CardRecord?)
        async throws(NTAGError) -> CardRecord
    {
        guard let card = try await withRegistry(work) else { throw .unknownCard(uid) }
        return card
    }

    private func withRegistry(_ work: @escaping @Sendable (Registry, CancellationCheck) throws -> CardRecord?)
        async throws(NTAGError)
        -> CardRecord?
    {
        let result = Locked<CardRecord?>(nil)
        _ = try await worker.answer(
            TapRequest { checker, checkIsWanted in
                let card = try checker.registry.flatMap { try work($0, checkIsWanted) }
                result.withLock { $0 = card }
            })
        return result.withLock { $0 }
    }
}
