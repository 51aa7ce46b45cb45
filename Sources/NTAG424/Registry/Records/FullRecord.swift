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
}
