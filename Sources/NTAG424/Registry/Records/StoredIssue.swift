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
    /// The part of its URL by which a verifier finds it. The registry chooses it.
    var urlID: [UInt8]?
    /// The name of the `TrialKey` by which a verifier finds it otherwise. The registry chooses it.
    var trialKey: [UInt8]?

    package init(uid: UID, generation: UInt32, sealedKeys: [UInt8]?, template: String?, source: [UInt8]? = nil) {
        self.uid = uid
        self.generation = generation
        self.sealedKeys = sealedKeys
        self.template = template
        self.source = source
    }

    /// The template without the text before its first field, where no MAC covers that text. URLs of one shape are
    /// parsed alike. Nil stands for the usual parameter names.
    var shape: String? {
        template.map { template in
            let lead = template.prefix { $0 != "{" }
            guard lead.contains("?"), !lead.contains("#"), let start = lead.lastIndex(where: { $0 == "?" || $0 == "&" })
            else { return template }
            return "?" + template[start...].dropFirst()
        }
    }

    /// The last fixed segment of the path and each fixed parameter, in upper case. The longest comes first, since it
    /// is the likeliest to differ from card to card.
    var possibleIDs: [[UInt8]] {
        guard let template else { return [] }
        return Array(template.utf8).withUnsafeBytes { text in
            let fixed = URLTokens(text).filter { !text[$0.range].contains(UInt8(ascii: "{")) }
            let schemeAndHost = template.hasPrefix("/") ? 0 : 2
            let segments = fixed.filter { $0.section == .path }.dropFirst(schemeAndHost)
            return (segments.suffix(1) + fixed.filter { $0.section != .path })
                .map { text[$0.range].map(\.asciiUppercased) }.sorted { $0.count > $1.count }
        }
    }
}

/// A meta key that a verifier tries on a URL which names no card. Cards with the same key and shape share one.
struct TrialKey {
    enum Kind: String {
        /// The meta key of the key set.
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
