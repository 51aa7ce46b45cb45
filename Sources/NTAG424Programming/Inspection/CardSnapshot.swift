/// All that an inspection has found out about a card. The defaults describe a new one.
struct CardSnapshot {
    let uid: UID
    var isGenuine: Bool = false
    var hasRandomID: Bool = false
    var cipher: CipherMode = .aes
    /// The NDEF file's settings.
    var settings: FileSettings = TagFile.ndef.factorySettings
    /// What each slot holds.
    var keys: CardKeys = .factory
    /// The slots that hold someone else's key, and for which `keys` therefore says nothing. Only a wipe allows any.
    var foreignSlots: Set<KeySlot> = []
    /// The versions of keys 0 to 4.
    var versions: [UInt8] = .zeros(KeySlot.allCases.count)
    /// Whether only key 0 was proved. Keys 1 to 4 are then assumed to be the factory's, which saves a new card APDUs.
    var isAssumedNew: Bool = false
    /// Whose keys it holds; nil if all five are the factory's.
    var owner: Candidate?
    /// The card in use whose UID this one shows, if it has proved none of that card's keys.
    var unprovedCard: CardInUse?
    /// Whether such a card is what a finished wipe leaves, as after one by a phone.
    var isProvedBlank: Bool = false
    var tap: ObservedTap = ObservedTap()
    /// Nil unless it was asked for, and where the card keeps it to itself.
    var tamper: TamperStatus?
    /// The plaintext of `{enc}`, read from a card that gives no more taps.
    var storedFileData: [UInt8]?
    /// Whether the capability container would keep a phone from the NDEF file.
    var isContainerBroken: Bool = false

    /// Whether it holds more of its owner's keys than the meta key, which cards share.
    var holdsOwnKey: Bool { KeySlot.allCases.contains { owner?.keys.ownKeys.contains(keys[$0]) == true } }

    /// The template that its tap shows, if it gives one.
    var template: URLTemplate? {
        tap.sample.flatMap { URLTemplate(file: $0.file, mirroring: $0.mirroring, cipher: cipher) }
    }

    /// Whether a one-way switch is made already.
    func has(_ change: TagConfiguration) -> Bool {
        switch change {
        case .randomID: hasRandomID
        case .lrp: cipher == .lrp
        case .tamperDetection: tamper?.permanent != .notEnabled
        default: false
        }
    }

    /// Whether its tap shows these contents and settings.
    func shows(_ layout: CardLayout) -> Bool {
        guard let sample = tap.sample else { return false }
        return settings == layout.settings && layout.isShown(by: sample.file)
            && layout.holds(fileData: sample.fileData(under: keys))
    }

    /// The chip's read counter, whichever key makes the MAC. Nil unless a tap has shown it, or the card is used up.
    var counter: UInt32? {
        if tap.hasReachedLimit { return settings.mirroring?.counter?.limit ?? DNATag.lastCounter }
        return tap.reading?.counter ?? tap.sample?.reading(under: keys)?.picc.counter
    }

    /// Switching mirroring off and on restarts the read counter. Until it passes the highest spent counter, taps count
    /// as replays.
    func counterLags(behind highestSpent: UInt32?) -> Bool {
        guard let counter = tap.reading?.counter else { return false }
        return counter <= (highestSpent ?? 0)
    }

    func checkSettingsCanChange() throws(NTAGError) {
        guard settings.access.change != .never else {
            throw NTAGError(
                .accessDenied, "the settings of the card's NDEF file are locked for good",
                hint: "nothing was changed, and no key can undo that; use another card")
        }
    }
}

/// The tap that a card gave before anything was changed.
struct ObservedTap {
    /// Nil if the card mirrors no MAC, or has reached its read limit.
    var sample: MirrorSample?
    var hasReachedLimit: Bool = false
    /// Its counter, if a secret key made its MAC.
    var reading: CounterReading?
}
