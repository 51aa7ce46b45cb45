/// What to do with a card, given its record and whose keys it holds.
enum Course {
    /// Start a generation: the card is blank, or holds keys that the operator gave.
    case issue
    /// Go on with the recorded generation.
    case resume(CardRecord)
    /// The card holds a generation of ours that the registry has lost.
    case adopt(generation: UInt32)
    case wipeFirst

    init(record: CardRecord?, owner: KeyCandidate?) {
        guard let owner else {
            self = if let record, record.state == .pending { .resume(record) } else { .issue }
            return
        }
        if let record, owner.isRecorded {
            self = record.state == .wiping ? .wipeFirst : .resume(record)
        } else if let generation = owner.generation {
            self = record.map { $0.generation < generation } ?? true ? .adopt(generation: generation) : .wipeFirst
        } else {
            self = .issue
        }
    }
}
