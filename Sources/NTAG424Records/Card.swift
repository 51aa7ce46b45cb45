@_exported public import NTAG424SUN

/// All that is on record of one card. Every rule about cards takes one and gives one, and the registry saves the difference.
package struct Card: Equatable, Sendable {
    package var record: CardRecord
    /// The issues that have keys, a URL or a source of their own, in order of generation. See `issue(_:)` for the others.
    package var issues: [CardIssue] = []
    /// The spent counters under each MAC key that the card has had, by the key's id.
    package var counters: [Int64: SpentCounters] = [:]
    /// The card's history, oldest first.
    package var events: [CardEvent] = []
    /// The file data and the read limit of the present issue. See `Profile.options(of:)`.
    package var sealedOptions: [UInt8]?
    /// The keys that the card may still hold from before its present issue. See `Profile.formerKeys(of:)`.
    package var sealedFormerKeys: [UInt8]?
    /// The keys of the card's taps, for a verifier that has no master key.
    package var sealedTapKeys: [UInt8]?

    package init(_ record: CardRecord) {
        self.record = record
    }

    package var uid: UID { record.uid }

    /// The present issue.
    package var issue: CardIssue { issue(record.generation) }

    /// The issue of any generation. One that is not among `issues` follows its key set in everything.
    package func issue(_ generation: UInt32) -> CardIssue {
        issues.first { $0.generation == generation } ?? CardIssue(uid: uid, generation: generation)
    }

    package func hasOwnIssue(_ generation: UInt32) -> Bool { issues.contains { $0.generation == generation } }

    /// Adds an issue, in place of any of its generation.
    package mutating func set(_ issue: CardIssue) {
        issues.removeAll { $0.generation == issue.generation }
        issues.insert(issue, at: issues.count { $0.generation < issue.generation })
    }

    /// Whether a workbench began the issue, and the card was revoked before its proving tap.
    package var wasRevokedHalfDone: Bool { record.state == .revoked && !record.isProved }

    /// The event at which the present issue gave up its label. Nil if it has not, or has got another since.
    package var replacement: CardEvent? {
        record.label == nil ? events.last { $0.kind == .replaced && $0.generation == record.generation } : nil
    }

    /// Adds counters to those that are spent.
    package mutating func addSpent(_ spent: [Int64: SpentCounters]) {
        counters.merge(spent) { $0.union($1) }
        recountTaps()
    }

    /// Works the record's `counter` and `usage` out from the counters.
    mutating func recountTaps() {
        record.counter = record.keyID.flatMap { counters[$0]?.highest }
        record.usage = counters.values.map(\.usage).reduce(TapUsage(), +)
    }
}
