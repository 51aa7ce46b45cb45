/// Reads a card whose counter has restarted under the same MAC key, until its taps no longer count as replays.
public struct CatchUp: Sendable {
    /// The most reads to make. A card that needs more is refused, unchanged if that shows beforehand. Each read takes two APDUs.
    public var limit: UInt32 = 5000
    /// Hears of the card, the reads made and the reads needed: at the start, and then after every 50.
    public var progress: @Sendable (UID, _ done: UInt32, _ total: UInt32) -> Void = { _, _, _ in }

    /// - Parameter counter: The card's counter once it is written.
    func check(from counter: UInt32, past spent: UInt32) throws(NTAGError) {
        guard spent > counter, spent - counter > limit || spent >= DNATag.lastCounter else { return }
        // Each run spends a further tap, so exactly today's number would be refused again.
        let enough = min(spent - counter + 100, DNATag.lastCounter)
        throw NTAGError(
            .wrongState,
            "counters up to \(spent) are spent under the card's MAC key, and catching up would take \(spent - counter) reads",
            hint: spent >= DNATag.lastCounter
                ? "no higher counter exists, so set the card aside"
                : "allow that with a `catchUp.limit` of \(enough)")
    }

    /// Leaves the card where its next read is the tap after `spent`.
    func run(on connection: CardConnection, uid: UID, from counter: UInt32, past spent: UInt32) async throws(NTAGError)
    {
        // The plan cannot foresee a counter that was hidden, or a chip that restarts it under new settings.
        try check(from: counter, past: spent)
        let total = spent - counter
        for done in 0..<total {
            if done.isMultiple(of: 50) { progress(uid, done, total) }
            // Any other command makes the next read a new tap (data sheet 9.3.1).
            _ = try await connection.tag.keyVersion(.master)
            _ = try await connection.tag.read(.ndef, count: 1, settings: connection.settings)
        }
        _ = try await connection.tag.keyVersion(.master)
    }
}
