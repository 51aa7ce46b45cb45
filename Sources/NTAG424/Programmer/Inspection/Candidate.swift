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

    let keys: CardKeys
    let origin: Origin
    /// Nil for given keys.
    let generation: UInt32?

    var isRecorded: Bool {
        if case .recorded = origin { true } else { false }
    }

    var isGiven: Bool { generation == nil }

    func isLater(than other: UInt32) -> Bool { generation.map { $0 > other } ?? false }

    /// The version that a generation's keys get unless the card already shows it. It lets a torn card tell its
    /// generation when the registry cannot.
    static func version(for generation: UInt32) -> UInt8 { UInt8(generation % 255) + 1 }
}
