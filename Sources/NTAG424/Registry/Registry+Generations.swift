/// Keeps a registry that replaces a lost one from issuing the generations that the lost one may have issued.
///
/// A card that got such a generation again would have its old keys, and its spent URLs would pass. So each replacement
/// issues only the generations of its own lane: those that leave one remainder when divided by `laneCount`.
extension Registry {
    /// Two replacements of one registry share a lane by a chance of one in this many. Finding the generation of a card
    /// that is not on record takes as many trials.
    private static let laneCount: UInt32 = 4096
    /// How many times a lost registry that had no lane is taken to have issued one card, at most.
    private static let lostIssueLimit: UInt64 = 256

    /// Call it when this registry takes the place of one that may have known more.
    package func recordLoss() throws(NTAGError) { try store.transaction(cards: [], locks: [], changeLane) }

    package func replacesLostOne() throws(NTAGError) -> Bool { try store.generationLane() != nil }

    /// Call it in a transaction. The clock picks the lane, so that two replacements within a minute never share one.
    func changeLane() throws(NTAGError) {
        let lane = UInt32(truncatingIfNeeded: try store.now() / 16) % Self.laneCount
        let isTaken = try store.generationLane() == lane
        try store.save(generationLane: isTaken ? (lane + 1) % Self.laneCount : lane)
    }

    /// The generations that a lost registry of any lane may have given a card in its next few issues after this one.
    static func generationsInLanes(after known: UInt32) -> Range<UInt32> {
        let start = UInt64(known) + lostIssueLimit
        return UInt32(clamping: start)..<UInt32(clamping: start + 16 * UInt64(laneCount))
    }

    /// The lowest generation from this one on that no lost registry may have issued. Nil if there is none.
    func unusedGeneration(from lowest: UInt32) throws(NTAGError) -> UInt32? {
        guard let lane = try store.generationLane() else { return lowest }
        let (start, count) = (UInt64(lowest) + Self.lostIssueLimit, UInt64(Self.laneCount))
        return UInt32(exactly: start + (UInt64(lane) + count - start % count) % count)
    }
}
