/// Works out what becomes of a card's read counter.
///
/// The chip keeps its counter under new settings and new keys, and restarts it only when mirroring goes from off to on.
/// Nothing here is trusted for replay protection: the proving tap has to pass the spent counters, whatever the chip does.
extension Planner {
    /// Whether to switch mirroring off first, so that the card does not inherit the count of an earlier life. The Bolt
    /// apps wipe a card with mirroring left on, and the chip refuses a read limit that its counter has reached.
    func restartsCounter(for target: ProgramTarget, _ layout: CardLayout) -> Bool {
        guard card.settings.mirroring != nil, card.settings.access.change != .never else { return false }
        // A card in use keeps its count, or else its read limit would start anew.
        if card.holdsOwnKey && card.counter != nil { return false }
        // Under a MAC key that may have made taps before, here or for a service, a lower counter would be refused.
        let mayHaveSpentTaps = card.holdsOwnKey || target.highestSpent != nil || target.card.issue.keys != .derived
        guard mayHaveSpentTaps else { return true }
        guard let limit = layout.settings.mirroring?.counter?.limit else { return false }
        return card.counter.map { $0 >= limit } ?? true
    }

    /// Whether the card has yet to be switched to LRP, which turns its mirror off.
    func switchesToLRP(for target: ProgramTarget) -> Bool { target.switches.contains(.lrp) && !card.has(.lrp) }

    /// The proving tap must lie above every spent counter, within the card's read limit and within reach.
    func checkCounter(for target: ProgramTarget, _ layout: CardLayout) throws(NTAGError) {
        let present = card.tap.reading.flatMap { $0.id == target.counterID ? $0.counter : nil } ?? 0
        let spent = max(target.highestSpent ?? 0, present)
        // A counter that is kept but does not show is taken to have made the spent taps. The proving tap checks that.
        let kept = card.settings.mirroring == nil || restartsCounter(for: target, layout) ? 0 : card.counter ?? spent
        let used = max(spent, kept)
        if let limit = layout.settings.mirroring?.counter?.limit, used >= limit {
            throw NTAGError(
                .wrongState, "the card has used up a read limit of \(limit)",
                hint: "nothing was changed; give a read limit above \(used), or wipe the card and give it "
                    + "another MAC key")
        }
        guard kept < DNATag.lastCounter else {
            throw NTAGError(
                .wrongState, "the card's read counter has reached its end",
                hint: "nothing was changed; wipe the card and give it another MAC key")
        }
        do {
            try settings.catchUp.check(from: switchesToLRP(for: target) ? 0 : kept, past: spent)
        } catch var error {
            error.hint = "nothing was changed; \(error.hint), or \(wayToAnotherMACKey(for: target))"
            throw error
        }
    }

    private func wayToAnotherMACKey(for target: ProgramTarget) -> String {
        guard target.card.issue.keys == .derived else { return "give the card another MAC key, in its order" }
        let keys = profile.current.keys
        return keys.hasGenerations && keys.fixedFileKey == nil
            ? "wipe the card first, so that its next generation gets another MAC key"
            : "give the card another MAC key, in its order or under the scheme bolt"
    }
}
