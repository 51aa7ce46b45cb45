/// One of a tag's five application keys (data sheet 8.2.4).
public enum KeySlot: UInt8, CaseIterable, Sendable, CustomStringConvertible {
    /// Key 0, which changes keys and settings.
    case master = 0
    /// Key 1, which encrypts the PICC data on a card programmed here.
    case key1
    /// Key 2, which makes the MAC on a card programmed here.
    case key2
    /// Key 3.
    case key3
    /// Key 4.
    case key4

    package var index: Int { Int(rawValue) }

    /// "key 0" to "key 4".
    public var description: String { "key \(rawValue)" }
}

/// The five keys of one card.
public struct CardKeys: Equatable, Sendable {
    /// The keys of a new tag.
    public static let factory: CardKeys = CardKeys { _ in .factory }

    private var keys: [AESKey]

    /// Asks for the key of each slot.
    public init<Failure>(_ key: (KeySlot) throws(Failure) -> AESKey) throws(Failure) {
        keys = try KeySlot.allCases.map(key)
    }

    /// The key in a slot.
    public subscript(slot: KeySlot) -> AESKey {
        get { keys[slot.index] }
        set { keys[slot.index] = newValue }
    }
}
