/// A reader on which the software tag of a file always lies. A file that is not there becomes a blank tag, so moving
/// the file away lifts one card and lays the next.
public actor StoredField: TagField {
    /// What comes before the path in such a reader's name.
    public static let prefix: String = "emulator:"

    /// `emulator:` and the path.
    public nonisolated var name: String { Self.prefix + path }

    private let path: String
    private let chip: SoftwareTag.Chip
    private var stored: StoredTag?
    private var lastUID: UID?

    /// - Parameter chip: What a blank tag is, if one has to be made.
    public init(path: String, chip: SoftwareTag.Chip = .standard) {
        self.path = path
        self.chip = chip
    }

    /// Always one tag.
    public func poll() -> [FieldTag] { [FieldTag()] }

    /// Takes the file for this process.
    public func connect(to tag: FieldTag) throws -> [UInt8]? {
        let opened = try StoredTag(path: path, chip: chip)
        stored = opened
        lastUID = opened.tag.uid
        return opened.tag.radioID
    }

    /// Answers one APDU, as the reader or as the tag.
    public func transmit(_ command: [UInt8]) throws -> [UInt8] {
        guard let stored else { throw NTAGError(.cardLost, "no card is connected", hint: "connect first") }
        return try stored.tag.readerReply(to: command) ?? stored.transmit(command)
    }

    /// Unlocks the file.
    public func disconnect() { stored = nil }

    /// False once the file is gone or holds another tag.
    public func holdsLastTag() async throws -> Bool {
        try await Task.sleep(for: .milliseconds(100))
        return StoredTag.uid(inFile: path) == lastUID
    }
}

extension SoftwareTag {
    /// Answers an APDU of class FF, which is meant for the reader. Only "get UID" works. Nil for any other class.
    package func readerReply(to command: [UInt8]) -> [UInt8]? {
        guard command.first == 0xFF else { return nil }
        let asksForID = command.count == 5 && command.starts(with: [0xFF, 0xCA, 0x00, 0x00])
        return ResponseAPDU(asksForID ? radioID : [], status: asksForID ? .isoOK : .isoUnsupported).bytes
    }
}
