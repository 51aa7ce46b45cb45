/// The whole of verifying: is the URL genuine, and is it fresh?
///
/// It asks the registry which keys to check, and returns no verdict before its counter is committed.
public final class TapChecker {
    /// URLs whose MACs have been checked, and whose counters are not spent yet.
    package typealias Group = [TapVerifier.Outcome]

    /// The `trialLimit` of `serve`, unless it is told another.
    package static let serverTrialLimit: Int = 4096

    /// How far below a card's highest counter one that was never seen is still accepted, up to 64.
    public var window: Int = 0
    /// How many stored meta keys to try on a URL that names no card. A server sets it, to bound what a forgery costs.
    public var trialLimit: Int = .max

    package let registry: Registry?
    let keysets: KeySetVerifier
    private let enrolling: Set<String>
    /// Nil without a registry, or without access to stored keys.
    private let storedCards: StoredCardVerifier?

    var policy: TapPolicy {
        TapPolicy(enrolling: enrolling, window: window, keys: keysets.members.map(\.verifier.keys))
    }

    /// - Parameters:
    ///   - verifier: Decides what is genuine. If its keyring has a master key, cards with stored keys verify too.
    ///   - registry: Decides what is fresh. Without one, replays are not checked.
    ///   - generation: The key generation of a card that the registry has not met.
    ///   - enroll: Whether such a card joins the registry at its first genuine tap.
    public init(verifier: TapVerifier, registry: Registry?, generation: UInt32 = 0, enroll: Bool = false) {
        self.registry = registry
        keysets = KeySetVerifier(members: [.init(verifier: verifier, generation: generation)], registry: registry)
        enrolling = enroll ? [verifier.keyset] : []
        storedCards = registry.flatMap { StoredCardVerifier(registry: $0, verifiers: [verifier]) }
    }

    /// The same for each of up to `KeySet.countLimit` key sets.
    package init(keysets: [(verifier: TapVerifier, generation: UInt32, enroll: Bool)], registry: Registry?) {
        self.registry = registry
        self.keysets = KeySetVerifier(
            members: keysets.map { KeySetVerifier.Member(verifier: $0.verifier, generation: $0.generation) },
            registry: registry)
        enrolling = Set(keysets.filter(\.enroll).map(\.verifier.keyset))
        storedCards = registry.flatMap { StoredCardVerifier(registry: $0, verifiers: keysets.map(\.verifier)) }
    }

    /// One verdict for each URL, in order, under one commit. It throws if the registry fails, and then none is valid.
    public func check(_ urls: [String]) throws(NTAGError) -> [Verdict] {
        try commit(authenticate(urls))
    }

    /// The same for raw NDEF messages, with or without the length that precedes one in a file.
    public func check(messages: [[UInt8]]) throws(NTAGError) -> [Verdict] {
        let taps = messages.map { (try? NDEFMessage(dump: $0))?.tap }
        var group = try authenticate(taps.map { $0 ?? "" })
        for index in taps.indices where taps[index] == nil {
            group[index] = .failure(.malformed("it is no NDEF message with a URL, text or payment record"))
        }
        return try commit(group)
    }

    package func authenticate(_ urls: [String]) throws(NTAGError) -> Group {
        var text: [UInt8] = []
        let lines = urls.map { url in
            text += url.utf8
            return text.count - url.utf8.count..<text.count
        }
        return try authenticate(lines, of: text)
    }

    /// The half that spends nothing, for URLs that lie in one buffer.
    package func authenticate(_ lines: [Range<Int>], of text: [UInt8]) throws(NTAGError) -> Group {
        try text.withUnsafeBytes { text in Result { () throws(NTAGError) in try authenticate(lines, in: text) } }.get()
    }

    /// The half that spends counters.
    ///
    /// - Parameters:
    ///   - group: What `authenticate` gave.
    ///   - beforeCommit: Runs inside the transaction, so that what it saves is committed with the counters or not at all.
    package func commit(_ group: Group, beforeCommit: (([Verdict]) throws(NTAGError) -> Void)? = nil)
        throws(NTAGError) -> [Verdict]
    {
        guard let registry else { return verdicts(for: group, rulings: nil) }
        let taps = group.compactMap { try? $0.get() }
        if taps.isEmpty && beforeCommit == nil { return verdicts(for: group, rulings: []) }
        return try registry.spend(taps, policy) { (rulings) throws(NTAGError) in
            let verdicts = verdicts(for: group, rulings: rulings)
            try beforeCommit?(verdicts)
            return verdicts
        }
    }

    /// What to tell the operator if `trialLimit` leaves cards out. It loads the keys that are tried.
    package func trialLimitWarning() throws(NTAGError) -> String? {
        guard try storedCards?.hasMoreTrialKeys(than: trialLimit) == true else { return nil }
        return try registry?.trialLimitWarning(trialLimit)
    }

    /// - Parameter rulings: One for each genuine tap; nil without a registry.
    private func verdicts(for group: Group, rulings: [TapRuling]?) -> [Verdict] {
        var remaining = rulings?.makeIterator()
        return group.map { result in
            switch result {
            case .failure(let rejection): Verdict(rejection, isReplayChecked: rulings != nil)
            case .success(let tap):
                Verdict(tap, ruling: rulings == nil ? nil : remaining?.next() ?? TapRuling(status: .invalid))
            }
        }
    }

    private func authenticate(_ lines: [Range<Int>], in text: UnsafeRawBufferPointer) throws(NTAGError) -> Group {
        var findings = try keysets.authenticate(lines, in: text)
        guard let storedCards else { return findings.outcomes }
        let refused = lines.indices.filter { if case .failure = findings.outcomes[$0] { true } else { false } }
        guard !refused.isEmpty else { return findings.outcomes }
        let retried = try storedCards.authenticate(refused.map { text.part(lines[$0]) }, trialLimit: trialLimit)
        for case (let index, let outcome?) in zip(refused, retried) {
            // Where a key set's meta key has opened the URL, its reason for refusing says more.
            if case .failure = outcome, findings.reach[index] >= .uid { continue }
            findings.outcomes[index] = outcome
        }
        return findings.outcomes
    }
}
