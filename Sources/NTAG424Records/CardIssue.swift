/// One life of a card, from programming to wiping or reissuing: where its keys and its URL come from, and who verifies it.
package struct CardIssue: Equatable, Sendable {
    package enum Keys: Equatable, Sendable {
        /// The card's key set derives all five.
        case derived
        /// All five came from a file or a service, and are sealed under a master key.
        case stored(sealed: [UInt8])
        /// A file had only some of the keys, which are sealed likewise. The key of the MAC is always among those.
        case partial(sealed: [UInt8])
    }

    package var uid: UID
    package var generation: UInt32
    package var keys: Keys = .derived
    /// The card's own URL. With derived keys, nil stands for the key set's URL; with stored keys, for an unknown one.
    package var template: String?
    /// The fingerprint of the list row or the link that the issue came from, so that none is used twice.
    package var source: [UInt8]?
    package var verifier: IssueVerifier = .registry
    /// The card whose label and row this issue has taken over, as for a card that was lost.
    package var replaces: UID?

    /// An issue that follows its key set in everything.
    package init(uid: UID, generation: UInt32) {
        self.uid = uid
        self.generation = generation
    }

    /// `keys` as the registry and the JSON export hold them: null if they are derived.
    package var sealedKeys: [UInt8]? {
        get {
            switch keys {
            case .derived: nil
            case .stored(let sealed), .partial(let sealed): sealed
            }
        }
        set {
            keys =
                newValue.map {
                    Sealer.keyCount(in: $0) < KeySlot.allCases.count ? .partial(sealed: $0) : .stored(sealed: $0)
                } ?? .derived
        }
    }

    package var withoutSource: CardIssue {
        var issue = self
        issue.source = nil
        return issue
    }

    /// Nil if the keys are derived, or sealed under another master key.
    package func storedKeys(under sealer: Sealer) -> KnownKeys? {
        sealedKeys.flatMap { sealer.open($0, uid: uid, generation: generation) }
    }

    package mutating func store(_ keys: KnownKeys, under sealer: Sealer) {
        sealedKeys = sealer.seal(keys, uid: uid, generation: generation)
    }

    /// A copy whose stored keys are sealed under the sealer's current key set. Keys that the sealer cannot open stay as they are.
    package func resealed(by sealer: Sealer) -> CardIssue {
        var issue = self
        // Stored keys are the one secret whose context names no purpose.
        issue.sealedKeys = sealedKeys.map { sealer.reseal($0, context: Sealer.context("", uid, generation)) ?? $0 }
        return issue
    }
}

/// How an issue came onto its card.
package enum IssueOrigin: Equatable, Sendable {
    /// A workbench wrote the keys, each with this version byte. The versions tell how far a torn card has come.
    case workbench(keyVersion: UInt8)
    /// A phone was given the keys by the issuer.
    case phone
    /// A file or a service told of the card.
    case imported
    /// The card itself showed a key set's keys, in a tap or on a reader.
    case enrolled

    package var isWorkbench: Bool { if case .workbench = self { true } else { false } }
}

/// As the registry and the JSON export hold it: `workbench:VERSION`, `phone`, `imported` or `enrolled`.
extension IssueOrigin: RawRepresentable {
    private static let workbenchPrefix: String = "workbench:"

    package init?(rawValue: String) {
        switch rawValue {
        case "enrolled": self = .enrolled
        case "imported": self = .imported
        case "phone": self = .phone
        default:
            guard rawValue.hasPrefix(Self.workbenchPrefix),
                let version = UInt8(rawValue.dropFirst(Self.workbenchPrefix.count))
            else { return nil }
            self = .workbench(keyVersion: version)
        }
    }

    package var rawValue: String {
        switch self {
        case .workbench(let version): Self.workbenchPrefix + String(version)
        case .phone: "phone"
        case .imported: "imported"
        case .enrolled: "enrolled"
        }
    }
}
