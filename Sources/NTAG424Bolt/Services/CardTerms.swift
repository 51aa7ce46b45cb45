/// What a card at LNbits may spend, and what its operator accepts.
public struct CardTerms: Sendable {
    /// The most satoshis in one payment. Only a replacement may lack it, and then keeps the old card's.
    public var paymentLimit: Int?
    /// The most satoshis in one day. Only a replacement may lack it, and then keeps the old card's.
    public var dailyLimit: Int?
    /// Consent to an LNbits that gives a card's keys to anyone who names its UID.
    public var allowsKeyExposure: Bool

    /// Consents to nothing unless told to.
    public init(paymentLimit: Int? = nil, dailyLimit: Int? = nil, allowsKeyExposure: Bool = false) {
        self.paymentLimit = paymentLimit
        self.dailyLimit = dailyLimit
        self.allowsKeyExposure = allowsKeyExposure
    }

    func limits() throws(NTAGError) -> CardLimits {
        guard let paymentLimit, let dailyLimit else {
            throw NTAGError(
                .usage, "a card at LNbits needs both limits, since LNbits' default of 0 fails every tap",
                hint: "give a `paymentLimit` and a `dailyLimit`")
        }
        return CardLimits(payment: paymentLimit, daily: dailyLimit)
    }
}
