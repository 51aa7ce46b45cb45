/// Where a card stands in its life.
public enum CardState: String, CaseIterable, Sendable {
    /// Its keys are recorded, and programming has not been proved finished.
    case pending
    /// Its taps are accepted.
    case active
    /// Its taps are refused until it is restored.
    case revoked
    /// A wipe has begun and not been proved finished.
    case wiping
    /// It is back in the factory state.
    case wiped
}

/// What a registry knows of one card.
public struct CardRecord: Equatable, Sendable {
    /// The card.
    public let uid: UID
    /// Where it stands.
    public package(set) var state: CardState
    /// Goes up each time the card is issued anew.
    public package(set) var generation: UInt32
    /// The highest counter that is spent under its present MAC key; nil if there is none yet.
    public package(set) var counter: UInt32?
    /// The operator's name for it.
    public package(set) var label: String?
    /// The version byte that went onto the card with these keys; nil if another programmer wrote them.
    package var keyVersion: UInt8?
    /// Names its present MAC key.
    package var keyID: Int64?

    package init(
        uid: UID, state: CardState, generation: UInt32, counter: UInt32? = nil, label: String? = nil,
        keyVersion: UInt8? = nil, keyID: Int64? = nil
    ) {
        self.uid = uid
        self.state = state
        self.generation = generation
        self.counter = counter
        self.label = label
        self.keyVersion = keyVersion
        self.keyID = keyID
    }

    /// Whether a finished card with these keys is out in the world.
    package var isInUse: Bool { state == .active || state == .revoked }
}

/// One generation of a card that does not follow from the profile alone, because it has keys or a URL of its own.
package struct StoredIssue: Equatable, Sendable {
    package let uid: UID
    package let generation: UInt32
    /// Sealed by a `Sealer`; nil if the keys are derived.
    package let sealedKeys: [UInt8]?
    /// Nil if it is the profile's, or unknown.
    package let template: String?
    /// Names the list row or the link that it came from, so that none is used twice.
    package var source: [UInt8]?

    package init(uid: UID, generation: UInt32, sealedKeys: [UInt8]?, template: String?, source: [UInt8]? = nil) {
        self.uid = uid
        self.generation = generation
        self.sealedKeys = sealedKeys
        self.template = template
        self.source = source
    }
}
