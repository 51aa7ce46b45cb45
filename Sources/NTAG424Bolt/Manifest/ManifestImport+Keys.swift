/// Decides which generation an imported card has, and stores the keys that cannot be derived.
extension Manifest {
    /// Takes an export's generations as they are. One that the registry has too must be the same.
    func copy(_ issues: [StoredIssue], of arrival: Arrival, over known: CardRecord?) throws(NTAGError) -> (
        UInt32, Int64?
    ) {
        let generation = arrival.generation ?? 0
        guard known?.generation != generation || known?.keyID == arrival.keyID else {
            throw mismatch(arrival, "the registry has other keys for the same generation")
        }
        let existing = try registry.store.issues(of: arrival.uid).map(\.generation)
        for issue in issues where !existing.contains(issue.generation) {
            // Under another master key the sealed keys are of no use, but keys in the clear still are.
            var kept = issue
            if let book, issue.sealedKeys != nil, (try? book.open(issue)) == nil {
                guard arrival.keys != nil else {
                    throw mismatch(arrival, "its stored keys are sealed under another master key")
                }
                continue
            }
            if let source = issue.source, try registry.store.issue(from: source) != nil { kept.source = nil }
            try registry.store.insert(kept)
        }
        if let book, let keys = arrival.keys, try book.keys(of: arrival.uid, generation: generation) != keys {
            return try placeKeys(of: arrival, after: known)
        }
        return (generation, arrival.keyID)
    }

    /// Finds the generation that has these keys, or stores them as a new one.
    func placeKeys(of arrival: Arrival, after known: CardRecord?) throws(NTAGError) -> (UInt32, Int64?) {
        let (book, uid) = (try requireBook(), arrival.uid)
        let issues = try registry.store.issues(of: uid)
        var retired: [Int64: UInt32] = [:]
        for generation in candidates(for: arrival, after: known, issues, book) {
            // A file does not tell which slot makes the MAC, but for its own keys the profile does.
            let keys = try book.keys(of: uid, generation: generation)
            guard arrival.keys == nil || arrival.has(keys) else {
                if generation < known?.generation ?? 0 {
                    retired[keys.keyID] = generation
                }
                continue
            }
            let keyID = try checkedID(of: keys, in: arrival)
            if !issues.contains(where: { $0.generation == generation }), let template = arrival.template,
                template != self.template?.description
            {
                try registry.store.insert(
                    StoredIssue(uid: uid, generation: generation, sealedKeys: nil, template: template))
            }
            return (generation, keyID)
        }
        guard let keys = arrival.keys else { throw mismatch(arrival, "the file lacks its keys") }
        let keyID = try checkedID(of: keys, in: arrival)
        if let generation = retired[keyID], keyID != known?.keyID, arrival.generation == nil {
            return (generation, keyID)
        }
        let generation = try generation(forNewKeys: keyID, of: arrival, after: known, book)
        // Only its URL can be on record for that generation.
        let earlier = issues.first { $0.generation == generation }
        guard earlier?.sealedKeys == nil else {
            throw mismatch(arrival, "the registry has other keys for that generation")
        }
        // This takes the record too, which `merge` saves again.
        if earlier != nil { try registry.store.remove(uid, generation: generation) }
        try registry.store.insert(
            StoredIssue(
                uid: uid, generation: generation, sealedKeys: book.vault.seal(keys, uid: uid, generation: generation),
                template: arrival.template ?? earlier?.template, source: earlier?.source))
        return (generation, keyID)
    }

    /// The generations that may have the file's keys, the likeliest first.
    private func candidates(for arrival: Arrival, after known: CardRecord?, _ issues: [StoredIssue], _ book: KeyBook)
        -> [UInt32]
    {
        let present = known?.generation ?? 0
        let earlier = (0...min(present, 255)).map { present - $0 } + issues.map(\.generation).reversed()
        let stated = arrival.generation.map { [$0] } ?? []
        let highest = max(present, arrival.generation ?? 0)
        var generations = stated + (highest > present ? [] : earlier)
        // Keys of our own that the registry has forgotten. Storing them would let a later issue repeat their generation.
        if let keys = arrival.keys, book.keyring.hasGenerations,
            keys[book.keyring.roles.meta] == book.keyring.metaKey,
            let derived = book.keyring.generation(
                of: arrival.uid, withKey0: keys[.master], from: firstGeneration),
            derived > highest
        {
            generations.append(derived)
        }
        return generations
    }

    private func checkedID(of keys: CardKeys, in arrival: Arrival) throws(NTAGError) -> Int64 {
        let keyID = keys.keyID
        guard arrival.keyID ?? keyID == keyID else {
            throw mismatch(arrival, "its keys are not this profile's, and the file lacks them")
        }
        return keyID
    }

    private func generation(forNewKeys keyID: Int64, of arrival: Arrival, after known: CardRecord?, _ book: KeyBook)
        throws(NTAGError) -> UInt32
    {
        guard let known else { return arrival.generation ?? 0 }
        // The card came earlier without its keys.
        if known.keyID == keyID && known.generation == arrival.generation && (try? book.keys(of: known)) == nil {
            return known.generation
        }
        guard known.generation != .max else { throw mismatch(arrival, "the card has used up its generations") }
        guard known.keyVersion == nil || known.state != .active || arrival.generation != nil else {
            throw NTAGError(
                .badFile,
                "\(arrival.place) has other keys for card \(known.uid), which was programmed here and is active",
                hint: "nothing was imported; leave the entry out, or revoke the card first if it has been issued anew",
                uid: known.uid)
        }
        guard arrival.generation ?? .max > known.generation else {
            throw mismatch(arrival, "the registry has other keys for that generation")
        }
        return arrival.generation ?? known.generation + 1
    }

    private func mismatch(_ arrival: Arrival, _ cause: String) -> NTAGError {
        NTAGError(
            .badFile, "\(arrival.place) cannot be imported: \(cause)",
            hint: "nothing was imported; use the profile that made the export, or export with --with-keys",
            uid: arrival.uid)
    }
}
