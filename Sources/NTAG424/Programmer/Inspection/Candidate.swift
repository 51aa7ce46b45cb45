/// A set of keys that a card may hold.
struct Candidate {
    /// Why the set is a candidate, which decides how far the card's key versions can be trusted.
    enum Origin {
        /// The registry's present generation, with the version byte that we wrote, if we did.
        case recorded(version: UInt8?)
        /// Handed in by the operator.
        case given
        /// Some other generation of ours, for a registry that was lost or restored.
        case guessed
    }

    private(set) var keys: CardKeys
    let origin: Origin
    /// Nil for given keys.
    let generation: UInt32?
    /// Nil for given keys.
    let keyset: String?
    /// For a card that is half moved from one issue to the next: the version under which each slot holds its key.
    private(set) var slotVersions: [UInt8]?

    init(keys: CardKeys, origin: Origin, generation: UInt32?, keyset: String? = nil) {
        self.keys = keys
        self.origin = origin
        self.generation = generation
        self.keyset = keyset
    }

    var isRecorded: Bool {
        if case .recorded = origin { true } else { false }
    }

    var isGiven: Bool { generation == nil }

    func isLater(than other: UInt32) -> Bool { generation.map { $0 > other } ?? false }

    /// The keys of a half-moved card: this candidate's where a slot shows `version`, and the others in the rest.
    func mixed(with others: FormerKeys, exceptAt version: UInt8, of versions: [UInt8]) -> Candidate {
        var (mixed, expected) = (self, versions)
        for slot in KeySlot.allCases where versions[slot.index] != version {
            (mixed.keys[slot], expected[slot.index]) = (others.keys[slot], others.versions[slot.index])
        }
        mixed.slotVersions = expected
        return mixed
    }

    /// The version that a generation's keys get unless the card already shows it. It lets a torn card tell its
    /// generation when the registry cannot.
    static func version(for generation: UInt32) -> UInt8 { UInt8(generation % 255) + 1 }
}
