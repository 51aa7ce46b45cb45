/// What programming is to make of a card: one generation's keys and URL.
struct ProgramTarget {
    let record: CardRecord
    let keys: CardKeys
    /// Nil if the card's URL is not known, as after an import.
    let url: (template: URLTemplate, layout: CardLayout)?
    /// The one-way switches to make.
    let switches: [TagConfiguration]
    /// Stored with the record, before the card is changed.
    var details: IssueDetails = IssueDetails()
    /// The highest counter that is spent under its MAC key.
    var highestSpent: UInt32?
    /// Whether its service must accept the proving tap before it is active.
    var needsConfirming: Bool = false
    /// Whether its service has yet to accept a tap of it, so that it is unfinished even if it is whole.
    var isUnprovedAtService: Bool = false
    /// Who verifies its taps.
    var verifier: IssueVerifier = .registry
    /// A label for a card that is on record without one.
    var missingLabel: String?
    /// What the operator should know about this choice.
    var warnings: [String] = []

    init(
        record: CardRecord, keys: CardKeys, template: URLTemplate?, options: CardLayout.Options = CardLayout.Options(),
        switches: [TagConfiguration] = [], cipher: CipherMode = .aes
    ) throws(NTAGError) {
        var record = record
        record.keyID = keys.keyID
        self.record = record
        self.keys = keys
        self.switches = switches
        url = try template.map { (template) throws(NTAGError) in
            (template, try CardLayout(programming: template, cipher: cipher, roles: keys.roles, options: options))
        }
    }

    var counterID: CounterID { CounterID(uid: record.uid, macKey: keys.fileKey) }

    /// Whether the card already has all these keys, switches, contents and settings.
    func isReached(by card: CardSnapshot) -> Bool {
        guard card.keys == keys, switches.allSatisfy(card.has), card.tap.sample != nil else { return false }
        return url.map { card.shows($0.layout) } ?? true
    }
}
