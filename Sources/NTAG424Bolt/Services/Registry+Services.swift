extension Registry {
    /// What to tell whoever has revoked, restored or wiped these cards here, if the keys or the URL of one came from a service.
    package func serviceWarning(for cards: [CardRecord]) throws(NTAGError) -> String? {
        let foreign = try presentIssues(of: cards).filter {
            $0.sealedKeys != nil || $0.template?.contains(Manifest.lnbitsPath) == true
        }
        return foreign.first.map {
            Self.serviceWarning(for: $0.uid, isRestored: cards.first?.state == .active)
                + (foreign.count > 1 ? "; that holds for \(foreign.count) of these cards" : "")
        }
    }

    /// Revokes or restores cards here and at LNbits. Nothing is changed unless the wallet has them all.
    package func setRevoked(_ isRevoked: Bool, cards: [UID], at lnbits: LNbits) async throws(NTAGError) -> [CardRecord]
    {
        let known = try await lnbits.cards()
        if let stranger = cards.first(where: { known[$0] == nil }) {
            throw NTAGError(
                .serviceRefused, "this wallet at LNbits has no card \(stranger)",
                hint: "nothing was changed; use the key of the card's wallet\(command: ", or leave --lnbits out")",
                uid: stranger)
        }
        // A card that is half done or wiped here keeps that state, but may still pay at LNbits.
        let others = try records(of: cards).filter { isRevoked && !$0.value.canBeRevoked }
        let records =
            try setRevoked(isRevoked, cards: cards.filter { others[$0] == nil })
            + others.values.sorted { $0.uid < $1.uid }
        for (index, record) in records.enumerated() {
            do {
                if let card = known[record.uid] { try await lnbits.setEnabled(!isRevoked, card) }
            } catch var error {
                error.uid = record.uid
                error.hint +=
                    ". The cards are changed here, but only \(index) of \(records.count) at LNbits; the same command does the rest"
                throw error
            }
        }
        return records
    }

    static func serviceWarning(for uid: UID, isRestored: Bool = false) -> String {
        "card \(uid) got its keys or its URL from elsewhere; if LNbits or another service verifies its taps, "
            + (isRestored ? "it stays there as it is until you enable" : "it is still enabled there until you disable")
            + " it there too\(command: ", which --lnbits does")"
    }
}
