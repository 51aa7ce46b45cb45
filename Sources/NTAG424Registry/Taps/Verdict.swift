/// All that is known of one URL.
public struct Verdict: Sendable {
    /// The answer.
    public let status: TapStatus
    /// Present once the MAC holds, whatever the registry then says. A decoded verdict proves nothing, and has none.
    public let tap: VerifiedTap?
    let scrutiny: Scrutiny
    /// The card's highest counter before this tap. Nil if it had none, or if no registry was asked.
    public let previousCounter: UInt32?
    let details: VerdictDetails?

    /// Whether the tap was compared with the spent counters of a registry. If not, a replayed URL is `valid`.
    public var isReplayChecked: Bool { scrutiny == .counter }
    /// The card's UID. Nil unless the MAC holds and the tag mirrors it.
    public var uid: UID? { tap?.uid ?? details?.reported?.uid }
    /// The tap's counter. Nil unless the MAC holds and the tag mirrors it.
    public var counter: UInt32? { tap?.counter ?? details?.reported?.counter }
    /// The decrypted `{enc}` data.
    public var fileData: [UInt8]? { tap?.fileData ?? details?.reported?.fileData }
    /// The two tamper letters, if the MAC covers them.
    public var tamper: String? { tap?.tamper ?? details?.reported?.tamper }
    /// The card's key set. Nil unless the MAC holds and a registry was asked.
    public var keyset: String? { scrutiny == .mac ? nil : details?.keyset ?? tap?.keyset }
    /// The card's key generation. Nil unless the MAC holds and a registry was asked.
    public var generation: UInt32? { scrutiny == .mac ? nil : tap?.generation ?? details?.reported?.generation }
    /// The operator's name for the card.
    public var label: String? { details?.label }
    /// The cause of a refusal.
    public var reason: String? { status == .valid ? nil : details?.reason ?? status.usualReason }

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
    private var findings: ArraySlice<Finding>
    private var rulings: IndexingIterator<[TapRuling]>
    private let scrutiny: Scrutiny

    /// `rulings` has one for each genuine tap, unless no registry was asked.
    init(_ findings: [Finding], rulings: [TapRuling], scrutiny: Scrutiny) {
        self.findings = findings[...]
        self.rulings = rulings.makeIterator()
        self.scrutiny = scrutiny
    }

    /// The verdicts that `take` has not given yet, in order.
    package var all: [Verdict] {
        var rest = self
        return rest.take(.max)
    }

    /// The next ones, in order. Empty after the last.
    package mutating func take(_ limit: Int) -> [Verdict] {
        let taken = findings.prefix(limit)
        findings = findings.dropFirst(limit)
        return taken.indices.map { index in
            guard let tap = taken[index].tap else {
                let rejection = taken[index].rejection
                return Verdict(
                    status: rejection.kind == .malformed ? .malformed : .invalid, tap: nil, scrutiny: scrutiny,
                    previousCounter: nil, details: VerdictDetails(reason: rejection.reason))
            }
            let ruling =
                scrutiny == .mac
                ? TapRuling(status: tap.showsOpenedSeal ? .tampered : .valid)
                : rulings.next() ?? TapRuling(status: .invalid)
            return Verdict(
                status: ruling.status, tap: tap, scrutiny: scrutiny, previousCounter: ruling.previousCounter,
                details: ruling.details)
        }
    }
}

/// The texts of a verdict. Behind one reference, which many verdicts share, they leave verdicts cheap to copy.
final class VerdictDetails: Sendable {
    /// What the JSON of a verdict says of its tap.
    typealias ReportedTap = (uid: UID?, counter: UInt32?, generation: UInt32?, fileData: [UInt8]?, tamper: String?)

    let keyset: String?
    let label: String?
    let reason: String?
    /// Nil unless the verdict is decoded, and tells of a genuine tap.
    let reported: ReportedTap?

    init(keyset: String? = nil, label: String? = nil, reason: String? = nil, reported: ReportedTap? = nil) {
        self.keyset = keyset
        self.label = label
        self.reason = reason
        self.reported = reported
    }
}
