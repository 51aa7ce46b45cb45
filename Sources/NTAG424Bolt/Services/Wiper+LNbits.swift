extension Wiper {
    /// Disables the card at LNbits, then wipes it. LNbits' keys serve for a card that the registry does not have.
    package func wipe(_ tag: DNATag, at lnbits: LNbits, expecting expected: UID?) async throws(NTAGError) -> CardOutcome
    {
        let cards = try await lnbits.cards()
        var (wiper, isDisabled) = (self, false)
        wiper.beforeWiping = { (uid) async throws(NTAGError) in
            guard let card = cards[uid] else { return }
            try await lnbits.setEnabled(false, card)
            isDisabled = true
        }
        var outcome = try await wiper.wipe(tag, expecting: expected) { uid in
            (uid.map { cards[$0].map { [$0] } ?? [] } ?? Array(cards.values)).map(\.keys.keys)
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
}
