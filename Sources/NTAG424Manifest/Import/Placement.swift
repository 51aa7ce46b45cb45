/// Decides which key set and generation an imported card has, and which of its keys have to be stored. It merges nothing.
struct Placement {
    let card: ImportedCard
    /// Nil without a master key.
    let profile: Profile?
    /// The key set that the operator has named.
    let requestedKeyset: String?
    /// What is on record of the card, or for a new card nothing but its UID. It gains the issues that the file adds.
    private var known: Card
    /// Nil if the card is not on record.
    private let record: CardRecord?
    /// The card as the file has it, with only the issues that the registry lacks, or has without some or all of their keys.
    private(set) var placed: Card
    /// Whether the profile has been found to give the keys of `placed`.
    private(set) var hasKeys: Bool = false

    init(_ card: ImportedCard, beside own: Card?, profile: Profile?, requestedKeyset: String?) throws(NTAGError) {
        self.card = card
        self.profile = profile
        self.requestedKeyset = requestedKeyset
        known = own ?? profile?.unrecordedCard(card.uid) ?? Card(card.record)
        record = own?.record
        placed = Card(card.record)
        if let exported = card.history?.issues {
            try copy(exported)
            guard let profile, card.keys != nil else { return }
            let set = profile.setOrCurrent(named: placed.record.keyset)
            let keys = try profile.knownKeys(of: known, generation: placed.record.generation, in: set)
            guard card.completing(keys) != keys else { return }
        }
        guard let profile else { throw .needsMasterKey }
        try placeKeys(under: profile)
        hasKeys = true
    }

    private mutating func place(generation: UInt32, keyID: Int64?, keyset: String) {
        placed.record.generation = generation
        placed.record.keyID = keyID
        placed.record.keyset = keyset
    }

    private mutating func add(_ issue: CardIssue) {
        placed.set(issue)
        known.set(issue)
    }

    /// Takes an export's generations as they are. One that the registry has too must be the same.
    private mutating func copy(_ exported: [CardIssue]) throws(NTAGError) {
        let generation = card.generation ?? 0
        let recorded = record.flatMap { $0.generation == generation ? $0 : nil }
        guard recorded == nil || recorded?.keyID == card.keyID else {
            throw mismatch("the registry has other keys for the same generation")
        }
        place(
            generation: generation, keyID: card.keyID, keyset: recorded?.keyset ?? card.keyset ?? Keyring.defaultKeyset)
        // Keys in the clear are compared with those on record, and complete them later.
        let shared = card.keys == nil ? recorded?.generation : nil
        for issue in exported where known.gains(from: issue, sharing: shared) {
            // Under another master key the sealed keys are of no use, but keys in the clear still are.
            if let profile, issue.keys != .derived, issue.storedKeys(under: profile.sealer) == nil {
                guard card.keys != nil else { throw mismatch("its stored keys are sealed under another master key") }
                continue
            }
            add(profile.map { issue.resealed(by: $0.sealer) } ?? issue)
        }
        guard let profile else { return }
        if placed.issue.keys != .derived { placed.record.keyset = profile.keyset }
        guard known.issue(generation).keys == .derived else { return }
        // The file's name for the set may not be this profile's, but the MAC key tells.
        for set in likelySets(of: profile, generation: generation) {
            if let keyID = card.keyID, try set.keys.keyID(of: card.uid, generation: generation) != keyID {
                continue
            }
            if card.keyID != nil || recorded == nil && requestedKeyset != nil { placed.record.keyset = set.name }
            hasKeys = card.keyID != nil
            break
        }
    }

    /// The profile's key sets, the likeliest for this generation of the card first.
    private func likelySets(of profile: Profile, generation: UInt32) -> [KeySet] {
        let recorded = record.flatMap { $0.generation >= generation ? $0.keyset : nil }
        let names = [recorded, requestedKeyset, card.keyset, record?.keyset].compactMap { $0 }
        guard profile.sets.count > 1 else { return profile.sets }
        return names.compactMap(profile.set(named:)) + profile.sets.filter { !names.contains($0.name) }
    }

    /// Finds the generation that has the card's keys, or stores them as a new one.
    private mutating func placeKeys(under profile: Profile) throws(NTAGError) {
        if card.keys == nil, card.keyID == nil, requestedKeyset == nil, let name = card.keyset,
            profile.set(named: name) == nil
        {
            throw mismatch("it is in the key set \(name), which this profile lacks")
        }
        var earlierGenerations: [Int64: UInt32] = [:]
        for generation in try likelyGenerations(under: profile) {
            for set in likelySets(of: profile, generation: generation) {
                // For a row that says nothing of a derived card's keys, the name of its MAC key is enough.
                let needsKeys = card.keys != nil || card.roles != nil || known.issue(generation).keys != .derived
                let keys = needsKeys ? try profile.knownKeys(of: known, generation: generation, in: set) : nil
                let keyID = if let keys { keys.keyID } else { try set.keys.keyID(of: card.uid, generation: generation) }
                // Under a scheme without generations, the set that a card has left gives its old keys for this one too.
                if let record, generation == record.generation, set.name != record.keyset, keyID != record.keyID {
                    continue
                }
                // A file need not tell which slot makes the MAC, since for these keys the record or the profile does.
                let completed = keys.flatMap(card.completing)
                if completed != nil || (keys == nil && card.record.isBound(to: keyID)) {
                    return try place(
                        in: generation, of: set, keyID: keyID, storing: completed == keys ? nil : completed,
                        under: profile)
                }
                if let record, generation < record.generation { earlierGenerations[keyID] = generation }
            }
        }
        guard let keys = card.keys else {
            throw mismatch(
                card.keyID == nil
                    ? "the file lacks its keys" : "its keys are not this profile's, and the file lacks them")
        }
        let keyID = try checked(keys.keyID)
        if let generation = earlierGenerations[keyID], keyID != record?.keyID, card.generation == nil {
            return place(generation: generation, keyID: keyID, keyset: profile.keyset)
        }
        try store(keys, under: profile)
    }

