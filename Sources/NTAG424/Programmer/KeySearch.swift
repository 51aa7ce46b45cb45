/// Lists the keys that a card may hold, most likely first.
struct KeySearch {
    let book: KeyBook?
    /// The keys that the operator gave for a card, or for any card while its UID is unknown.
    let given: (UID?) -> [CardKeys]
    /// The generation of a card that the registry has not met.
    let defaultGeneration: UInt32
    /// The card that the operator says it is.
    var expected: UID?

    /// The way into a card that has stored keys, hides its UID and gives no tap.
    func recordedKeysOfExpected() throws(NTAGError) -> CardKeys? {
        guard let book, let expected, let card = try book.registry.card(expected) else { return nil }
        return try book.keys(of: expected, generation: card.generation)
    }

    /// Nil unless the card is on record as active or revoked.
    func cardInUse(_ uid: UID) throws(NTAGError) -> CardInUse? {
        guard let book, let record = try book.registry.card(uid), record.isInUse else { return nil }
        // A card that another tool has programmed may hold nothing but the keys of its taps.
        let other = record.keyVersion == nil ? nil : try book.keyring.keys(for: UID(number: ~uid.number), generation: 0)
        return CardInUse(
            record: record, keys: try book.keys(of: uid, generation: record.generation), sharedMACKey: other?.fileKey)
    }

    private var generations: [UInt32] { Keyring.generations(from: defaultGeneration) }

    /// The few sets that are worth an attempt without proof.
    func likely(for uid: UID, versions: [UInt8]) throws(NTAGError) -> [KeyCandidate] {
        var candidates: [KeyCandidate] = []
        let record = try book?.registry.card(uid)
        if let book, let record, record.state != .wiped {
            let keys = try book.keys(of: uid, generation: record.generation)
            candidates.append(
                KeyCandidate(keys: keys, origin: .recorded(version: record.keyVersion), generation: record.generation))
        }
        candidates += given(uid).map { KeyCandidate(keys: $0, origin: .given, generation: nil) }
        guard let book else { return candidates }
        let version = book.keyring.hasGenerations ? versions.first { $0 != 0 } : nil
        let hinted = generations.first { KeyCandidate.version(for: $0) == version }
        return candidates + [try guess(uid, hinted ?? record?.generation ?? defaultGeneration, in: book)]
    }

    /// The first set that fits, among the likely ones, every stored one, and `generations`.
    func find(for uid: UID, versions: [UInt8], where fits: (CardKeys) -> Bool) throws(NTAGError) -> KeyCandidate? {
        let matches = try likely(for: uid, versions: versions).filter { fits($0.keys) }
        // With a fixed MAC key every generation fits, and only the version tells a stale record from the card's own.
        let contradicted: (KeyCandidate) -> Bool = {
            if case .recorded(let version?) = $0.origin { !versions.contains(version) } else { false }
        }
        if let match = matches.first(where: { !contradicted($0) }) ?? matches.first { return match }
        guard let book else { return nil }
        let stored = try book.registry.store.issues(of: uid).map(\.generation)
        for generation in stored {
            let candidate = try guess(uid, generation, in: book)
            if fits(candidate.keys) { return candidate }
        }
        for generation in generations where book.keyring.hasGenerations {
            let keys = try book.keyring.keys(for: uid, generation: generation)
            if fits(keys) { return KeyCandidate(keys: keys, origin: .guessed, generation: generation) }
        }
        return nil
    }

    /// Other generations with the signer's MAC key. A tap fits them all, and an imported record may name the wrong one.
    func rivals(of signer: KeyCandidate, for uid: UID, among likely: [KeyCandidate]) throws(NTAGError) -> [KeyCandidate]
    {
        guard let book, case .recorded(nil) = signer.origin else { return [] }
        let stored = try book.registry.store.issues(of: uid).reversed().compactMap {
            try? guess(uid, $0.generation, in: book)
        }
        return (stored + likely).filter {
            $0.generation != nil && $0.generation != signer.generation && $0.keys.fileKey == signer.keys.fileKey
        }
    }

    /// What a card with these keys 0 to 2 may hold in slot 3 or 4 instead: LNbits repeats keys 1 and 2 there, and an
    /// import from it cannot tell whether it did.
    func spares(in slot: KeySlot, beside proved: CardKeys, of uid: UID) throws(NTAGError) -> [AESKey] {
        guard let book, slot == .key3 || slot == .key4, proved[.master] != .factory else { return [] }
        var sets = try book.storedKeys(of: uid).filter { $0[.master] == proved[.master] }
        if let generation = book.keyring.generation(of: uid, withKey0: proved[.master], from: defaultGeneration) {
            sets.append(try book.keyring.keys(for: uid, generation: generation))
        }
        return sets.map { $0[slot] } + [proved[slot == .key3 ? .key1 : .key2]]
    }

    /// The keys that may encrypt PICC data from `slot`. Without a UID, that is every stored card's.
    func metaKeys(in slot: KeySlot, for uid: UID?) throws(NTAGError) -> [AESKey] {
        let stored = try book?.storedKeys(of: uid) ?? []
        return [book?.keyring.metaKey, .factory].compactMap { $0 } + (given(uid) + stored).map { $0[slot] }
    }

    private func guess(_ uid: UID, _ generation: UInt32, in book: KeyBook) throws(NTAGError) -> KeyCandidate {
        KeyCandidate(keys: try book.keys(of: uid, generation: generation), origin: .guessed, generation: generation)
    }
}
