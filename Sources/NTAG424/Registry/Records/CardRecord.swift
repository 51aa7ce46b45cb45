/// Where a card stands in its life.
public enum CardState: String, CaseIterable, Codable, Sendable {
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
    /// Names its present MAC key. A tap under any other is not this card's.
    package var keyID: Int64?
    /// The key set whose master key derives or seals its keys.
    public package(set) var keyset: String
    /// When its present issue became active, like the time of a `CardEvent`. Nil if that is not on record.
    package var issuedAt: Int64?
    /// When a tap first showed its TagTamper seal as opened. A seal cannot be closed again, so this outlasts each issue.
    package var openedAt: Int64?
    /// Over all its issues. It is read from the card's counters, and not saved with the record.
    package var usage: TapUsage = TapUsage()
    /// Whether it is pending, and its first genuine tap makes it active. A phone gives no other sign of success.
    package var activatesOnTap: Bool = false

    package init(
        uid: UID, state: CardState, generation: UInt32, counter: UInt32? = nil, label: String? = nil,
        keyVersion: UInt8? = nil, keyID: Int64? = nil, keyset: String = Keyring.defaultKeyset
    ) {
        self.uid = uid
        self.state = state
        self.generation = generation
        self.counter = counter
        self.label = label
        self.keyVersion = keyVersion
        self.keyID = keyID
        self.keyset = keyset
    }

    /// Whether a finished card with these keys is out in the world.
    package var isInUse: Bool { state == .active || state == .revoked }

    /// Whether it is active, or its first tap would make it so.
    var acceptsTaps: Bool { state == .active || activatesOnTap }

    func with(_ state: CardState) -> CardRecord {
        var record = self
        (record.state, record.activatesOnTap) = (state, false)
        return record
    }
}

/// The part of a card's record that a tap needs. As a class, it is cheap to look up for each tap.
package final class CardStatus: Sendable {
    package let uid: UID
    /// True also for a card that its first tap activates.
    let acceptsTaps: Bool
    let activatesOnTap: Bool
    let generation: UInt32
    /// Nil if the record does not name the card's MAC key.
    let keyID: Int64?
    let keyset: String
    let label: String?
    /// For a verifier without the master key. Nil if no one with that key has written the record, or they were not read.
    let sealedTapKeys: [UInt8]?
    /// Whether a tap has ever shown its seal as opened.
    let wasOpened: Bool
    private let firstTap: FirstTap?

    init(
        uid: UID, isActive: Bool, activatesOnTap: Bool, generation: UInt32, keyID: Int64?, keyset: String,
        label: String?, sealedTapKeys: [UInt8]?, firstTap: FirstTap?, wasOpened: Bool
    ) {
        self.uid = uid
        acceptsTaps = isActive || activatesOnTap
        self.activatesOnTap = activatesOnTap
        self.generation = generation
        self.keyID = keyID
        self.keyset = keyset
        self.label = label
        self.sealedTapKeys = sealedTapKeys
        self.firstTap = firstTap
        self.wasOpened = wasOpened
    }

    /// All that is spent under a MAC key, given what the table of counters has.
    func spent(under keyID: Int64, stored: SpentCounters?) -> SpentCounters? {
        guard let firstTap, firstTap.keyID == keyID else { return stored }
        return stored?.union(firstTap.spent) ?? firstTap.spent
    }

    /// Whether a tap under this MAC key can be the card's.
    func isBound(to keyID: Int64) -> Bool { self.keyID == nil || self.keyID == keyID }
}

/// A card that enrolls with one tap keeps that tap in its own row, for good, and needs no row of counters until its next.
struct FirstTap {
    let keyID: Int64
    let time: Int64
    let counter: UInt32

    var spent: SpentCounters { SpentCounters(highest: counter, seen: 0, usage: TapUsage(taps: 1, lastTapAt: time)) }
}

/// A record as a store writes it.
package struct CardRow {
    package let record: CardRecord
    /// Nil leaves those that are stored.
    package var sealedTapKeys: [UInt8]?
}
