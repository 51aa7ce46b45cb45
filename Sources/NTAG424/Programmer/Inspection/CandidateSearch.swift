/// Lists the keys that a card may hold, most likely first.
struct CandidateSearch {
    /// Nil without a registry.
    let issuedKeys: IssuedKeys?
    /// The keys that the operator gave for a card, or for any card while its UID is unknown.
    let given: (UID?) -> [CardKeys]
    /// The generation of a card that the registry has not met, in the current key set.
    var defaultGeneration: UInt32 = 0
    /// The card that the operator says it is.
    var expected: UID?

    /// The way into a card that has stored keys, hides its UID and gives no tap.
    func recordedKeysOfExpected() throws(NTAGError) -> CardKeys? {
        guard let issuedKeys, let expected, let card = try issuedKeys.registry.card(expected) else { return nil }
        return try keys(of: expected, generation: card.generation, issuedKeys)
    }

    /// Whether the registry has no keys that the card could still hold.
    func mayBeNew(_ uid: UID) throws(NTAGError) -> Bool {
        try issuedKeys?.registry.card(uid).map { $0.state == .wiped } ?? true
    }

    /// Nil unless the card is on record as active or revoked.
    func cardInUse(_ uid: UID) throws(NTAGError) -> CardInUse? {
        guard let issuedKeys, let record = try issuedKeys.registry.card(uid), record.isInUse else { return nil }
        // A card that another tool has programmed may hold nothing but the keys of its taps.
        let set = issuedKeys.setOrCurrent(named: record.keyset)
        let other = record.keyVersion == nil ? nil : try set.keys.keys(for: UID(number: ~uid.number), generation: 0)
        return CardInUse(
            record: record, keys: try keys(of: uid, generation: record.generation, issuedKeys),
            sharedMACKey: other?.fileKey, trustedKeysets: [set.name, issuedKeys.current.name])
    }

    /// The few sets that are worth an attempt without proof.
    func likely(for uid: UID, versions: [UInt8]) throws(NTAGError) -> [Candidate] {
        let givenKeys = given(uid).map { Candidate(keys: $0, origin: .given, generation: nil) }
        guard let issuedKeys else { return givenKeys }
        let record = try issuedKeys.registry.card(uid)
        let sets = record.map { [issuedKeys.setOrCurrent(named: $0.keyset)] } ?? issuedKeys.sets
        let guesses = try sets.map { (set) throws(NTAGError) in
            let version = set.keys.hasGenerations ? versions.first { $0 != 0 } : nil
            let hinted = searchedGenerations(in: set).first { Candidate.version(for: $0) == version }
            return try guess(uid, hinted ?? record?.generation ?? firstGeneration(in: set), in: set, issuedKeys)
        }
        guard let record, record.state != .wiped else { return givenKeys + guesses }
        // The issuer keeps the keys before the present ones, since a phone never tells that its reset was torn.
        let former = record.keyVersion == nil && record.generation > 0 ? try issuedKeys.formerKeys(of: record) : nil
        let earlier = former.map { [Candidate(keys: $0.keys, origin: .guessed, generation: record.generation - 1)] }
        return try (earlier ?? []) + [recorded(record, versions: versions, issuedKeys)] + givenKeys + guesses
    }

