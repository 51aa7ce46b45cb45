/// Where a card stands in its life. The cases are in the order of one issue's life, and a merge keeps the later one.
public enum CardState: String, CaseIterable, Codable, Sendable {
    /// The card's keys are recorded, and programming has not been proved finished.
    case pending
    /// The card's taps are accepted.
    case active
    /// The card's taps are refused until it is restored.
    case revoked
    /// A wipe has begun and not been proved finished.
    case wiping
    /// The card is back in the factory state.
    case wiped
}

/// What a registry knows of one card and its present issue. CardFields.swift names the column of each property.
public struct CardRecord: Equatable, Sendable {
    /// The card.
    public package(set) var uid: UID
    /// Where the card stands.
    public package(set) var state: CardState
    /// Goes up each time the card is issued anew.
    public package(set) var generation: UInt32
    /// The highest counter that is spent under its present MAC key; nil if there is none yet.
    public package(set) var counter: UInt32?
    /// The operator's name for it.
    public package(set) var label: String?
    /// The key set whose master key derives or seals its keys.
    public package(set) var keyset: String
    /// How the present issue came onto the card.
    package var origin: IssueOrigin
    /// False from when a workbench begins to write the present issue, until the card has given its proving tap.
    package var isProved: Bool = true
    /// Names the present MAC key. A tap under any other key is not this card's. Nil if that key is not on record.
    package var keyID: Int64?
    /// When the present issue became active, in milliseconds since 1970. Nil if that time is not on record.
    public package(set) var issuedAt: Int64?
    /// When a tap first showed the TagTamper seal as opened. A seal cannot be closed again, so this outlasts each issue.
    public package(set) var openedAt: Int64?
    /// The taps of all the card's issues.
    public package(set) var usage: TapUsage = TapUsage()

    /// The most characters in a label that is typed or numbered, and in a reason.
    public static let textLimit: Int = 1000

    package init(
        uid: UID, state: CardState, generation: UInt32, label: String? = nil, origin: IssueOrigin = .enrolled,
        keyID: Int64? = nil, keyset: String = Keyring.defaultKeyset
    ) {
        self.uid = uid
        self.state = state
        self.generation = generation
        self.label = label
        self.origin = origin
        self.keyID = keyID
        self.keyset = keyset
    }

    /// Whether a finished card with these keys is out in the world.
    package var isInUse: Bool { state == .active || state == .revoked }

    /// Whether the card's first genuine tap makes it active. A phone gives no other sign that it has finished a card.
    package var activatesOnTap: Bool { state == .pending && origin == .phone }

    /// Whether the card is active, or its first tap would make it so. `Judgement` has the other conditions for a tap.
    package var acceptsTaps: Bool { state == .active || activatesOnTap }

    /// Whether the card is active, or would become so without being restored or issued anew.
    var isOrBecomesActive: Bool { state == .active || state == .pending }

    /// Whether a workbench has begun to program the card, and has not finished.
    package var isHalfProgrammed: Bool { state == .pending && origin.isWorkbench }

    /// A pending card from a phone or a vendor can be revoked too, since it may become active without a workbench.
    package var canBeRevoked: Bool { isInUse || (state == .pending && !origin.isWorkbench) }

    /// Whether a tap under this MAC key can be the card's.
    package func isBound(to keyID: Int64) -> Bool { self.keyID == nil || self.keyID == keyID }

    package func with(_ state: CardState) -> CardRecord {
        var record = self
        record.state = state
        return record
    }
}
