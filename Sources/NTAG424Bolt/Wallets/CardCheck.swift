package import NTAG424IO

/// Whether a card pays, and if not, why not.
public struct CardCheck: Sendable {
    /// The `status` field of the command's JSON.
    public enum Status: String, Sendable {
        /// The card pays.
        case ok
        /// The card is revoked, wiped, half done or blank.
        case inactive
        /// The card is in order here, but LNbits has disabled or deleted it.
        case disabled
        /// Its wallet has no money.
        case empty
        /// It has spent its daily limit.
        case limitReached = "limit_reached"
        /// Neither the registry nor a wallet has such a card.
        case unknownCard = "unknown_card"
    }

    /// Whether it pays.
    public let status: Status
    /// One sentence that can be read to the card's holder.
    public let advice: String
    /// Nil if no card was found.
    public internal(set) var uid: UID?
    /// The card's label. For a card that has been replaced, the label that it had.
    public internal(set) var label: String?
    /// The satoshis in its wallet; nil without one.
    public internal(set) var balance: Int?
    /// The satoshis that its daily limit still allows; nil without a record at LNbits.
    public internal(set) var leftToday: Int?
    /// Whether LNbits accepts the card's taps, whatever the registry says.
    package internal(set) var isEnabledAtLNbits: Bool = false
    /// Whether a service that cannot be asked has the last word. See `Wallets.checksOtherServicesCards`.
    package internal(set) var isUpToService: Bool = false

    init(_ status: Status, _ advice: String) {
        self.status = status
        self.advice = advice
    }

    /// What the registry alone has against a card. Nil if it has nothing.
    init?(refusing card: Card, isEnabledAtLNbits: Bool, retiredKeysets: Set<String>) {
        let cause: String
        switch card.record.state {
        case .revoked where isEnabledAtLNbits:
            cause = "is blocked here but still switched on at LNbits, so the organiser has to block it again"
        case .revoked where card.replacement != nil: cause = "has been replaced, and only the new card works"
        case .revoked: cause = "has been blocked, and can be replaced with a new one"
        case .pending where card.record.activatesOnTap: return nil
        case .pending: cause = "was not finished when it was issued, so it has to go back to the desk"
        case .wiping, .wiped: cause = "has been taken back, and belongs to nobody now"
        case .active where card.record.openedAt != nil: cause = "has had its seal opened, so it is refused"
        case .active where card.issue.keys == .derived && retiredKeysets.contains(card.record.keyset):
            cause = "is of a series that is no longer accepted, and can be replaced with a new one"
        case .active: return nil
        }
        self.init(.inactive, "This card \(cause).")
    }

    /// Judges a card by its record at LNbits and its wallet.
    init(_ record: LNbits.Card, limits: CardLimits, balance: Int, leftToday: Int, topUpAddress: String?) {
        if !record.isEnabled {
            self.init(
                .disabled, "This card is switched off at LNbits, so ask the organiser to switch it on or replace it.")
        } else if balance <= 0 {
            let place = topUpAddress.map { " at \($0)" } ?? ""
            self.init(.empty, "This card's wallet is empty, so it pays again once it is topped up\(place).")
        } else if limits.payment == 0 || limits.daily == 0 {
            self.init(.limitReached, "This card has a limit of 0 sats, so ask the organiser to raise it.")
        } else if leftToday == 0 {
            self.init(.limitReached, "This card has spent its \(limits.daily) sats for today, and pays again tomorrow.")
        } else {
            self.init(
                .ok,
                "This card works: it has \(balance) sats, and can pay up to \(limits.payment) at a time and "
                    + "\(leftToday) more today.")
        }
    }

    package var json: JSON {
        JSON([
            "status": status.rawValue, "uid": uid.orNull, "label": label.orNull, "balance": balance.orNull,
            "left_today": leftToday.orNull, "advice": advice,
        ])
    }
}
