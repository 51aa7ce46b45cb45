/// A profile that cards in use may follow.
struct ProfileRecord: Equatable {
    /// Stands for a profile that issued cards before profiles were recorded.
    static let unknown: ProfileRecord = ProfileRecord(settings: nil, template: nil)

    /// A fingerprint of its keys, slots and mode.
    let settings: [UInt8]?
    let template: String?
}

extension Registry {
    func hasProfile(withMACKeys macKeys: [UInt8]) throws(NTAGError) -> Bool {
        try !store.profiles(sharing: macKeys).isEmpty
    }

    /// Records a new profile, and gives the other profiles that cards in use may follow.
    ///
    /// - Parameters:
    ///   - profile: The new one.
    ///   - macKeys: A fingerprint of its MAC keys. Profiles with other MAC keys are not compared with it.
    ///   - hasCardsInUse: If no card in use follows a profile, the earlier ones are forgotten.
    func add(_ profile: ProfileRecord, macKeys: [UInt8], hasCardsInUse: Bool) throws(NTAGError) -> [ProfileRecord] {
        try store.transaction(cards: [], locks: [.profiles]) { () throws(NTAGError) in
            let stored = try store.profiles(sharing: macKeys)
            let others = hasCardsInUse ? (stored.isEmpty ? [.unknown] : stored).filter { $0 != profile } : []
            try store.save(others + [profile], sharing: macKeys)
            return others
        }
    }
}
