extension DNATag {
    /// The application's name in version 1 of the mapping.
    private static let earlyApplicationName: [UInt8] = applicationName.dropLast() + [0x00]

    /// Reads the NDEF message of any Type 4 tag as a phone does, through the capability container. It counts as one tap.
    public func readNDEF() async throws(NTAGError) -> NDEFMessage {
        let p2 = try await selectContainer()
        var bytes = try await readBinary(count: CapabilityContainer.shortestSize)
        // An extended first entry is two bytes longer.
        if bytes.dropFirst(7).first == 0x06 { bytes += try await readBinary(at: bytes.count, count: 2) }
        let container = try CapabilityContainer(bytes)
        let file = container.ndefFile
        try await select(fileID: file.id, p2: p2)

        let lengthField: [UInt8]
        do {
            lengthField = try await readBinary(count: file.lengthSize)
        } catch var error {
            if error.status == .isoSecurity {
                error.hint =
                    "reading its message needs a key, or it has used up its read limit; its file settings show which"
            }
            throw error
        }
        let end = file.lengthSize + Int(bigEndianBytes: lengthField)
        guard lengthField.count == file.lengthSize, end <= file.size else {
            throw NDEFMessage.flaw(
                "its length is more than the file holds", in: (try? await readBinary(count: 15)) ?? [])
        }
        guard end <= 0x8000 else {
            throw NTAGError(
                .badNDEF, "the card's NDEF message is over 32 KiB", hint: "read it with a tool for that kind of tag")
        }
        var message: [UInt8] = []
        // Reads that follow one another belong to the same tap (data sheet 9.3.1).
        while case let offset = file.lengthSize + message.count, offset < end {
            message += try await readBinary(at: offset, count: min(container.readLimit, replyRoom, end - offset))
        }
        return try NDEFMessage(bytes: message)
    }

    /// Selects the capability container, and returns the P2 byte that this tag takes for selecting its files.
    private func selectContainer() async throws(NTAGError) -> UInt8 {
        do {
            try await selectApplication()
        } catch {
            guard error.code == .unsupportedCard, (try? await select(name: Self.earlyApplicationName)) != nil,
                (try? await select(fileID: TagFile.capabilityContainer.isoID, p2: 0x00)) != nil
            else { throw error }
            return 0x00
        }
        try await select(.capabilityContainer)
        return 0x0C
    }
}
