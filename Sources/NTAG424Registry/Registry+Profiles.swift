/// Tells what a new key set means for the cards that the registry already has, and what the loss of a registry does.
extension Registry {
    /// Records the options of a profile's current key set, which is new.
    ///
    /// - Returns: A warning for each way in which the set leaves cards in use behind.
    package func adopt(_ new: Profile) throws(NTAGError) -> [String] {
        let profile = try register(new)
        var foreign: UID?
        var following: UID?
        for card in try firstCardsInUse(keyset: profile.keyset) where foreign == nil || following == nil {
            if try unlessForeign({ () throws(NTAGError) in try profile.presentKeys(of: card) }) == nil {
                foreign = foreign ?? card.uid
            } else if card.issue.keys == .derived && card.issue.template == nil {
                following = following ?? card.uid
            }
        }
        let differences = try record(new.current, hasCardsInUse: following != nil)
        var warnings: [String] = []
        if let foreign {
            warnings.append(
                "the registry has cards in use, such as \(foreign), with keys that this profile does not give, so it "
                    + "refuses their taps and cannot wipe them; they need the master key, scheme, suffix and slots "
                    + "that issued them")
        }
        if let following, !differences.isEmpty {
            warnings.append(
                "the registry has cards in use, such as \(following), from an earlier profile "
                    + differences.joined(separator: ", or ")
                    + "; their taps are malformed or invalid unless they fit this one. `ntag424 program` gives such a "
                    + "card a new URL, but other keys or slots need a wipe under the earlier profile")
        }
        return warnings
    }

    /// Call it when this registry takes the place of one that may have known more. See `GenerationLane`.
    package func recordLoss() throws(NTAGError) { try store.transaction(changeLane) }

    /// Call it before keys are given for a UID alone. A registry that has never adopted this key set may lack cards of it,
    /// so it is treated as one that replaces a lost registry.
    package func skipGenerationsOfUnknownCards(in set: KeySet) throws(NTAGError) {
        guard let macKeys = try set.keys.macKeysFingerprint(), try profiles(sharing: macKeys).isEmpty,
            try state().lane == nil
        else { return }
        try recordLoss()
    }

    /// Call it in a transaction.
    func changeLane() throws(NTAGError) {
        let lane = try GenerationLane(after: state().lane, at: store.now())
        try sql.execute("UPDATE @registry_state SET generation_lane = $1", lane)
        // The lost registry may have issued cards into any wallet.
        try sql.execute("UPDATE @wallets SET is_checked = 0")
    }

    /// Oldest first.
    func profiles(sharing macKeys: [UInt8]) throws(NTAGError) -> [ProfileRecord] {
        try sql.select(from: ProfileRecord.table, where: "mac_keys = $1 ORDER BY number", macKeys)
    }

    /// Adds a set's options to those that cards in use may follow, and says how each earlier entry differs from them. If no
    /// card in use follows any, the earlier entries are forgotten.
    private func record(_ set: KeySet, hasCardsInUse: Bool) throws(NTAGError) -> [String] {
        let keys = try set.keys.keys(for: UID(number: 0), generation: 0)
        guard let macKeys = try set.keys.macKeysFingerprint() else { return [] }
        // Encrypted PICC data shows its mode by its length.
        let mode = set.template?.has(.picc) == true ? "" : set.cipher.rawValue
        let settings = set.keys.sealer?.fingerprint(
            KeySlot.allCases.flatMap { keys[$0].exposedBlock.bytes } + mode.utf8)
        let new = ProfileRecord(macKeys: macKeys, settings: settings, template: set.template?.description)
        let others = try store.transaction(locks: [.profiles]) { () throws(NTAGError) in
            let stored = try profiles(sharing: macKeys)
            let earlier = stored.isEmpty ? [ProfileRecord(macKeys: macKeys)] : stored
            let others = hasCardsInUse ? earlier.filter { $0 != new } : []
            try ProfileRecord.replace(by: others + [new], in: sql)
            return others
        }
        return others.map { other in
            guard other.settings != nil else { return "whose template, fixed keys and slots are not on record" }
            guard other.settings == settings, let text = other.template else {
                return "with another template, meta key, slot or mode"
            }
            return "with the template \(text)"
        }
    }
}

extension Keyring {
    /// Names the MAC keys that the set derives, alike on every machine. Nil without a master key.
    func macKeysFingerprint() throws(NTAGError) -> [UInt8]? {
        guard let master = derivation?.master else { return nil }
        let keys = try keys(for: UID(number: 0), generation: 0)
        return Sealer(master).fingerprint(Array("profiles".utf8) + keys.fileKey.exposedBlock.bytes)
    }
}
