extension Registry {
    /// What to tell whoever has restored or wiped these cards here alone, if a service verifies one of them.
    public func serviceWarning(for uids: [UID]) throws(NTAGError) -> String? {
        let cards = try cardsAtServices(among: uids)
        guard let first = cards.first else { return nil }
        return "\(first.issue.verifierName) verifies the taps of card \(first.uid), and "
            + (first.record.state == .wiped
                ? "it is still enabled there until you disable it" : "it stays there as it is until you enable it")
            + (cards.count > 1 ? "; that holds for \(cards.count) of these cards" : "")
    }

    /// The cards among `uids` whose taps a service verifies, in order of UID.
    func cardsAtServices(among uids: [UID]) throws(NTAGError) -> [Card] {
        try load(uids, .issues).values.filter { $0.issue.verifier != .registry }.sorted { $0.uid < $1.uid }
    }
}