    /// The first set that fits, among the likely ones, every stored one, and each key set's `searchedGenerations`.
    /// Without a UID, only given keys can be tried.
    ///
    /// - Parameter metaKey: The key that has decrypted the card's UID, if one has.
    func find(for uid: UID?, versions: [UInt8], metaKey: AESKey?, where fits: (CardKeys) -> Bool) throws(NTAGError)
        -> Candidate?
    {
        guard let uid else {
            return given(nil).first(where: fits).map { Candidate(keys: $0, origin: .given, generation: nil) }
        }
        let matches = try likely(for: uid, versions: versions).filter { fits($0.keys) }
        // With a fixed MAC key every generation fits, and only the version tells a stale record from the card's own.
        let contradicted: (Candidate) -> Bool = {
            guard case .recorded(let version?) = $0.origin else { return false }
            return !versions.contains(version) && $0.slotVersions == nil
        }
        if let match = matches.first(where: { !contradicted($0) }) ?? matches.first { return match }
        guard let issuedKeys else { return nil }
        if let stored = try stored(of: uid, issuedKeys).first(where: { fits($0.keys) }) { return stored }
        for set in issuedKeys.sets {
            for generation in set.keys.hasGenerations ? searchedGenerations(in: set) : [firstGeneration(in: set)] {
                let keys = try set.keys.keys(for: uid, generation: generation)
                guard fits(keys) else { continue }
                // Without generations, only the version tells which issue the card is.
                let hinted = searchedGenerations(in: set).first { Candidate.version(for: $0) == versions.max() }
                return Candidate(
                    keys: keys, origin: .guessed,
                    generation: set.keys.hasGenerations ? generation : hinted ?? generation,
                    keyset: set.name)
            }
        }
        return try findInLanes(uid, versions: versions, metaKey: metaKey, issuedKeys, where: fits)
    }

    /// Looks for a generation that was issued after one loss of the registry, and forgotten in another.
    ///
    /// Those are many. A workbench's key versions narrow them down. A phone writes the version 1 whatever the generation,
    /// so all are tried for a card that shows it and has the set's meta key.
    private func findInLanes(
        _ uid: UID, versions: [UInt8], metaKey: AESKey?, _ issuedKeys: IssuedKeys, where fits: (CardKeys) -> Bool
    ) throws(NTAGError) -> Candidate? {
        let recorded = try issuedKeys.registry.card(uid)?.generation ?? 0
        for set in issuedKeys.sets where set.keys.hasGenerations {
            let mayBeFromPhone = try set.metaKey == metaKey && versions.contains(1)
            for generation in Registry.generationsInLanes(after: max(recorded, firstGeneration(in: set)))
            where mayBeFromPhone || versions.contains(Candidate.version(for: generation)) {
                let keys = try set.keys.keys(for: uid, generation: generation)
                if fits(keys) {
                    return Candidate(keys: keys, origin: .guessed, generation: generation, keyset: set.name)
                }
            }
        }
        return nil
    }

    /// What a card may hold whose move to the signer's keys the registry has lost. Key 0 changes last, so the slots that
    /// show its version still hold the keys of the issue before.
    func halfMoved(to signer: Candidate, of uid: UID, versions: [UInt8]) throws(NTAGError) -> [Candidate] {
        let version = versions[KeySlot.master.index]
        guard let issuedKeys, case .guessed = signer.origin, let generation = signer.generation, version != 0,
            versions[signer.keys.roles.file.index] != version
        else { return [] }
        var earlier: [Candidate] = []
        if let record = try issuedKeys.registry.card(uid), record.state != .wiped {
            if record.generation < generation { earlier = [try recorded(record, versions: versions, issuedKeys)] }
        } else if generation > 0 {
            earlier = try issuedKeys.sets.filter { $0.name != signer.keyset }.map { (set) throws(NTAGError) in
                try guess(uid, generation - 1, in: set, issuedKeys)
            }
        }
        return earlier.map {
            $0.mixed(with: FormerKeys(keys: signer.keys, versions: versions), exceptAt: version, of: versions)
        }
    }

    /// Other generations with the signer's MAC key. A tap fits them all, and an imported record may name the wrong one.
    func generations(sharingMACKeyWith signer: Candidate, of uid: UID, among likely: [Candidate]) throws(NTAGError)
        -> [Candidate]
    {
        guard let issuedKeys, case .recorded(nil) = signer.origin else { return [] }
        return try (stored(of: uid, issuedKeys).reversed() + likely).filter {
            $0.generation != nil && $0.generation != signer.generation && $0.keys.fileKey == signer.keys.fileKey
        }
    }

