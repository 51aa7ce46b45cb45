/// The whole of verifying: is the URL genuine, and is it fresh?
///
/// It asks the registry which generation's keys to check, and returns no verdict before its counter is committed.
public final class TapChecker {
    private let verifier: TapVerifier
    private let registry: Registry?
    private let generation: UInt32
    private let enroll: Bool

    /// - Parameters:
    ///   - verifier: Decides what is genuine.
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
        var text: [UInt8] = []
        let lines: [Range<Int>] = urls.map { url in
            text += url.utf8
            return text.count - url.utf8.count..<text.count
        }
        return try check(lines, of: text)
    }

    /// The same for URLs that lie in one buffer.
    package func check(_ lines: [Range<Int>], of text: [UInt8]) throws(NTAGError) -> [Verdict] {
        try text.withUnsafeBytes { text in Result { () throws(NTAGError) in try check(lines, in: text) } }.get()
    }

    private func check(_ lines: [Range<Int>], in text: UnsafeRawBufferPointer) throws(NTAGError) -> [Verdict] {
        let claims: [Result<TapVerifier.Claim, TapRejection>] = lines.map { line in
            Result { () throws(TapRejection) in try verifier.open(text.part(line)) }
        }
        let generations: [UID: UInt32] = try generations(of: claims)
        let taps: [Result<VerifiedTap, TapRejection>] = zip(lines, claims).map { line, claim in
            Result { () throws(TapRejection) in
                let claim: TapVerifier.Claim = try claim.get()
                let known: UInt32? = claim.uid.flatMap { generations[$0] }
                return try verifier.authenticate(claim, in: text.part(line), generation: known ?? generation)
            }
        }
        var statuses: ArraySlice<TapStatus>? = try registry?
            .accept(taps.compactMap { try? $0.get() }, enroll: enroll, window: 0)[...]
        return taps.map { result in
            switch result {
            case .failure(let rejection):
                Verdict(rejection, isReplayChecked: registry != nil)
            case .success(let tap):
                Verdict(
                    registry == nil ? .valid : statuses?.popFirst() ?? .invalid, tap: tap,
                    isReplayChecked: registry != nil)
            }
        }
    }

    private func generations(of claims: [Result<TapVerifier.Claim, TapRejection>]) throws(NTAGError) -> [UID: UInt32] {
        guard let registry else { return [:] }
        let uids: [UID] = Set(claims.lazy.compactMap { try? $0.get().uid }).sorted()
        return Dictionary(try registry.store.cards(uids).lazy.map { ($0.uid, $0.generation) }) { $1 }
    }
}
