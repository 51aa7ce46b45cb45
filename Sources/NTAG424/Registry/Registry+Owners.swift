/// Keeps a profile out of a registry that belongs to another, such as a staging profile out of production's.
///
/// The first profile to use an empty registry becomes its owner. Registries of version 0.1 recorded no owner, and several
/// profiles could share one, so a profile whose keys give a card on record is an owner too.
extension Registry {
    /// Throws unless the registry is this owner's, or is nobody's yet. It writes nothing.
    package func check(isOpenTo owner: RegistryOwner) throws(NTAGError) {
        _ = try recordToAdd(for: owner, to: store.owners())
    }

    /// Throws as `check(isOpenTo:)` does, and records the owner.
    package func admit(_ owner: RegistryOwner) throws(NTAGError) {
        let owners = try store.owners()
        guard let record = try recordToAdd(for: owner, to: owners) else { return }
        var isOvertaken = false
        // A registry that can only be read must still give a card's keys. Its owner is then worked out again next time.
        try? store.transaction(cards: [], locks: [.profiles]) { () throws(NTAGError) in
            isOvertaken = try store.owners() != owners
            if !isOvertaken { try store.add([record]) }
        }
        if isOvertaken { try admit(owner) }
    }

    /// Whether any profile has been recorded as its owner.
    package func hasOwner() throws(NTAGError) -> Bool { try !store.owners().isEmpty }

    /// Whether it also belongs to a profile that has none of the master keys with these check values.
    package func hasOwner(besides checkValues: [[UInt8]]) throws(NTAGError) -> Bool {
        try store.owners().compactMap(\.masterKeyCheck).contains { !checkValues.contains($0) }
    }

    /// Nil if the owner is on record, or has no key to be known by.
    private func recordToAdd(for owner: RegistryOwner, to owners: [OwnerRecord]) throws(NTAGError) -> OwnerRecord? {
        if let value = owner.checkValue,
            owners.contains(where: { [$0.tapKeyCheck, $0.masterKeyCheck].contains(value) })
        {
            return nil
        }
        let keys = try owner.loadKeys()
        let first = keys.firstKeyset(named: \.keyset)
        let record = first?.tapKey.map {
            OwnerRecord(tapKeyCheck: $0.checkValue, masterKeyCheck: first?.derivation?.master.checkValue)
        }
        if owners.contains(where: { $0.tapKeyCheck == record?.tapKeyCheck }) { return record }
        // Until a registry has an owner, any of a profile's sets may be the one that it knows.
        let named = try keysets().compactMap(\.checkValue)
        let sets = owners.isEmpty ? keys : keys.filter { $0.keyset == first?.keyset }
        if sets.compactMap(\.checkValue).contains(where: named.contains) { return record }
        let evidence = try evidence(of: keys)
        if evidence == .ownCard { return record }
        guard owners.isEmpty, named.isEmpty, try isFree(for: keys, hasCards: evidence == .foreignCards) else {
            throw NTAGError(
                .wrongMasterKey, "the registry belongs to another profile: it knows none of these key sets",
                hint:
                    "nothing was changed; check \(command: "--db and NTAG424_DB against --dir and NTAG424_DIR", library: "which registry and which profile these are")"
            )
        }
        return record
    }

    /// What the cards on record tell about a profile.
    private enum Evidence {
        case noCards
        case ownCard
        case foreignCards
    }

    private func evidence(of keys: [Keyring]) throws(NTAGError) -> Evidence {
        var evidence = Evidence.noCards
        var page = try uids(after: nil)
        while !page.isEmpty {
            for card in try store.statuses(page, withTapKeys: true) where card.keyID != nil {
                if keys.contains(where: { $0.givesKeys(of: card) }) { return .ownCard }
                evidence = .foreignCards
            }
            for issue in try store.issues(of: page) where keys.contains(where: { $0.storedKeys(of: issue) != nil }) {
                return .ownCard
            }
            page = try uids(after: page.last)
        }
        return evidence
    }

    /// Whether a registry without an owner shows no sign of another profile.
    private func isFree(for keys: [Keyring], hasCards: Bool) throws(NTAGError) -> Bool {
        let initialized = try store.profileMACKeys()
        // Fixed keys may be one card's own, so a registry that only counts for such keys has other cards too.
        guard keys.contains(where: { $0.tapKey != nil }) else { return initialized.isEmpty }
        guard !hasCards else { return false }
        // `init` of version 0.1 left a fingerprint, which only a master key can make again.
        let fingerprints = try keys.map { (set) throws(NTAGError) in try set.macKeysFingerprint() }.compactMap { $0 }
        return initialized.isEmpty || fingerprints.isEmpty || fingerprints.contains(where: initialized.contains)
    }
}

extension Keyring {
    fileprivate func givesKeys(of card: CardStatus) -> Bool {
        if tapSealer?.fileKey(of: card) != nil || tapSealer?.tapKeys(of: card) != nil { return true }
        // A seal that does not open is enough of an answer where deriving a key takes milliseconds.
        guard fileKeyCost == .quick || card.sealedTapKeys == nil,
            var key = fileKey(of: card.uid, generation: card.generation)
        else { return false }
        defer { key.wipe() }
        return SDMCipher(key: key).keyID == card.keyID
    }
}
