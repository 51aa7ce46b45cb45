/// A service that keeps a record of each card and verifies its taps, and that a workbench keeps in step.
package protocol CardService {
    /// The keys that the service had for a card when the run began, or for all its cards while Random ID hides the UID.
    func knownKeys(for uid: UID?) -> [CardKeys]

    /// The service's record as it stands now; nil if it has none.
    func card(_ uid: UID) async throws(NTAGError) -> ServiceCard?

    /// Creates or renews the record of a card that is proved blank. Doing so twice leaves one record, and the service
    /// refuses the card's taps until `confirm`.
    ///
    /// - Parameter showsUID: Whether any reader will learn the finished card's UID.
    /// - Returns: The order, with the URL and the keys of that record.
    func register(_ order: CardOrder, for uid: UID, showsUID: Bool) async throws(NTAGError) -> CardOrder

    /// Throws if the service gives the keys of a card that it has to anyone who names its UID.
    func checkKeepsKeys(of uid: UID) async throws(NTAGError)

    /// Has the service accept the card's taps, and throws unless it accepts this one.
    ///
    /// - Returns: What the operator should know.
    func confirm(tap url: String, of uid: UID) async throws(NTAGError) -> [String]
}

/// A card as its service has it.
package struct ServiceCard {
    package enum State {
        /// The service has accepted no tap of it yet.
        case unproved
        /// It is in use.
        case enabled
        /// It was in use, and its taps are refused now.
        case disabled
    }

    /// Its keys, URL, label and verifier.
    package let order: CardOrder
    let state: State
    /// What the operator should know if the card is left as it is.
    let warnings: [String]

    package init(order: CardOrder, state: State, warnings: [String]) {
        self.order = order
        self.state = state
        self.warnings = warnings
    }
}
