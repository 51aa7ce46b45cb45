/// Finds out which key is in each slot, without changing the card and without guessing.
///
/// The evidence, strongest first: the card's own tap, tested offline; the version bytes, which are exact on a card that
/// we left half done and hints on any other; and at most two failed authentications. For a card that shows the UID of
/// one in use, only authentications count until it has proved one of that card's keys.
extension CardInspector {
    /// Proves all five keys, other than those of foreign slots that a wipe may leave.
    func identifyKeys(_ search: CandidateSearch, for purpose: Purpose? = nil) async throws(NTAGError) -> CardSnapshot {
        var tap = try await observeTap()
        try await connection.readVersions()
        let proved = try tap.sample.flatMap { (sample) throws(NTAGError) in try examine(sample, search) }
        guard proved != nil || tap.sample == nil || connection.versions[KeySlot.master.index] == 0 else {
            throw unknownKeys("its URL fits no key that is known here")
        }
        let evidence = proved ?? Evidence()
        let uid = if let uid { uid } else { try await askForUID(search) }
        self.uid = uid
        let (owner, unprovedCard) = try await proveSlots(of: uid, evidence, search, for: purpose)
        guard owner != nil || connection.keys == .factory else { throw unknownKeys("its keys belong to no one set") }
        tap.reading = tap.hasReachedLimit && unprovedCard == nil ? readingAtLimit() : evidence.reading

        var card = snapshot(of: uid)
        card.owner = owner
        card.unprovedCard = unprovedCard
        card.tap = tap
        card.foreignSlots = connection.foreignSlots
        return card
    }

    func unknownKeys(_ cause: String) -> NTAGError {
        var error = NTAGError(
            .unknownKeys, "the card holds unknown keys: \(cause)",
            hint: "nothing was changed; use the profile that programmed it, or get its keys from its issuer and run "
                + "a `Wiper`", uid: uid)
        if tester.hasFailed {
            error.instruction = Instruction.authenticateEV2First.name
            error.statusWord = StatusWord.authenticationError.rawValue
        }
        return error
    }

    private func proveSlots(of uid: UID, _ evidence: Evidence, _ search: CandidateSearch, for purpose: Purpose?)
        async throws(NTAGError) -> (owner: Candidate?, unprovedCard: CardInUse?)
    {
        var owner: Candidate?
        // A card that was revoked half done may hold no key of its own yet, and must still be wiped.
        var unprovedCard = try search.card(uid)?.wasRevokedHalfDone == true ? nil : try search.cardInUse(uid)
        // Resetting a key sends that key. Given keys may be those of a card in use, so the card must first prove one.
        var owesProof = if case .wiping = purpose { !search.given(uid).isEmpty } else { false }
        var candidates = try search.likely(for: uid, versions: connection.versions)
        if let signer = evidence.signer {
            candidates =
                try search.halfMoved(to: signer, of: uid, versions: connection.versions) + [signer]
                + candidates.filter(\.isGiven)
                + search.generations(sharingMACKeyWith: signer, of: uid, among: candidates)
        }
        var slots = KeySlot.allCases
        var postponed: [KeySlot] = []
        while !slots.isEmpty {
            let slot = slots.removeFirst()
            let isTrusted = unprovedCard == nil && !owesProof
            let found = try await findKey(slot, of: uid, among: candidates, evidence, search, isTrusted: isTrusted)
            guard let key = found else {
                // A locked slot can be tested only after another has proved the card.
                if !isTrusted, slot != .master, !postponed.contains(slot) {
                    slots.append(slot)
                    postponed.append(slot)
                    continue
                }
                if case .wiping(leavesForeignSlots: true) = purpose,
                    isForeign(slot, to: candidates.flatMap(search.movableKeys), isTrusted: isTrusted)
                {
                    connection.foreignSlots.insert(slot)
                    continue
                }
                let refusal =
                    slot == .master && evidence.signer != nil ? unprovedCard?.masterKeyRefusal : unprovedCard?.refusal
                throw try search.lack(of: slot, on: uid) ?? refusal
                    ?? unknownKeys("\(slot) is neither the factory key nor one that is known here")
            }
            connection.keys[slot] = key
            if key != .factory { owesProof = false }
            if unprovedCard?.isProved(by: key, among: candidates) == true { unprovedCard = nil }
            // The first secret key tells whose card it is. Given keys may still fill the slots that we never reached.
            if owner == nil, key != .factory,
                let match = candidates.first(where: { $0.keys[slot] == key })
                    ?? candidates.first(where: { search.movableKeys(of: $0).contains(key) })
            {
                owner = match
                candidates = [match] + candidates.filter(\.isGiven)
            }
        }
        return (owner, unprovedCard)
    }

