/// Answers "which keys does this card have?": from the registry if they are stored, and from the source if not.
package struct IssuedKeys {
    package let registry: Registry
    package let source: any CardKeySource
    package let sealer: Sealer
    /// The key set that new cards get.
    package let keyset: String = Keyring.keyset

    package init(source: any CardKeySource, registry: Registry) throws(NTAGError) {
        guard let sealer = source.sealer else {
            throw NTAGError(.usage, "two fixed keys are not enough to keep cards", hint: "give a master key as well")
        }
        self.registry = registry
        self.source = source
        self.sealer = sealer
    }

    /// The meta key that all cards with derived keys share.
    package var metaKey: AESKey? {
        get throws(NTAGError) { try source.sharedKeys(in: keyset).meta }
    }

    /// What a card gets that has no keys of its own.
    package func derived(for uid: UID, generation: UInt32) throws(NTAGError) -> CardKeys {
        try source.keys(in: keyset, uid: uid, generation: generation)
    }

    package func keys(of uid: UID, generation: UInt32) throws(NTAGError) -> CardKeys {
        try keys(of: uid, generation: generation, given: (registry.card(uid), registry.issues(of: uid)))
    }

    /// A card's present keys, checked against the record so that an edited profile cannot hand out wrong ones.
    package func keys(of card: CardRecord) throws(NTAGError) -> CardKeys {
        try keys(of: card, issues: registry.issues(of: card.uid))
    }

    /// The same for a caller that has read the card's issues.
    package func keys(of card: CardRecord, issues: [StoredIssue]) throws(NTAGError) -> CardKeys {
        let keys = try keys(of: card.uid, generation: card.generation, given: (card, issues))
        guard card.keyID == nil || card.keyID == keys.keyID else {
            throw NTAGError(
                .wrongMasterKey, "card \(card.uid) is on record with other keys than this profile gives",
                hint: "use the profile that issued it, with its master key, scheme and suffix unchanged", uid: card.uid)
        }
        return keys
    }

    package func keys(of uid: UID, generation: UInt32, given history: Registry.History) throws(NTAGError) -> CardKeys {
        let issue = history.issues.first { $0.generation == generation }
        if let stored = issue.flatMap(open) { return stored }
        let derived = try source.keys(in: history.record?.keyset ?? keyset, uid: uid, generation: generation)
        // Keys that do not open may be a copy of our derived ones, imported by another profile on this registry.
        guard issue?.sealedKeys == nil || history.record?.keyID == derived.keyID else {
            throw NTAGError(
                .wrongMasterKey, "the stored keys of card \(uid) do not open under this master key",
                hint: "use the profile that stored them, or restore the registry if it is damaged", uid: uid)
        }
        return derived
    }

    /// Nil if the issue's keys are derived, or sealed under another master key.
    package func open(_ issue: StoredIssue) -> CardKeys? {
        issue.sealedKeys.flatMap { sealer.open($0, uid: issue.uid, generation: issue.generation) }
    }

    /// The stored keys that this master key opens: of one card, or of all for a card that hides its UID.
    func storedKeys(of uid: UID?) throws(NTAGError) -> [CardKeys] {
        if let uid { return try registry.issues(of: uid).compactMap(open) }
        var (keys, page): ([CardKeys], [StoredIssue]) = ([], [])
        repeat {
            page = try registry.issues(after: page.last?.uid)
            keys += page.compactMap(open)
        } while !page.isEmpty
        return keys
    }

    /// Names a card's key 0 and MAC key without giving them away.
    func fingerprint(of keys: CardKeys) -> [UInt8] {
        sealer.fingerprint(Array("holder".utf8) + keys[.master].exposedBlock.bytes + keys.fileKey.exposedBlock.bytes)
    }
}
