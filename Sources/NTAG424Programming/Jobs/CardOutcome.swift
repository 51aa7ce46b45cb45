/// What programming or wiping did with a card.
public struct CardOutcome: Sendable {
    /// The `status` field of the command's JSON.
    public enum Status: String, Sendable {
        /// Every key is changed and proved, and one fresh tap has verified.
        case programmed
        /// The card was finished before, and was not changed.
        case alreadyProgrammed = "already_programmed"
        /// The card is back in the factory state.
        case wiped
        /// The card was in the factory state, and was not changed.
        case alreadyBlank = "already_blank"
    }

    /// What happened.
    public let status: Status
    /// The card.
    public let uid: UID
    /// Its key generation; nil for a card that the registry does not know.
    public let generation: UInt32?
    /// Whether it holds NXP's originality signature. Always false on Apple's systems, which cannot check it.
    public let isGenuine: Bool
    /// The tap that proved the programming, as a verifier takes it. Its counter is spent. Nil if the card's service
    /// would still accept it.
    public internal(set) var url: String?
    /// The operator's name for the card.
    public internal(set) var label: String?
    /// Its key set; nil for a card that the registry does not know.
    public internal(set) var keyset: String?
    /// The satoshis that are left in a wiped card's own wallet; nil for any other card.
    public package(set) var balance: Int?
    /// What the operator should know although the job is done.
    public package(set) var warnings: [String] = []
    /// The slots that a wipe has left, since they hold someone else's key. Only `DNATag.wipe` leaves any.
    public internal(set) var foreignSlots: Set<KeySlot> = []
    /// The counter of the last tap that programming has read.
    var counter: UInt32?
    /// Whether a wipe has ended an issue on record, which it can do for a card that was blank already.
    package var hasEndedIssue: Bool = false
}

extension DNATag {
    /// Does one job on the card, and closes its session however the job ends.
    func closingSession(after job: () async throws(NTAGError) -> CardOutcome) async throws(NTAGError) -> CardOutcome {
        do {
            var outcome = try await job()
            outcome.warnings += await closeSessionOrWarn()
            return outcome
        } catch {
            try? await closeSession()
            throw error
        }
    }
}