    /// Whether a slot whose key was not found is sure to hold none of these keys, and plays no part in the card's taps.
    private func isForeign(_ slot: KeySlot, to keys: [AESKey], isTrusted: Bool) -> Bool {
        let mirroring = connection.settings.mirroring
        guard ![.master, mirroring?.metaRead.slot, mirroring?.mac?.key].contains(slot) else { return false }
        // The tests of an untrusted card end after two failures, so a key may not have been tried.
        return isTrusted || keys.allSatisfy { tester.hasRejected($0, in: slot) }
    }

    /// Any key opens GetCardUID. A wipe resets a spare key before the mirror goes, and programming changes it after.
    private func askForUID(_ search: CandidateSearch) async throws(NTAGError) -> UID {
        let unused = KeySlot.allCases.reversed().filter { connection.versions[$0.index] == 0 }
        if let uid = try await tester.uid(trying: .factory, in: unused) { return uid }
        let given = search.given(search.expected)
        let named = try (search.recordedKeysOfExpected().map { [$0] } ?? []) + (given.count == 1 ? given : [])
        for keys in named {
            if let uid = try await tester.uid(trying: keys) { return uid }
        }
        for set in search.sets {
            guard let key = set.keys.metaKey else { continue }
            if let uid = try await tester.uid(trying: CardKeys { _ in key }, in: [set.keys.roles.meta]) { return uid }
        }
        // One row of a list is the least likely to fit, and must not use up the attempts.
        for keys in [.factory] + given {
            if let uid = try await tester.uid(trying: keys) { return uid }
        }
        var error = unknownKeys("it hides its UID, gives no tap, and no key that is known here opens it")
        error.hint +=
            ". If it is in this registry, name it by its UID"
        throw error
    }

    private func findKey(
        _ slot: KeySlot, of uid: UID, among candidates: [Candidate], _ evidence: Evidence, _ search: CandidateSearch,
        isTrusted: Bool
    ) async throws(NTAGError) -> AESKey? {
        if slot != .master, isTrusted, let proved = evidence.keys[slot] { return proved }
        var ranked =
            evidence.keys[slot].map { [$0] }
            ?? candidates.filter { expects($0, in: slot, evidence) }.map { $0.keys[slot] } + [.factory]
            + candidates.filter { isWorthTrying($0, in: slot) }.map { $0.keys[slot] }
        // On an untrusted card only the factory key can be tested without risking the last failure, so it goes first.
        if !isTrusted && tester.hasFailed { ranked.insert(.factory, at: 0) }
        if let key = try await tester.first(of: ranked, heldIn: slot, isTrusted: isTrusted) { return key }
        let moved = slot == .master ? [] : candidates.filter { isWorthTrying($0, in: slot) }.flatMap(search.movableKeys)
        let others = try search.spares(in: slot, beside: connection.keys, of: uid) + moved
        return try await tester.first(of: others.filter { !ranked.contains($0) }, heldIn: slot, isTrusted: isTrusted)
    }

    /// Whether the version byte says that the slot holds this candidate's key.
    private func expects(_ candidate: Candidate, in slot: KeySlot, _ evidence: Evidence) -> Bool {
        let version = connection.versions[slot.index]
        if let slotVersions = candidate.slotVersions { return version == slotVersions[slot.index] }
        if let written = candidate.writtenVersion { return version == written }
        switch candidate.origin {
        case .guessed where evidence.signer == nil:
            // Other tools leave factory keys at any version, but only a torn wipe resets key 1 and not key 0.
            return version != 0 && connection.versions[KeySlot.key1.index] == 0
        case .recorded, .given, .guessed: return version != 0 || evidence.distrustsVersions
        }
    }

    /// We never leave a key at version 00, so a guess is not worth a failed attempt there.
    private func isWorthTrying(_ candidate: Candidate, in slot: KeySlot) -> Bool {
        if case .guessed = candidate.origin { connection.versions[slot.index] != 0 } else { true }
    }
}
