/// A set of keys that a card may hold.
struct Candidate {
    /// Why the set is a candidate, which decides how far the card's key versions can be trusted.
    enum Origin {
        /// The present issue on record.
        case recorded(CardRecord)
        /// Handed in by the operator.
        case given
        /// Some other generation of ours, for a registry that was lost or restored.
        case guessed(generation: UInt32, keyset: String?)
    }

    private(set) var keys: CardKeys
    let origin: Origin
    /// For a card that is half moved from one issue to the next: the version under which each slot holds its key.
    private(set) var slotVersions: [UInt8]?

    init(keys: CardKeys, origin: Origin) {
        self.keys = keys
        self.origin = origin
    }

    var isRecorded: Bool { if case .recorded = origin { true } else { false } }

    var isGiven: Bool { if case .given = origin { true } else { false } }

    /// Nil for given keys.
    var generation: UInt32? {
        switch origin {
        case .recorded(let record): record.generation
        case .guessed(let generation, _): generation
        case .given: nil
        }
    }

    /// Nil for given keys, and for former keys, whose set is not on record.
    var keyset: String? {
        switch origin {
        case .recorded(let record): record.keyset
        case .guessed(_, let keyset): keyset
        case .given: nil
        }
    }

    /// The version byte that a workbench gave these keys; nil unless that is on record.
    var writtenVersion: UInt8? {
        guard case .recorded(let record) = origin, case .workbench(let version) = record.origin else { return nil }
        return version
    }

    func isLater(than other: UInt32) -> Bool { generation.map { $0 > other } ?? false }

    /// The keys of a half-moved card: this candidate's where a slot shows `version`, and the others in the rest.
    func mixed(with others: FormerKeys, exceptAt version: UInt8, of versions: [UInt8]) -> Candidate {
        var mixed = self
        mixed.slotVersions = versions
        for slot in KeySlot.allCases where versions[slot.index] != version {
            mixed.keys[slot] = others.keys[slot]
            mixed.slotVersions?[slot.index] = others.versions[slot.index]
        }
        return mixed
    }

    /// This candidate on a card whose MAC key is in `slot`.
    func movingFileKey(to slot: KeySlot) -> Candidate { Candidate(keys: keys.movingFileKey(to: slot), origin: origin) }

    /// The version that a generation's keys get unless the card already shows it. It lets a torn card tell its
    /// generation when the registry cannot.
    static func version(for generation: UInt32) -> UInt8 { UInt8(generation % 255) + 1 }
}

extension KnownKeys {
    /// Five keys to test against a card: these, and the guesses in the slots that they lack.
    func guessing(_ guesses: CardKeys) -> CardKeys { CardKeys { self[$0] ?? guesses[$0] }.with(roles) }
}
