/// A card on the reader, with the keys and settings that it has at present. Each command authenticates as it needs to.
final class CardConnection {
    let tag: DNATag
    /// What each slot holds, once the inspector has found that out.
    var keys: CardKeys = .factory
    /// The slots that hold someone else's key, which no command can use.
    var foreignSlots: Set<KeySlot> = []
    /// The versions of keys 0 to 4.
    private(set) var versions: [UInt8] = .zeros(KeySlot.allCases.count)
    /// The NDEF file's settings.
    private(set) var settings: FileSettings = TagFile.ndef.factorySettings
    /// Whether a command that changes the card has been sent.
    private(set) var hasChanged: Bool = false

    init(_ tag: DNATag) {
        self.tag = tag
    }

    func readSettings() async throws(NTAGError) { settings = try await tag.settings(of: .ndef) }

    func readVersions() async throws(NTAGError) { versions = try await tag.keyVersions() }

    /// Refuses the standard chip. Nil where the card keeps its status to itself.
    @discardableResult
    func tamperStatus() async throws(NTAGError) -> TamperStatus? {
        guard try await tag.version().hasTagTamper else {
            throw NTAGError(
                .unsupportedCard, "this chip has no tamper detection",
                hint: "nothing was changed; use a TagTamper card, or leave {tt} and the tamper options out")
        }
        return try await tag.tamperStatusIfAllowed()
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
        guard let slot = conditions.compactMap(\.slot).first(where: { !foreignSlots.contains($0) }) else {
            return false
        }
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
        guard let target = ApplicationKeySlot(rawValue: slot.rawValue) else { return false }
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

    func configure(_ change: TagConfiguration) async throws(NTAGError) {
        var session = try await session()
        hasChanged = true
        try await session.configure(change)
        // The switch to LRP turns the mirror off.
        if change == .lrp { try await readSettings() }
    }

    /// Leaves the card unauthenticated.
    func changeMasterKey(to key: AESKey, version: UInt8) async throws(NTAGError) {
        let session = try await session()
        hasChanged = true
        try await session.changeMasterKey(to: key, version: version)
        keys[.master] = key
        versions[KeySlot.master.index] = version
    }
}

extension NTAGError {
    /// Whether a ChangeKey has failed because the slot holds another key than was assumed.
    var isWrongOldKey: Bool {
        instruction == Instruction.changeKey.name && status == .integrityError
    }
}
