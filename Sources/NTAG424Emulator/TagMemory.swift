/// All that a software tag keeps without power.
package struct TagMemory: Equatable, Sendable {
    package struct Key: Equatable, Sendable {
        package var value: AESKey = .factory
        package var version: UInt8 = 0
        /// TotFailCtr (data sheet 9).
        package var failures: UInt16 = 0
        /// Failures since the last success, which bring on the delay.
        package var failuresInARow: UInt8 = 0
    }

    package struct File: Equatable, Sendable {
        package var settings: FileSettings
        package var contents: [UInt8]
    }

    package var uid: UID
    /// The three frames of GetVersion. The UID is filled in when it is sent.
    package var version: [UInt8]
    package var signature: [UInt8] = .zeros(Originality.signatureSize)
    package var keys: [Key] = KeySlot.allCases.map { _ in Key() }
    package var files: [File] = TagFile.allCases.map {
        File(settings: $0.factorySettings, contents: $0.factoryContents)
    }
    package var readCounter: UInt32 = 0

    // SetConfiguration, data sheet table 50.
    package var hasRandomID: Bool = false
    package var allowsChainedWrites: Bool = true
    /// PDcap2, whose first byte tells the mode.
    package var capabilities: [UInt8] = .zeros(6)
    /// Nil when failed authentications are not counted.
    package var failureLimit: UInt16? = 1000
    package var failureDecrement: UInt16 = 10
    /// The TagTamper variant's two status letters; nil for the plain chip.
    package var tamperStatus: [UInt8]?

    package init(uid: UID) {
        self.uid = uid
        let hardware: [UInt8] = [0x04, 0x04, 0x02, 0x30, 0x00, 0x11, 0x05]
        let software: [UInt8] = [0x04, 0x04, 0x02, 0x01, 0x02, 0x11, 0x05]
        version = hardware + software + .zeros(12) + [0x01, 0x25]
    }

    package var cipher: CipherMode {
        get { capabilities[0] & 0x02 == 0 ? .aes : .lrp }
        set { capabilities[0] = newValue == .lrp ? 0x02 : 0x00 }
    }

    package subscript(slot: KeySlot) -> Key {
        get { keys[slot.index] }
        set { keys[slot.index] = newValue }
    }

    package subscript(file: TagFile) -> File {
        get { files[Int(file.rawValue) - 1] }
        set { files[Int(file.rawValue) - 1] = newValue }
    }
}
