extension Wiper {
    /// Disables the card at LNbits, then wipes it. LNbits' keys serve for a card that the registry does not have.
    public func wipe(_ tag: DNATag, at lnbits: LNbits, expecting expected: UID? = nil) async throws(NTAGError)
        -> CardOutcome
    {
        let cards = try await lnbits.cards()
        var isDisabled = false
        var outcome = try await job.run(on: tag, expecting: expected, knownKeys: cards.keys) {
            (uid) async throws(NTAGError) in
            guard let card = cards[uid] else { return try checkIsInNoOtherWallet(uid) }
            if card.isEnabled { try await lnbits.setEnabled(false, card) }
            isDisabled = true
        }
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
        guard let card = try registry?.cardsAtServices(among: [uid]).first, card.record.state != .wiped,
            case .lnbits = card.issue.verifier
        else { return }
        throw NTAGError(
            .wrongState, "the card was issued for \(card.issue.verifierName), and this wallet does not have it",
            hint: "nothing was changed; only the card's own wallet can disable it")
    }
}
