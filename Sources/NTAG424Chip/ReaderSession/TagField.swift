/// Something that a reader has found in its field.
public struct FieldTag: Equatable, Sendable {
    /// Tells it from the others of the same poll.
    public let index: Int
    /// Whether it takes APDUs. A session passes over any other.
    public let isISO7816: Bool
    /// What it is, such as "a MIFARE Classic", if the reader can tell without asking it.
    public let kind: String?

    /// A reader that sees one card at a time can leave everything at its default.
    public init(index: Int = 0, isISO7816: Bool = true, kind: String? = nil) {
        self.index = index
        self.isISO7816 = isISO7816
        self.kind = kind
    }
}

/// A place where cards come and go: a PC/SC reader, a phone's antenna, or a stand-in for either.
///
/// A ``ReaderSession`` makes these calls one at a time. None of them waits for long, so that the session can watch
/// its clock between them.
public protocol TagField: Sendable {
    /// Names the reader. Two fields of one name cannot have sessions at the same time.
    var name: String { get }

    /// Switches the field on.
    func begin() async throws
    /// What is in the field. If nothing is, it waits about a tenth of a second for that to change.
    func poll() async throws -> [FieldTag]
    /// Takes a tag of the last poll, in its reset state, and gives the ID that it shows on the air, if known.
    ///
    /// Throw `cardLost` if it has left and `readerBusy` if another program has it; the session then polls again.
    func connect(to tag: FieldTag) async throws -> [UInt8]?
    /// Sends one APDU to the connected tag, and returns the reply with its status word.
    func transmit(_ command: [UInt8]) async throws -> [UInt8]
    /// Lets the tag go, ending any authentication.
    func disconnect() async
    /// Whether the tag of the last poll has stayed in the field. If so, it waits about a tenth of a second.
    func holdsLastTag() async throws -> Bool
    /// Switches the field off. `failure` is nil if all went well.
    func end(failure: (any Error)?) async
}

extension TagField {
    /// Does nothing, for a field that is always on.
    public func begin() async throws {}

    /// Does nothing, for a field that is always on.
    public func end(failure: (any Error)?) async {}

    /// Runs a session for one card: waits for it, takes it exclusively and resets it.
    public func withTag<Value>(timeout: Duration, _ body: (DNATag) async throws -> Value) async throws -> Value {
        try await ReaderSession.run(on: self, limits: ReaderSession.Limits(session: nil)) {
            try await $0.withTag(timeout: timeout, body)
        }
    }
}
