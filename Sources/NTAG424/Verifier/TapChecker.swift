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
    private let verifier: TapVerifier
    let generation: UInt32
    private let enroll: Bool
    /// Nil without a registry, or without access to stored keys.
    private let storedCards: StoredCardVerifier?

    var policy: TapPolicy { TapPolicy(enrolls: enroll, window: window, keyset: verifier.keyset) }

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
        storedCards = registry.flatMap { StoredCardVerifier(registry: $0, verifier: verifier) }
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
        guard let registry else { return verdicts(for: group, statuses: nil) }
        let taps = group.compactMap { try? $0.get() }
        if taps.isEmpty && beforeCommit == nil { return verdicts(for: group, statuses: []) }
        return try registry.spend(taps, policy) { (statuses) throws(NTAGError) in
            let verdicts = verdicts(for: group, statuses: statuses[...])
            try beforeCommit?(verdicts)
            return verdicts
        }
    }

    /// What to tell the operator if `trialLimit` leaves cards out. It loads the keys that are tried.
    package func trialLimitWarning() throws(NTAGError) -> String? {
        guard try storedCards?.hasMoreTrialKeys(than: trialLimit) == true else { return nil }
        return try registry?.trialLimitWarning(trialLimit)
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
            return try lines.map { (line) throws(NTAGError) in
                let unverified: TapVerifier.UnverifiedTap
                do throws(TapRejection) { unverified = try verifier.open(text.part(line)) } catch {
                    return .failure(error)
                }
                return try verifier.authenticate(unverified, in: text.part(line), generation: generation)
            }
        }
        let opened = lines.map { line in
            Result { () throws(TapRejection) in try verifier.open(text.part(line)) }
        }
        var uids: Set<UID> = Set(minimumCapacity: min(opened.count, 1024))
        for case .success(let unverified) in opened { if let uid = unverified.uid { uids.insert(uid) } }
        let statuses = try registry.statuses(of: uids)
        var refused: [Int] = []
        var group = try lines.indices.map { (index) throws(NTAGError) in
            let outcome: TapVerifier.Outcome =
                switch opened[index] {
                case .failure(let rejection): .failure(rejection)
                case .success(let unverified):
                    try authenticate(
                        unverified, in: text.part(lines[index]), as: unverified.uid.flatMap { statuses[$0] })
                }
            if case .failure = outcome { refused.append(index) }
            return outcome
        }
        guard let storedCards, !refused.isEmpty else { return group }
        let retried = try storedCards.authenticate(refused.map { text.part(lines[$0]) }, trialLimit: trialLimit)
        for case (let index, let outcome?) in zip(refused, retried) {
            // Where the profile's meta key has opened the URL, its reason for refusing says more.
            if case .failure = outcome, case .success = opened[index] { continue }
            group[index] = outcome
        }
        return group
    }

    /// Checks a tap under the profile's keys, for the generation and the MAC key that are on record for its card.
    private func authenticate(
        _ unverified: TapVerifier.UnverifiedTap, in url: UnsafeRawBufferPointer, as card: CardStatus?
    )
        throws(NTAGError) -> TapVerifier.Outcome
    {
        let outcome = try verifier.authenticate(unverified, in: url, generation: card?.generation ?? generation)
        guard let card, case .success(let tap) = outcome else { return outcome }
        // A record that does not name its MAC key is still bound to stored keys, if it has them.
        if card.keyID == nil, storedCards != nil, let uid = tap.uid,
            try registry?.issue(of: uid, generation: card.generation)?.sealedKeys != nil
        {
            return .failure(.otherMACKey)
        }
        return card.isBound(to: tap.keyID) ? outcome : .failure(.otherMACKey)
    }
}

extension TapRejection {
    static let otherMACKey: TapRejection = .invalid(
        "the card is on record with another MAC key; if it has been given new keys elsewhere, import them")
}
