/// Answers "which keys does this card have?": from the registry if they are stored, and from its key set if not.
package struct IssuedKeys {
    package let registry: Registry
    /// The key set that new cards get.
    package let current: KeySet
    /// The current set comes first.
    package let sets: [KeySet]
    /// Seals under the current set, and opens under any.
    package let sealer: Sealer

    /// Makes the sets known to the registry, and throws if it knows one of their names under another master key.
    package init(_ current: KeySet, others: [KeySet] = [], registry: Registry) throws(NTAGError) {
        guard let own = current.keys.sealer else {
            guard !current.isVerifyOnly else { throw .verifyOnly }
            throw NTAGError(.usage, "two fixed keys are not enough to keep cards", hint: "give a master key as well")
        }
        self.registry = registry
        self.current = current
        sets = [current] + others
        let known = try registry.register(sets.map(\.keys))
        sealer = (current.keys.fingerprinter(among: known) ?? own).alsoOpening(others.compactMap(\.keys.sealer))
    }

    var tapSources: [any TapKeySource] { sets.map(\.keys) }

    package func set(named name: String?) -> KeySet? { sets.first { $0.name == name } }

    /// For a guess at a card's keys: a name that this profile lacks may be another profile's for the current set.
    package func setOrCurrent(named name: String?) -> KeySet { set(named: name) ?? current }

    /// The set that a card is bound to. Another profile on the registry may know it under another name.
    func set(of card: CardRecord) throws(NTAGError) -> KeySet {
        if let named = set(named: card.keyset) { return named }
        for set in sets where try set.keys.keys(for: card.uid, generation: card.generation).keyID == card.keyID {
            return set
        }
        throw NTAGError(
            .wrongMasterKey, "card \(card.uid) is in the key set \(card.keyset), which this profile lacks",
            hint: "use a profile that has it, or add it with `ntag424 keysets add \(card.keyset)` and its master key",
            uid: card.uid)
    }

    /// All five of a card's present keys. It throws if the card was imported without some.
    package func keys(of card: CardRecord) throws(NTAGError) -> CardKeys { try knownKeys(of: card).all(of: card.uid) }

    /// The same for any generation.
    package func keys(of uid: UID, generation: UInt32, in set: KeySet? = nil) throws(NTAGError) -> CardKeys {
        try knownKeys(of: uid, generation: generation, in: set).all(of: uid)
    }

    /// - Parameter set: Derives the keys unless they are stored. Nil stands for the card's set, or else the current one.
    package func knownKeys(of uid: UID, generation: UInt32, in set: KeySet? = nil) throws(NTAGError) -> KnownKeys {
        try knownKeys(of: uid, generation: generation, in: set, given: (registry.card(uid), registry.issues(of: uid)))
    }

    /// A card's present keys, checked against the record so that an edited profile cannot hand out wrong ones.
    package func knownKeys(of card: CardRecord) throws(NTAGError) -> KnownKeys {
        try knownKeys(of: card, issues: registry.issues(of: card.uid))
    }

    /// The same for a caller that has read the card's issues.
    package func knownKeys(of card: CardRecord, issues: [StoredIssue]) throws(NTAGError) -> KnownKeys {
        let keys = try knownKeys(of: card.uid, generation: card.generation, given: (card, issues))
        guard card.keyID == nil || card.keyID == keys.keyID else {
            throw NTAGError(
                .wrongMasterKey, "card \(card.uid) is on record with other keys than this profile gives",
                hint: "use the profile that issued it, with its master key, scheme and suffix unchanged", uid: card.uid)
        }
        return keys
    }

    package func knownKeys(of uid: UID, generation: UInt32, in chosen: KeySet? = nil, given history: Registry.History)
        throws(NTAGError) -> KnownKeys
    {
        let issue = history.issues.first { $0.generation == generation }
        if let stored = issue?.keys(under: sealer) { return stored }
        let set = if let chosen { chosen } else { try history.record.map(set(of:)) ?? current }
        let derived = try set.keys.keys(for: uid, generation: generation)
        // Keys that do not open may be a copy of our derived ones, imported by another profile on this registry.
        guard issue?.sealedKeys == nil || history.record?.keyID == derived.keyID else {
            throw NTAGError(
                .wrongMasterKey, "the stored keys of card \(uid) do not open under this master key",
                hint: "use the profile that stored them, or restore the registry if it is damaged", uid: uid)
        }
        return KnownKeys(derived)
    }

    /// The stored keys that open here: of one card, or of all for a card that hides its UID.
    func storedKeys(of uid: UID?) throws(NTAGError) -> [KnownKeys] {
        if let uid { return try registry.issues(of: uid).compactMap { $0.keys(under: sealer) } }
        var (keys, page): ([KnownKeys], [StoredIssue]) = ([], [])
        repeat {
            page = try registry.issues(after: page.last?.uid)
            keys += page.compactMap { $0.keys(under: sealer) }
        } while !page.isEmpty
        return keys
    }

    /// The generation of a card's next issue in the current set.
    ///
    /// - Parameters:
    ///   - previous: Its last generation; nil if it has had none.
    ///   - first: The lowest that a new issue may have.
    func generation(after previous: UInt32?, from first: UInt32) throws(NTAGError) -> UInt32 {
        let usedUp = NTAGError(.wrongState, "the card has used up its generations", hint: "use another card")
        guard previous != .max else { throw usedUp }
        let lowest = max(first, previous.map { $0 + 1 } ?? 0)
        guard current.keys.hasGenerations else { return lowest }
        guard let generation = try registry.unusedGeneration(from: lowest) else { throw usedUp }
        return generation
    }

    /// Names a card's key 0 and MAC key without giving them away.
    func fingerprint(of keys: CardKeys) -> [UInt8] {
        sealer.fingerprint(Array("holder".utf8) + keys[.master].exposedBlock.bytes + keys.fileKey.exposedBlock.bytes)
    }

    /// What belongs to one card is sealed under its own set, so that a workbench needs no other.
    func sealer(for card: CardRecord) -> Sealer { set(named: card.keyset)?.keys.sealer ?? sealer }
}

extension KnownKeys {
    /// For work that needs every key of the card.
    package func all(of uid: UID) throws(NTAGError) -> CardKeys {
        guard let whole else { throw lack(of: uid) }
        return whole
    }

    func lack(of uid: UID) -> NTAGError {
        NTAGError(
            .unknownKeys,
            "this needs all five keys, and the registry lacks \(missing.map(\.description).joined(separator: ", ")) of card \(uid)",
            hint:
                "nothing was changed; get \(missing.fieldNames) from whoever programmed the card, and import them with "
                + "the others, or give all five to \(command: "`ntag424 wipe --keys FILE`", library: "a `Wiper`")",
            uid: uid)
    }
}
