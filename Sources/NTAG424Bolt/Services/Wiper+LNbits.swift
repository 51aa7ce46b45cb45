extension Wiper {
    /// Disables the card at LNbits, then wipes it. LNbits' keys serve for a card that the registry does not have.
    package func wipe(_ tag: DNATag, at lnbits: LNbits, expecting expected: UID?) async throws(NTAGError) -> CardOutcome
    {
        let cards = try await lnbits.cards()
        var wiper = self
        var isDisabled = false
        wiper.beforeWiping = { (uid) async throws(NTAGError) in
            guard let card = cards[uid] else { return try checkIsInNoOtherWallet(uid) }
            if card.isEnabled { try await lnbits.setEnabled(false, card) }
            isDisabled = true
        }
        var outcome = try await wiper.wipe(tag, expecting: expected) { cards.keys(for: $0) }
        if !isDisabled && (outcome.status == .wiped || cards[outcome.uid] != nil) {
            outcome.warnings.append(
                "nothing was disabled at LNbits, "
                    + (cards[outcome.uid] == nil
                        ? "since this wallet has no card \(outcome.uid); it may be another wallet's"
                        : "since this card has not proved to be \(outcome.uid)"))
        }
        return outcome
    }

    private func checkIsInNoOtherWallet(_ uid: UID) throws(NTAGError) {
        guard let registry = issuedKeys?.registry, let card = try registry.card(uid), card.state != .wiped,
            let issue = try registry.serviceIssues(of: [card]).first, case .lnbits = issue.verifier
        else { return }
        throw NTAGError(
            .wrongState, "the card was issued for \(issue.verifierName), and this wallet does not have it",
            hint:
                "nothing was changed; only the card's own wallet can disable it\(command: ". If it is deleted there, leave --lnbits out")"
        )
    }
}
