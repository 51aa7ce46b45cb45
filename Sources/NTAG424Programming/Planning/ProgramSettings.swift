/// How cards are to be programmed. A ``Programmer`` has these as its own properties.
public struct ProgramSettings: Sendable {
    /// Refuses a card without NXP's signature before any key is sent.
    public var requiresGenuine: Bool = false
    /// Switches Random ID on for every card. That cannot be undone.
    public var enablesRandomID: Bool = false
    /// Switches every card to LRP. That cannot be undone.
    public var enablesLRP: Bool = false
    /// Switches every card's tamper detection on, and refuses a chip without it. That cannot be undone.
    public var enablesTamperDetection: Bool = false
    /// File data, read limit and tamper offset. A card that is finished or resumed keeps the first two unless given.
    public var options: CardLayout.Options = CardLayout.Options()
    /// Labels each new card with the next unused number.
    public var numbering: NumberPattern?
    /// Gives a card in use the current key set's URL and keys, as its next generation. It keeps its label, and its file data
    /// and read limit unless `options` has others.
    public var reissues: Bool = false
    /// Refuses a card of another key set than the current one, where it would otherwise be left in it with a warning.
    public var requiresKeyset: Bool = false
    /// Consent to giving a blank card the very keys under which its UID is on record as active or revoked. If it only
    /// shows that UID, it can then pass for the real card.
    public var allowsSameKeys: Bool = false
    /// Consent to keys that anyone can know: all zeros in key 0 or in a key of the tap, or keys from a master key of zeros.
    public var allowsPublicKeys: Bool = false
    /// Consent to reissuing a card whose taps a service verifies, which that service then no longer can.
    public var allowsLeavingService: Bool = false
    /// Whether a card may get a URL that leads to loopback, where no phone finds its verifier.
    public var allowsLoopback: Bool = true
    /// The bound on catching a restarted counter up, and who hears of it.
    public var catchUp: CatchUp = CatchUp()
    /// Hears of each step before it is taken.
    public var progress: StepProgress = { _, _, _ in }

    /// Makes no one-way switch, and consents to nothing but loopback.
    public init() {}

    /// The one-way switches that are asked for, in the order in which they are made.
    public var switches: [TagConfiguration] {
        (enablesLRP ? [.lrp] : []) + (enablesTamperDetection ? [.tamperDetection(statusAccess: .free)] : [])
            + (enablesRandomID ? [.randomID] : [])
    }

    /// A card that only looks new is noticed when its first secret key fails to change. The switches to LRP and tamper
    /// detection come before that and cannot be undone, so with them every key is tested first. A service forgets a card's
    /// earlier keys when it gets new ones, so with a service the card must be known to hold none.
    func mayAssumeNew(hasService: Bool) -> Bool { !hasService && !enablesLRP && !enablesTamperDetection }
}

/// Hears what is about to be done with a card, and which of how many steps that is.
public typealias StepProgress = @Sendable (_ step: String, _ number: Int, _ count: Int) -> Void

extension TagConfiguration {
    var isTamperDetection: Bool {
        if case .tamperDetection = self { true } else { false }
    }
}
