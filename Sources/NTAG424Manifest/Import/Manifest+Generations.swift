/// Decides which generation an imported card has, and stores the keys that cannot be derived.
extension Manifest {
    /// Takes an export's generations as they are. One that the registry has too must be the same.
    func copy(_ issues: [StoredIssue], of imported: ImportedCard, over known: CardRecord?) throws(NTAGError) -> (
        UInt32, Int64?
    ) {
        let generation = imported.generation ?? 0
        guard known?.generation != generation || known?.keyID == imported.keyID else {
            throw mismatch(imported, "the registry has other keys for the same generation")
        }
        let existing = try registry.store.issues(of: imported.uid).map(\.generation)
        for issue in issues where !existing.contains(issue.generation) {
            // Under another master key the sealed keys are of no use, but keys in the clear still are.
            var kept = issue
            if let book, issue.sealedKeys != nil, (try? book.open(issue)) == nil {
                guard imported.keys != nil else {
                    throw mismatch(imported, "its stored keys are sealed under another master key")
                }
                continue
            }
            if let source = issue.source, try registry.store.issue(from: source) != nil { kept.source = nil }
            try registry.store.insert(kept)
        }
        if let book, let keys = imported.keys, try book.keys(of: imported.uid, generation: generation) != keys {
            return try placeKeys(of: imported, after: known)
        }
        return (generation, imported.keyID)
    }

    /// Finds the generation that has these keys, or stores them as a new one.
    func placeKeys(of imported: ImportedCard, after known: CardRecord?) throws(NTAGError) -> (UInt32, Int64?) {
        let (book, uid) = (try requireBook(), imported.uid)
        let issues = try registry.store.issues(of: uid)
        var retired: [Int64: UInt32] = [:]
        for generation in candidates(for: imported, after: known, issues, book) {
            // A file does not tell which slot makes the MAC, but for its own keys the profile does.
            let keys = try book.keys(of: uid, generation: generation)
            guard imported.keys == nil || imported.has(keys) else {
                if generation < known?.generation ?? 0 {
                    retired[keys.keyID] = generation
                }
                continue
            }
            let keyID = try checkedID(of: keys, in: imported)
            if !issues.contains(where: { $0.generation == generation }), let template = imported.template,
                template != self.template?.description
            {
                try registry.store.insert(
                    StoredIssue(uid: uid, generation: generation, sealedKeys: nil, template: template))
            }
            return (generation, keyID)
        }
        guard let keys = imported.keys else { throw mismatch(imported, "the file lacks its keys") }
        let keyID = try checkedID(of: keys, in: imported)
        if let generation = retired[keyID], keyID != known?.keyID, imported.generation == nil {
            return (generation, keyID)
        }
        let generation = try generation(forNewKeys: keyID, of: imported, after: known, book)
        // Only its URL can be on record for that generation.
        let earlier = issues.first { $0.generation == generation }
        guard earlier?.sealedKeys == nil else {
            throw mismatch(imported, "the registry has other keys for that generation")
        }
        // This takes the record too, which `merge` saves again.
        if earlier != nil { try registry.store.remove(uid, generation: generation) }
        try registry.store.insert(
            StoredIssue(
                uid: uid, generation: generation, sealedKeys: book.sealer.seal(keys, uid: uid, generation: generation),
                template: imported.template ?? earlier?.template, source: earlier?.source))
        return (generation, keyID)
    }

    /// The generations that may have the file's keys, the likeliest first.
    private func candidates(
        for imported: ImportedCard, after known: CardRecord?, _ issues: [StoredIssue], _ book: KeyBook
    )
        -> [UInt32]
    {
        let present = known?.generation ?? 0
        let earlier = (0...min(present, 255)).map { present - $0 } + issues.map(\.generation).reversed()
        let stated = imported.generation.map { [$0] } ?? []
        let highest = max(present, imported.generation ?? 0)
        var generations = stated + (highest > present ? [] : earlier)
        // Keys of our own that the registry has forgotten. Storing them would let a later issue repeat their generation.
        if let keys = imported.keys, book.keyring.hasGenerations,
            keys[book.keyring.roles.meta] == book.keyring.metaKey,
            let derived = book.keyring.generation(
                of: imported.uid, withKey0: keys[.master], from: firstGeneration),
            derived > highest
        {
            generations.append(derived)
        }
        return generations
    }

    private func checkedID(of keys: CardKeys, in imported: ImportedCard) throws(NTAGError) -> Int64 {
        let keyID = keys.keyID
        guard imported.keyID ?? keyID == keyID else {
            throw mismatch(imported, "its keys are not this profile's, and the file lacks them")
        }
        return keyID
    }

    private func generation(
        forNewKeys keyID: Int64, of imported: ImportedCard, after known: CardRecord?, _ book: KeyBook
    )
        throws(NTAGError) -> UInt32
    {
        guard let known else { return imported.generation ?? 0 }
        // The card came earlier without its keys.
        if known.keyID == keyID && known.generation == imported.generation && (try? book.keys(of: known)) == nil {
            return known.generation
        }
        guard known.generation != .max else { throw mismatch(imported, "the card has used up its generations") }
        guard known.keyVersion == nil || known.state != .active || imported.generation != nil else {
            throw NTAGError(
                .badFile,
                "\(imported.place) has other keys for card \(known.uid), which was programmed here and is active",
                hint: "nothing was imported; leave the entry out, or revoke the card first if it has been issued anew",
                uid: known.uid)
        }
        guard imported.generation ?? .max > known.generation else {
            throw mismatch(imported, "the registry has other keys for that generation")
        }
        return imported.generation ?? known.generation + 1
    }

    private func mismatch(_ imported: ImportedCard, _ cause: String) -> NTAGError {
        NTAGError(
            .badFile, "\(imported.place) cannot be imported: \(cause)",
            hint: "nothing was imported; use the profile that made the export, or export with --with-keys",
            uid: imported.uid)
    }
}
