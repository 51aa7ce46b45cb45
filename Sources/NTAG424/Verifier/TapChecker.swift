/// The whole of verifying: is the URL genuine, and is it fresh?
///
/// It asks the registry which keys to check, and returns no verdict before its counter is committed.
public final class TapChecker {
    /// URLs whose MACs have been checked, and whose counters are not spent yet.
    package struct Group {
        package private(set) var outcomes: [TapVerifier.Outcome]
        /// The genuine ones; nil without a registry.
        let taps: TapGroup?

        /// Takes out those of these positions that are no SUN URL, so that they get no verdict, and returns them.
        package mutating func removeMalformed(among positions: [Int]) -> Set<Int> {
            let removed = Set(
                positions.filter {
                    if case .failure(let flaw) = outcomes[$0] { flaw.kind == .malformed } else { false }
                })
            if !removed.isEmpty { outcomes = outcomes.indices.filter { !removed.contains($0) }.map { outcomes[$0] } }
            return removed
        }
    }

    /// A URL that a service checks in turns, since trying every stored meta key on it at once would hold others up.
    struct Check {
        fileprivate let url: String
        /// Not final while `triedKeys` is set.
        fileprivate(set) var outcome: TapVerifier.Outcome
        /// How near the key sets have come to verifying it.
        fileprivate let reach: KeySetVerifier.Reach
        /// How many stored meta keys have been tried, if others may still fit.
        fileprivate(set) var triedKeys: Int?
    }

    /// How many trial decryptions make one turn, which takes a few milliseconds.
    private static let effortOfTurn: Int = 1 << 16
    /// Each turn reads its URLs anew, so a later turn of many URLs tries at least this many keys to be worth that.
    private static let leastKeysInTurn: Int = 1024

    /// How far below a card's highest counter one that was never seen is still accepted, up to 64.
    public var window: Int = 0
    /// How many stored meta keys to try on a URL that names no card: all, unless it is set. The taps of cards
    /// whose keys lie beyond the limit are `invalid`.
    public var trialLimit: Int = .max

    /// If set, `check` and `spend` give their verdicts, and spend nothing in the registry.
    package var dryRun: DryRunCounters?

    package let registry: Registry?
    let keysets: KeySetVerifier
    /// Nil without a registry, or without access to stored keys.
    private let storedCards: StoredCardVerifier?

    var policy: TapPolicy {
        TapPolicy(
            enrolling: keysets.members.filter { $0.enrolls }.map { $0.verifier.keyset }, window: window,
            keys: keysets.members.map { $0.verifier.keys })
    }

    /// - Parameters:
    ///   - verifier: Decides what is genuine. If its keyring has a master key, cards with stored keys verify too.
    ///   - registry: Decides what is fresh. Without one, replays are not checked.
    ///   - generation: The key generation of a card that the registry has not met.
    ///   - enroll: Whether such a card joins the registry at its first genuine tap.
    public init(verifier: TapVerifier, registry: Registry?, generation: UInt32 = 0, enroll: Bool = false) {
        self.registry = registry
        keysets = KeySetVerifier(
            members: [.init(verifier: verifier, generation: generation, enrolls: enroll)], registry: registry)
        storedCards = registry.flatMap { StoredCardVerifier(registry: $0, verifiers: [verifier]) }
    }

    /// The same for each of up to `KeySet.countLimit` key sets.
    package init(keysets: [(verifier: TapVerifier, generation: UInt32, enroll: Bool)], registry: Registry?) {
        self.registry = registry
        self.keysets = KeySetVerifier(
            members: keysets.map { .init(verifier: $0.verifier, generation: $0.generation, enrolls: $0.enroll) },
            registry: registry)
        storedCards = registry.flatMap { StoredCardVerifier(registry: $0, verifiers: keysets.map(\.verifier)) }
    }

