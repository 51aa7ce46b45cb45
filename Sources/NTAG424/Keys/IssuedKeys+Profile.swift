/// What a new profile means for the cards that the registry already has.
extension IssuedKeys {
    /// Records a new profile, and gives a warning for each way in which it leaves cards in use behind.
    package func adopt(template: URLTemplate?, cipher: CipherMode) throws(NTAGError) -> [String] {
        let cards = try registry.firstCardsInUse(keyset: current.name)
        var (foreign, following): (UID?, UID?) = (nil, nil)
        for card in cards where foreign == nil || following == nil {
            let issue = try registry.issue(of: card.uid, generation: card.generation)
            if (try? knownKeys(of: card)) == nil {
                foreign = foreign ?? card.uid
            } else if issue?.template == nil && issue?.sealedKeys == nil {
                following = following ?? card.uid
            }
        }
        let differences = try record(template, cipher, hasCardsInUse: following != nil)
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

    /// Call it before keys are given for a UID alone. A registry in which `adopt` has not recorded the current set may
    /// lack cards of that set, so it is treated as one that replaces a lost registry.
    package func skipGenerationsOfUnknownCards() throws(NTAGError) {
        guard let macKeys = try current.keys.macKeysFingerprint(), try !registry.hasProfile(withMACKeys: macKeys),
            try !registry.replacesLostOne()
        else { return }
        try registry.recordLoss()
    }

    /// Adds this profile to those that cards in use may follow, and says how each earlier one differs from it.
    private func record(_ template: URLTemplate?, _ cipher: CipherMode, hasCardsInUse: Bool) throws(NTAGError)
        -> [String]
    {
        let keys = try current.keys.keys(for: UID(number: 0), generation: 0)
        guard let ownSealer = current.keys.sealer, let macKeys = try current.keys.macKeysFingerprint() else {
            return []
        }
        // Encrypted PICC data shows its mode by its length.
        let mode = template?.has(.picc) == true ? "" : cipher.rawValue
        let settings = ownSealer.fingerprint(KeySlot.allCases.flatMap { keys[$0].exposedBlock.bytes } + mode.utf8)
        let profile = ProfileRecord(settings: settings, template: template?.description)
        return try registry.add(profile, macKeys: macKeys, hasCardsInUse: hasCardsInUse).map { other in
            if other == .unknown { return "whose template, fixed keys and slots are not on record" }
            guard other.settings == settings, let text = other.template else {
                return "with another template, meta key, slot or mode"
            }
            return "with the template \(text)"
        }
    }
}

extension CardKeySource {
    /// Names the MAC keys that the set derives, alike on every machine. Nil without a master key.
    func macKeysFingerprint() throws(NTAGError) -> [UInt8]? {
        guard let sealer else { return nil }
        let keys = try keys(for: UID(number: 0), generation: 0)
        return sealer.fingerprint(Array("profiles".utf8) + keys.fileKey.exposedBlock.bytes)
    }
}
