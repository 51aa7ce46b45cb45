/// Lists the keys that a card may hold, most likely first.
final class CandidateSearch {
    /// The keys that the operator gave for a card, or for any card while its UID is unknown.
    let given: (UID?) -> [CardKeys]
    /// The card that the operator says it is.
    let expected: UID?
    /// Nil where only given keys can be tried.
    let bench: Workbench?
    /// Whether the two keys of a tap may be in any slots. DnaCommunicator passes over a slot that it cannot change.
    var triesOtherSlots: Bool = false
    /// The cards that have been looked up, with nil for one that is not on record.
    private var cards: [UID: Card?] = [:]

    init(at bench: Workbench?, expecting expected: UID? = nil, given: @escaping (UID?) -> [CardKeys] = { _ in [] }) {
        self.bench = bench
        self.expected = expected
        self.given = given
    }

    var sets: [KeySet] { bench?.derivingSets ?? [] }

    /// Nil if the card is not on record.
    func card(_ uid: UID) throws(NTAGError) -> Card? {
        if let known = cards[uid] { return known }
        let card = try bench?.archive.wholeCard(uid)
        cards[uid] = .some(card)
        return card
    }

    /// The card on record, unless that is wiped and so holds none of its recorded keys.
    func unwipedCard(_ uid: UID) throws(NTAGError) -> Card? {
        try card(uid).flatMap { $0.record.state == .wiped ? nil : $0 }
    }

    /// The way into a card that has stored keys, hides its UID and gives no tap.
    func recordedKeysOfExpected() throws(NTAGError) -> CardKeys? {
        guard let expected, let card = try card(expected) else { return nil }
        return try keys(of: expected, generation: card.record.generation)
    }

    /// Nil unless the card is on record as active or revoked.
    func cardInUse(_ uid: UID) throws(NTAGError) -> CardInUse? {
        guard let profile = bench?.profile, let record = try card(uid)?.record, record.isInUse else { return nil }
        // A card that another tool has programmed may hold nothing but the keys of its taps.
        let set = profile.setOrCurrent(named: record.keyset)
        let other = record.origin.isWorkbench ? try set.keys.keys(for: UID(number: ~uid.number), generation: 0) : nil
        return CardInUse(
            record: record, keys: try keys(of: uid, generation: record.generation), sharedMACKey: other?.fileKey,
            trustedKeysets: [set.name, profile.keyset])
    }

    /// The few candidates that are worth an attempt without proof.
    func likely(for uid: UID, versions: [UInt8]) throws(NTAGError) -> [Candidate] {
        let givenKeys = given(uid).map { Candidate(keys: $0, origin: .given) }
        guard let profile = bench?.profile else { return givenKeys }
        let record = try card(uid)?.record
        let ownSet = record.map { profile.setOrCurrent(named: $0.keyset).name }
        let guesses = try sets.filter { ownSet == nil || $0.name == ownSet }.map { (set) throws(NTAGError) in
            let hinted = set.keys.hasGenerations ? set.generation(withVersion: versions.first { $0 != 0 }) : nil
            return try guess(uid, hinted ?? record?.generation ?? set.generation, in: set)
        }
        guard let card = try unwipedCard(uid) else { return givenKeys + guesses }
        var earlier: [Candidate] = []
        // The issuer keeps the keys before the present ones, since a phone never tells that its reset was torn.
        if !card.record.origin.isWorkbench, card.record.generation > 0, let former = profile.formerKeys(of: card) {
            earlier = [
                Candidate(keys: former.keys, origin: .guessed(generation: card.record.generation - 1, keyset: nil))
            ]
        }
        return try earlier + [recorded(card, versions: versions)] + givenKeys + guesses
    }

