/// All that a registry has of one card, as exports and backups carry it.
package struct FullRecord {
    package var record: CardRecord
    /// In order of generation.
    package var issues: [StoredIssue] = []
    /// By MAC key, for each that the card has had.
    package var counters: [Int64: SpentCounters] = [:]
    /// Oldest first.
    package var events: [CardEvent] = []
    /// The file data and the read limit.
    package var sealedOptions: [UInt8]?
    /// Nil unless the card is half moved to other keys.
    package var sealedFormerKeys: [UInt8]?
    var sealedTapKeys: [UInt8]?

    package init(_ record: CardRecord) {
        self.record = record
    }

    /// Nil if the key set gives the card's present keys and URL.
    var presentIssue: StoredIssue? { issues.first { $0.generation == record.generation } }

    /// Whether this card is revoked by an event that the other copy's history lacks. Whatever that copy has done with
    /// the card, it did so without knowing that the card may be stolen.
    func hasRevocation(unknownTo other: FullRecord) -> Bool {
        guard record.state == .revoked, let revocation = events.last(where: { $0.kind == .revoked }) else {
            return false
        }
        return !other.events.contains(revocation)
    }
}
