extension Wallets {
    /// Disables the card in its wallet, and then wipes it. The outcome has the balance of a wallet that the registry keeps.
    ///
    /// - Parameters:
    ///   - tag: The card.
    ///   - wiper: One on this registry.
    ///   - keys: For cards that another programmer wrote.
    ///   - expected: Another card is refused unchanged.
    public func wipe(_ tag: DNATag, with wiper: Wiper, keys: [BoltKeys] = [], expecting expected: UID? = nil)
        async throws(NTAGError) -> CardOutcome
    {
        let known = if let uid = expected ?? tag.radioUID { try registry.wholeCard(uid) } else { Card?.none }
        let isKept = try known.map(isInKeptWallet) == true
        if let given, !isKept { return try await wiper.wipe(tag, at: given, expecting: expected) }
        return try await recovering(tag) { () async throws(NTAGError) in
            var balance: Int?
            var outcome = try await wiper.wipe(tag, keys: keys, expecting: expected) { (uid) async throws(NTAGError) in
                try await atLNbits { () async throws(NTAGError) in balance = try await disable(uid) }
                return balance != nil
            }
            outcome.balance = balance
            return outcome
        }
    }

    /// - Returns: The balance of the card's wallet; nil if the registry does not keep that.
    private func disable(_ uid: UID) async throws(NTAGError) -> Int? {
        guard let card = try registry.wholeCard(uid), let wallet = try wallet(of: card.issue.verifier) else {
            return nil
        }
        do throws(NTAGError) {
            if let record = try await wallet.cards()[uid], record.isEnabled {
                try await wallet.setEnabled(false, record)
            }
            return try await wallet.balance()
        } catch var error {
            error.hint += ". If that wallet is gone for good, set `goesOnWithoutLNbits`"
            throw error
        }
    }
}