    /// The first candidate that fits, among the likely ones, the card's own issues, and the generations of each key set.
    ///
    /// - Parameters:
    ///   - uid: Without one, only given keys can be tried.
    ///   - versions: Those of the card's five keys.
    ///   - metaKey: The key that has decrypted the card's UID, if one has.
    ///   - slot: Holds the key of the tap's MAC.
    ///   - isSigner: Tests a key against that MAC.
    func find(for uid: UID?, versions: [UInt8], metaKey: AESKey?, slot: KeySlot, isSigner: (AESKey) -> Bool)
        throws(NTAGError) -> Candidate?
    {
        func fits(_ keys: CardKeys) -> Bool { isSigner(keys[slot]) }
        var likely =
            if let uid { try self.likely(for: uid, versions: versions) } else {
                given(nil).map { Candidate(keys: $0, origin: .given) }
            }
        if triesOtherSlots { likely += likely.map { $0.movingFileKey(to: slot) } }
        let matches = likely.filter { fits($0.keys) }
        // With a fixed MAC key every generation fits, and only the version tells a stale record from the card's own.
        let uncontradicted = matches.first {
            $0.writtenVersion.map(versions.contains) != false || $0.slotVersions != nil
        }
        if let match = uncontradicted ?? matches.first { return match }
        guard let uid else { return nil }
        if let own = try ownIssues(of: uid).first(where: { fits($0.keys) }) { return own }
        for set in sets {
            for generation in set.keys.hasGenerations ? Keyring.generations(from: set.generation) : [set.generation] {
                guard isSigner(try set.keys.key(in: slot, of: uid, generation: generation)) else { continue }
                let keys = try set.keys.keys(for: uid, generation: generation)
                // Without generations, only the version tells which issue the card is.
                let hinted = set.keys.hasGenerations ? nil : set.generation(withVersion: versions.max())
                return Candidate(keys: keys, origin: .guessed(generation: hinted ?? generation, keyset: set.name))
            }
        }
        return try findInLanes(uid, versions: versions, metaKey: metaKey, slot: slot, isSigner: isSigner)
    }

    /// Looks for a generation that was issued after one loss of the registry, and forgotten in another.
    ///
    /// Those are many. A workbench's key versions narrow them down. A phone writes the version 1 whatever the generation,
    /// so all are tried for a card that shows it and has the set's meta key.
    private func findInLanes(_ uid: UID, versions: [UInt8], metaKey: AESKey?, slot: KeySlot, isSigner: (AESKey) -> Bool)
        throws(NTAGError) -> Candidate?
    {
        let recorded = try card(uid)?.record.generation ?? 0
        for set in sets where set.keys.hasGenerations {
            let mayBeFromPhone = set.keys.metaKey == metaKey && versions.contains(1)
            for generation in GenerationLane.generationsInAnyLane(after: max(recorded, set.generation))
            where mayBeFromPhone || versions.contains(Candidate.version(for: generation)) {
                guard isSigner(try set.keys.key(in: slot, of: uid, generation: generation)) else { continue }
                let keys = try set.keys.keys(for: uid, generation: generation)
                return Candidate(keys: keys, origin: .guessed(generation: generation, keyset: set.name))
            }
        }
        return nil
    }

