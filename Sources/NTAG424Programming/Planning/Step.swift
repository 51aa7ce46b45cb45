/// What is to be done with one card, in order. A plan is data, so it can be printed and tested without a tag.
struct Plan {
    var steps: [Step] = []
    /// Takes the steps back, if a card that was assumed to be new turns out to hold a secret key.
    var rollback: [Step] = []
    /// What the operator should know once the steps are done.
    var warnings: [String] = []

}

/// One thing to do to the card or the archive.
enum Step: CustomStringConvertible {
    /// Refuses a chip without tamper detection, and warns if that is off.
    case checkTamper
    /// Reads the bytes that `write` will replace, for `restoreContents`.
    case saveContents(count: Int)
    /// Brings the card to this state in the archive. An update that follows `proveTap` also spends that tap.
    case record(CardState, CardUpdate)
    /// Names a card that is on record without a label.
    case label(CardUpdate)
    case restoreContainer
    /// Opens a session with key 0.
    case authenticate
    case configure(TagConfiguration)
    /// Gives the NDEF file these settings.
    case changeSettings(FileSettings)
    /// Writes to the start of the NDEF file.
    case write([UInt8])
    case changeKey(ApplicationKeySlot, to: AESKey, version: UInt8)
    /// Changing key 0 ends the session, and only then does the card give a tap.
    case changeMasterKey(to: AESKey, version: UInt8)
    /// Verifies one fresh tap and key 0. A counter that has restarted is first caught up.
    case proveTap(URLTemplate, CardLayout, ProgramTarget)
    /// Has the card's service accept that tap.
    case confirmTap(of: UID)
    /// Gives a file the settings and contents of a new card.
    case restoreFile(TagFile)
    /// Writes back what `saveContents` has read, or zeros if the plan has no such step.
    case restoreContents(count: Int)
    /// Takes back the last `record`.
    case withdraw

    /// What dry runs and progress lines show. It never holds a key.
    var description: String {
        switch self {
        case .checkTamper: "check that the chip has tamper detection"
        case .saveContents: "read the bytes that the NDEF message will replace"
        case .record(let state, _): "record the card as \(state.rawValue)"
        case .label: "record the card's label"
        case .restoreContainer: "restore the capability container"
        case .authenticate: "authenticate with key 0"
        case .configure(.lrp): "switch to LRP, for good"
        case .configure(.randomID): "switch Random ID on, for good"
        case .configure(.tamperDetection): "switch tamper detection on, for good"
        case .configure: "change the configuration"
        case .changeSettings(let settings):
            settings.mirroring == nil ? "unlock the NDEF file" : "switch mirroring on and lock writing"
        case .write: "write the NDEF message"
        case .changeKey(let slot, _, let version): "\(version == 0 ? "reset" : "change") \(slot.slot)"
        case .changeMasterKey(_, let version): "\(version == 0 ? "reset" : "change") key 0"
        case .proveTap: "verify one tap, and prove key 0"
        case .confirmTap: "have the service accept that tap"
        case .restoreFile(let file): "restore the settings and contents of file \(file.rawValue)"
        case .restoreContents: "write the NDEF file's earlier bytes back"
        case .withdraw: "take the card's record back"
        }
    }
}

/// Collects steps, and follows what they do to the card so that a step without effect is left out.
struct StepList {
    private(set) var steps: [Step] = []
    private(set) var card: CardSnapshot

    init(startingFrom card: CardSnapshot) {
        self.card = card
    }

    mutating func add(_ step: Step) { steps.append(step) }

    mutating func changeKey(_ slot: ApplicationKeySlot, to key: AESKey, version: UInt8) {
        guard card.keys[slot.slot] != key || card.versions[slot.slot.index] != version else { return }
        add(.changeKey(slot, to: key, version: version))
        card.keys[slot.slot] = key
        card.versions[slot.slot.index] = version
    }

    mutating func changeSettings(to settings: FileSettings) {
        guard card.settings != settings else { return }
        add(.changeSettings(settings))
        card.settings = settings
    }

    mutating func configure(_ change: TagConfiguration) {
        guard !card.has(change) else { return }
        add(.configure(change))
        guard change == .lrp else { return }
        // The switch to LRP turns the mirror off.
        card.cipher = .lrp
        card.settings.mirroring = nil
        card.tap = ObservedTap()
    }
}
