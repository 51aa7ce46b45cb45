/// The whole of verifying: is the URL genuine, and is it fresh?
///
/// Every tap takes one path. Its URL is opened, its card's issue is found, its MAC is checked, and its counter is settled.
/// No verdict is returned before its counter is committed.
public final class TapChecker {
    /// URLs whose MACs have been checked, and whose counters are not settled yet.
    package struct Group {
        package private(set) var findings: [Finding]
        /// The genuine taps among the findings; nil without a registry.
        let taps: TapGroup?

        package var hasGenuineTaps: Bool { taps?.taps.isEmpty == false }

        /// Takes out those of these positions that are no SUN URL, so that they get no verdict, and returns them.
        package mutating func removeMalformed(among positions: [Int]) -> Set<Int> {
            let removed = Set(
                positions.filter { findings[$0].tap == nil && findings[$0].rejection.kind == .malformed })
            if !removed.isEmpty { findings = findings.indices.filter { !removed.contains($0) }.map { findings[$0] } }
            return removed
        }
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
    /// What becomes of the counters of genuine taps.
    public var settling: Settling = .spending

    /// The key sets that it verifies.
    public let profile: Profile
    /// Nil if it does not check for replays.
    public let registry: Registry?
    private let keysets: KeySetFinder
    /// Nil without a registry, or without access to stored keys.
    private let ownIssues: OwnIssueFinder?

    /// - Parameters:
    ///   - verifier: Decides what is genuine. If its keyring has a master key, cards with stored keys verify too.
    ///   - registry: Decides what is fresh. Without one, replays are not checked.
    ///   - generation: The key generation of a card that the registry has not met.
    ///   - enroll: Whether such a card joins the registry at its first genuine tap.
    public convenience init(verifier: TapVerifier, registry: Registry?, generation: UInt32 = 0, enroll: Bool = false) {
        var profile = Profile(verifier.set)
        profile.generation = generation
        profile.enrolls = enroll
        self.init(profile, verifiers: [verifier], registry: registry)
    }

    fileprivate init(_ profile: Profile, verifiers: [TapVerifier], registry: Registry?) {
        self.profile = profile
        self.registry = registry
        keysets = KeySetFinder(sets: profile.sets, verifiers: verifiers, registry: registry)
        ownIssues = registry.flatMap { OwnIssueFinder(registry: $0, profile: profile, verifiers: verifiers) }
    }

    /// One verdict for each URL, in order, under one commit. It throws if the registry fails, and then none is valid.
    public func check(_ urls: [String]) throws(NTAGError) -> [Verdict] { try settle(authenticate(urls)).all }

    /// One verdict for each raw NDEF message, with or without the length that precedes one in a file.
    public func check(messages: [[UInt8]]) throws(NTAGError) -> [Verdict] {
        let taps = messages.map { (try? NDEFMessage(dump: $0))?.tap }
        let flaws = taps.indices.filter { taps[$0] == nil }.map {
            ($0, "it is no NDEF message with a URL, text or payment record")
        }
        let (lines, text) = Self.joined(taps.map { $0 ?? "" })
        return try settle(authenticate(lines, of: text, flaws: Dictionary(flaws) { $1 })).all
    }

    /// The steps that spend nothing, so that several threads can take them at once.
    package func authenticate(_ urls: [String]) throws(NTAGError) -> Group {
        let (lines, text) = Self.joined(urls)
        return try authenticate(lines, of: text)
    }

    /// - Parameters:
    ///   - lines: Where the URLs lie.
    ///   - text: One buffer for all of them.
    ///   - flaws: Why the lines at these indices are malformed, whatever they hold.
    package func authenticate(_ lines: [Range<Int>], of text: [UInt8], flaws: [Int: String] = [:]) throws(NTAGError)
        -> Group
    {
        var (findings, lookup) = try search(lines, of: text, goingOnFrom: nil, effort: .max)
        for (index, flaw) in flaws {
            findings[index] = Finding()
            findings[index].refuse(.malformed(flaw), at: .template)
        }
        return try group(findings, after: lookup)
    }

    /// One turn of authenticating, for a service on which trying every stored meta key at once would hold others up.
    ///
    /// - Parameters:
    ///   - urls: The same in each turn.
    ///   - earlier: The findings of the last turn. The first turn settles every URL that needs no trial keys, or only a few.
    package func takeTurn(on urls: [String], after earlier: [Finding]? = nil) throws(NTAGError) -> (
        findings: [Finding], lookup: CardLookup
    ) {
        let (lines, text) = Self.joined(urls)
        let undecided = earlier?.count { $0.nextTrialKey != nil } ?? 0
        return try search(
            lines, of: text, goingOnFrom: earlier, effort: max(Self.effortOfTurn, undecided * Self.leastKeysInTurn))
    }

    /// Prepares final findings for `settle`. A lookup of theirs saves reading their cards again.
    package func group(_ findings: [Finding], after lookup: consuming CardLookup? = nil) throws(NTAGError) -> Group {
        guard let registry else { return Group(findings: findings, taps: nil) }
        let taps = findings.compactMap { $0.tap }
        let enrolling = profile.sets.filter(\.enrolls).map(\.name)
        return Group(
            findings: findings,
            taps: try registry.prepare(taps, enrolling: enrolling, under: profile, after: lookup ?? CardLookup()))
    }

    /// The last step of every tap: judges the counters, and spends them unless `settling` says otherwise.
    ///
    /// - Parameters:
    ///   - group: The authenticated URLs.
    ///   - settling: Takes the place of the checker's own.
    ///   - beforeCommit: Runs inside the transaction, even that of a dry run, so that what it saves is committed with the
    ///     counters or not at all. Without a registry it is not called.
    package func settle(
        _ group: Group, as settling: Settling? = nil, beforeCommit: ((Verdicts) throws -> Void)? = nil
    ) throws(NTAGError) -> Verdicts {
        guard let registry, let taps = group.taps else { return Verdicts(group.findings, rulings: [], scrutiny: .mac) }
        let settling = settling ?? self.settling
        let verdicts = { Verdicts(group.findings, rulings: $0, scrutiny: settling.checksReplays ? .counter : .record) }
        let hook = beforeCommit.map { hook in { try hook(verdicts($0)) } }
        return verdicts(try registry.settle(taps, window: window, as: settling, beforeCommit: hook))
    }

    /// Asks the key sets, and then the cards' own issues about each URL that the sets have refused.
    private func search(_ lines: [Range<Int>], of text: [UInt8], goingOnFrom earlier: [Finding]?, effort: Int)
        throws(NTAGError) -> (findings: [Finding], lookup: CardLookup)
    {
        try text.withUnsafeBytes { text in
            Result { () throws(NTAGError) in
                var batch = TapBatch(
                    text: text, lines: lines, findings: earlier ?? Array(repeating: Finding(), count: lines.count),
                    lookup: try registry?.beginLookup(forURLs: earlier == nil ? lines.count : 0) ?? CardLookup())
                if earlier == nil { try keysets.search(&batch) }
                if let ownIssues {
                    for index in lines.indices where earlier == nil && batch.findings[index].tap == nil {
                        batch.findings[index].nextTrialKey = 0
                    }
                    try ownIssues.search(&batch, trialLimit: trialLimit, effort: effort)
                }
                for index in lines.indices where batch.findings[index].isMalformed {
                    batch.findings[index].refuse(
                        batch.findings[index].rejection.namingLayers(of: batch.url(index)), at: .wrapping)
                }
                return (batch.findings, batch.lookup)
            }
        }.get()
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

extension Profile {
    /// A checker for this profile's taps. Without a registry it does not check for replays.
    public func checker(registry: Registry?) -> TapChecker {
        TapChecker(self, verifiers: sets.map { TapVerifier($0) }, registry: registry)
    }
}
