extension Registry {
    /// What to tell whoever has restored or wiped these cards here alone, if a service verifies one of them.
    package func serviceWarning(for cards: [CardRecord]) throws(NTAGError) -> String? {
        let issues = try serviceIssues(of: cards)
        guard let first = issues.first else { return nil }
        let isWiped = cards.allSatisfy { $0.state == .wiped }
        return "\(first.verifierName) verifies the taps of card \(first.uid), and "
            + (isWiped
                ? "it is still enabled there until you disable it" : "it stays there as it is until you enable it")
            + "\(command: ", which --lnbits does for LNbits")"
            + (issues.count > 1 ? "; that holds for \(issues.count) of these cards" : "")
    }
}
