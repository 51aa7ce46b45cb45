/// Returns cards to the factory state, one-way switches aside. After a tear, wipe the card again.
public struct Wiper {
    /// Where the search for a generation starts when the registry does not know a card.
    public var firstGeneration: UInt32 = 0

    package let book: KeyBook?

    /// For cards of this keyring. It finds a card's generation from its URL if the registry does not know it.
    public init(keys: Keyring, registry: Registry) throws(NTAGError) {
        book = try KeyBook(keyring: keys, registry: registry)
    }

    /// For cards whose five keys you have. Nothing is recorded.
    public init() {
        book = nil
    }

    package init(book: KeyBook) {
        self.book = book
    }

    /// Wipes the card, and proves the factory key afterwards.
    ///
    /// - Parameters:
    ///   - tag: The card.
    ///   - keys: Its keys, if another programmer wrote them.
    ///   - expected: The card that the keys are for. Another is refused unchanged. It also names a card that hides its UID.
    public func wipe(_ tag: DNATag, keys: CardKeys? = nil, expecting expected: UID? = nil) async throws(NTAGError)
        -> CardOutcome
    {
        try await wipe(tag, expecting: expected, knownKeys: CardOrder(keys: keys).knownKeys)
    }

    package func wipe(
        _ tag: DNATag, expecting expected: UID?, knownKeys: @escaping (UID?) -> [CardKeys]
    ) async throws(NTAGError) -> CardOutcome {
        let visit = CardVisit(tag)
        do {
            return try await tag.closingSession { () async throws(NTAGError) in
                try book?.registry.checkWritable()
                try await visit.survey()
                try visit.check(is: expected)
                let uid = try await visit.unlock(
                    KeySearch(book: book, given: knownKeys, defaultGeneration: firstGeneration, expected: expected))
                try visit.check(is: expected)
                return try await wipe(visit, uid: uid, hasGivenKeys: !knownKeys(uid).isEmpty)
            }
        } catch {
            throw visit.explain(error, ifChanged: "The card is half wiped and safe: run the same `wipe` on it again")
        }
    }

    /// A card that cannot prove to be the one on record is blanked only if it holds the keys of another issue, or if the
    /// operator has given keys. The record then stays as it is.
    func wipe(_ visit: CardVisit, uid: UID, hasGivenKeys: Bool = false) async throws(NTAGError) -> CardOutcome {
        let isGenuine = try await visit.checkGenuine(uid)
        let registry = book?.registry
        let before = try registry?.card(uid)
        var wiping = Self.wipingRecord(uid, before: before, visit)
        var warnings: [String] = []
        if let inUse = visit.unproved {
            if try await visit.isTrulyBlank() {
                warnings.append(inUse.retirementWarning)
                if book?.keyring.hasGenerations == false {
                    warnings.append(
                        "under this scheme `program` now gives it that issue's keys, so be sure of the card")
                }
            } else {
                guard hasGivenKeys || visit.holdsOwnKey else { throw inUse.refusal }
                wiping = nil
                warnings.append(
                    "card \(uid) stays on record as \(inUse.record.state.rawValue), since this card proved none of the "
                        + "recorded keys; if it is that card, wipe it once more")
            }
        }
        // Taps up to now die with this issue, even if the next one has the same MAC key.
        if let wiping { try registry?.advance(from: before, to: wiping, spending: visit.liveTap) }

        warnings += try await Self.restoreFactoryState(visit)
        if var wiped = wiping {
            wiped.state = .wiped
            try registry?.advance(from: wiping, to: wiped)
        }
        return CardOutcome(
            status: visit.hasChanged || before?.state == .wiping ? .wiped : .alreadyBlank, uid: uid,
            generation: (wiping ?? before)?.generation, isGenuine: isGenuine, label: before?.label, warnings: warnings)
    }

    /// Nil where there is nothing to record: the card is a stranger's, or is blank and known to be.
    private static func wipingRecord(_ uid: UID, before: CardRecord?, _ visit: CardVisit) -> CardRecord? {
        let found = visit.owner?.generation
        guard found != nil || (before != nil && before?.state != .wiped) else { return nil }
        var record = before ?? CardRecord(uid: uid, state: .wiping, generation: 0)
        record.state = .wiping
        if let found, let owner = visit.owner, !owner.isRecorded, found >= record.generation {
            record.generation = found
            record.keyVersion = nil
            record.keyID = owner.keys.keyID
        }
        return record
    }

    /// The order keeps the card identifiable: a spare key is open before the mirror goes, for GetCardUID under Random
    /// ID; the MAC key stays while the mirror can show its generation; and key 0 goes last.
    private static func restoreFactoryState(_ visit: CardVisit) async throws(NTAGError) -> [String] {
        let macSlot = (visit.owner?.keys.roles ?? .standard).file
        for slot in ApplicationKeySlot.allCases.reversed() where slot.slot != macSlot {
            try await visit.changeKey(slot, to: .factory, version: 0)
        }
        var warnings: [String] = []
        for file: TagFile in [.ndef, .capabilityContainer, .proprietary] where !(try await visit.restore(file)) {
            warnings.append("the settings of file \(file.rawValue) are locked for good and stay as they are")
        }
        for slot in ApplicationKeySlot.allCases {
            try await visit.changeKey(slot, to: .factory, version: 0)
        }
        if visit.keys[.master] != .factory || visit.versions[KeySlot.master.index] != 0 {
            try await visit.changeMasterKey(to: .factory, version: 0)
            _ = try await visit.session()
        }
        return warnings
    }
}
