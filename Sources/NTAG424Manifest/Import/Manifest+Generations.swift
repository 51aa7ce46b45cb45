/// Decides which key set and generation an imported card has, and which of its keys have to be stored.
extension Manifest {
    /// Where a card's keys belong.
    struct Placement {
        var generation: UInt32
        var keyID: Int64?
        var keyset: String
        /// Issues that the registry lacks, or has only without some or all of their keys.
        var added: [StoredIssue] = []
    }

    func place(_ card: ImportedCard, in history: Registry.History) throws(NTAGError) -> Placement {
        guard let exported = card.history?.issues else { return try placeKeys(of: card, in: history) }
        let copied = try copy(exported, of: card, into: history)
        let merged = (history.record, history.issues.overlaid(with: copied.added))
        guard let issuedKeys, card.keys != nil else { return copied }
        let known = try issuedKeys.knownKeys(
            of: card.uid, generation: copied.generation, in: issuedKeys.setOrCurrent(named: copied.keyset),
            given: merged)
        guard card.completing(known) != known else { return copied }
        var placed = try placeKeys(of: card, in: merged)
        placed.added = copied.added.overlaid(with: placed.added)
        return placed
    }

    /// Takes an export's generations as they are. One that the registry has too must be the same.
    private func copy(_ exported: [StoredIssue], of card: ImportedCard, into history: Registry.History)
        throws(NTAGError) -> Placement
    {
        let generation = card.generation ?? 0
        let recorded = history.record.flatMap { $0.generation == generation ? $0.keyset : nil }
        var placement = Placement(
            generation: generation, keyID: card.keyID, keyset: recorded ?? card.keyset ?? Keyring.defaultKeyset)
        guard history.record?.generation != placement.generation || history.record?.keyID == card.keyID else {
            throw mismatch(card, "the registry has other keys for the same generation")
        }
        // Keys in the clear are compared with those on record, and complete them later.
        let shared = card.keys == nil && history.record?.generation == generation ? generation : nil
        for issue in exported where history.issues.gain(from: issue, sharing: shared) {
            // Under another master key the sealed keys are of no use, but keys in the clear still are.
            if let issuedKeys, issue.sealedKeys != nil, issue.keys(under: issuedKeys.sealer) == nil {
                guard card.keys != nil else {
                    throw mismatch(card, "its stored keys are sealed under another master key")
                }
                continue
            }
            placement.added.append(issuedKeys.flatMap { issue.resealed(by: $0.sealer) } ?? issue)
        }
        guard let issuedKeys else { return placement }
        let isStored: (StoredIssue) -> Bool = { $0.generation == generation && $0.sealedKeys != nil }
        if placement.added.contains(where: isStored) {
            placement.keyset = issuedKeys.current.name
        } else if !history.issues.contains(where: isStored) {
            // The file's name for the set may not be this profile's, but the MAC key tells.
            for set in sets(for: card, generation: generation, in: history, issuedKeys) {
                if let keyID = card.keyID, try set.keys.keys(for: card.uid, generation: generation).keyID != keyID {
                    continue
                }
                if card.keyID != nil || recorded == nil && requestedKeyset != nil { placement.keyset = set.name }
                break
            }
        }
        return placement
    }

    /// The profile's key sets, the likeliest for this generation of the card first.
    private func sets(
        for card: ImportedCard, generation: UInt32, in history: Registry.History, _ issuedKeys: IssuedKeys
    )
        -> [KeySet]
    {
        let recorded = history.record.flatMap { $0.generation >= generation ? $0.keyset : nil }
        let names = [recorded, requestedKeyset, card.keyset, history.record?.keyset].compactMap { $0 }
        return names.compactMap(issuedKeys.set(named:)) + issuedKeys.sets.filter { !names.contains($0.name) }
    }

