import NTAG424

/// All that the wallet knows of a card.
struct Card: SavedCard {
    let uid: UID
    let key0: AESKey
    var lastCounter: UInt32?

    var keys: CardKeys { CardKeys(key0: key0, uid: uid) }
}

/// Programs cards, judges their taps and wipes them, with no registry.
struct Wallet {
    enum Answer {
        case pay(Card)
        case replayed
        case unknown
    }

    let address: String
    let store: CardStore

    /// After an error, call it again with the same card.
    func link(_ tag: DNATag) async throws -> UID {
        let template = try URLTemplate(PaymentRecord(.address(address)))
        let done = try await tag.program(template, among: store.cards()) { uid in
            let card = Card(uid: uid, key0: .random())
            await store.add(card)
            return card.keys
        }
        _ = await store.advance(done.uid, to: done.counter)
        return done.uid
    }

    func judge(_ tap: Tap) async throws -> Answer {
        guard let found = try await tap.matchWithoutReplayCheck(store.cards()) else { return .unknown }
        guard await store.advance(found.card.uid, to: found.counter) else { return .replayed }
        return .pay(found.card)
    }

    /// After an error, call it again with the same card.
    func unlink(_ card: Card, on tag: DNATag) async throws {
        try await tag.wipe(card)
        await store.remove(card.uid)
    }
}
