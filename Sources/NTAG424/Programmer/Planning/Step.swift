/// What is to be done with one card, in order. A plan is data, so it can be printed and tested without a tag.
struct Plan {
    var steps: [Step] = []
    /// Takes the steps back, if a card that was assumed to be new turns out to hold a secret key.
    var rollback: [Step] = []
    /// What the operator should know once the steps are done.
    var warnings: [String] = []

    /// The card's record as the steps leave it; nil if they record nothing.
    var finalRecord: CardRecord? {
        steps.compactMap { if case .record(let change) = $0 { change.record } else { nil } }.last
    }
}

/// One thing to do to the card or the registry.
enum Step: CustomStringConvertible {
    /// Refuses a chip without tamper detection, and warns if that is off.
    case checkTamper
    /// Reads the bytes that `write` will replace, for `restoreContents`.
    case saveContents(count: Int)
    /// A change that follows `proveTap` also spends that tap.
    case record(CardChange)
    case restoreContainer
    /// Opens a session with key 0.
    case authenticate
    case configure(TagConfiguration)
    /// Of the NDEF file.
    case changeSettings(FileSettings)
    /// To the start of the NDEF file.
    case write([UInt8])
    case changeKey(ApplicationKeySlot, to: AESKey, version: UInt8)
    /// It ends the session, and only then does the card give a tap.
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
        case .record(let change): "record the card as \(change.record.state.rawValue)"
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
