/// Records the cards that a phone programs and resets. Each method commits before any key leaves.
extension Registry {
    /// Records a pending card whose first tap will activate it, and that its keys are released.
    ///
    /// - Parameters:
    ///   - card: Its record from now on. It may be the one that it has.
    ///   - previous: The record as the caller has read it.
    ///   - sealedFormerKeys: What the card still holds if its reset was torn.
    func release(
        forProgramming card: CardRecord, replacing previous: CardRecord?, sealedFormerKeys: [UInt8]?,
        keys: [any TapKeySource]
    ) throws(NTAGError) {
        try store.transaction(cards: [card.uid], locks: []) { () throws(NTAGError) in
            try checkIsUnchanged(card.uid, since: previous)
            if let previous, previous.state == .wiping {
                try log(.wiped, for: [previous], cause: "asked for as a blank card through the program link")
            }
            if card != previous {
                try store.save(sealedOptions: nil, of: card.uid)
                try store.save(sealedFormerKeys: sealedFormerKeys, of: card.uid)
                try endClaim(onLabelOf: card)
                try save([card], keys: keys)
            }
            try log(.keysReleased, for: [card], cause: "program link")
        }
    }

    /// Spends a tap, and records that its card is being wiped and that its keys are released.
    ///
    /// - Returns: False if that counter or a higher one is spent. Nothing is changed then.
    func release(forWiping card: CardRecord, replacing previous: CardRecord?, on tap: CounterReading)
        throws(NTAGError) -> Bool
    {
        try store.transaction(cards: [card.uid], locks: []) { () throws(NTAGError) in
            try checkIsUnchanged(card.uid, since: previous)
            if let highest = try highestSpent(tap.id), highest >= tap.counter { return false }
            try spendAll(upTo: tap)
            try store.save(sealedFormerKeys: nil, of: card.uid)
            try store.save([CardRow(record: card.with(.wiping))])
            try log(.keysReleased, for: [card], cause: "reset link")
            return true
        }
    }

    /// Call it in the transaction that spends these cards' first taps.
    func activate(_ uids: [UID]) throws(NTAGError) {
        var cards = try store.cards(uids).map { $0.with(.active) }
        for index in cards.indices {
            cards[index].issuedAt = try store.now()
            try store.save(sealedFormerKeys: nil, of: cards[index].uid)
        }
        try store.save(cards.map { CardRow(record: $0) })
        try log(.programmed, for: cards, cause: "its first tap")
    }
}
