internal import NTAG424Bolt
internal import NTAG424IO

/// What the page shows of one card: the result of `cards check`, and the history of its present holder.
struct CardReport: Sendable {
    let check: CardCheck
    /// Nil if the card is not on record.
    let state: CardState?
    private let isReplaced: Bool
    private let history: [CardEvent]

    init(at station: Station, _ ask: (Wallets) async throws(NTAGError) -> CardCheck) async throws(NTAGError) {
        let wallets = try station.wallets()
        wallets.checksOtherServicesCards = true
        let check = try await ask(wallets)
        let card = if let uid = check.uid { try wallets.registry.wholeCard(uid) } else { Card?.none }
        self.check = check
        state = card?.record.state
        isReplaced = card?.replacement != nil
        history = card?.events.filter { $0.generation == card?.record.generation }.suffix(20) ?? []
    }

    var json: JSON {
        let events = history.map { event in
            // The reason for a release of keys is a command's name.
            JSON([
                "time": event.time, "what": event.kind.words,
                "reason": event.kind == .keysReleased ? nil : event.reason,
            ])
        }
        return check.json
            + JSON([
                "history": events, "can_block": state == .active || (state == .revoked && check.isEnabledAtLNbits),
                "is_blocked": state == .revoked, "can_replace": state != nil && !isReplaced,
                "can_reprint": state == .active,
            ])
    }
}

extension CardEvent.Kind {
    fileprivate var words: String {
        switch self {
        case .programmed: "Issued"
        case .wiped: "Taken back"
        case .revoked: "Blocked"
        case .restored: "Unblocked"
        case .labelled: "Renamed"
        case .replaced: "Replaced"
        case .imported: "Brought in from a file"
        case .keysReleased: "Its secrets were printed or saved"
        }
    }
}
