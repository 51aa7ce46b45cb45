/// Finds out which key is in each slot, without changing the card and without guessing.
///
/// The evidence, strongest first: the card's own tap, tested offline; the version bytes, which are exact on a card that
/// we left half done and hints on any other; and at most two failed authentications. While the card is `unproved`, only
/// authentications count, and nothing that depends on a secret key goes into a ChangeKey.
extension CardVisit {
    private static let failureLimit: Int = 2

    /// What a tap has proved.
    private struct Evidence {
        var keys: [KeySlot: AESKey] = [:]
        /// Nil if the MAC key is the factory's.
        var signer: KeyCandidate?
        /// Some tools leave secret keys at version 00.
        var distrustsVersions: Bool = false
    }

    /// The short way for a card that looks new: one version and the factory key. False if it is not that simple.
    func unlockIfNew() async throws(NTAGError) -> Bool {
        // Every programmer changes key 1 first, so its version is the one to look at.
        guard uid != nil, settings == TagFile.ndef.factorySettings, try await tag.keyVersion(.key1) == 0 else {
            return false
        }
        lookedNew = try await attempt(.master, .factory)
        return lookedNew
    }

    /// Proves all five keys, and gives the UID.
    func unlock(_ search: KeySearch) async throws(NTAGError) -> UID {
        try await takeSample()
        versions = try await tag.keyVersions()
        let proved = try examineSample(search)
        guard proved != nil || sample == nil || versions[KeySlot.master.index] == 0 else {
            throw unknownKeys("its URL fits no key that is known here")
        }
        let evidence = proved ?? Evidence()
        let uid = if let uid { uid } else { try await askForUID(search) }
        self.uid = uid
        unproved = try search.cardInUse(uid)

        var candidates = try search.likely(for: uid, versions: versions)
        if let signer = evidence.signer {
            candidates =
                try [signer] + candidates.filter { $0.generation == nil }
                + search.rivals(of: signer, for: uid, among: candidates)
        }
        var (slots, postponed): ([KeySlot], [KeySlot]) = (KeySlot.allCases, [])
        while !slots.isEmpty {
            let slot = slots.removeFirst()
            guard let key = try await findKey(slot, among: candidates, evidence, search, for: uid) else {
                // A locked slot can be tested only after another has proved the card.
                guard unproved != nil, slot != .master, !postponed.contains(slot) else {
                    throw unproved?.refusal
                        ?? unknownKeys("\(slot) is neither the factory key nor one that is known here")
                }
                slots.append(slot)
                postponed.append(slot)
                continue
            }
            keys[slot] = key
            if unproved?.isProved(by: key, among: candidates) == true { unproved = nil }
            // The first secret key tells whose card it is. Given keys may still fill the slots that we never reached.
            if owner == nil, key != .factory,
                let match = candidates.first(where: { $0.keys[slot] == key })
            {
                owner = match
                candidates = [match] + candidates.filter { $0.generation == nil }
            }
        }
        guard owner != nil || keys == .factory else { throw unknownKeys("its keys belong to no one set") }
        noteTapAtLimit()
        return uid
    }

    /// Whether an unlocked card that is `unproved` is what a finished wipe leaves, as after one by a phone.
    func isTrulyBlank() async throws(NTAGError) -> Bool {
        guard keys == .factory, unproved?.isWipe(leaving: versions) != false else { return false }
        // After a failure the slots were tested with ChangeKey, to which an impostor simply agrees.
        for slot in KeySlot.allCases.dropFirst() where !rejected.isEmpty {
            if try await attemptUnlessLocked(slot, .factory) == false { return false }
        }
        return true
    }

    /// Taps a card whose keys are known, to learn how far its counter has come.
    func tapWithKnownKeys() async throws(NTAGError) {
        guard liveTap == nil else { return }
        try await tag.selectApplication()
        try await takeSample()
        _ = try examineSample(KeySearch(book: nil, given: { [keys] _ in [keys] }, defaultGeneration: 0))
        noteTapAtLimit()
    }