    /// Finds the generation that has the card's keys, or stores them as a new one.
    private func placeKeys(of card: ImportedCard, in history: Registry.History) throws(NTAGError) -> Placement {
        let (issuedKeys, uid, (known, issues)) = (try requireKeys(), card.uid, history)
        if card.keys == nil, card.keyID == nil, requestedKeyset == nil, let name = card.keyset,
            issuedKeys.set(named: name) == nil
        {
            throw mismatch(card, "it is in the key set \(name), which this profile lacks")
        }
        var earlierGenerations: [Int64: UInt32] = [:]
        for generation in try candidates(for: card, in: history, issuedKeys) {
            let issue = issues.first { $0.generation == generation }
            for set in sets(for: card, generation: generation, in: history, issuedKeys) {
                // A file need not tell which slot makes the MAC, since for these keys the record or the profile does.
                let keys = try issuedKeys.knownKeys(of: uid, generation: generation, in: set, given: history)
                // Under a scheme without generations, the set that a card has left gives its old keys for this one too.
                if let known, generation == known.generation, set.name != known.keyset, keys.keyID != known.keyID {
                    continue
                }
                guard let completed = card.completing(keys) else {
                    if let known, generation < known.generation { earlierGenerations[keys.keyID] = generation }
                    continue
                }
                var placement = Placement(
                    generation: generation, keyID: try checkedID(of: keys, in: card),
                    keyset: issue?.sealedKeys == nil ? set.name : known?.keyset ?? set.name)
                if completed != keys {
                    placement.keyset = issuedKeys.current.name
                    placement.added = [
                        StoredIssue(
                            uid: uid, generation: generation,
                            sealedKeys: issuedKeys.sealer.seal(completed, uid: uid, generation: generation),
                            template: issue?.template ?? card.template, source: issue?.source)
                    ]
                } else if issue == nil, let template = card.template, template != set.template?.description {
                    placement.added = [
                        StoredIssue(uid: uid, generation: generation, sealedKeys: nil, template: template)
                    ]
                }
                return placement
            }
        }
        guard let keys = card.keys else {
            throw mismatch(
                card,
                card.keyID == nil
                    ? "the file lacks its keys" : "its keys are not this profile's, and the file lacks them")
        }
        let (keyID, keyset) = (try checkedID(of: keys, in: card), issuedKeys.current.name)
        if let generation = earlierGenerations[keyID], keyID != known?.keyID, card.generation == nil {
            return Placement(generation: generation, keyID: keyID, keyset: keyset)
        }
        if let known, keyID == known.keyID, let own = try? issuedKeys.knownKeys(of: known, issues: issues),
            keys.missing.contains(where: { own[$0] != nil })
        {
            throw NTAGError(
                .badFile,
                "\(card.place) has the MAC key that is on record for card \(uid), but other keys or slots, and lacks "
                    + "some of those on record",
                hint: "nothing was imported; correct its keys or name its slots, or give all five keys", uid: uid)
        }
        let generation = try generation(forNewKeys: keyID, of: card, in: history, issuedKeys)
        // Only its URL can be on record for that generation.
        let earlier = issues.first { $0.generation == generation }
        guard earlier?.sealedKeys == nil else {
            throw mismatch(card, "the registry has other keys for that generation")
        }
        let issue = StoredIssue(
            uid: uid, generation: generation,
            sealedKeys: issuedKeys.sealer.seal(keys, uid: uid, generation: generation),
            template: card.template ?? earlier?.template, source: earlier?.source)
        return Placement(generation: generation, keyID: keyID, keyset: keyset, added: [issue])
    }

    /// The generations that may have the file's keys, the likeliest first.
    private func candidates(for card: ImportedCard, in history: Registry.History, _ issuedKeys: IssuedKeys)
        throws(NTAGError) -> [UInt32]
    {
        if history.record == nil && card.isOnlyUID { return [firstGeneration] }
        let present = history.record?.generation ?? 0
        let earlier = (0...min(present, 255)).map { present - $0 } + history.issues.map(\.generation).reversed()
        let stated = card.generation.map { [$0] } ?? []
        let highest = max(present, card.generation ?? 0)
        var generations = stated + (highest > present ? [] : earlier)
        // Keys of our own that the registry has forgotten. Storing them would let a later issue repeat their generation.
        for set in issuedKeys.sets where set.keys.hasGenerations {
            let first = set.name == issuedKeys.current.name ? firstGeneration : set.firstGeneration
            guard let keys = card.keys, try keys[set.keys.roles.meta] == set.metaKey,
                let derived = try Self.generation(of: card.uid, with: keys, in: set, from: first),
                derived > highest
            else { continue }
            generations.append(derived)
        }
        return generations
    }

    /// The generation in which the set gives this key 0, or without one this MAC key.
    private static func generation(of uid: UID, with keys: KnownKeys, in set: KeySet, from first: UInt32)
        throws(NTAGError) -> UInt32?
    {
        if let key = keys[.master] { return try set.keys.generation(of: uid, withKey0: key, from: first) }
        let wanted = keys[set.keys.roles.file]
        for generation in Keyring.generations(from: first)
        where try set.keys.fileKey(of: uid, generation: generation).map(AESKey.init) == wanted {
            return generation
        }
        return nil
    }

    private func checkedID(of keys: KnownKeys, in card: ImportedCard) throws(NTAGError) -> Int64 {
        let keyID = keys.keyID
        guard card.keyID == nil || card.keyID == keyID else {
            throw mismatch(card, "its keys are not this profile's, and the file lacks them")
        }
        return keyID
    }

    private func generation(
        forNewKeys keyID: Int64, of card: ImportedCard, in history: Registry.History, _ issuedKeys: IssuedKeys
    ) throws(NTAGError) -> UInt32 {
        guard let known = history.record else { return card.generation ?? 0 }
        let cameWithoutKeys =
            known.keyID == keyID && known.generation == card.generation
            && (try? issuedKeys.knownKeys(of: known, issues: history.issues)) == nil
        if cameWithoutKeys { return known.generation }
        guard known.generation != .max else { throw mismatch(card, "the card has used up its generations") }
        guard known.keyVersion == nil || known.state != .active || card.generation != nil else {
            throw NTAGError(
                .badFile, "\(card.place) has other keys for card \(known.uid), which was programmed here and is active",
                hint: "nothing was imported; leave the entry out, or revoke the card first if it has been issued anew",
                uid: known.uid)
        }
        let generation = card.generation ?? known.generation + 1
        guard generation > known.generation else {
            throw mismatch(card, "the registry has other keys for that generation")
        }
        return generation
    }

    private func mismatch(_ card: ImportedCard, _ cause: String) -> NTAGError {
        NTAGError(
            .badFile, "\(card.place) cannot be imported: \(cause)",
            hint:
                "nothing was imported; use the profile that made the export, or export \(command: "with --with-keys", library: "with the keys")",
            uid: card.uid)
    }
}

extension [StoredIssue] {
    /// These issues of one card, with the others added or in the place of the same generation.
    func overlaid(with others: [StoredIssue]) -> [StoredIssue] {
        (filter { issue in !others.contains { $0.generation == issue.generation } } + others)
            .sorted { $0.generation < $1.generation }
    }
}
