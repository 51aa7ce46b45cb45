import NTAG424

/// A card as a wallet app keeps it.
struct AppCard: SavedCard {
    let uid: UID
    var key0 = AESKey.random()
    var lastCounter: UInt32?

    var keys: CardKeys { CardKeys(key0: key0, uid: uid) }
}
