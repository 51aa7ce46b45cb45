/// A set of keys that a card may hold.
struct KeyCandidate {
    /// Why the set is a candidate, which decides how far the card's key versions can be trusted.
    enum Origin {
        /// The registry's present generation, with the version byte that we wrote, if we did.
        case recorded(version: UInt8?)
        /// Handed in by the operator.
        case given
        /// Some other generation of ours, for a registry that was lost or restored.
        case guessed
    }

    let keys: CardKeys
    let origin: Origin
    /// Nil for given keys.
    let generation: UInt32?

    var isRecorded: Bool {
        if case .recorded = origin { true } else { false }
    }

    /// The version that a generation's keys get unless the card already shows it. It lets a torn card tell its
    /// generation when the registry cannot.
    static func version(for generation: UInt32) -> UInt8 { UInt8(generation % 255) + 1 }
}

/// Lists the keys that a card may hold, most likely first.
struct KeySearch {
    let book: KeyBook?
    /// The keys that the operator gave for a card, or for any card while its UID is unknown.
    let given: (UID?) -> [CardKeys]
    /// The generation of a card that the registry has not met.
    let defaultGeneration: UInt32

    /// Where to look when the registry is no help: the 256 from the default on, and the first 256.
    private var generations: [UInt32] {
        (0...255).map { defaultGeneration &+ $0 } + (0..<min(defaultGeneration, 256))
    }

    /// The few sets that are worth an attempt without proof.
    func likely(for uid: UID, versions: [UInt8]) throws(NTAGError) -> [KeyCandidate] {
        var candidates: [KeyCandidate] = []
        let record: CardRecord? = try book?.registry.card(uid)
        if let book, let record, record.state != .wiped {
            let keys: CardKeys = try book.keys(of: uid, generation: record.generation)
            candidates.append(
                KeyCandidate(keys: keys, origin: .recorded(version: record.keyVersion), generation: record.generation))
        }
        candidates += given(uid).map { KeyCandidate(keys: $0, origin: .given, generation: nil) }
        guard let book else { return candidates }
        let version: UInt8? = book.keyring.hasGenerations ? versions.first { $0 != 0 } : nil
        let hinted: UInt32? = generations.first { KeyCandidate.version(for: $0) == version }
        return candidates + [try guess(uid, hinted ?? record?.generation ?? defaultGeneration, in: book)]
    }

    /// The first set that fits, among the likely ones, every stored one, and `generations`.
    func find(for uid: UID, versions: [UInt8], where fits: (CardKeys) -> Bool) throws(NTAGError) -> KeyCandidate? {
        let matches: [KeyCandidate] = try likely(for: uid, versions: versions).filter { fits($0.keys) }
        // With a fixed MAC key every generation fits, and only the version tells a stale record from the card's own.
        let contradicted: (KeyCandidate) -> Bool = {
            if case .recorded(let version?) = $0.origin { !versions.contains(version) } else { false }
        }
        if let match: KeyCandidate = matches.first(where: { !contradicted($0) }) ?? matches.first { return match }
        guard let book else { return nil }
        let stored: [UInt32] = try book.registry.store.issues(of: uid).map(\.generation)
        for generation: UInt32 in stored {
            let candidate: KeyCandidate = try guess(uid, generation, in: book)
            if fits(candidate.keys) { return candidate }
        }
        for generation: UInt32 in generations where book.keyring.hasGenerations {
            let keys: CardKeys = try book.keyring.keys(for: uid, generation: generation)
            if fits(keys) { return KeyCandidate(keys: keys, origin: .guessed, generation: generation) }
        }
        return nil
    }

    /// The keys that may encrypt PICC data from `slot`. Without a UID, that is every stored card's.
    func metaKeys(in slot: KeySlot, for uid: UID?) throws(NTAGError) -> [AESKey] {
        let stored: [CardKeys] = try book?.storedKeys(of: uid) ?? []
        return [book?.keyring.metaKey, .factory].compactMap { $0 } + (given(uid) + stored).map { $0[slot] }
    }

    private func guess(_ uid: UID, _ generation: UInt32, in book: KeyBook) throws(NTAGError) -> KeyCandidate {
        KeyCandidate(keys: try book.keys(of: uid, generation: generation), origin: .guessed, generation: generation)
    }
}
