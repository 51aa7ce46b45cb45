/// What a card held when its move to other keys began. It is kept until the move is done, so that the version of each
/// slot of a torn card tells which key it holds.
struct FormerKeys {
    let keys: CardKeys
    let versions: [UInt8]

    /// - Parameter card: The record of the issue that the card is moving to.
    func sealed(under sealer: Sealer, for card: CardRecord) -> [UInt8] {
        versions + sealer.seal(keys, uid: card.uid, generation: card.generation)
    }
}

extension IssuedKeys {
    /// Nil unless the card is half moved.
    func formerKeys(of card: CardRecord) throws(NTAGError) -> FormerKeys? {
        guard let sealed = try registry.sealedFormerKeys(of: card.uid) else { return nil }
        let count = KeySlot.allCases.count
        return sealer.open(Array(sealed.dropFirst(count)), uid: card.uid, generation: card.generation)?.whole.map {
            FormerKeys(keys: $0, versions: Array(sealed.prefix(count)))
        }
    }

    /// The former keys of a card that is half moved, or of all such cards for one that hides its UID.
    func heldByHalfMovedCards(_ uid: UID?) throws(NTAGError) -> [CardKeys] {
        var held: [CardKeys] = []
        for card in try registry.halfMovedCards() where uid == nil || card.uid == uid {
            if let former = try formerKeys(of: card) { held.append(former.keys) }
        }
        return held
    }
}
