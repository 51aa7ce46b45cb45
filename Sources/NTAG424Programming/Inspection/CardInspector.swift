/// Finds out which card is on the reader and which keys it holds. It changes nothing.
///
/// Nothing is remembered from one inspection to the next except through the archive, so a torn run needs no special
/// path.
final class CardInspector {
    /// What an inspection has to find out beyond the keys.
    enum Purpose {
        /// - Parameter leavesForeignSlots: Whether a slot that holds someone else's key is left, where the card would
        ///   otherwise be refused. That is never key 0, nor a key of the card's tap.
        case wiping(leavesForeignSlots: Bool)
        /// - Parameters:
        ///   - mayAssumeNew: Whether a card that looks new is spared the tests of keys 1 to 4.
        ///   - needsTamper: Whether a chip without tamper detection is refused.
        case programming(mayAssumeNew: Bool, needsTamper: Bool)
    }

    /// It learns the card's keys as they are proved, and can then carry out a plan.
    let connection: CardConnection
    let tester: SlotTester
    /// Nil under Random ID, until a key gives it away.
    var uid: UID?

    init(_ tag: DNATag) {
        connection = CardConnection(tag)
        tester = SlotTester(connection)
    }

    var tag: DNATag { connection.tag }

    func inspect(_ search: CandidateSearch, for purpose: Purpose) async throws(NTAGError) -> CardSnapshot {
        let knownGenuine = try await survey()
        let hasRandomID = uid == nil
        try check(is: search.expected)
        var card: CardSnapshot
        switch purpose {
        case .wiping:
            search.triesOtherSlots = true
            card = try await identifyKeys(search, for: purpose)
        case .programming(let mayAssumeNew, let needsTamper):
            let tamper = needsTamper ? try await connection.tamperStatus() : nil
            let assumed = mayAssumeNew ? try await assumeNew(search) : nil
            card = if let assumed { assumed } else { try await identifyKeys(search, for: purpose) }
            card.tamper = tamper
        }
        try check(is: search.expected)
        card.hasRandomID = hasRandomID
        if let inUse = card.unprovedCard { card.isProvedBlank = try await isBlank(showingUIDOf: inUse) }
        card.isGenuine = if let knownGenuine { knownGenuine } else { try await checkGenuine(card.uid) }
        if case .programming = purpose, !card.isAssumedNew {
            if card.tap.hasReachedLimit { card.storedFileData = try await connection.storedFileData() }
            card.isContainerBroken = try await !connection.containerLeadsToNDEF()
        }
        return card
    }

    /// Learns what needs no key. For a genuine card whose UID the reader tells, that takes three commands.
    ///
    /// - Returns: Whether the card is genuine, if that shows without a key.
    @discardableResult
    func survey() async throws(NTAGError) -> Bool? {
        try await tag.selectApplication()
        let radioUID = tag.radioUID
        var isGenuine: Bool?
        if let radioUID, try await tag.isGenuine(uid: radioUID) {
            uid = radioUID
            isGenuine = true
        } else {
            uid = try await tag.checkedVersion().uid
            if uid != nil && uid == radioUID { isGenuine = false }
        }
        try await connection.readSettings()
        return isGenuine
    }

    /// Passes while either UID is unknown.
    func check(is expected: UID?) throws(NTAGError) {
        guard let expected, let uid, uid != expected else { return }
        throw NTAGError(
            .wrongCard, "the keys are for card \(expected), but this is card \(uid)",
            hint: "nothing was changed; lay the right card on the reader, or use this card's keys", uid: uid)
    }

    /// Adds the card, its label and the state that it is left in to an error.
    ///
    /// - Parameters:
    ///   - error: What has gone wrong.
    ///   - bench: Nil where nothing is recorded.
    ///   - state: What the card is if it has been changed, such as "half done".
    ///   - cure: What to do with it then.
    func explain(_ error: NTAGError, at bench: Workbench?, ifChanged state: String, cure: String) -> NTAGError {
        var explained = error
        explained.uid = error.uid ?? uid
        let card = error.code == .registryUnavailable ? nil : uid.flatMap { try? bench?.archive.wholeCard($0) }
        if error.label == nil, card?.record.state != .wiped { explained.label = card?.record.label }
        explained.isHalfDone = connection.hasChanged
        guard connection.hasChanged else { return explained }
        // A card that is half moved may still hold the keys of an earlier issue.
        let isSafe = card?.issues.allSatisfy { $0.verifier == .registry } == true
        explained.hint +=
            isSafe
            ? ". The card is \(state) and safe: \(cure)"
            : ". The card is \(state): \(cure). Keep it until then, since a service may accept its taps as it is"
        return explained
    }

    /// The card as it stands in `connection`.
    func snapshot(of uid: UID) -> CardSnapshot {
        CardSnapshot(
            uid: uid, cipher: tag.cipherMode ?? .aes, settings: connection.settings, keys: connection.keys,
            versions: connection.versions)
    }

    /// The short way for a card that looks new: one key version and the factory key 0. Nil if it is not that simple.
    private func assumeNew(_ search: CandidateSearch) async throws(NTAGError) -> CardSnapshot? {
        guard let uid, connection.settings == TagFile.ndef.factorySettings, try search.unwipedCard(uid) == nil else {
            return nil
        }
        // Every programmer changes key 1 first, so its version is the one to look at.
        guard try await tag.keyVersion(.key1) == 0, try await tester.attempt(.master, .factory) else { return nil }
        var card = snapshot(of: uid)
        card.isAssumedNew = true
        return card
    }

    private func isBlank(showingUIDOf inUse: CardInUse) async throws(NTAGError) -> Bool {
        guard connection.keys == .factory, inUse.isWipe(leaving: connection.versions) else { return false }
        // After a failure the slots were tested with ChangeKey, to which an impostor simply agrees.
        for slot in KeySlot.allCases.dropFirst() where tester.hasFailed {
            if try await tester.attemptUnlessLocked(slot, .factory) == false { return false }
        }
        return true
    }

    /// Call it once the keys are known, since Random ID hides the signature until then.
    private func checkGenuine(_ uid: UID) async throws(NTAGError) -> Bool {
        _ = try await connection.session()
        if try await tag.isGenuine(uid: uid) { return true }
        // Keys derived from a garbled UID would be lost, and so far only one unprotected reply vouches for it.
        var session = try await connection.session()
        guard try await session.uid() == uid else { throw .badReply(to: .getCardUID, "names another UID than before") }
        return false
    }
}
