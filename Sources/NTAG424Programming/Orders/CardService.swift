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

/// A card as its service has it: its keys, URL, label and verifier, and what the operator should know if it is left as it is.
package typealias ServiceCard = (order: CardOrder, state: ServiceState, warnings: [String])

package enum ServiceState {
    /// The service has accepted no tap of the card yet.
    case unproved
    /// The card is in use.
    case enabled
    /// The card was in use, and its taps are refused now.
    case disabled
}
