/// What one card is to become, where that differs from card to card.
public struct CardOrder: Sendable {
    /// The card's URL; nil for the programmer's own template.
    public var template: URLTemplate?
    /// The card's keys, which the registry then stores; nil to derive them. A card that gets both its keys and its URL
    /// from its order is recorded as one whose taps a service verifies.
    public var keys: CardKeys?
    /// The card that this order is for; nil for any.
    public var uid: UID?
    /// The operator's name for the card.
    public var label: String? { didSet { isLabelRequired = true } }
    /// Whether the order's author would like Random ID. Only ``ProgramSettings/enablesRandomID`` switches it on.
    public var requestsRandomID: Bool = false
    /// Names the list row or the link that the order came from.
    package var source: [UInt8]?
    /// File data and read limit, for those that the programmer's options leave open.
    package var options: CardLayout.Options = CardLayout.Options()
    /// False for the name that a key file or a link has for the card. Unlike a label from the operator, it is only a default.
    package var isLabelRequired: Bool = true
    /// The link or the wallet that the keys and the URL come from.
    package var service: IssueVerifier?
    /// The card that gives up its label and its row as this order's card is recorded.
    package var replaces: UID?

    /// Who verifies the card's taps. Those of a card with the profile's URL come to this registry.
    var verifier: IssueVerifier { service ?? (keys != nil && template != nil ? .service(link: nil) : .registry) }

    /// What is to be recorded of the issue that a card gets by this order. Nil if it follows its key set in everything.
    func issue(of card: CardRecord, under profile: Profile) -> CardIssue? {
        guard keys != nil || template != nil || source != nil || replaces != nil else { return nil }
        var issue = CardIssue(uid: card.uid, generation: card.generation)
        if let keys { issue.store(KnownKeys(keys), under: profile.sealer) }
        // Stored keys do not follow a key set, so their issue names its URL even if that is the profile's.
        issue.template = (template ?? (keys == nil ? nil : profile.template))?.description
        issue.source = source
        issue.verifier = verifier
        issue.replaces = replaces
        return issue
    }

    /// Names the order's key 0 and MAC key without giving them away. Nil if it has no keys.
    func keysFingerprint(under profile: Profile) -> [UInt8]? {
        keys.map {
            profile.sealer.fingerprint(
                Array("holder".utf8) + $0[.master].exposedBlock.bytes + $0.fileKey.exposedBlock.bytes)
        }
    }

    /// The label that tells whose card this order is for.
    var requiredLabel: String? { isLabelRequired ? label : nil }

    /// Whatever is left out comes from the programmer.
    public init(template: URLTemplate? = nil, keys: CardKeys? = nil, uid: UID? = nil, label: String? = nil) {
        self.template = template
        self.keys = keys
        self.uid = uid
        self.label = label
    }
}

/// Hands out orders that cost something to get, such as a row of a list or a one-time link.
package protocol OrderSource {
    /// The one card that it is for, if it is for one.
    var uid: UID? { get }

    /// The keys that are meant for this card, where that is known beforehand. Another programmer may have begun to
    /// write them. `uid` is nil while Random ID hides it.
    func knownKeys(for uid: UID?) -> [CardKeys]

    /// What this source asks of a card that is begun or finished, as far as that is known without asking a service.
    /// Nil if the card did not come from here.
    func order(forIssued card: Card) throws(NTAGError) -> CardOrder?

    /// Called only for a card that is proved to be blank, or to hold some of its `knownKeys`.
    func order(for uid: UID, on reader: String?) async throws(NTAGError) -> CardOrder

    /// Frees an order that this card turned out not to be able to take, so that the next card gets it. It does nothing
    /// once the card is on record with that order.
    func giveBack(_ order: CardOrder, from uid: UID) throws(NTAGError)
}

extension CardOrder: OrderSource {
    package func knownKeys(for uid: UID?) -> [CardKeys] { keys.map { [$0] } ?? [] }

    package func order(forIssued card: Card) -> CardOrder? { self }

    package func order(for uid: UID, on reader: String?) -> CardOrder { self }

    package func giveBack(_ order: CardOrder, from uid: UID) {}
}