    /// What a card may hold whose move to the signer's keys the registry has lost. Key 0 changes last, so the slots that
    /// show its version still hold the keys of the issue before.
    func halfMoved(to signer: Candidate, of uid: UID, versions: [UInt8]) throws(NTAGError) -> [Candidate] {
        let version = versions[KeySlot.master.index]
        guard case .guessed(let generation, let keyset) = signer.origin, version != 0,
            versions[signer.keys.roles.file.index] != version
        else { return [] }
        var earlier: [Candidate] = []
        if let card = try unwipedCard(uid) {
            if card.record.generation < generation { earlier = [try recorded(card, versions: versions)] }
        } else if generation > 0 {
            earlier = try sets.filter { $0.name != keyset }.map { (set) throws(NTAGError) in
                try guess(uid, generation - 1, in: set)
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
        guard case .recorded(let record) = signer.origin, !record.origin.isWorkbench else { return [] }
        return try (ownIssues(of: uid).reversed() + likely).filter {
            !$0.isGiven && $0.generation != signer.generation && $0.keys.fileKey == signer.keys.fileKey
        }
    }

    /// What a card with these keys 0 to 2 may hold in slot 3 or 4 instead: LNbits repeats keys 1 and 2 there, and an
    /// import from it cannot tell whether it did. An app on this library may have derived them from key 0.
    func spares(in slot: KeySlot, beside proved: CardKeys, of uid: UID) throws(NTAGError) -> [AESKey] {
        guard bench != nil, slot == .key3 || slot == .key4, proved[.master] != .factory else { return [] }
        var keys = try storedKeys(of: uid).filter { $0[.master] == proved[.master] }.compactMap { $0[slot] }
        for set in sets {
            let generation = try set.keys.generation(of: uid, withKey0: proved[.master], from: set.generation)
            if let generation { keys.append(try set.keys.keys(for: uid, generation: generation)[slot]) }
        }
        return keys + [proved[slot == .key3 ? .key1 : .key2], CardKeys(key0: proved[.master], uid: uid)[slot]]
    }

    /// The keys that may encrypt PICC data from `slot`. Without a UID, that is every stored or half-moved card's.
    func metaKeys(in slot: KeySlot, for uid: UID?) throws(NTAGError) -> [AESKey] {
        var known = given(uid).map(KnownKeys.init)
        if let bench, let uid {
            known += try storedKeys(of: uid)
            if let former = try card(uid).flatMap(bench.profile.formerKeys) { known.append(KnownKeys(former.keys)) }
        } else if let bench {
            known += try bench.archive.keysOfAnyCard(under: bench.profile)
        }
        let moved = triesOtherSlots ? known.filter { $0.roles.meta != slot }.compactMap(\.metaKey) : []
        return (bench?.profile.sets ?? []).compactMap(\.keys.metaKey) + [.factory] + known.compactMap { $0[slot] }
            + moved
    }

    /// The keys that a candidate may have in another slot than their usual one.
    func movableKeys(of candidate: Candidate) -> [AESKey] {
        triesOtherSlots ? [candidate.keys.metaKey, candidate.keys.fileKey] : []
    }

    /// What to say if no key fits this slot because the card was imported without it.
    func lack(of slot: KeySlot, on uid: UID) throws(NTAGError) -> NTAGError? {
        guard let profile = bench?.profile, given(uid).isEmpty, let card = try unwipedCard(uid) else { return nil }
        let known = try profile.knownKeys(of: card, generation: card.record.generation)
        return known[slot] == nil ? known.lack(of: uid) : nil
    }

    private func storedKeys(of uid: UID) throws(NTAGError) -> [KnownKeys] {
        guard let sealer = bench?.profile.sealer else { return [] }
        return try card(uid)?.issues.compactMap { $0.storedKeys(under: sealer) } ?? []
    }

    /// For a key that the archive lacks, the operator's is tried, or else the factory's. Like any other, it counts only
    /// once the card has proved it.
    private func keys(of uid: UID, generation: UInt32, in set: KeySet? = nil) throws(NTAGError) -> CardKeys {
        guard let profile = bench?.profile else { return .factory }
        let known = try profile.knownKeys(of: card(uid) ?? profile.unrecordedCard(uid), generation: generation, in: set)
        return known.whole ?? known.guessing(given(uid).first { known.agree(with: KnownKeys($0)) } ?? .factory)
    }

    private func recorded(_ card: Card, versions: [UInt8]) throws(NTAGError) -> Candidate {
        let candidate = Candidate(
            keys: try keys(of: card.uid, generation: card.record.generation), origin: .recorded(card.record))
        guard let version = candidate.writtenVersion, let former = bench?.profile.formerKeys(of: card) else {
            return candidate
        }
        return candidate.mixed(with: former, exceptAt: version, of: versions)
    }

    /// The card's own issues, oldest first, as far as their keys are this profile's.
    private func ownIssues(of uid: UID) throws(NTAGError) -> [Candidate] {
        guard let card = try card(uid), let set = bench?.profile.setOrCurrent(named: card.record.keyset) else {
            return []
        }
        return try card.issues.map { (issue) throws(NTAGError) in
            try unlessForeign { () throws(NTAGError) in try guess(uid, issue.generation, in: set) }
        }.compactMap { $0 }
    }

    private func guess(_ uid: UID, _ generation: UInt32, in set: KeySet) throws(NTAGError) -> Candidate {
        Candidate(
            keys: try keys(of: uid, generation: generation, in: set),
            origin: .guessed(generation: generation, keyset: set.name))
    }
}

extension KeySet {
    /// The first of the usual generations whose keys a workbench gives this version.
    fileprivate func generation(withVersion version: UInt8?) -> UInt32? {
        Keyring.generations(from: generation).first { Candidate.version(for: $0) == version }
    }
}