    /// What a card with these keys 0 to 2 may hold in slot 3 or 4 instead: LNbits repeats keys 1 and 2 there, and an
    /// import from it cannot tell whether it did.
    func spares(in slot: KeySlot, beside proved: CardKeys, of uid: UID) throws(NTAGError) -> [AESKey] {
        guard let issuedKeys, slot == .key3 || slot == .key4, proved[.master] != .factory else { return [] }
        var sets = try issuedKeys.storedKeys(of: uid).filter { $0[.master] == proved[.master] }
        for set in issuedKeys.sets {
            let generation = try set.keys.generation(of: uid, withKey0: proved[.master], from: firstGeneration(in: set))
            if let generation { sets.append(KnownKeys(try set.keys.keys(for: uid, generation: generation))) }
        }
        return sets.compactMap { $0[slot] } + [proved[slot == .key3 ? .key1 : .key2]]
    }

    /// The keys that may encrypt PICC data from `slot`. Without a UID, that is every stored or half-moved card's.
    func metaKeys(in slot: KeySlot, for uid: UID?) throws(NTAGError) -> [AESKey] {
        guard let issuedKeys else { return [.factory] + given(uid).map { $0[slot] } }
        let shared = try issuedKeys.sets.map { (set) throws(NTAGError) in try set.metaKey }.compactMap { $0 }
        let own = try given(uid).map { $0[slot] } + issuedKeys.storedKeys(of: uid).compactMap { $0[slot] }
        return try shared + [.factory] + own + issuedKeys.heldByHalfMovedCards(uid).map { $0[slot] }
    }

    /// What to say if no key fits this slot because the card was imported without it.
    func lack(of slot: KeySlot, on uid: UID) throws(NTAGError) -> NTAGError? {
        guard let issuedKeys, given(uid).isEmpty, let record = try issuedKeys.registry.card(uid), record.state != .wiped
        else { return nil }
        let known = try issuedKeys.knownKeys(of: uid, generation: record.generation)
        return known[slot] == nil ? known.lack(of: uid) : nil
    }

    /// For a key that the registry lacks, the operator's is tried, or else the factory's. Like any other, it counts only
    /// once the card has proved it.
    private func keys(of uid: UID, generation: UInt32, in set: KeySet? = nil, _ issuedKeys: IssuedKeys)
        throws(NTAGError) -> CardKeys
    {
        let known = try issuedKeys.knownKeys(of: uid, generation: generation, in: set)
        return known.whole ?? known.guessing(given(uid).first { known.agree(with: KnownKeys($0)) } ?? .factory)
    }

    private func firstGeneration(in set: KeySet) -> UInt32 {
        set.name == issuedKeys?.current.name ? defaultGeneration : set.firstGeneration
    }

    private func searchedGenerations(in set: KeySet) -> [UInt32] { Keyring.generations(from: firstGeneration(in: set)) }

    private func recorded(_ record: CardRecord, versions: [UInt8], _ issuedKeys: IssuedKeys) throws(NTAGError)
        -> Candidate
    {
        let candidate = Candidate(
            keys: try keys(of: record.uid, generation: record.generation, issuedKeys),
            origin: .recorded(version: record.keyVersion), generation: record.generation, keyset: record.keyset)
        guard let version = record.keyVersion, let former = try issuedKeys.formerKeys(of: record) else {
            return candidate
        }
        return candidate.mixed(with: former, exceptAt: version, of: versions)
    }

    /// The card's issues, oldest first, as far as their keys are known here.
    private func stored(of uid: UID, _ issuedKeys: IssuedKeys) throws(NTAGError) -> [Candidate] {
        let set = issuedKeys.setOrCurrent(named: try issuedKeys.registry.card(uid)?.keyset)
        return try issuedKeys.registry.issues(of: uid).compactMap {
            try? guess(uid, $0.generation, in: set, issuedKeys)
        }
    }

    private func guess(_ uid: UID, _ generation: UInt32, in set: KeySet, _ issuedKeys: IssuedKeys) throws(NTAGError)
        -> Candidate
    {
        Candidate(
            keys: try keys(of: uid, generation: generation, in: set, issuedKeys), origin: .guessed,
            generation: generation,
            keyset: set.name)
    }
}