    /// One verdict for each URL, in order, under one commit. It throws if the registry fails, and then none is valid.
    public func check(_ urls: [String]) throws(NTAGError) -> [Verdict] {
        try commit(authenticate(urls))
    }

    /// The same for raw NDEF messages, with or without the length that precedes one in a file.
    public func check(messages: [[UInt8]]) throws(NTAGError) -> [Verdict] {
        let taps = messages.map { (try? NDEFMessage(dump: $0))?.tap }
        let flaws = taps.indices.filter { taps[$0] == nil }.map {
            ($0, "it is no NDEF message with a URL, text or payment record")
        }
        return try commit(authenticate(taps.map { $0 ?? "" }, flaws: Dictionary(flaws) { $1 }))
    }

    package func authenticate(_ urls: [String], flaws: [Int: String] = [:]) throws(NTAGError) -> Group {
        let (lines, text) = Self.joined(urls)
        return try authenticate(lines, of: text, flaws: flaws)
    }

    /// The half that spends nothing, for URLs that lie in one buffer.
    ///
    /// - Parameter flaws: Why the lines at these indices are malformed, whatever they hold.
    package func authenticate(_ lines: [Range<Int>], of text: [UInt8], flaws: [Int: String] = [:]) throws(NTAGError)
        -> Group
    {
        var findings = try find(lines, of: text, effort: .max).findings
        for (index, flaw) in flaws { findings.outcomes[index] = .failure(.malformed(flaw)) }
        return try group(of: findings.outcomes, after: findings.lookup)
    }

    /// The first turn of authenticating, which settles every URL that needs no trial keys, or only a few.
    func beginChecks(of urls: [String]) throws(NTAGError) -> (checks: [Check], lookup: CardLookup) {
        let (lines, text) = Self.joined(urls)
        let (findings, triedKeys) = try find(lines, of: text, effort: Self.effortOfTurn)
        let checks = urls.indices.map {
            Check(url: urls[$0], outcome: findings.outcomes[$0], reach: findings.reach[$0], triedKeys: triedKeys[$0])
        }
        return (checks, findings.lookup)
    }

    /// One more turn of trial keys for the checks that are not settled.
    func advance(_ checks: inout [Check]) throws(NTAGError) {
        let open = checks.indices.filter { checks[$0].triedKeys != nil }
        guard let storedCards, let first = checks.compactMap(\.triedKeys).min() else { return }
        let (lines, text) = Self.joined(open.map { checks[$0].url })
        let effort = max(Self.effortOfTurn, open.count * Self.leastKeysInTurn)
        let found = try authenticate(lines, of: text, with: storedCards, from: first, effort: effort)
        for (place, index) in open.enumerated() {
            checks[index].triedKeys = found.triedKeys[place]
            if let outcome = found.outcomes[place], Self.isNews(outcome, after: checks[index].reach) {
                checks[index].outcome = outcome
            }
        }
    }

    func group(of outcomes: [TapVerifier.Outcome], after lookup: consuming CardLookup = CardLookup()) throws(NTAGError)
        -> Group
    {
        guard let registry else { return Group(outcomes: outcomes, taps: nil) }
        let taps = outcomes.compactMap { if case .success(let tap) = $0 { tap } else { nil } }
        return Group(outcomes: outcomes, taps: try registry.prepare(taps, policy, after: lookup))
    }

    /// The half that spends counters.
    package func commit(_ group: Group) throws(NTAGError) -> [Verdict] {
        var verdicts = try spend(group)
        return verdicts.take()
    }

    /// - Parameter beforeCommit: Runs inside the transaction, so that what it saves is committed with the counters or not
    ///   at all. Without a registry it is not called.
    package func commit(_ group: Group, beforeCommit: ([Verdict]) throws(NTAGError) -> Void) throws(NTAGError)
        -> [Verdict]
    {
        guard let registry, let taps = group.taps else { return try commit(group) }
        return try registry.spend(taps) { (rulings) throws(NTAGError) in
            var judged = Verdicts(group.outcomes, rulings: rulings)
            let verdicts = judged.take()
            try beforeCommit(verdicts)
            return verdicts
        }
    }

