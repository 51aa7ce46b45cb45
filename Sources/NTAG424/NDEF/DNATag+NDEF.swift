/// What a phone learns from the capability container: where the NDEF file is and how much one read returns.
struct CapabilityContainer {
    /// The length up to the end of the NDEF file's entry, which comes first.
    static let size: Int = 15

    let readLimit: Int
    let fileID: UInt16
    let fileSize: Int

    init?(_ bytes: [UInt8]) {
        var reader: ByteReader = ByteReader(bytes.dropFirst(3))
        guard let readLimit: Int = reader.bigEndian(2), readLimit > 0, reader.bytes(2) != nil,
            reader.bytes(2) == [0x04, 0x06], let fileID: Int = reader.bigEndian(2),
            let fileSize: Int = reader.bigEndian(2)
        else { return nil }
        self.readLimit = min(readLimit, 256)
        self.fileID = UInt16(fileID)
        self.fileSize = min(fileSize, 0x8000)
    }
}

extension DNATag {
    /// Reads the NDEF message as a phone does, through the capability container. It counts as one tap.
    public func readNDEF() async throws(NTAGError) -> NDEFMessage {
        try await selectApplication()
        try await select(.capabilityContainer)
        guard
            let container: CapabilityContainer = CapabilityContainer(
                try await readBinary(count: CapabilityContainer.size))
        else { throw NDEFMessage.flaw("the capability container names no NDEF file") }
        try await select(fileID: container.fileID)

        var file: [UInt8] = try await readBinary(count: 2)
        let end: Int = 2 + Int(bigEndianBytes: file)
        // Reads that follow one another belong to the same tap (data sheet 9.3.1).
        while file.count < end && end <= container.fileSize {
            file += try await readBinary(at: file.count, count: min(container.readLimit, end - file.count))
        }
        return try NDEFMessage(file: file)
    }
}
