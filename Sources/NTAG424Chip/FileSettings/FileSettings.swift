/// How a file is protected and what is mirrored into it (data sheet 10.7.1).
public struct FileSettings: Hashable, Sendable {
    /// Applies when a key, and not free access, grants a read or a write.
    public var mode: CommunicationMode
    /// Who may read, write and change.
    public var access: AccessRights
    /// Secure Dynamic Messaging; nil when it is off.
    public var mirroring: Mirroring?

    /// Every combination of these parts is one that the NDEF file accepts.
    public init(mode: CommunicationMode, access: AccessRights, mirroring: Mirroring? = nil) {
        self.mode = mode
        self.access = access
        self.mirroring = mirroring
    }

    /// Any of these grants reading. A MAC key opens the file to anyone who has not authenticated (table 11).
    public func readConditions(authenticated: Bool) -> [AccessCondition] {
        [access.read, access.readWrite] + (!authenticated && mirroring?.mac != nil ? [.free] : [])
    }

    /// Whether a phone may read the file.
    public var isFreeToRead: Bool { readConditions(authenticated: false).contains(.free) }

    /// Any of these grants writing.
    public var writeConditions: [AccessCondition] { [access.write, access.readWrite] }
}
