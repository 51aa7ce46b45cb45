/// Who may use a right (data sheet table 6).
public enum AccessCondition: Hashable, Sendable, CustomStringConvertible {
    /// Whoever has authenticated with this key.
    case key(KeySlot)
    /// Anyone.
    case free
    /// Nobody.
    case never

    /// Reads the data sheet's digit: 0 to 4, E or F.
    public init?(nibble: UInt8) {
        if let slot = KeySlot(rawValue: nibble) {
            self = .key(slot)
        } else if nibble == 0xE || nibble == 0xF {
            self = nibble == 0xE ? .free : .never
        } else {
            return nil
        }
    }

    /// The data sheet's digit.
    public var nibble: UInt8 { slot?.rawValue ?? (self == .free ? 0xE : 0xF) }

    /// The key, if it names one.
    public var slot: KeySlot? {
        if case .key(let slot) = self { slot } else { nil }
    }

    /// "key 0" to "key 4", "anyone" or "nobody".
    public var description: String { slot?.description ?? (self == .free ? "anyone" : "nobody") }
}

extension [AccessCondition] {
    /// The mode of a command that any of these conditions grants; nil if none does.
    /// Access that only a free condition grants is plain, whatever the file's mode (data sheet 8.2.3.3).
    package func mode(in session: KeySlot?, protected: CommunicationMode) -> CommunicationMode? {
        if let session, contains(.key(session)) { return protected }
        return contains(.free) ? .plain : nil
    }
}

/// The four rights of a file (data sheet table 7).
public struct AccessRights: Hashable, Sendable {
    /// Anyone reads; writing and changing need key 0.
    public static let readOnly: AccessRights = AccessRights(
        read: .free, write: .key(.master), readWrite: .key(.master), change: .key(.master))

    /// Grants reading.
    public var read: AccessCondition
    /// Grants writing.
    public var write: AccessCondition
    /// Grants both.
    public var readWrite: AccessCondition
    /// Grants changing the settings. `never` cannot be undone.
    public var change: AccessCondition

    /// Sets each right.
    public init(read: AccessCondition, write: AccessCondition, readWrite: AccessCondition, change: AccessCondition) {
        self.read = read
        self.write = write
        self.readWrite = readWrite
        self.change = change
    }
}
