@_exported public import NTAG424

/// Moves cards between a registry and a file.
public struct Manifest {
    /// What an export is for.
    public enum Format: String, CaseIterable, Sendable {
        /// A spreadsheet's view of the present generations.
        case csv
        /// All that the registry knows, for importing elsewhere. Stored keys stay encrypted.
        case json
        /// A line of wipe JSON for each card that is not wiped.
        case boltWipe = "bolt-wipe"
        /// Each active card as LNbits lists one. LNbits makes its own URL for a new card, so this moves no card there.
        case lnbits

        /// Whether it is useless without keys.
        public var needsKeys: Bool { self == .boltWipe || self == .lnbits }
    }

    /// The path of an LNbits card's URL, up to its id.
    package static let lnbitsPath: String = "/boltcards/api/v1/scan/"

    /// Where an import starts to look for the generation of keys that the keyring has derived.
    public var firstGeneration: UInt32 = 0

    let registry: Registry
    /// Nil without a master key.
    let issuedKeys: IssuedKeys?
    let template: URLTemplate?

    /// - Parameters:
    ///   - registry: The cards.
    ///   - keys: Needed wherever keys are read or written in the clear.
    ///   - template: The URL of cards that have none of their own.
    public init(registry: Registry, keys: Keyring?, template: URLTemplate? = nil) throws(NTAGError) {
        self.registry = registry
        issuedKeys = try keys.map { (keys) throws(NTAGError) in try IssuedKeys(source: keys, registry: registry) }
        self.template = template
    }

    /// The card's URL as the registry has it; nil if it came with stored keys and without one.
    func url(of card: CardRecord, issues: [StoredIssue]) -> String? {
        let issue = issues.first { $0.generation == card.generation }
        return issue?.template ?? (issue?.sealedKeys == nil ? template?.description : nil)
    }

    func requireKeys() throws(NTAGError) -> IssuedKeys {
        guard let issuedKeys else {
            throw NTAGError(
                .noProfile, "keys can be read and stored only under a master key",
                hint: "name a profile with --dir, or make one with `ntag424 init`")
        }
        return issuedKeys
    }
}
