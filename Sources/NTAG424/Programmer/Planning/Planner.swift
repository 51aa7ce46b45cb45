/// Works out the steps that take a card from its snapshot to what is wanted. It touches no card and no registry.
struct Planner {
    /// What programming has to do with a card.
    enum Action: Equatable {
        /// The card is blank, or holds keys that the operator gave.
        case newIssue
        /// It holds the generation on record, or some of it.
        case resume(CardRecord)
        /// It holds a generation of ours that the registry has lost.
        case adopt(generation: UInt32)
        /// It is half wiped, or holds an earlier generation.
        case wipeFirst
    }

    let card: CardSnapshot
    /// Nil if the registry does not know the card.
    let record: CardRecord?

    var action: Action {
        guard let owner = card.owner else {
            return if let record, record.state == .pending { .resume(record) } else { .newIssue }
        }
        if let record, owner.isRecorded { return record.state == .wiping ? .wipeFirst : .resume(record) }
        guard let generation = owner.generation else { return .newIssue }
        return if let record, record.generation >= generation { .wipeFirst } else { .adopt(generation: generation) }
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
        (card.keys[slot.slot], card.versions[slot.slot.index]) = (key, version)
    }

    mutating func changeSettings(to settings: FileSettings) {
        guard card.settings != settings else { return }
        add(.changeSettings(settings))
        card.settings = settings
    }

    mutating func configure(_ change: TagConfiguration) {
        guard !card.has(change) else { return }
        add(.configure(change))
        // The switch to LRP turns the mirror off.
        if change == .lrp { (card.cipher, card.settings.mirroring, card.tap) = (.lrp, nil, ObservedTap()) }
    }
}
