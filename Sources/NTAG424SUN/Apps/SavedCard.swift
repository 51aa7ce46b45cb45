/// An app's own record of a card. An app that keeps such records needs no registry.
///
/// A record belongs to one programming of a card. Remove it when the card is wiped, and never give its keys to a card
/// again: a wiped card counts from zero, so its old taps would pass once more.
public protocol SavedCard {
    /// The card.
    var uid: UID { get }
    /// Its five keys. `CardKeys(key0:uid:)` makes them from one.
    var keys: CardKeys { get }
    /// The highest counter that the app has accepted, starting with the one that programming gave. Nil until the card's
    /// programming is finished.
    var lastCounter: UInt32? { get }
}