    /// For a generation that has the file's keys, or some of them.
    ///
    /// - Parameter completed: Its keys with those that the file adds; nil if it adds none.
    private mutating func place(
        in generation: UInt32, of set: KeySet, keyID: Int64, storing completed: KnownKeys?,
        under profile: Profile
    ) throws(NTAGError) {
        var issue = known.issue(generation)
        let keyset = issue.keys == .derived ? set.name : record?.keyset ?? set.name
        place(
            generation: generation, keyID: try checked(keyID), keyset: completed == nil ? keyset : profile.keyset)
        let hasNewURL = !known.hasOwnIssue(generation) && card.template.map { $0 != set.template?.description } == true
        guard completed != nil || hasNewURL else { return }
        if let completed { issue.store(completed, under: profile.sealer) }
        issue.template = issue.template ?? card.template
        add(issue)
    }

    /// For keys that no generation on record has.
    private mutating func store(_ keys: KnownKeys, under profile: Profile) throws(NTAGError) {
        let sharesMACKey = keys.keyID == record?.keyID
        let own = sharesMACKey ? try unlessForeign { () throws(NTAGError) in try profile.presentKeys(of: known) } : nil
        guard !keys.missing.contains(where: { own?[$0] != nil }) else {
            throw NTAGError(
                .badFile,
                "\(card.place) has the MAC key that is on record for card \(card.uid), but other keys or slots, and lacks "
                    + "some of those on record",
                hint: "nothing was imported; correct its keys or name its slots, or give all five keys", uid: card.uid)
        }
        let cameWithoutKeys = sharesMACKey && own == nil && record?.generation == card.generation
        let generation = cameWithoutKeys ? known.record.generation : try nextGeneration()
        // Only its URL can be on record for that generation.
        var issue = known.issue(generation)
        guard issue.keys == .derived else { throw mismatch("the registry has other keys for that generation") }
        issue.store(keys, under: profile.sealer)
        issue.template = card.template ?? issue.template
        place(generation: generation, keyID: keys.keyID, keyset: profile.keyset)
        add(issue)
    }

    private func nextGeneration() throws(NTAGError) -> UInt32 {
        guard let record else { return card.generation ?? 0 }
        guard record.generation != .max else { throw mismatch("the card has used up its generations") }
        guard !record.origin.isWorkbench || record.state != .active || card.generation != nil else {
            throw NTAGError(
                .badFile,
                "\(card.place) has other keys for card \(record.uid), which was programmed here and is active",
                hint: "nothing was imported; leave the entry out, or revoke the card first if it has been issued anew",
                uid: record.uid)
        }
        let generation = card.generation ?? record.generation + 1
        guard generation > record.generation else { throw mismatch("the registry has other keys for that generation") }
        return generation
    }

    /// The generations that may have the file's keys, the likeliest first.
    private func likelyGenerations(under profile: Profile) throws(NTAGError) -> [UInt32] {
        if record == nil && card.isOnlyUID { return [profile.generation] }
        let present = record?.generation ?? 0
        let earlier = (0...min(present, 255)).map { present - $0 } + known.issues.map(\.generation).reversed()
        let highest = max(present, card.generation ?? 0)
        var generations = (card.generation.map { [$0] } ?? []) + (highest > present ? [] : earlier)
        // Keys of our own that the registry has forgotten. Storing them would let a later issue repeat their generation.
        for set in profile.sets where set.keys.hasGenerations {
            guard let keys = card.keys, keys[set.keys.roles.meta] == set.keys.metaKey,
                let derived = try generation(with: keys, in: set), derived > highest
            else { continue }
            generations.append(derived)
        }
        return generations
    }

    /// The generation in which the set gives the card this key 0, or without one this MAC key.
    private func generation(with keys: KnownKeys, in set: KeySet) throws(NTAGError) -> UInt32? {
        if let key = keys[.master] { return try set.keys.generation(of: card.uid, withKey0: key, from: set.generation) }
        for generation in Keyring.generations(from: set.generation)
        where try set.keys.fileKey(of: card.uid, generation: generation).map(AESKey.init) == keys[set.keys.roles.file] {
            return generation
        }
        return nil
    }

    private func checked(_ keyID: Int64) throws(NTAGError) -> Int64 {
        guard card.record.isBound(to: keyID) else {
            throw mismatch("its keys are not this profile's, and the file lacks them")
        }
        return keyID
    }

    private func mismatch(_ cause: String) -> NTAGError {
        NTAGError(
            .badFile, "\(card.place) cannot be imported: \(cause)",
            hint: "nothing was imported; use the profile that made the export, or export with the keys", uid: card.uid)
    }
}

extension KnownKeys {
    /// These keys, with the others' in the slots that they lack.
    func completed(by others: KnownKeys) -> KnownKeys {
        KnownKeys(roles: roles) { self[$0] ?? others[$0] } ?? self
    }
}
