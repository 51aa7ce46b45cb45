/// Where a workbench looks cards up and records what it does to them. A registry is one.
package protocol CardArchive: AnyObject {
    /// Nil if the card is not on record.
    func wholeCard(_ uid: UID) throws(NTAGError) -> Card?
    /// The keys that the profile opens of all cards' stored issues, and then their former keys. A card that hides its UID
    /// may hold any of them.
    func keysOfAnyCard(under profile: Profile) throws(NTAGError) -> [KnownKeys]
    func issuingRules(for uid: UID) throws(NTAGError) -> IssuingRules
    /// What to tell the operator if another card has this one's label.
    func warning(aboutLabelOf card: CardRecord) throws(NTAGError) -> String?

    /// Throws unless a change could be saved now, so that a full or locked archive shows before a card is touched.
    func checkWritable() throws(NTAGError)
    /// Saves the whole update durably, or nothing of it.
    ///
    /// - Returns: What takes the update back, for a card that turns out not to be new before it has given a tap.
    @discardableResult
    func apply(_ update: CardUpdate, under profile: Profile) throws(NTAGError) -> () throws(NTAGError) -> Void
    /// Spends every tap that a card has given so far, even if the card is not on record.
    func spendTaps(upTo reading: CounterReading) throws(NTAGError)
}

/// Changes to one card, which a workbench or the issuer has worked out from the card's record.
package struct CardUpdate {
    package let uid: UID
    /// The record that the changes were worked out from. The update is refused if someone else has moved the card on since.
    package let previous: CardRecord?
    package let changes: [CardChange]
    /// A tap that the card has given, and that must never be accepted.
    package var spending: CounterReading?
    /// Whether the update is refused if that tap is spent already.
    package var needsFreshTap: Bool = false
    /// The fingerprint of keys that the operator has given. The update is refused if another card holds them.
    package var keysFingerprint: [UInt8]?
    /// The reader on which the card lies.
    package var reader: String?

    package init(_ changes: [CardChange], to uid: UID, previous: CardRecord?, spending: CounterReading? = nil) {
        self.uid = uid
        self.previous = previous
        self.changes = changes
        self.spending = spending
    }
}

/// What decides a card's next issue, beyond the card's own record.
package struct IssuingRules {
    package var retiredKeysets: Set<String> = []
    /// Nil unless the registry replaces a lost one.
    package var lane: GenerationLane?
    /// The highest counter that the card has spent under each MAC key. A card that is not on record may have spent some too.
    package var highestSpent: [Int64: UInt32] = [:]

    package init() {}

    /// The generation of a card's next issue in a key set.
    ///
    /// - Parameters:
    ///   - previous: The card's last generation; nil if it has had none.
    ///   - set: The key set of the new issue.
    package func generation(after previous: UInt32?, in set: KeySet) throws(NTAGError) -> UInt32 {
        let usedUp = NTAGError(.wrongState, "the card has used up its generations", hint: "use another card")
        guard previous != .max else { throw usedUp }
        let lowest = max(set.generation, previous.map { $0 + 1 } ?? 0)
        guard set.keys.hasGenerations, let lane else { return lowest }
        guard let generation = lane.unusedGeneration(from: lowest) else { throw usedUp }
        return generation
    }
}