    /// The same, with a chance to call it off. A group without a genuine tap needs no transaction, and gets none.
    func commitTaps(of group: Group, unlessCalledOff lastLook: LastLook) throws(NTAGError)
        -> [Verdict]
    {
        guard group.taps?.taps.isEmpty == false else { return try commit(group) }
        return try commit(group, beforeCommit: { (_) throws(NTAGError) in try lastLook() })
    }

    /// The same, for a caller that takes the verdicts a few at a time.
    package func spend(_ group: Group) throws(NTAGError) -> Verdicts {
        guard let registry, let taps = group.taps else { return Verdicts(group.outcomes, rulings: nil) }
        if let dryRun {
            let rulings = try registry.preview(taps, in: dryRun)
            return Verdicts(group.outcomes, rulings: rulings, checksReplays: dryRun.checksReplays)
        }
        return Verdicts(group.outcomes, rulings: taps.taps.isEmpty ? [] : try registry.spend(taps) { $0 })
    }

    /// The verdicts that `commit` would give. Nothing is spent or counted.
    package func preview(_ group: Group) throws(NTAGError) -> [Verdict] {
        guard let registry, let taps = group.taps else { return try commit(group) }
        var verdicts = Verdicts(group.outcomes, rulings: try registry.preview(taps, in: DryRunCounters()))
        return verdicts.take()
    }

    /// Asks the key sets, and then the stored cards.
    ///
    /// - Returns: With the findings, how many trial keys have been tried on each URL that the effort has not settled.
    private func find(_ lines: [Range<Int>], of text: [UInt8], effort: Int) throws(NTAGError) -> (
        findings: KeySetVerifier.Findings, triedKeys: [Int: Int]
    ) {
        var findings = try text.withUnsafeBytes { text in
            Result { () throws(NTAGError) in try keysets.authenticate(lines, in: text) }
        }.get()
        guard let storedCards else { return (findings, [:]) }
        let refused = lines.indices.filter { if case .failure = findings.outcomes[$0] { true } else { false } }
        guard !refused.isEmpty else { return (findings, [:]) }
        let found = try authenticate(refused.map { lines[$0] }, of: text, with: storedCards, from: 0, effort: effort)
        var triedKeys: [Int: Int] = [:]
        for (place, index) in refused.enumerated() {
            if let tried = found.triedKeys[place] { triedKeys[index] = tried }
            if let outcome = found.outcomes[place], Self.isNews(outcome, after: findings.reach[index]) {
                findings.outcomes[index] = outcome
            }
        }
        return (findings, triedKeys)
    }

    private func authenticate(
        _ lines: [Range<Int>], of text: [UInt8], with storedCards: StoredCardVerifier, from firstKey: Int, effort: Int
    ) throws(NTAGError) -> StoredCardVerifier.Findings {
        try text.withUnsafeBytes { text in
            Result { () throws(NTAGError) in
                try storedCards.authenticate(
                    lines.map { text.part($0) }, keys: firstKey..<max(firstKey, trialLimit), effort: effort)
            }
        }.get()
    }

    /// Whether the stored cards' outcome replaces a refusal by the key sets. Where a set's meta key has opened the URL,
    /// that set's reason for refusing says more.
    private static func isNews(_ outcome: TapVerifier.Outcome, after reach: KeySetVerifier.Reach) -> Bool {
        if case .failure = outcome { reach < .uid } else { true }
    }

    private static func joined(_ urls: [String]) -> (lines: [Range<Int>], text: [UInt8]) {
        var text: [UInt8] = []
        let lines = urls.map { url in
            text += url.utf8
            return text.count - url.utf8.count..<text.count
        }
        return (lines, text)
    }
}
