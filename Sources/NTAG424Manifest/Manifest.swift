@_exported public import NTAG424
internal import NTAG424IO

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
        /// CSV with what a factory writes to each card: five keys, the bytes of the NDEF file and its settings. It holds
        /// the pending cards, unless the filter names another state.
        case factory

        /// Whether it is useless without keys.
        public var needsKeys: Bool { self != .csv && self != .json }
    }

    let registry: Registry
    private let profile: Profile?
    /// The profile, if it has the master keys that sealing and opening cards' keys need.
    let keys: Profile?

    /// - Parameters:
    ///   - registry: The cards.
    ///   - profile: Gives the URLs of derived cards. It needs master keys wherever keys are read or written in the clear.
    public init(registry: Registry, profile: Profile?) throws(NTAGError) {
        self.registry = registry
        self.profile = profile
        keys = try profile.flatMap { $0.keys.isVerifyOnly ? nil : $0 }.map(registry.register)
    }

    /// The keys of one card in the clear. Their release goes into the card's history.
    ///
    /// - Parameters:

    ///   - generation: Another than its present one.
    ///   - keyset: The set that the card had in that generation. For a card that is not on record, the set that it would get.
    ///   - needsAll: Whether to refuse a card that was imported with only some of its keys.
    /// - Returns: Nil for each key that the card was imported without; and a warning if the history lacks the release.
    public func releaseKeys(of uid: UID, generation: UInt32? = nil, keyset: String? = nil, needsAll: Bool = false)
        throws(NTAGError) -> (
            keys: KnownKeys, generation: UInt32, warning: String?
        )
    {
        let profile = try requireKeys()
        let card = try registry.wholeCard(uid)
        let set = profile.set(named: keyset)
        let misuse = { NTAGError(.usage, $0, hint: "see `ntag424 cards keys --help`") }
        if let card, let set, generation == nil, card.record.keyset != set.name {
            throw misuse("the card is in another key set, so --keyset needs --generation")
        }
        guard let chosen = generation ?? card?.record.generation ?? set?.generation else { throw .unknownCard(uid) }
        // Only a card's present generation has its key set on record, and derived keys depend on the set.
        if profile.sets.count > 1, set == nil, card?.record.generation != chosen,
            card?.issue(chosen).keys ?? .derived == .derived
        {
            throw misuse("that generation may be of any key set, so --generation needs --keyset")
        }
        let keys =
            if let card, generation == nil { try profile.presentKeys(of: card) } else {
                try profile.knownKeys(of: card ?? profile.unrecordedCard(uid), generation: chosen, in: set)
            }
        if needsAll { _ = try keys.all(of: uid) }
        var released = card?.record
        released?.generation = chosen
        return (keys, chosen, released.flatMap { registry.logRelease(ofKeys: [$0], as: "cards keys") })
    }

    /// A wallet in the clear. Nil unless the registry keeps one with this id.
    package func wallet(_ id: String?) throws(NTAGError) -> KeptWallet? {
        guard let id else { return nil }
        return try registry.wallet(id, under: requireKeys())
    }

    /// The card's URL as the registry has it; nil if it came with stored keys and without one.
    func url(of card: Card) -> String? {
        let issue = card.issue
        return issue.template
            ?? (issue.keys == .derived ? profile?.set(named: card.record.keyset)?.template?.description : nil)
    }

    /// Where this profile reads the card's tamper letters in its `{enc}`. Nil if it reads none there.
    func tamperOffset(of card: Card) -> Int? {
        guard let offset = profile?.set(named: card.record.keyset)?.tamperOffset else { return nil }
        return url(of: card).flatMap { try? URLTemplate(stored: $0) }?.has(.fileData) == false ? nil : offset
    }

    func requireKeys() throws(NTAGError) -> Profile {
        guard let keys else { throw .needsMasterKey }
        return keys
    }
}

extension NTAGError {
    static let needsMasterKey: NTAGError = NTAGError(
        .noProfile, "keys can be read and stored only under a master key",
        hint: "give the manifest a profile that has one")
}
