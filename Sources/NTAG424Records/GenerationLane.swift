/// Keeps a registry that replaces a lost one from issuing the generations that the lost one may have issued.
///
/// A card that got such a generation again would have its old keys, and its spent URLs would pass. So each replacement
/// issues only the generations of its own lane: those that leave the remainder `rawValue` when divided by `count`.
package struct GenerationLane: RawRepresentable, Equatable {
    /// Two replacements of one registry share a lane by a chance of one in this many. Finding the generation of a card
    /// that is not on record takes as many trials.
    private static let count: UInt32 = 4096
    /// How many times a lost registry that had no lane is taken to have issued one card, at most.
    private static let lostIssueLimit: UInt64 = 256

    package let rawValue: UInt32

    package init(rawValue: UInt32) {
        self.rawValue = rawValue % Self.count
    }

    /// Another lane than the present one. The clock picks it, so that two replacements within a minute never share one.
    package init(after present: GenerationLane?, at time: Int64) {
        self.init(rawValue: UInt32(truncatingIfNeeded: time / 16))
        if self == present { self.init(rawValue: rawValue + 1) }
    }

    /// The generations that a lost registry of any lane may have given a card in its next few issues after this one.
    package static func generationsInAnyLane(after known: UInt32) -> Range<UInt32> {
        let start = UInt64(known) + lostIssueLimit
        return UInt32(clamping: start)..<UInt32(clamping: start + 16 * UInt64(count))
    }

    /// The lowest generation from this one on that no lost registry may have issued. Nil if there is none.
    func unusedGeneration(from lowest: UInt32) -> UInt32? {
        let start = UInt64(lowest) + Self.lostIssueLimit
        let count = UInt64(Self.count)
        return UInt32(exactly: start + (UInt64(rawValue) + count - start % count) % count)
    }
}
