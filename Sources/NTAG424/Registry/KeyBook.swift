/// Answers "which keys does this card have?", from the registry if they are stored and from the keyring if not.
package struct KeyBook {
    package let registry: Registry
    package let keyring: Keyring
    package let sealer: Sealer

    package init(keyring: Keyring, registry: Registry) throws(NTAGError) {
        guard let derivation = keyring.derivation else {
            throw NTAGError(.usage, "two fixed keys are not enough to keep cards", hint: "give a master key as well")
        }
        self.registry = registry
        self.keyring = keyring
        sealer = Sealer(derivation)
    }

    package func issue(of uid: UID, generation: UInt32) throws(NTAGError) -> StoredIssue? {
        try registry.store.issues(of: uid).first { $0.generation == generation }
    }

    package func keys(of uid: UID, generation: UInt32) throws(NTAGError) -> CardKeys {
        let issue = try issue(of: uid, generation: generation)
        do {
            if let issue, let keys = try open(issue) { return keys }
        } catch {
            // Another profile on this registry may have imported a copy of our derived keys.
            let derived = try keyring.keys(for: uid, generation: generation)
            guard try registry.card(uid)?.keyID == derived.keyID else {
                throw error
            }
            return derived
        }
        return try keyring.keys(for: uid, generation: generation)
    }

    /// A card's present keys, checked against the record so that an edited profile cannot hand out wrong ones.
    package func keys(of card: CardRecord) throws(NTAGError) -> CardKeys {
        let keys = try keys(of: card.uid, generation: card.generation)
        guard card.keyID == nil || card.keyID == keys.keyID else {
            throw NTAGError(
                .wrongMasterKey, "card \(card.uid) is on record with other keys than this profile gives",
                hint: "use the profile that issued it, with its master key, scheme and suffix unchanged", uid: card.uid)
        }
        return keys
    }

    /// Nil if the issue's keys are derived.
    package func open(_ issue: StoredIssue) throws(NTAGError) -> CardKeys? {
        guard let sealed = issue.sealedKeys else { return nil }
        guard let keys = sealer.open(sealed, uid: issue.uid, generation: issue.generation) else {
            throw NTAGError(
                .wrongMasterKey, "the stored keys of card \(issue.uid) do not open under this master key",
                hint: "use the profile that stored them, or restore the registry if it is damaged", uid: issue.uid)
        }
        return keys
    }

    /// Notes which card these keys go to, and gives the one that they went to before.
    func noteHolder(_ uid: UID, of keys: CardKeys) throws(NTAGError) -> UID? {
        let name = sealer.fingerprint(
            Array("holder".utf8) + keys[.master].exposedBlock.bytes + keys.fileKey.exposedBlock.bytes)
        return try registry.store.transaction(locking: [uid]) { () throws(NTAGError) in
            let earlier = try registry.store.note(name).flatMap { UID(bytes: $0) }
            if earlier == nil { try registry.store.save(note: name, uid.bytes) }
            return earlier
        }
    }

    /// The stored keys of one card, or of all, that this master key opens.
    func storedKeys(of uid: UID?) throws(NTAGError) -> [CardKeys] {
        try registry.store.issues(of: uid).compactMap { try? open($0) }
    }
}
