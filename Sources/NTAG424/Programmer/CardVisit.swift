/// One stay of a card on the reader, and what has been learnt about it so far.
///
/// Nothing is remembered from visit to visit except through the registry, so a torn run needs no special path.
final class CardVisit {
    let tag: DNATag
    /// Nil under Random ID, until a key gives it away.
    var uid: UID?
    private(set) var hasRandomID: Bool = false
    private var isGenuine: Bool?
    /// The NDEF file's settings.
    private(set) var settings: FileSettings = TagFile.ndef.factorySettings
    /// The versions of keys 0 to 4.
    var versions: [UInt8] = .zeros(KeySlot.allCases.count)
    /// What each slot holds, once the card is unlocked.
    var keys: CardKeys = .factory
    /// Keys 1 to 4 of such a card are only taken to be the factory's.
    var lookedNew: Bool = false
    /// Whose keys those are; nil if all five are the factory's.
    var owner: KeyCandidate?
    /// The card in use whose UID this one shows, for as long as it has not proved one of that card's keys.
    var unproved: CardInUse?
    /// A tap from before anything was changed.
    var sample: MirrorSample?
    /// The counter of that tap, if a secret key made its MAC.
    var liveTap: (id: CounterID, counter: UInt32)?
    /// The keys that the card has rejected during this visit.
    var rejected: [(slot: KeySlot, key: AESKey)] = []
    var hasChanged: Bool = false
    /// Whether the card refused to give that tap.
    var hasReachedLimit: Bool = false
    /// Nil until it has been asked for, and where the card keeps it to itself.
    private(set) var tamper: TamperStatus?

    init(_ tag: DNATag) {
        self.tag = tag
    }

    /// Learns what needs no key. For a genuine card whose UID the reader tells, that takes three commands.
    func survey() async throws(NTAGError) {
        try await tag.selectApplication()
        let radioUID = tag.radioID.flatMap { UID(bytes: $0) }
        if let radioUID, try await tag.isGenuine(uid: radioUID) {
            (uid, isGenuine) = (radioUID, true)
        } else {
            uid = try await tag.checkedVersion().uid
            hasRandomID = uid == nil
            if uid != nil && uid == radioUID { isGenuine = false }
        }
        settings = try await tag.settings(of: .ndef)
    }

    /// Refuses the standard chip.
    func surveyTamper() async throws(NTAGError) {
        guard try await tag.version().hasTagTamper else {
            throw NTAGError(
                .unsupportedCard, "this chip has no tamper detection",
                hint: "nothing was changed; use a TagTamper card, or leave {tt} and the tamper options out")
        }
        tamper = try await tag.tamperStatusIfAllowed()
    }

    /// Call it once the card is unlocked, since Random ID hides the signature until then.
    func checkGenuine(_ uid: UID) async throws(NTAGError) -> Bool {
        if let isGenuine { return isGenuine }
        _ = try await session()
        let answer = try await tag.isGenuine(uid: uid)
        // Keys derived from a garbled UID would be lost, and so far only one unprotected reply vouches for it.
        if !answer {
            var session = try await session()
            guard try await session.uid() == uid else {
                throw .badReply(to: .getCardUID, "names another UID than before")
            }
        }
        isGenuine = answer
        return answer
    }

    /// The open session if it has this key, else a new one.
    func session(_ slot: KeySlot = .master) async throws(NTAGError) -> Session {
        if tag.channel?.slot == slot { return Session(tag: tag) }
        return try await tag.authenticate(slot, with: keys[slot])
    }

    /// The plaintext of `{enc}`, which a read in a session shows. Nil if there is none, or no key may read it.
    func storedFileData() async throws(NTAGError) -> [UInt8]? {
        guard let area = settings.mirroring?.mac?.encryptedData else { return nil }
        _ = try await session()
        guard try await obtain(settings.readConditions(authenticated: true)) else { return nil }
        return try await tag.read(.ndef, at: area.lowerBound, count: area.count / 2, settings: settings)
    }

