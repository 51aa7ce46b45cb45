/// Answers "why won't this card pay?". It changes nothing, here or at LNbits, and sends no tap.
extension Wallets {
    /// - Parameter name: A UID or a label.
    public func check(_ name: String) async throws(NTAGError) -> CardCheck {
        var uid: UID?
        do throws(NTAGError) {
            uid = try registry.resolve([name])[0]
        } catch {
            guard error.code == .unknownCard else { throw error }
        }
        if let uid, uid == UID(name) { return try await check(uid, mayBeUnrecorded: true) }
        let card = try uid.map { (uid) throws(NTAGError) in try registry.wholeCard(uid) } ?? nil
        let guests = card == nil ? try registry.guests(called: name) : []
        guard guests.count < 2 else {
            throw NTAGError(.ambiguousCard, "\(guests.count) guests have that name", hint: "give the number too")
        }
        let label = card?.record.label ?? guests.first?.label ?? name
        let wallet = try wallet(card?.issue.verifier.walletID ?? guests.first?.wallet) ?? given
        let listed = try await wallet?.cards() ?? [:]
        // The holder may have got a card, or another one, since the backup from which the registry has come.
        var later: [LNbits.Card] = []
        for record in listed.values where record.label == label { if try isUnrecorded(record) { later.append(record) } }
        if let record = later.first(where: \.isEnabled) ?? later.min(by: { $0.uid < $1.uid }) {
            return try await judge(nil, record: record, in: record.wallet)
        }
        if let card { return try await judge(card, record: listed[card.uid], in: wallet) }
        guard guests.first != nil else { return CardCheck(.unknownCard, "No card is known under this name.") }
        var check = CardCheck(.unknownCard, "This guest has no card at present, and can get one at the desk.")
        check.label = label
        if wallet?.keptID != nil { check.balance = try await wallet?.balance() }
        return check
    }

    /// Checks the card on a reader. It writes nothing to the card.
    public func check(_ tag: DNATag) async throws(NTAGError) -> CardCheck {
        let uid: UID
        do {
            uid = try await registry.uid(of: tag) { try bench().profile }
        } catch {
            let error = NTAGError(wrapping: error, as: .readerFailed, hint: "lay the card again")
            guard error.code == .unknownCard else { throw error }
            return .foreign
        }
        try await tag.selectApplication()
        let known = try registry.card(uid)
        let mirrors = try await tag.settings(of: .ndef).mirroring != nil
        if !mirrors && known?.isInUse != false {
            var check = CardCheck(known == nil ? .unknownCard : .inactive, "This card is blank, so it cannot pay.")
            check.uid = uid
            check.label = known?.label
            return check
        }
        let mayBeUnrecorded = known == nil ? try await mayBeInKeptWallet(tag) : mirrors
        return try await check(uid, mayBeUnrecorded: mayBeUnrecorded)
    }

    private func check(_ uid: UID, mayBeUnrecorded: Bool) async throws(NTAGError) -> CardCheck {
        let card = try registry.wholeCard(uid)
        let wallet = try wallet(of: card?.issue.verifier) ?? given
        var record = try await wallet?.cards()[uid]
        if record == nil, mayBeUnrecorded, try card.map(isInKeptWallet) ?? true {
            try await forEach(wallet: registry.walletIDs()) { (id) async throws(NTAGError) in
                record = try await self.wallet(id)?.cards()[uid]
                return record == nil
            }
        }
        if let record, try isUnrecorded(record) { return try await judge(nil, record: record, in: record.wallet) }
        guard card != nil else {
            var check = CardCheck.foreign
            check.uid = uid
            return check
        }
        return try await judge(card, record: record, in: wallet)
    }

    /// - Parameters:
    ///   - card: Nil if only LNbits knows the card's present issue.
    ///   - record: What the wallet has under the card's UID.
    ///   - wallet: The card's own, or else the given one.
    private func judge(_ card: Card?, record: LNbits.Card?, in wallet: LNbits?) async throws(NTAGError) -> CardCheck {
        let record = record.flatMap { record in card.map { record.verifies($0.issue) } == false ? nil : record }
        let retired = try registry.retiredKeysets()
        let refusal = card.flatMap {
            CardCheck(refusing: $0, isEnabledAtLNbits: record?.isEnabled == true, retiredKeysets: retired)
        }
        var check: CardCheck
        if let record {
            let limits = try record.limits()
            let balance = try await record.wallet.balance()
            let left = max(0, try await limits.daily - record.wallet.spentToday(by: record))
            let address = try kept(record.wallet.keptID)?.topUpAddress
            check =
                refusal ?? CardCheck(record, limits: limits, balance: balance, leftToday: left, topUpAddress: address)
            check.balance = balance
            check.leftToday = left
            check.isEnabledAtLNbits = record.isEnabled
        } else if wallet?.keptID != nil {
            check =
                refusal
                ?? CardCheck(.disabled, "This card has been deleted at LNbits, and can be replaced with a new one.")
            check.balance = try await wallet?.balance()
        } else if let issue = card?.issue, issue.verifier != .registry, refusal == nil {
            guard checksOtherServicesCards else {
                throw NTAGError(
                    .usage, "the card is active here, but only \(issue.verifierName) can tell whether it pays",
                    hint: "ask there; for LNbits, give the API key of the card's own wallet", uid: issue.uid)
            }
            check = CardCheck(.ok, "This card is in order here, but only its own service can tell whether it pays.")
            check.isUpToService = true
        } else {
            check = refusal ?? CardCheck(.ok, "This card is accepted, and has no wallet here.")
        }
        check.uid = card?.uid ?? record?.uid
        check.label = card.map { $0.record.label ?? $0.replacement?.label } ?? record?.label
        return check
    }
}

extension CardCheck {
    fileprivate static let foreign: CardCheck = CardCheck(
        .unknownCard, "This card was not issued here, so only whoever gave it out can help.")
}
