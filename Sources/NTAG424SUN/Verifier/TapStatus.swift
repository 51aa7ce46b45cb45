/// The answer to a URL. Only `valid` may be acted on.
public enum TapStatus: String, CaseIterable, Codable, Sendable {
    /// Genuine; and, if a registry was asked, never accepted before.
    case valid
    /// Genuine, but its counter is spent.
    case replayed
    /// Genuine, but the card is not in the registry.
    case unknownCard = "unknown_card"
    /// Genuine, but the card is revoked, wiped or half programmed, or its key set is retired.
    case inactive
    /// Well formed, but the keys or the MAC do not fit.
    case invalid
    /// Not a SUN URL of this template.
    case malformed
    /// Genuine and fresh, but the card's TagTamper seal has been opened. The tap is spent.
    case tampered

    /// Whether a tap with this status was fresh, and its verdict is the only record of that.
    public var isFresh: Bool { self == .valid || self == .tampered }

    /// The cause that goes with a verdict of this status, unless a more exact one is known. Nil for `valid`.
    package var usualReason: String? {
        switch self {
        case .valid: nil
        case .replayed: "this counter, or a higher one, was accepted before"
        case .unknownCard:
            "the card is not in the registry; if the registry was lost, restore its backup, and else import the card"
        case .inactive: "the card is on record with other keys than those of this tap"
        case .tampered: "the card is genuine, and its seal has been opened"
        case .invalid, .malformed: "the tap lacks a UID or a counter, so it would pass for ever"
        }
    }
}
