/// What is known of a card's keys: that of its MAC, and any of the other four.
///
/// It is a type of its own so that nothing which needs all five can take a missing key for some value.
public struct KnownKeys: Equatable, Sendable {
    /// The slots in `missing` hold the factory key here, which never leaves this type.
    private let keys: CardKeys
    /// The slots whose keys are not known.
    public let missing: [KeySlot]

    package init(_ keys: CardKeys) {
        self.keys = keys
        missing = []
    }

    /// Nil unless the key of the MAC is given.
    package init?(roles: KeyRoles, _ key: (KeySlot) -> AESKey?) {
        let found = KeySlot.allCases.map(key)
        guard found[roles.file.index] != nil else { return nil }
        keys = CardKeys { found[$0.index] ?? .factory }.with(roles)
        missing = KeySlot.allCases.filter { found[$0.index] == nil }
    }

    /// Nil if the key of this slot is not known.
    public subscript(slot: KeySlot) -> AESKey? { missing.contains(slot) ? nil : keys[slot] }

    /// The slots of the two keys of a tap.
    public var roles: KeyRoles { keys.roles }
    /// A tag that mirrors its UID in plain needs none.
    package var metaKey: AESKey? { self[roles.meta] }
    package var fileKey: AESKey { keys.fileKey }

    /// Nil if a key is missing.
    public var whole: CardKeys? { missing.isEmpty ? keys : nil }

    /// Whether the others have this MAC key in its slot, and contradict none of these keys.
    package func agree(with others: KnownKeys, in slots: [KeySlot] = KeySlot.allCases) -> Bool {
        others[roles.file] != nil && slots.allSatisfy { self[$0] == nil || others[$0] == nil || self[$0] == others[$0] }
    }

}

extension KeySlot {
    /// "k0" to "k4", as files have it.
    package var fieldName: String { "k\(rawValue)" }
}

extension [KeySlot] {
    /// Such as "k0, k3 and k4".
    package var fieldNames: String {
        let names = map(\.fieldName)
        return names.count < 2
            ? names.joined() : names.dropLast().joined(separator: ", ") + " and " + names.suffix(1).joined()
    }
}
