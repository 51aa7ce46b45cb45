/// The LNbits wallets from which a registry's cards pay: those that the registry keeps, and one that you may give.
///
/// It changes a card here and at LNbits together, and needs only the card's UID or its holder's name. Like its registry, it
/// serves one task.
public final class Wallets {
    /// Your word that a card needs nothing done at LNbits. A card is then revoked, renamed or wiped even if LNbits fails.
    public var goesOnWithoutLNbits: Bool = false

    /// Whether a check takes an active card for sound if only its service can tell, where it would otherwise throw.
    package var checksOtherServicesCards: Bool = false

    package let registry: Registry
    let given: LNbits?
    let notices: Notices
    /// The cards that LNbits had and the registry lacked, in the order in which they were recorded.
    var recovered: [UID] = []
    /// Asking every wallet takes minutes, and once is enough: a card that is issued after that is recorded.
    var hasAskedAllWallets: Bool = false
    private let loadProfile: () throws -> Profile
    private var loadedBench: Workbench?

    /// - Parameters:
    ///   - registry: Where the cards are on record.
    ///   - given: A wallet that the registry does not keep, such as one that all cards of a run share.
    ///   - notices: Hears of long waits, and of cards that only LNbits knew.
    ///   - profile: Called only once a wallet has to be opened, or a card has to be recorded with its keys.
    public init(
        in registry: Registry, given: LNbits? = nil, notices: Notices = .ignored,
        profile: @escaping () throws -> Profile
    ) {
        self.registry = registry
        self.given = given
        self.notices = notices
        loadProfile = profile
    }

    func bench() throws(NTAGError) -> Workbench {
        if let loadedBench { return loadedBench }
        do {
            let bench = try registry.workbench(for: loadProfile())
            loadedBench = bench
            return bench
        } catch {
            throw NTAGError(wrapping: error, as: .noProfile, hint: "use the profile that issued the cards")
        }
    }

    /// Nil if the registry keeps no such wallet.
    func kept(_ id: String?) throws(NTAGError) -> KeptWallet? {
        guard let id, try registry.sealedWallet(id) != nil else { return nil }
        return try registry.wallet(id, under: bench().profile)
    }

    /// Nil unless the verifier is a wallet that the registry keeps.
    func wallet(of verifier: IssueVerifier?) throws(NTAGError) -> LNbits? { try wallet(verifier?.walletID) }

    func wallet(_ id: String?) throws(NTAGError) -> LNbits? {
        try kept(id).map { (kept) throws(NTAGError) in try LNbits(kept, notices: notices) }
    }

    /// Lets a later replacement in this wallet go without asking again.
    func recordConsentToExposure(in wallet: LNbits) throws(NTAGError) {
        guard var kept = try kept(wallet.keptID), !kept.allowsKeyExposure else { return }
        kept.allowsKeyExposure = true
        try registry.keep(kept, under: bench().profile)
    }

    /// The record that a blank card has left in another kept wallet, or in the given one. Nil if none has it, or if the
    /// registry lacks its keys.
    func earlierRecord(of uid: UID) async throws(NTAGError) -> LNbits.Card? {
        let issues = try registry.wholeCard(uid)?.issues ?? []
        let own = try issues.reversed().map { (issue) throws(NTAGError) in try wallet(of: issue.verifier) }
        for case let wallet? in own + [given] {
            if let card = try await wallet.cards()[uid], try isOnRecord(card) { return card }
        }
        // The card's plan was made without the issue that is found here, and has to be made again.
        if try await search(for: uid) != nil, recovered.contains(uid) { throw .changedMeanwhile(uid) }
        return nil
    }

    /// Whether the registry has the issue that this record of LNbits is for, with its keys.
    func isOnRecord(_ card: LNbits.Card) throws(NTAGError) -> Bool {
        guard let issues = try registry.wholeCard(card.uid)?.issues.filter(card.verifies), !issues.isEmpty else {
            return false
        }
        let sealer = try bench().profile.sealer
        return issues.contains { $0.storedKeys(under: sealer)?.fileKey == card.keys.keys.fileKey }
    }

    /// Runs the part of a change that is made at LNbits, and turns its failure into a warning if that may be left out.
    func atLNbits(_ change: () async throws(NTAGError) -> Void) async throws(NTAGError) {
        do {
            try await change()
        } catch {
            guard goesOnWithoutLNbits, error.code != .registryUnavailable else { throw error }
            notices.warn("LNbits was left as it is: \(error.message)")
        }
    }

    /// A request to LNbits cannot be cancelled, so work on many wallets asks this between two of them.
    static func checkCancellation() throws(NTAGError) {
        guard Task.isCancelled else { return }
        throw NTAGError(.cancelled, "the run has ended", hint: "the next one goes on with the other wallets")
    }
}
