/// Where a run's cards are to pay, and what it has learnt of that LNbits. All readers of a run share one.
final class LNbitsRun: Sendable {
    let server: LNbitsServer
    /// The wallet of each card that has none of its own.
    let sharedWallet: LNbits?
    /// Whether each row of a list gets a new wallet, unless it names one.
    let makesWallets: Bool
    let terms: CardTerms
    /// The URL that cards get, but for their id.
    let sampleTemplate: URLTemplate
    /// The shared wallet's cards as `connect` has listed them, and each card of this run as LNbits has last given it.
    let cards: Locked<[UID: LNbits.Card]> = Locked([:])
    /// Whether LNbits has kept one card's keys from a stranger.
    let hasKeptKeys: Locked<Bool> = Locked(false)

    init(server: LNbitsServer, sharedWallet: LNbits?, makesWallets: Bool = false, terms: CardTerms) throws(NTAGError) {
        self.server = server
        self.sharedWallet = sharedWallet
        self.makesWallets = makesWallets
        self.terms = terms
        // LNbits' ids have 22 characters.
        sampleTemplate = try server.template(id: String(repeating: "x", count: 22))
        _ = try CardLayout(programming: sampleTemplate, cipher: .aes)
    }

    /// Call it before the first card, since a wrong address or API key would fail each of them.
    func connect() async throws(NTAGError) {
        let listed = try await sharedWallet?.cards() ?? [:]
        cards.withLock { $0 = listed }
    }
}
