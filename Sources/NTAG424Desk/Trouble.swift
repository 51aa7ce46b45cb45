internal import NTAG424

/// Why the desk has stopped, and what a volunteer can do about it.
///
/// An error's own words are for the operator. They may name a URL or a path, so none of them reaches the page.
struct Trouble: Error, Equatable, Sendable {
    static let readerIsGone: Trouble = Trouble("The reader does not answer.", "Plug it in again.")
    static let pageIsGone: Trouble = Trouble("This laptop's page is closed or asleep.", "Open it again.")
    static let runIsOver: Trouble = Trouble(
        "All the cards that were asked for are done.", "Call the organiser for more.")
    static let liftedEarly: Trouble = Trouble(
        "The card was lifted too early.", "Lay the same card again, and hold it still.")
    static let hasChangedHands: Trouble = Trouble(
        "The card that was to be replaced has gone to someone else.",
        "Choose Replace it later, and find the guest again.")
    private static let layAnother: String = "Lift it, and lay a blank card."
    private static let callOrganiser: String = "Call the organiser, whose terminal has the details."

    let cause: String
    let cure: String

    init(_ cause: String, _ cure: String) {
        self.cause = cause
        self.cure = cure
    }

    /// - Parameter card: What is on record of the card that the error is about.
    init(_ error: NTAGError, card: CardRecord? = nil) {
        switch error.code {
        case .cardLost, .badReply, .authenticationDelay:
            self = .liftedEarly
        case .wrongState where card?.state == .revoked:
            self.init("This is \(Self.name(of: card)), which is blocked.", "Take it back first, or lay a blank card.")
        case .wrongState where card != nil && card?.state != .wiped:
            self.init(belongingTo: card?.label)
        case .wrongState, .wrongCard:
            self.init("Someone else has just changed this card.", "Lift it, and lay it again.")
        case .unknownKeys, .unknownCard:
            self.init("This card was not issued here, and is not blank.", "Put it away, and lay another.")
        case .unsupportedCard, .notGenuine, .accessDenied, .proofFailed, .keyLocked, .commandRefused, .wrongKey:
            self.init("This card is faulty, or of the wrong kind.", "Put it away, and lay another.")
        case .noRow:
            self.init("Nobody is waiting for a card on this reader.", "Lift it, and find or add a guest.")
        case .serviceUnreachable, .requestUnanswered:
            self.init("The payment server does not answer.", "Keep the card, and try again in a minute.")
        case .serviceRefused:
            self.init("The payment server has refused this.", "Keep the card. \(Self.callOrganiser)")
        case .stillEnabled:
            self.init("The card is blocked here, but may still pay elsewhere.", Self.callOrganiser)
        case .keysExposed:
            self.init("The payment server is not set up safely, so no card is written.", Self.callOrganiser)
        case .noReader, .noDaemon, .readerDenied, .readerFailed, .commandTimeout:
            self = .readerIsGone
        case .readerBusy:
            self.init("Another program is using the reader.", "Close that program, and lay the card again.")
        default:
            self.init("Something is wrong that cannot be mended here.", Self.callOrganiser)
        }
    }

    /// For a card that is someone's already, where a blank one was due.
    init(belongingTo label: String?) {
        self.init(
            label.map { "This card already belongs to \($0)." } ?? "This card is already in use.", Self.layAnother)
    }

    /// For another card than the one that has to be finished first.
    init(expecting label: String, found card: CardRecord?) {
        let isInUse = card != nil && card?.state != .wiped
        self.init(
            "This is \(isInUse ? Self.name(of: card) : "another card"), and the card of \(label) is not finished.",
            "Lay that card again, or put it aside.")
    }

    private static func name(of card: CardRecord?) -> String {
        card?.label.map { "the card of \($0)" } ?? "a used card"
    }
}
