/// All that a software tag keeps without power.
struct TagMemory: Equatable, Sendable {
    struct Key: Equatable, Sendable {
        var value: AESKey = .factory
        var version: UInt8 = 0
        /// TotFailCtr (data sheet 9).
        var failures: UInt16 = 0
        /// Failures since the last success, which bring on the delay.
        var failuresInARow: UInt8 = 0
    }

    struct File: Equatable, Sendable {
        var settings: FileSettings
        var contents: [UInt8]
    }

    /// What the TagTamper variant adds. These facts are second-hand; docs/reference/chip.md names their source.
    struct Tamper: Equatable, Sendable {
        private static let closed: UInt8 = UInt8(ascii: "C")
        private static let open: UInt8 = UInt8(ascii: "O")

        /// The permanent status, then the current one.
        var status: [UInt8] = Array("II".utf8)
        var isEnabled: Bool = false
        var isLoopOpen: Bool = false
        /// Who may call GetTTStatus.
        var access: AccessCondition = .free

        init() {}

        /// A tag that shows these letters.
        init(showing status: [UInt8]) {
            self.status = status
            isEnabled = status.first != UInt8(ascii: "I")
            isLoopOpen = status.last == Self.open
        }

        mutating func measure() {
            guard isEnabled else { return }
            let current = isLoopOpen ? Self.open : Self.closed
            status = [status.first == Self.open ? Self.open : current, current]
        }
    }

    var uid: UID
    /// The three frames of GetVersion. The UID is filled in when it is sent.
    var version: [UInt8]
    var signature: [UInt8] = .zeros(Originality.signatureSize)
    var keys: [Key] = KeySlot.allCases.map { _ in Key() }
    var files: [File] = TagFile.allCases.map {
        File(settings: $0.factorySettings, contents: $0.factoryContents)
    }
    var readCounter: UInt32 = 0

    // SetConfiguration, data sheet table 50.
    var hasRandomID: Bool = false
    var allowsChainedWrites: Bool = true
    /// PDcap2, whose first byte tells the mode.
    var capabilities: [UInt8] = .zeros(6)
    /// Nil when failed authentications are not counted.
    var failureLimit: UInt16? = 1000
    var failureDecrement: UInt16 = 10
    /// Nil for the standard chip.
    var tamper: Tamper?

    init(uid: UID, chip: SoftwareTag.Chip = .standard) {
        tamper = chip == .tagTamper ? Tamper() : nil
        self.uid = uid
        let hardware: [UInt8] = [0x04, 0x04, chip == .tagTamper ? 0x08 : 0x02, 0x30, 0x00, 0x11, 0x05]
        let software: [UInt8] = [0x04, 0x04, 0x02, 0x01, 0x02, 0x11, 0x05]
        version = hardware + software + .zeros(12) + [0x01, 0x25]
    }

    var cipher: CipherMode {
        get { capabilities[0] & 0x02 == 0 ? .aes : .lrp }
        set { capabilities[0] = newValue == .lrp ? 0x02 : 0x00 }
    }

    subscript(slot: KeySlot) -> Key {
        get { keys[slot.index] }
        set { keys[slot.index] = newValue }
    }

    subscript(file: TagFile) -> File {
        get { files[Int(file.rawValue) - 1] }
        set { files[Int(file.rawValue) - 1] = newValue }
    }
}
