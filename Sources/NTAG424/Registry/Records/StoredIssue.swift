/// One generation of a card that has keys or a URL of its own, or has come from a list.
package struct StoredIssue: Equatable, Sendable {
    package let uid: UID
    package let generation: UInt32
    /// Sealed by a `Sealer`; nil if the keys are derived.
    package var sealedKeys: [UInt8]?
    /// Nil if it is the profile's, or unknown.
    package let template: String?
    /// Names the list row or the link that it came from, so that none is used twice.
    package var source: [UInt8]?
    /// Who verifies its taps. A generation without a stored issue is verified by the registry.
    package var verifier: IssueVerifier
    /// The name of the `TrialKey` by which a verifier finds it, if its URL has no id. The registry sets it.
    var trialKey: [UInt8]?

    package init(
        uid: UID, generation: UInt32, sealedKeys: [UInt8]?, template: String?, source: [UInt8]? = nil,
        verifier: IssueVerifier = .registry
    ) {
        self.uid = uid
        self.generation = generation
        self.sealedKeys = sealedKeys
        self.template = template
        self.source = source
        self.verifier = verifier
    }

    /// Whether its key set gives both its keys and its URL, so that a verifier needs nothing of it.
    var followsKeyset: Bool { sealedKeys == nil && template == nil }

    /// Whether it has stored keys, and not all five.
    package var lacksKeys: Bool { keyCount.map { $0 < KeySlot.allCases.count } ?? false }

    fileprivate var keyCount: Int? { sealedKeys.map(Sealer.keyCount) }

    /// Nil if the keys are derived, or sealed under another master key.
    package func keys(under sealer: Sealer) -> KnownKeys? {
        sealedKeys.flatMap { sealer.open($0, uid: uid, generation: generation) }
    }

    /// Nil if it is under the sealer's own key already, or does not open.
    package func resealed(by sealer: Sealer) -> StoredIssue? {
        sealedKeys.flatMap { sealer.reseal($0, context: Sealer.context("", uid, generation)) }.map { sealed in
            var issue = self
            issue.sealedKeys = sealed
            return issue
        }
    }

    /// The template without the text before its first field, where no MAC covers that text. URLs of one shape are
    /// parsed alike. Nil stands for the usual parameter names.
    var shape: String? {
        template.map { template in
            let lead = template.utf8.prefix { $0 != UInt8(ascii: "{") }
            guard lead.contains(UInt8(ascii: "?")), !lead.contains(UInt8(ascii: "#")),
                let start = lead.lastIndex(where: { $0 == UInt8(ascii: "?") || $0 == UInt8(ascii: "&") })
            else { return template }
            return "?" + String(decoding: template.utf8[start...].dropFirst(), as: UTF8.self)
        }
    }

    /// The parts of its URL that are ids unless another card has them too: the last fixed segment of the path, and
    /// each fixed parameter. A part that a browser would percent-encode could not be matched, and is left out.
    var possibleIDs: Set<[UInt8]> {
        let parts = fixedParts
        let schemeAndHost = template?.hasPrefix("/") == true ? 0 : 2
        let segments = parts.filter { $0.section == .path }.dropFirst(schemeAndHost)
        let ids = (segments.suffix(1) + parts.filter { $0.section != .path }).map(\.text)
        return Set(ids.filter { $0.allSatisfy { (0x21...0x7E).contains($0) && !"\"'<>\\^`|".utf8.contains($0) } })
    }

    /// The parts of its URL that hold no field, in upper case.
    var fixedParts: [(section: URLToken.Section, text: [UInt8])] {
        Array((template ?? "").utf8).withUnsafeBytes { text in
            URLTokens(text).filter { !text[$0.range].contains(UInt8(ascii: "{")) }
                .map { ($0.section, text[$0.range].map(\.asciiUppercased)) }
        }
    }
}

extension [StoredIssue] {
    /// Whether an issue from a file or a backup adds to these: its generation is new, or it has more keys and so
    /// loses none. That is sure if it has all five, or if these have only the two of a tap.
    ///
    /// - Parameter shared: The generation that both sides have with the same MAC key.
    package func gain(from issue: StoredIssue, sharing shared: UInt32?) -> Bool {
        guard let own = first(where: { $0.generation == issue.generation }) else { return true }
        guard issue.generation == shared, let mine = own.keyCount, let theirs = issue.keyCount else { return false }
        return theirs > mine && (mine == 2 || !issue.lacksKeys)
    }

    /// It keeps their order.
    var latestOfEachCard: [StoredIssue] {
        let latest = Dictionary(map { ($0.uid, $0.generation) }, uniquingKeysWith: Swift.max)
        return filter { latest[$0.uid] == $0.generation }
    }
}

/// Who has a part of a URL.
enum URLIDOwner: Equatable {
    case card(UID)
    /// The part is no id.
    case several

    var card: UID? { if case .card(let uid) = self { uid } else { nil } }
}

/// A meta key that a verifier tries on a URL which names no card. Cards with the same key and shape share one.
struct TrialKey {
    enum Kind: String {
        /// The meta key of a key set.
        case derived
        /// The meta key in `sealedKey`.
        case stored
        /// A placeholder for an issue that was stored without the master key at hand, as in a migration.
        case unopened
    }

    let name: [UInt8]
    let kind: Kind
    let shape: String?
    var sealedKey: [UInt8]?
    /// Rises with each key that is added, so that a verifier can fetch only the new ones.
    var position: Int64 = 0
}
