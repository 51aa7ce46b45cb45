/// What programming is to make of a card: one generation's keys and URL.
struct ProgramTarget {
    /// The card as it is to be recorded before it is changed. If the plan writes keys, its origin becomes the workbench.
    var card: Card
    let keys: CardKeys
    /// Nil if the card's URL is not known, as after an import.
    let url: (template: URLTemplate, layout: CardLayout)?
    /// The one-way switches to make.
    let switches: [TagConfiguration]
    /// The highest counter that is spent under its MAC key.
    let highestSpent: UInt32?
    /// Names keys that the operator has given, so that they go to no second card.
    var keysFingerprint: [UInt8]?
    /// Whether its service has yet to accept a tap of it, so that it is unfinished even if it is whole.
    var isUnprovedAtService: Bool = false
    /// A label for a card that is on record without one.
    var missingLabel: String?
    /// What the operator should know about this choice.
    var warnings: [String] = []

    var counterID: CounterID { CounterID(uid: card.uid, macKey: keys.fileKey) }

    /// Whether a card already has all these keys, switches, contents and settings.
    func isReached(by snapshot: CardSnapshot) -> Bool {
        guard snapshot.keys == keys, switches.allSatisfy(snapshot.has), snapshot.tap.sample != nil else { return false }
        return url.map { snapshot.shows($0.layout) } ?? true
    }
}