    private func takeSample() async throws(NTAGError) {
        guard settings.mirroring?.mac != nil else { return }
        let file = try await tag.tapUnlessUsedUp(settings: settings)
        sample = file.flatMap { MirrorSample(file: $0, settings: settings) }
        // A card that has reached its read limit refuses taps, but can still be wiped.
        hasReachedLimit = file == nil
    }

    /// The last tap of such a card had the limit for its counter.
    private func noteTapAtLimit() {
        guard hasReachedLimit, unproved == nil, let uid, let limit = settings.mirroring?.counter?.limit,
            let slot: KeySlot = settings.mirroring?.mac?.key, keys[slot] != .factory
        else { return }
        liveTap = (CounterID(uid: uid, macKey: keys[slot]), limit)
    }

    private func examineSample(_ search: KeySearch) throws(NTAGError) -> Evidence? {
        guard let sample else { return nil }
        let metaKeys: [AESKey] =
            if let slot = sample.metaSlot { try search.metaKeys(in: slot, for: uid) } else { [] }
        for reading in sample.readings(metaKeys: metaKeys) {
            if let uid, let mirrored = reading.picc.uid, mirrored != uid { continue }
            let cardUID = uid ?? reading.picc.uid
            let fits: (CardKeys) -> Bool = { sample.isSigned(by: $0[sample.mac.key], as: reading) }
            var evidence = Evidence()
            if !fits(.factory) {
                evidence.signer =
                    if let cardUID { try search.find(for: cardUID, versions: versions, where: fits) } else {
                        search.given(nil).first(where: fits).map {
                            KeyCandidate(keys: $0, origin: .given, generation: nil)
                        }
                    }
                guard evidence.signer != nil else { continue }
            }
            let macKey = evidence.signer?.keys[sample.mac.key] ?? .factory
            if let slot = sample.metaSlot { evidence.keys[slot] = reading.metaKey }
            evidence.keys[sample.mac.key] = macKey
            evidence.distrustsVersions = evidence.signer != nil && versions[sample.mac.key.index] == 0
            if evidence.signer != nil, let cardUID, let counter = reading.picc.counter {
                liveTap = (CounterID(uid: cardUID, macKey: macKey), counter)
            }
            uid = cardUID
            tag.cipherMode = reading.cipher
            return evidence
        }
        return nil
    }

    /// GetCardUID, after one attempt in the first of `slots` that is not locked. Nil if the card rejects that key.
    ///
    /// What is only a guess is never tried on key 0, the one key that nothing can unlock.
    func uid(trying keys: CardKeys, in slots: [KeySlot] = [.key4, .key3, .key2, .key1]) async throws(NTAGError) -> UID?
    {
        for slot in slots {
            guard let isHeld = try await attemptUnlessLocked(slot, keys[slot]) else { continue }
            guard isHeld else { break }
            var session = Session(tag: tag)
            return try await session.uid()
        }
        return nil
    }

    /// Any key opens GetCardUID. A wipe resets a spare key before the mirror goes, and programming changes it after.
    private func askForUID(_ search: KeySearch) async throws(NTAGError) -> UID {
        let unused = KeySlot.allCases.reversed().filter { versions[$0.index] == 0 }
        if let uid = try await uid(trying: .factory, in: unused) { return uid }
        let given = search.given(search.expected)
        let named = try (search.recordedKeysOfExpected().map { [$0] } ?? []) + (given.count == 1 ? given : [])
        for keys in named {
            if let uid = try await uid(trying: keys) { return uid }
        }
        if let keyring = search.book?.keyring, let key = keyring.metaKey,
            let uid = try await uid(trying: CardKeys { _ in key }, in: [keyring.roles.meta])
        {
            return uid
        }
        // One row of a list is the least likely to fit, and must not use up the attempts.
        for keys in [.factory] + given {
            if let uid = try await uid(trying: keys) { return uid }
        }
        var error = unknownKeys("it hides its UID, gives no tap, and no key that is known here opens it")
        error.hint += ". If it has stored keys in this registry, name it with --uid; `ntag424 cards list` shows them"
        throw error
    }

