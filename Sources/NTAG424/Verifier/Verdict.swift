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
    package var isFresh: Bool { self == .valid || self == .tampered }
}

/// All that is known of one URL.
public struct Verdict: Sendable {
    /// The answer.
    public let status: TapStatus
    /// Present once the MAC holds, whatever the registry then says.
    public let tap: VerifiedTap?
    let scrutiny: Scrutiny
    /// The card's highest counter before this tap. Nil if it had none, or if no registry was asked.
    public let previousCounter: UInt32?
    let remarks: Remarks?

    /// Whether the tap was compared with the spent counters of a registry. If not, a replayed URL is `valid`.
    public var isReplayChecked: Bool { scrutiny == .counter }
    /// That of the `tap`.
    public var uid: UID? { tap?.uid }
    /// That of the `tap`.
    public var counter: UInt32? { tap?.counter }
    /// The card's key set. Nil unless the MAC holds and a registry was asked.
    public var keyset: String? { scrutiny == .mac ? nil : remarks?.keyset ?? tap?.keyset }
    /// The operator's name for the card.
    public var label: String? { remarks?.label }

    /// Whether there is nothing to tell but the UID and the counter.
    package var isPlainlyValid: Bool { status == .valid && tap?.fileData == nil && tap?.tamper == nil }

    /// Nil unless the MAC holds and a registry was asked.
    package var generation: UInt32? { scrutiny == .mac ? nil : tap?.generation }

    /// The cause of a refusal.
    public var reason: String? {
        guard status != .valid else { return nil }
        if let reason = remarks?.reason { return reason }
        return switch status {
        case .replayed: "this counter, or a higher one, was accepted before"
        case .unknownCard:
            "the card is not in the registry; if the registry was lost, restore its backup, and else import the card"
        case .inactive: "the card is revoked, wiped or half programmed"
        case .tampered: Remarks.openedSeal
        default: "the tap lacks a UID or a counter, so it would pass for ever"
        }
    }

    init(_ rejection: TapRejection, scrutiny: Scrutiny) {
        status = rejection.kind == .malformed ? .malformed : .invalid
        (tap, previousCounter) = (nil, nil)
        self.scrutiny = scrutiny
        remarks = Remarks(reason: rejection.reason)
    }

    /// - Parameter ruling: Nil without a registry.
    init(_ tap: VerifiedTap, ruling: TapRuling?, scrutiny: Scrutiny) {
        status = ruling?.status ?? (tap.showsOpenedSeal ? .tampered : .valid)
        self.tap = tap
        self.scrutiny = scrutiny
        (previousCounter, remarks) = (ruling?.previousCounter, ruling?.remarks)
    }
}

/// How far a tap was checked. Each step includes those before it.
enum Scrutiny: Sendable {
    /// No registry was asked.
    case mac
    /// The card was looked up, as in an audit.
    case record
    /// The tap was compared with the spent counters.
    case counter
}

/// The verdicts of a group, which are made as they are taken.
package struct Verdicts {
    private var outcomes: ArraySlice<TapVerifier.Outcome>
    private var rulings: IndexingIterator<[TapRuling]>?
    private let scrutiny: Scrutiny

    /// - Parameter rulings: One for each genuine tap; nil without a registry.
    init(_ outcomes: [TapVerifier.Outcome], rulings: [TapRuling]?, checksReplays: Bool = true) {
        (self.outcomes, self.rulings) = (outcomes[...], rulings?.makeIterator())
        scrutiny = rulings == nil ? .mac : checksReplays ? .counter : .record
    }

    /// The next ones, in order. Empty after the last.
    package mutating func take(_ limit: Int = .max) -> [Verdict] {
        let taken = outcomes.prefix(limit)
        outcomes = outcomes.dropFirst(limit)
        return taken.map { outcome in
            switch outcome {
            case .failure(let rejection): Verdict(rejection, scrutiny: scrutiny)
            case .success(let tap):
                Verdict(
                    tap, ruling: rulings == nil ? nil : rulings?.next() ?? TapRuling(status: .invalid),
                    scrutiny: scrutiny)
            }
        }
    }
}

/// The texts of a verdict. Behind one reference, which many verdicts share, they leave verdicts cheap to copy.
final class Remarks: Sendable {
    static let openedSeal: String = "the card is genuine, and its seal has been opened"
    static let retirement: String =
        "the card's key set is retired; \(command: "`ntag424 program --reissue`", library: "reissuing") moves the card to the current one"

    let keyset: String?
    let label: String?
    let reason: String?

    init(keyset: String? = nil, label: String? = nil, reason: String? = nil) {
        self.keyset = keyset
        self.label = label
        self.reason = reason
    }
}
