/// Keeps a profile out of a registry that belongs to another, such as a staging profile out of production's.
///
/// The first profile to use an empty registry becomes its owner. Registries of version 0.1 recorded no owner, and several
/// profiles could share one, so a profile whose keys give a card on record is an owner too.
extension Registry {
    /// Throws unless the registry is this owner's, or is nobody's yet.
    ///
    /// - Parameters:
    ///   - owner: Who asks.
    ///   - records: Whether the owner is recorded. If not, nothing is written.
    ///   - trustsWithoutKeys: Whether a registry that has no owner yet admits one whose keys cannot be loaded. It then stays
    ///     without an owner, and whatever needs those keys fails by itself.
    package func admit(_ owner: RegistryOwner, records: Bool, trustsWithoutKeys: Bool = false) throws(NTAGError) {
        let owners = try owners()
        if let value = owner.checkValue,
            owners.contains(where: { [$0.tapKeyCheck, $0.masterKeyCheck].contains(value) })
        {
            return
        }
        let keys: [Keyring]
        do {
            keys = try owner.loadKeys()
        } catch {
            guard trustsWithoutKeys, owners.isEmpty else { throw error }
            return
        }
        guard let record = try recordToAdd(for: keys, to: owners), records else { return }
        var isOvertaken = false
        // A registry that can only be read must still give a card's keys. Its owner is then worked out again next time.
        try? store.transaction(locks: [.profiles]) { () throws(NTAGError) in
            isOvertaken = try self.owners() != owners
            if !isOvertaken { try sql.insert([record], into: OwnerRecord.table, onConflict: OwnerRecord.completing) }
        }
        if isOvertaken { try admit(owner, records: true) }
    }

    /// Whether it also belongs to a profile that has none of the master keys with these check values.
    package func hasOwner(besides checkValues: [[UInt8]]) throws(NTAGError) -> Bool {
        try self.owners().compactMap(\.masterKeyCheck).contains { !checkValues.contains($0) }
    }

    func owners() throws(NTAGError) -> [OwnerRecord] { try sql.select(from: OwnerRecord.table) }

    /// Throws if these keys are a stranger's. Nil if they have no key to be known by.
    private func recordToAdd(for keys: [Keyring], to owners: [OwnerRecord]) throws(NTAGError) -> OwnerRecord? {
        let first = keys.firstKeyset(named: \.keyset)
        let record = first?.tapKey.map {
            OwnerRecord(tapKeyCheck: $0.checkValue, masterKeyCheck: first?.derivation?.master.checkValue)
        }
        if owners.contains(where: { $0.tapKeyCheck == record?.tapKeyCheck }) { return record }
        // Until a registry has an owner, any of a profile's sets may be the one that it knows.
        let named = try keysets().compactMap(\.checkValue)
        let sets = owners.isEmpty ? keys : keys.filter { $0.keyset == first?.keyset }
        if sets.compactMap(\.registryCheckValue).contains(where: named.contains) { return record }
        let evidence = try evidence(of: keys)
        if evidence == .ownCard { return record }
        guard owners.isEmpty, named.isEmpty, try isFree(for: keys, hasCards: evidence == .foreignCards) else {
            throw NTAGError(
                .wrongMasterKey, "the registry belongs to another profile: it knows none of these key sets",
                hint: "nothing was changed; check which registry and which profile these are")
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
        var pages = UIDPages(of: CardRow.table, in: sql)
        while let page = try pages.next() {
            for card in try store.statuses(page, withTapKeys: true) where card.keyID != nil {
                for set in keys where try set.givesKeys(of: card) { return .ownCard }
                evidence = .foreignCards
            }
            if try sql.issues(of: page).contains(where: { keys.storedKeys(of: $0.issue) != nil }) { return .ownCard }
        }
        return evidence
    }

    /// Whether a registry without an owner shows no sign of another profile.
    private func isFree(for keys: [Keyring], hasCards: Bool) throws(NTAGError) -> Bool {
        let initialized = try sql.select(from: ProfileRecord.table).map(\.macKeys)
        // Fixed keys may be one card's own, so a registry that only counts for such keys has other cards too.
        guard keys.contains(where: { $0.tapKey != nil }) else { return initialized.isEmpty }
        guard !hasCards else { return false }
        // `init` of version 0.1 left a fingerprint, which only a master key can make again.
        let fingerprints = try keys.map { (set) throws(NTAGError) in try set.macKeysFingerprint() }.compactMap { $0 }
        return initialized.isEmpty || fingerprints.isEmpty || fingerprints.contains(where: initialized.contains)
    }
}

extension Keyring {
    fileprivate func givesKeys(of card: CardStatus) throws(NTAGError) -> Bool {
        if let tapSealer, card.derivedFileKey(under: tapSealer) != nil || card.storedTapKeys(under: tapSealer) != nil {
            return true
        }
        // A seal that does not open is enough of an answer where deriving a key takes milliseconds.
        guard !derivesSlowly || card.sealedTapKeys == nil,
            var key = try fileKey(of: card.uid, generation: card.generation)
        else { return false }
        defer { key.wipe() }
        return SDMCipher.keyID(of: key) == card.keyID
    }
}
