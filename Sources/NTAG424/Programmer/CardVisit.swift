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
    /// A tap from before anything was changed.
    var sample: MirrorSample?
    /// The counter of that tap, if a secret key made its MAC.
    var liveTap: (id: CounterID, counter: UInt32)?
    /// The keys that the card has rejected during this visit.
    var rejected: [(slot: KeySlot, key: AESKey)] = []
    var hasChanged: Bool = false

    init(_ tag: DNATag) {
        self.tag = tag
    }

    /// Learns what needs no key. For a genuine card whose UID the reader tells, that takes three commands.
    func survey() async throws(NTAGError) {
        try await tag.selectApplication()
        let radioUID: UID? = tag.radioID.flatMap { UID(bytes: $0) }
        if let radioUID, try await tag.isGenuine(uid: radioUID) {
            (uid, isGenuine) = (radioUID, true)
        } else {
            uid = try await tag.checkedVersion().uid
            hasRandomID = uid == nil
            if uid != nil && uid == radioUID { isGenuine = false }
        }
        settings = try await tag.settings(of: .ndef)
    }

    /// Call it once the card is unlocked, since Random ID hides the signature until then.
    func checkGenuine(_ uid: UID) async throws(NTAGError) -> Bool {
        if let isGenuine { return isGenuine }
        _ = try await session()
        let answer: Bool = try await tag.isGenuine(uid: uid)
        // Keys derived from a garbled UID would be lost, and so far only one unprotected reply vouches for it.
        if !answer {
            var session: Session = try await session()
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

    /// Authenticates with a key that meets one of the conditions. False if none can be met.
    func obtain(_ conditions: [AccessCondition]) async throws(NTAGError) -> Bool {
        if conditions.mode(in: tag.channel?.slot, protected: .full) != nil { return true }
        guard let slot: KeySlot = conditions.lazy.compactMap(\.slot).first else { return false }
        _ = try await session(slot)
        return true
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
        var session: Session = try await session()
        hasChanged = true
        try await session.changeKey(slot, from: keys[slot.slot], to: key, version: version)
        keys[slot.slot] = key
        versions[slot.slot.index] = version
    }

    /// Leaves the card unauthenticated.
    func changeMasterKey(to key: AESKey, version: UInt8) async throws(NTAGError) {
        let session: Session = try await session()
        hasChanged = true
        try await session.changeMasterKey(to: key, version: version)
        keys[.master] = key
        versions[KeySlot.master.index] = version
    }

    /// Adds the card, and the state that it is left in, to an error.
    func explain(_ error: NTAGError, ifChanged state: String) -> NTAGError {
        var explained: NTAGError = error
        explained.uid = error.uid ?? uid
        if hasChanged { explained.hint += ". \(state)" }
        return explained
    }
}

extension DNATag {
    /// GetVersion, refusing any other chip.
    package func checkedVersion() async throws(NTAGError) -> TagVersion {
        let other: NTAGError = NTAGError(
            .unsupportedCard, "the card is no NTAG 424 DNA", hint: "use a card with that chip (NT4H2421Gx or Tx)",
            during: .getVersion)
        do {
            let version: TagVersion = try await version()
            if version.isNTAG424 { return version }
        } catch {
            let status: StatusWord? = error.statusWord.map(StatusWord.init)
            guard [.illegalCommand, .isoUnknownInstruction, .isoUnknownClass].contains(status) else { throw error }
        }
        throw other
    }
}