    /// Authenticates with a key that meets one of the conditions. False if none can be met.
    func obtain(_ conditions: [AccessCondition]) async throws(NTAGError) -> Bool {
        if conditions.mode(in: tag.channel?.slot, protected: .full) != nil { return true }
        guard let slot = conditions.lazy.compactMap(\.slot).first else { return false }
        do {
            _ = try await session(slot)
        } catch {
            // ChangeKey resets a slot's failure counters (AN12196 7.4).
            guard error.code == .keyLocked, try await changeKeyToItself(slot, keys[slot]) else { throw error }
            _ = try await session(slot)
        }
        return true
    }

    /// False if the slot holds another key, which the tag's checksum shows, or if it is key 0.
    func changeKeyToItself(_ slot: KeySlot, _ key: AESKey) async throws(NTAGError) -> Bool {
        guard let target = ApplicationKeySlot.allCases.first(where: { $0.slot == slot }) else { return false }
        var session = try await session()
        do {
            try await session.changeKey(target, from: key, to: key, version: versions[slot.index])
            return true
        } catch {
            guard error.isWrongOldKey else { throw error }
            return false
        }
    }

    func changeSettings(of file: TagFile, from current: FileSettings, to new: FileSettings) async throws(NTAGError) {
        guard current != new else { return }
        _ = try await obtain([current.access.change])
        hasChanged = true
        try await tag.changeSettings(of: file, from: current, to: new)
        if file == .ndef { settings = new }
    }

    func write(_ bytes: [UInt8], to file: TagFile, at offset: Int = 0, settings: FileSettings) async throws(NTAGError) {
        _ = try await obtain(settings.writeConditions)
        hasChanged = true
        try await tag.write(bytes, to: file, at: offset, settings: settings)
    }

    /// Does nothing if the slot already has this key and version.
    func changeKey(_ slot: ApplicationKeySlot, to key: AESKey, version: UInt8) async throws(NTAGError) {
        guard keys[slot.slot] != key || versions[slot.slot.index] != version else { return }
        var session = try await session()
        hasChanged = true
        try await session.changeKey(slot, from: keys[slot.slot], to: key, version: version)
        keys[slot.slot] = key
        versions[slot.slot.index] = version
    }

    /// Whether the card shows a one-way switch as made already.
    func shows(_ change: TagConfiguration) -> Bool {
        switch change {
        case .randomID: hasRandomID
        case .lrp: tag.cipherMode == .lrp
        case .tamperDetection: tamper?.permanent != .notEnabled
        default: false
        }
    }

    func configure(_ change: TagConfiguration) async throws(NTAGError) {
        var session = try await session()
        hasChanged = true
        try await session.configure(change)
        guard change == .lrp else { return }
        // The reply had no MAC, so only a new authentication shows that the switch was made.
        _ = try await self.session()
        guard tag.cipherMode == .lrp else {
            throw NTAGError(
                .proofFailed, "the card still uses AES after the switch to LRP",
                hint: "lift it, and run the command again")
        }
        (settings, sample) = (try await tag.settings(of: .ndef), nil)
    }

    /// Leaves the card unauthenticated.
    func changeMasterKey(to key: AESKey, version: UInt8) async throws(NTAGError) {
        let session = try await session()
        hasChanged = true
        try await session.changeMasterKey(to: key, version: version)
        keys[.master] = key
        versions[KeySlot.master.index] = version
    }

    /// Passes while either UID is unknown.
    func check(is expected: UID?) throws(NTAGError) {
        guard let expected, let uid, uid != expected else { return }
        throw NTAGError(
            .wrongCard, "the keys are for card \(expected), but this is card \(uid)",
            hint: "nothing was changed; lay the right card on the reader, or use this card's keys", uid: uid)
    }

    /// Adds the card, and the state that it is left in, to an error.
    func explain(_ error: NTAGError, ifChanged state: String) -> NTAGError {
        var explained = error
        explained.uid = error.uid ?? uid
        if hasChanged { explained.hint += ". \(state)" }
        return explained
    }
}
