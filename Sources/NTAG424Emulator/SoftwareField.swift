/// A reader in software, on which a test lays and lifts software tags.
public actor SoftwareField: TagField {
    /// Unique unless one is given.
    public nonisolated let name: String

    private var tag: SoftwareTag?
    private var lifted: SoftwareTag?
    /// Counts the tags laid, so that a tag that is lifted and laid again counts as a new arrival.
    private var stays: Int = 0
    private var polledStay: Int?

    /// An empty reader.
    public init(name: String? = nil) {
        self.name = name ?? "software reader \(SystemCrypto.randomBytes(4).hex)"
    }

    /// Lays a tag on the reader, in place of any other.
    public func lay(_ tag: sending SoftwareTag) {
        self.tag = tag
        stays += 1
    }

    /// Lifts the tag. It is kept for ``layAgain()``.
    public func lift() { (lifted, tag) = (tag ?? lifted, nil) }

    /// Lays the tag that was last lifted.
    public func layAgain() {
        tag = lifted ?? tag
        lifted = nil
        stays += 1
    }

    /// The tag, if one lies there.
    public func poll() async throws -> [FieldTag] {
        if tag == nil { try await Task.sleep(for: .milliseconds(10)) }
        polledStay = stays
        return tag == nil ? [] : [FieldTag()]
    }

    /// Resets the tag and gives its radio ID.
    public func connect(to tag: FieldTag) throws -> [UInt8]? { try polledTag().connect().radioID }

    /// Answers one APDU.
    public func transmit(_ command: [UInt8]) throws -> [UInt8] { try polledTag().transmit(command) }

    /// Resets the tag.
    public func disconnect() { tag?.reset() }

    /// False once the tag has been lifted.
    public func holdsLastTag() async throws -> Bool {
        try await Task.sleep(for: .milliseconds(10))
        return (try? polledTag()) != nil
    }

    private func polledTag() throws(NTAGError) -> SoftwareTag {
        guard let tag, polledStay == stays else {
            throw NTAGError(.cardLost, "the card left the reader", hint: "lay it again")
        }
        return tag
    }
}
