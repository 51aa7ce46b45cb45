/// A card that an app has programmed with its own keys.
public struct ProgrammedCard: Sendable {
    /// The card.
    public let uid: UID
    /// The counter of the tap that has proved the card. Raise the card's `lastCounter` to it, which marks the card finished.
    public let counter: UInt32
    /// Whether the card was finished before, and was not changed.
    public let wasAlreadyProgrammed: Bool
    /// Whether it holds NXP's originality signature. Always false on Apple's systems, which cannot check it.
    public let isGenuine: Bool
    /// What the user should know although the card is done.
    public let warnings: [String]
}

/// Programming and wiping for an app that keeps its own records. Both run the planner and the executor of a workbench.
extension DNATag {
    /// Programs the card, or finishes it. After a tear, call it again with the cards as they are saved by then.
    ///
    /// A finished card keeps its keys, and gets the template if it shows another.
    ///
    /// - Parameters:
    ///   - template: A URL, a text or a binary record.
    ///   - cards: Every card that the app has saved, finished or not.
    ///   - settings: One-way switches, file data and progress. `numbering` and `reissues` need a registry, and are refused.
    ///   - newKeys: Called for a blank card that is not among `cards`, before anything is written. It makes new keys, and
    ///     returns them only once they are saved durably.
    /// - Throws: An ``NTAGError``, or the error of `newKeys`.
    public func program(
        _ template: URLTemplate, among cards: [any SavedCard], settings: ProgramSettings = ProgramSettings(),
        savingNewKeys newKeys: @escaping (UID) async throws -> CardKeys
    ) async throws -> ProgrammedCard {
        guard settings.numbering == nil, !settings.reissues else {
            throw NTAGError(
                .usage, "`numbering` and `reissues` need a registry",
                hint: "leave them out; to give a card new keys, wipe it and program it again")
        }
        let cipher: CipherMode = settings.enablesLRP ? .lrp : .aes
        _ = try CardLayout(programming: template, cipher: cipher, options: settings.options)
        let archive = SavedCards(cards, template: template, cipher: cipher)
        let source = NewKeys(for: archive, newKeys)
        let outcome: CardOutcome
        do {
            outcome = try await Workbench(profile: archive.profile, archive: archive).program(
                self, settings, from: source, numbers: nil, service: nil)
        } catch {
            let advice =
                "pass every saved card, finished or not; a card from elsewhere must first be wiped with its own keys"
            throw source.failure ?? error.advising(onUnknownKeys: advice)
        }
        guard let counter = outcome.counter else {
            throw NTAGError(.proofFailed, "the card has given no tap", hint: "program it again", uid: outcome.uid)
        }
        return ProgrammedCard(
            uid: outcome.uid, counter: counter, wasAlreadyProgrammed: outcome.status == .alreadyProgrammed,
            isGenuine: outcome.isGenuine, warnings: outcome.warnings)
    }

    /// Returns the card to the factory state, and refuses any other card. Remove its record only once this has returned.
    @discardableResult
    public func wipe(_ card: some SavedCard) async throws(NTAGError) -> CardOutcome {
        try await wipe(card.keys, expecting: card.uid)
    }

    /// Returns a card to the factory state, one-way switches aside. After a tear, call it again.
    ///
    /// The two keys of a tap may be in any slots. DnaCommunicator passes over a slot that holds someone else's key; such a
    /// slot stays as it is, and the outcome's `foreignSlots` names it.
    ///
    /// - Parameters:
    ///   - keys: The card's keys.
    ///   - expected: Another card is refused unchanged. Without it, any blank card counts as wiped.
    @discardableResult
    public func wipe(_ keys: CardKeys, expecting expected: UID? = nil) async throws(NTAGError) -> CardOutcome {
        var job = WipeJob(at: nil)
        job.leavesForeignSlots = true
        do {
            return try await job.run(on: self, expecting: expected) { _ in [keys] }
        } catch {
            throw error.advising(onUnknownKeys: "check that these are the keys of this card")
        }
    }
}

extension NTAGError {
    /// The usual advice about unknown keys names a profile, which an app does not have.
    fileprivate func advising(onUnknownKeys advice: String) -> NTAGError {
        var error = self
        if code == .unknownKeys { error.hint = "nothing was changed; \(advice)" }
        return error
    }
}

/// Asks an app for the keys of a new card.
private final class NewKeys: OrderSource {
    let uid: UID? = nil
    /// What the app has thrown. A job can throw only an `NTAGError`.
    private(set) var failure: (any Error)?
    private let cards: SavedCards
    private let makeKeys: (UID) async throws -> CardKeys

    init(for cards: SavedCards, _ makeKeys: @escaping (UID) async throws -> CardKeys) {
        self.cards = cards
        self.makeKeys = makeKeys
    }

    func knownKeys(for uid: UID?) -> [CardKeys] { [] }

    func order(forIssued card: Card) -> CardOrder? { CardOrder() }

    func order(for uid: UID, on reader: String?) async throws(NTAGError) -> CardOrder {
        // Any device can show a UID. New keys would take the place of the real card's in the app's records.
        guard try cards.savedCard(uid) == nil else {
            throw NTAGError(
                .wrongState, "the card is blank, but a finished card with its UID is saved",
                hint: "nothing was changed; if that card has been wiped, remove its record and program it again",
                uid: uid)
        }
        do {
            return CardOrder(keys: try await makeKeys(uid))
        } catch {
            failure = error
            throw NTAGError(wrapping: error, as: .workerFailed, hint: "nothing was changed")
        }
    }

    func giveBack(_ order: CardOrder, from uid: UID) {}
}
