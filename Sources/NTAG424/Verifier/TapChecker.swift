/// The whole of verifying: is the URL genuine, and is it fresh?
///
/// It asks the registry which keys to check, and returns no verdict before its counter is committed.
public final class TapChecker {
    /// URLs whose MACs have been checked, and whose counters are not spent yet.
    package typealias Group = [Result<VerifiedTap, TapRejection>]

    /// How far below a card's highest counter one that was never seen is still accepted, up to 64.
    public var window: Int = 0
    /// How many stored meta keys to try on a URL that names no card. A server sets it, to bound what a forgery costs.
    public var trialLimit: Int = .max

    package let registry: Registry?
    private let verifier: TapVerifier
    let generation: UInt32
    let enroll: Bool
    private var stored: (stamp: [UInt8], cards: StoredCards)?

    /// - Parameters:
    ///   - verifier: Decides what is genuine. If its keyring has a master key, cards with stored keys verify too.
    ///   - registry: Decides what is fresh. Without one, replays are not checked.
    ///   - generation: The key generation of a card that the registry has not met.
    ///   - enroll: Whether such a card joins the registry at its first genuine tap.
    public init(verifier: TapVerifier, registry: Registry?, generation: UInt32 = 0, enroll: Bool = false) {
        self.verifier = verifier
        self.registry = registry
        self.generation = generation
        self.enroll = enroll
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

    /// The half that changes nothing, for URLs that lie in one buffer.
    package func authenticate(_ lines: [Range<Int>], of text: [UInt8]) throws(NTAGError) -> Group {
        try text.withUnsafeBytes { text in Result { () throws(NTAGError) in try authenticate(lines, in: text) } }.get()
    }

    /// The half that spends counters.
    ///
    /// - Parameters:
    ///   - group: What `authenticate` gave.
    ///   - lock: Locked along with the cards.
    ///   - alongside: Runs inside the transaction, so that what it stores is committed with the counters or not at all.
    package func commit(
        _ group: Group, locking lock: UID? = nil, alongside: (([Verdict]) throws(NTAGError) -> Void)? = nil
    ) throws(NTAGError) -> [Verdict] {
        guard let registry else { return verdicts(for: group, statuses: nil) }
        let taps = group.compactMap { try? $0.get() }
        if taps.isEmpty && alongside == nil { return verdicts(for: group, statuses: []) }
        let plan = Registry.TapPlan(taps)
        return try registry.store.transaction(locking: plan.uids + (lock.map { [$0] } ?? [])) { () throws(NTAGError) in
            let verdicts = verdicts(
                for: group, statuses: try registry.spend(plan, enroll: enroll, window: window)[...])
            try alongside?(verdicts)
            return verdicts
        }
    }

    private func verdicts(for group: Group, statuses: ArraySlice<TapStatus>?) -> [Verdict] {
        var statuses = statuses
        let isChecked = statuses != nil
        return group.map { result in
            switch result {
            case .failure(let rejection): Verdict(rejection, isReplayChecked: isChecked)
            case .success(let tap):
                Verdict(isChecked ? statuses?.popFirst() ?? .invalid : .valid, tap: tap, isReplayChecked: isChecked)
            }
        }
    }

    private func authenticate(_ lines: [Range<Int>], in text: UnsafeRawBufferPointer) throws(NTAGError) -> Group {
        guard let registry else {
            return lines.map { line in
                Result { () throws(TapRejection) in
                    try verifier.authenticate(
                        verifier.open(text.part(line)), in: text.part(line), generation: generation)
                }
            }
        }
        let stored = try storedCards(in: registry)
        let claims = lines.map { line in
            Result { () throws(TapRejection) in try verifier.open(text.part(line)) }
        }
        var uids: Set<UID> = Set(minimumCapacity: min(claims.count, 1024))
        for case .success(let claim) in claims { if let uid = claim.uid { uids.insert(uid) } }
        let standings = try registry.store.standings(uids.sorted())
        return zip(lines, claims).map { line, claim in
            let result = Result { () throws(TapRejection) in
                let claim = try claim.get()
                let current = claim.uid.flatMap { standings[$0]?.generation } ?? generation
                if let uid = claim.uid, stored?.hasOwnKeys(uid, generation: current) == true {
                    throw .invalid("the card has been given keys of its own")
                }
                return try verifier.authenticate(claim, in: text.part(line), generation: current)
            }
            guard case .failure(let first) = result,
                let second = stored?.verify(
                    text.part(line), with: verifier, trialLimit: trialLimit)
            else { return result }
            // Where the profile's meta key opened the URL, its reason is the more telling.
            if case .failure = second, case .success = claim { return .failure(first) }
            return second
        }
    }

    /// Loaded again whenever any process has stored an issue. Nil if there are none.
    private func storedCards(in registry: Registry) throws(NTAGError) -> StoredCards? {
        guard let stamp = try registry.issueStamp(), let keyring = verifier.keyring,
            keyring.derivation != nil
        else { return nil }
        if stored?.stamp != stamp { stored = (stamp, try StoredCards(KeyBook(keyring: keyring, registry: registry))) }
        return stored.flatMap { $0.cards.isEmpty ? nil : $0.cards }
    }
}