    private func findKey(
        _ slot: KeySlot, among candidates: [KeyCandidate], _ evidence: Evidence, _ search: KeySearch, for uid: UID
    ) async throws(NTAGError) -> AESKey? {
        let ranked =
            evidence.keys[slot].map { [$0] }
            ?? candidates.filter { expects($0, in: slot, evidence) }.map { $0.keys[slot] } + [.factory]
            + candidates.filter { isWorthTrying($0, in: slot) }.map { $0.keys[slot] }
        if slot != .master, unproved == nil, let proved = evidence.keys[slot] { return proved }
        // Only the factory key can be tested on such a card without risking the last failure, so it goes first.
        if unproved != nil, !rejected.isEmpty, try await first(of: [.factory], heldIn: slot) != nil { return .factory }
        if let key = try await first(of: ranked, heldIn: slot) { return key }
        let spares = try search.spares(in: slot, beside: keys, of: uid).filter { !ranked.contains($0) }
        return try await first(of: spares, heldIn: slot)
    }

    /// Tries each key once.
    private func first(of keys: [AESKey], heldIn slot: KeySlot) async throws(NTAGError) -> AESKey? {
        for (index, key) in keys.enumerated() where !keys[..<index].contains(key) {
            if slot == .master ? try await attempt(slot, key) : try await probe(slot, key) { return key }
        }
        return nil
    }

    /// Whether the version byte says that the slot holds this candidate's key.
    private func expects(_ candidate: KeyCandidate, in slot: KeySlot, _ evidence: Evidence) -> Bool {
        let version = versions[slot.index]
        switch candidate.origin {
        case .recorded(let written?): return version == written
        case .guessed where evidence.signer == nil:
            // Other tools leave factory keys at any version, but only a torn wipe resets key 1 and not key 0.
            return version != 0 && versions[KeySlot.key1.index] == 0
        case .recorded, .given, .guessed: return version != 0 || evidence.distrustsVersions
        }
    }

    /// We never leave a key at version 00, so a guess is not worth a failed attempt there.
    private func isWorthTrying(_ candidate: KeyCandidate, in slot: KeySlot) -> Bool {
        if case .guessed = candidate.origin { versions[slot.index] != 0 } else { true }
    }

    /// One authentication. False if the card rejects the key, has done so before, or has rejected enough.
    private func attempt(_ slot: KeySlot, _ key: AESKey) async throws(NTAGError) -> Bool {
        guard rejected.count < Self.failureLimit, !rejected.contains(where: { $0 == (slot, key) }) else { return false }
        do {
            _ = try await tag.authenticate(slot, with: key)
            return true
        } catch {
            guard error.code == .wrongKey else { throw error }
            rejected.append((slot, key))
            return false
        }
    }

    /// The same, but nil if too many failures have locked the slot.
    private func attemptUnlessLocked(_ slot: KeySlot, _ key: AESKey) async throws(NTAGError) -> Bool? {
        do {
            return try await attempt(slot, key)
        } catch {
            guard error.code == .keyLocked else { throw error }
            return nil
        }
    }

    /// Tests one of keys 1 to 4. After a first failure it changes the key to itself, which the tag's checksum allows
    /// only for the right key and which counts as no failed authentication.
    private func probe(_ slot: KeySlot, _ key: AESKey) async throws(NTAGError) -> Bool {
        // Even that checksum tells something of the key.
        guard unproved == nil || key == .factory else { return try await attemptUnlessLocked(slot, key) ?? false }
        if rejected.isEmpty, let isHeld = try await attemptUnlessLocked(slot, key) { return isHeld }
        return try await changeKeyToItself(slot, key)
    }

    func unknownKeys(_ cause: String) -> NTAGError {
        var error = NTAGError(
            .unknownKeys, "the card holds unknown keys: \(cause)",
            hint: "nothing was changed; use the profile that programmed it, or get its keys from its issuer and run "
                + "`ntag424 wipe --keys FILE`", uid: uid)
        if !rejected.isEmpty {
            error.instruction = Instruction.authenticateFirst.name
            error.statusWord = StatusWord.authenticationError.value
        }
        return error
    }
}

extension NTAGError {
    var isWrongOldKey: Bool {
        instruction == Instruction.changeKey.name && isRefusal(with: .integrityError)
    }
}
