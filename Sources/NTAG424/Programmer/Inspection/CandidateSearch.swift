/// Lists the keys that a card may hold, most likely first.
struct CandidateSearch {
    /// Nil without a registry.
    let issuedKeys: IssuedKeys?
    /// The keys that the operator gave for a card, or for any card while its UID is unknown.
    let given: (UID?) -> [CardKeys]
    /// The generation of a card that the registry has not met.
    var defaultGeneration: UInt32 = 0
    /// The card that the operator says it is.
    var expected: UID?

    /// The way into a card that has stored keys, hides its UID and gives no tap.
    func recordedKeysOfExpected() throws(NTAGError) -> CardKeys? {
        guard let issuedKeys, let expected, let card = try issuedKeys.registry.card(expected) else { return nil }
        return try issuedKeys.keys(of: expected, generation: card.generation)
    }

    /// Whether the registry has no keys that the card could still hold.
    func mayBeNew(_ uid: UID) throws(NTAGError) -> Bool {
        try issuedKeys?.registry.card(uid).map { $0.state == .wiped } ?? true
    }

    /// Nil unless the card is on record as active or revoked.
    func cardInUse(_ uid: UID) throws(NTAGError) -> CardInUse? {
        guard let issuedKeys, let record = try issuedKeys.registry.card(uid), record.isInUse else { return nil }
        // A card that another tool has programmed may hold nothing but the keys of its taps.
        let other =
            record.keyVersion == nil ? nil : try issuedKeys.derived(for: UID(number: ~uid.number), generation: 0)
        return CardInUse(
            record: record, keys: try issuedKeys.keys(of: uid, generation: record.generation),
            sharedMACKey: other?.fileKey)
    }

    private var searchedGenerations: [UInt32] { Keyring.generations(from: defaultGeneration) }

    /// The few sets that are worth an attempt without proof.
    func likely(for uid: UID, versions: [UInt8]) throws(NTAGError) -> [Candidate] {
        var candidates: [Candidate] = []
        let record = try issuedKeys?.registry.card(uid)
        if let issuedKeys, let record, record.state != .wiped {
            let keys = try issuedKeys.keys(of: uid, generation: record.generation)
            candidates.append(
                Candidate(keys: keys, origin: .recorded(version: record.keyVersion), generation: record.generation))
        }
        candidates += given(uid).map { Candidate(keys: $0, origin: .given, generation: nil) }
        guard let issuedKeys else { return candidates }
        let version = issuedKeys.source.hasGenerations ? versions.first { $0 != 0 } : nil
        let hinted = searchedGenerations.first { Candidate.version(for: $0) == version }
        return candidates + [try guess(uid, hinted ?? record?.generation ?? defaultGeneration, in: issuedKeys)]
    }

    /// The first set that fits, among the likely ones, every stored one, and `searchedGenerations`.
    /// Without a UID, only given keys can be tried.
    func find(for uid: UID?, versions: [UInt8], where fits: (CardKeys) -> Bool) throws(NTAGError) -> Candidate? {
        guard let uid else {
            return given(nil).first(where: fits).map { Candidate(keys: $0, origin: .given, generation: nil) }
        }
        let matches = try likely(for: uid, versions: versions).filter { fits($0.keys) }
        // With a fixed MAC key every generation fits, and only the version tells a stale record from the card's own.
        let contradicted: (Candidate) -> Bool = {
            if case .recorded(let version?) = $0.origin { !versions.contains(version) } else { false }
        }
        if let match = matches.first(where: { !contradicted($0) }) ?? matches.first { return match }
        guard let issuedKeys else { return nil }
        let stored = try issuedKeys.registry.issues(of: uid).map(\.generation)
        for generation in stored {
            let candidate = try guess(uid, generation, in: issuedKeys)
            if fits(candidate.keys) { return candidate }
        }
        for generation in searchedGenerations where issuedKeys.source.hasGenerations {
            let keys = try issuedKeys.derived(for: uid, generation: generation)
            if fits(keys) { return Candidate(keys: keys, origin: .guessed, generation: generation) }
        }
        return nil
    }

    /// Other generations with the signer's MAC key. A tap fits them all, and an imported record may name the wrong one.
    func generations(sharingMACKeyWith signer: Candidate, of uid: UID, among likely: [Candidate]) throws(NTAGError)
        -> [Candidate]
    {
        guard let issuedKeys, case .recorded(nil) = signer.origin else { return [] }
        let stored = try issuedKeys.registry.issues(of: uid).reversed().compactMap {
            try? guess(uid, $0.generation, in: issuedKeys)
        }
        return (stored + likely).filter {
            $0.generation != nil && $0.generation != signer.generation && $0.keys.fileKey == signer.keys.fileKey
        }
    }

    /// What a card with these keys 0 to 2 may hold in slot 3 or 4 instead: LNbits repeats keys 1 and 2 there, and an
    /// import from it cannot tell whether it did.
    func spares(in slot: KeySlot, beside proved: CardKeys, of uid: UID) throws(NTAGError) -> [AESKey] {
        guard let issuedKeys, slot == .key3 || slot == .key4, proved[.master] != .factory else { return [] }
        var sets = try issuedKeys.storedKeys(of: uid).filter { $0[.master] == proved[.master] }
        if let generation = try issuedKeys.source.generation(
            of: uid, withKey0: proved[.master], from: defaultGeneration)
        {
            sets.append(try issuedKeys.derived(for: uid, generation: generation))
        }
        return sets.map { $0[slot] } + [proved[slot == .key3 ? .key1 : .key2]]
    }

    /// The keys that may encrypt PICC data from `slot`. Without a UID, that is every stored card's.
    func metaKeys(in slot: KeySlot, for uid: UID?) throws(NTAGError) -> [AESKey] {
        let stored = try issuedKeys?.storedKeys(of: uid) ?? []
        return [try issuedKeys?.metaKey, .factory].compactMap { $0 } + (given(uid) + stored).map { $0[slot] }
    }

    private func guess(_ uid: UID, _ generation: UInt32, in issuedKeys: IssuedKeys) throws(NTAGError) -> Candidate {
        Candidate(keys: try issuedKeys.keys(of: uid, generation: generation), origin: .guessed, generation: generation)
    }
}
