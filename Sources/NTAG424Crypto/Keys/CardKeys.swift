/// One of a tag's five application keys (data sheet 8.2.4).
public enum KeySlot: UInt8, CaseIterable, Sendable, CustomStringConvertible {
    /// Key 0, which changes keys and settings.
    case master = 0
    /// Key 1, which usually encrypts the PICC data.
    case key1
    /// Key 2, which usually makes the MAC.
    case key2
    /// Key 3.
    case key3
    /// Key 4.
    case key4

    /// Its number, from 0 to 4.
    public var index: Int { Int(rawValue) }

    /// "key 0" to "key 4".
    public var description: String { "key \(rawValue)" }
}

/// Which slots hold the two keys of a tap.
public struct KeyRoles: Hashable, Sendable {
    /// Keys 1 and 2, as on a Bolt Card.
    public static let standard: KeyRoles = KeyRoles(ofExistingCard: (.key1, .key2))

    /// The slot of the key that encrypts the PICC data.
    public let meta: KeySlot
    /// The slot of the key that makes the MAC.
    public let file: KeySlot

    /// Another tool may have used one slot for both jobs, or key 0. No card is programmed so here.
    package init(ofExistingCard slots: (meta: KeySlot, file: KeySlot)) {
        meta = slots.meta
        file = slots.file
    }

    /// Two different slots from 1 to 4.
    public init(meta: KeySlot, file: KeySlot) throws(NTAGError) {
        guard meta != file, meta != .master, file != .master else {
            throw NTAGError(
                .usage, "the PICC data would use \(meta), and the MAC \(file)",
                hint: "choose two different slots from 1 to 4; with key 0, every verifier could also rewrite the card")
        }
        self.init(ofExistingCard: (meta, file))
    }

    /// The two slots from 1 to 4 that a tap does not use.
    package var spares: [KeySlot] { KeySlot.allCases.filter { $0 != .master && $0 != meta && $0 != file } }

    /// Where a card with the standard roles has the key that a card with these has in a slot. Keys 3 and 4 keep their order.
    func usualSlot(ofKeyIn slot: KeySlot) -> KeySlot {
        switch slot {
        case .master: .master
        case meta: .key1
        case file: .key2
        default: slot == spares.first ? .key3 : .key4
        }
    }
}

/// The five keys of one card.
public struct CardKeys: Equatable, Sendable {
    /// The keys of a new tag.
    public static let factory: CardKeys = CardKeys { _ in .factory }

    private var keys: [AESKey]
    /// The slots of the two keys of a tap.
    public private(set) var roles: KeyRoles = .standard

    /// Asks for the key of each slot.
    public init<Failure>(_ key: (KeySlot) throws(Failure) -> AESKey) throws(Failure) {
        keys = try KeySlot.allCases.map(key)
    }

    /// The key in a slot.
    public subscript(slot: KeySlot) -> AESKey {
        get { keys[slot.index] }
        set { keys[slot.index] = newValue }
    }

    /// Whether each slot holds the same key.
    public static func == (left: CardKeys, right: CardKeys) -> Bool { left.keys == right.keys }

    /// The key that encrypts the PICC data.
    public var metaKey: AESKey { self[roles.meta] }
    /// The key that makes the MAC.
    public var fileKey: AESKey { self[roles.file] }

    /// The same key in each slot, with other roles.
    package func with(_ roles: KeyRoles) -> CardKeys {
        var keys = self
        keys.roles = roles
        return keys
    }

    /// These keys as a card holds them whose MAC key is in `slot`. The key of that slot takes the MAC key's place.
    package func movingFileKey(to slot: KeySlot) -> CardKeys {
        var moved = with(KeyRoles(ofExistingCard: (roles.meta == slot ? roles.file : roles.meta, slot)))
        moved.keys.swapAt(roles.file.index, slot.index)
        return moved
    }
}
