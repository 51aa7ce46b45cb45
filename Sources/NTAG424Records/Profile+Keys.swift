/// Answers "which keys does this card have?": from its issue if they are stored, and from its key set if not.
///
/// Keys that belong to another profile are the error `wrongMasterKey`. Any other error means that a key source has failed.
extension Profile {
    /// The set that a card is bound to. Another profile on the registry may know that set under another name.
    package func set(of card: CardRecord) throws(NTAGError) -> KeySet {
        if let named = set(named: card.keyset) { return named }
        for set in sets where try set.keys.keyID(of: card.uid, generation: card.generation) == card.keyID {
            return set
        }
        throw NTAGError(
            .wrongMasterKey, "card \(card.uid) is in the key set \(card.keyset), which this profile lacks",
            hint: "use a profile that has it, or add it with `ntag424 keysets add \(card.keyset)` and its master key",
            uid: card.uid)
    }

    /// A card's present keys, checked against its record so that an edited profile cannot hand out wrong ones.
    package func presentKeys(of card: Card) throws(NTAGError) -> KnownKeys {
        let keys = try knownKeys(of: card, generation: card.record.generation)
        guard card.record.isBound(to: keys.keyID) else {
            throw NTAGError(
                .wrongMasterKey, "card \(card.uid) is on record with other keys than this profile gives",
                hint: "use the profile that issued it, with its master key, scheme and suffix unchanged", uid: card.uid)
        }
        return keys
    }

    /// The keys of any generation of a card.
    ///
    /// - Parameters:
    ///   - card: For a card that is not on record, one that has nothing but its UID.
    ///   - generation: Any, even one that the card has never had.
    ///   - chosen: Derives the keys unless they are stored. Nil stands for the card's own set.
    package func knownKeys(of card: Card, generation: UInt32, in chosen: KeySet? = nil) throws(NTAGError) -> KnownKeys {
        let issue = card.issue(generation)
        if issue.keys != .derived, let stored = issue.storedKeys(under: sealer) { return stored }
        let set = if let chosen { chosen } else { try set(of: card.record) }
        let derived = try set.keys.keys(for: card.uid, generation: generation)
        // Keys that do not open may be a copy of our derived ones, imported by another profile on this registry.
        guard issue.keys == .derived || card.record.keyID == derived.keyID else {
            throw NTAGError(
                .wrongMasterKey, "the stored keys of card \(card.uid) do not open under this master key",
                hint: "use the profile that stored them, or restore the registry if it is damaged", uid: card.uid)
        }
        return KnownKeys(derived)
    }

    /// A card of the current key set with nothing on record, to derive keys for.
    package func unrecordedCard(_ uid: UID) -> Card {
        Card(CardRecord(uid: uid, state: .wiped, generation: 0, keyset: current.name))
    }
}

/// Gives nil where the keys that are asked for are another profile's. A key source that has failed is still thrown.
package func unlessForeign<Keys>(_ lookUp: () throws(NTAGError) -> Keys) throws(NTAGError) -> Keys? {
    do {
        return try lookUp()
    } catch {
        guard error.code == .wrongMasterKey else { throw error }
        return nil
    }
}

extension KnownKeys {
    /// For work that needs every key of the card.
    public func all(of uid: UID) throws(NTAGError) -> CardKeys {
        guard let whole else { throw lack(of: uid) }
        return whole
    }

    package func lack(of uid: UID) -> NTAGError {
        NTAGError(
            .unknownKeys,
            "this needs all five keys, and the registry lacks \(missing.map(\.description).joined(separator: ", ")) of card \(uid)",
            hint:
                "nothing was changed; get \(missing.fieldNames) from whoever programmed the card, and import them with "
                + "the others, or give all five to a `Wiper`",
            uid: uid)
    }
}
