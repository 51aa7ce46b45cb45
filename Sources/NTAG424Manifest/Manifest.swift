@_exported public import NTAG424
package import NTAG424IO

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

    /// The key set that the operator has named for an import. Without one, a file's own names count.
    package var requestedKeyset: String?
    /// The state of imported cards whose file names none. Without one, they are active.
    package var requestedState: CardState?
    /// The imported file's names for our fields.
    package var columns: ColumnMap = .none
    /// What the operator has said of the imported keys.
    package var keyOptions: KeyOptions = .none
    /// The cards that an export holds.
    package var filter: CardFilter = CardFilter()

    let registry: Registry
    /// Nil without a master key.
    let issuedKeys: IssuedKeys?
    /// The URL of each key set's cards.
    private let templates: [String: URLTemplate]
    /// The tamper offset of each key set that has one.
    private var tamperOffsets: [String: Int] = [:]

    /// - Parameters:
    ///   - registry: The cards.
    ///   - keys: Needed wherever keys are read or written in the clear.
    ///   - template: The URL of cards that have none of their own.
    ///   - tamperOffset: Where the cards have their tamper letters in the plaintext of `{enc}`.
    public init(registry: Registry, keys: Keyring?, template: URLTemplate? = nil, tamperOffset: Int? = nil)
        throws(NTAGError)
    {
        if let keys {
            try self.init(registry: registry, keysets: [KeySet(keys: keys, template: template)])
        } else {
            self.init(registry, issuedKeys: nil, templates: template.map { [Keyring.defaultKeyset: $0] } ?? [:])
        }
        tamperOffsets[keys?.keyset ?? Keyring.defaultKeyset] = tamperOffset
    }

    /// - Parameter keysets: Those of a profile, the current one first.
    package init(registry: Registry, keysets: [KeySet]) throws(NTAGError) {
        let issuedKeys = try (keysets.contains(where: \.isVerifyOnly) ? nil : keysets.first).map {
            (current) throws(NTAGError) in
            try IssuedKeys(current, others: Array(keysets.dropFirst()), registry: registry)
        }
        let templates = Dictionary(keysets.compactMap { set in set.template.map { (set.name, $0) } }) { $1 }
        self.init(registry, issuedKeys: issuedKeys, templates: templates)
        firstGeneration = keysets.first?.firstGeneration ?? 0
        for set in keysets { tamperOffsets[set.name] = set.tamperOffset }
    }

    private init(_ registry: Registry, issuedKeys: IssuedKeys?, templates: [String: URLTemplate]) {
        self.registry = registry
        self.issuedKeys = issuedKeys
        self.templates = templates
    }

    /// The card's URL as the registry has it; nil if it came with stored keys and without one.
    func url(of card: CardRecord, issues: [StoredIssue]) -> String? {
        let issue = issues.first { $0.generation == card.generation }
        return issue?.template ?? (issue?.sealedKeys == nil ? templates[card.keyset]?.description : nil)
    }

    /// Where this profile reads the card's tamper letters in its `{enc}`. Nil if it reads none there.
    func tamperOffset(of card: CardRecord, issues: [StoredIssue]) -> Int? {
        guard let offset = tamperOffsets[card.keyset] else { return nil }
        let template = url(of: card, issues: issues).flatMap { try? URLTemplate($0) }
        return template?.has(.fileData) == false ? nil : offset
    }

    func requireKeys() throws(NTAGError) -> IssuedKeys {
        guard let issuedKeys else {
            throw NTAGError(
                .noProfile, "keys can be read and stored only under a master key",
                hint:
                    "\(command: "name a profile with --dir, or make one with `ntag424 init`", library: "give the manifest a keyring that has one")"
            )
        }
        return issuedKeys
    }
}

extension CardRecord {
    /// Whether retiring its key set would stop it.
    func isActive(onDerivedKeysAmong issues: [StoredIssue]) -> Bool {
        state == .active && issues.first { $0.generation == generation }?.sealedKeys == nil
    }
}
