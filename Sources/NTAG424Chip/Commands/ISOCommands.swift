extension DNATag {
    /// The DF name of the NDEF application (data sheet 8.2.2).
    package static let applicationName: [UInt8] = [0xD2, 0x76, 0x00, 0x00, 0x85, 0x01, 0x01]

    /// ISOSelectFile on the NDEF application, which holds all keys and files. If the card has none, the error says
    /// what kind of card it is.
    public func selectApplication() async throws(NTAGError) {
        do {
            try await enterApplication()
        } catch {
            guard error.statusWord != nil, error.status?.isPassingFault != true else { throw error }
            let kind = try await identify()
            guard kind != Self.ownKind else { throw error }
            var other: NTAGError = .otherCard(kind)
            if kind == nil { other.message += ": it has no NDEF application" }
            other.instruction = error.instruction
            other.statusWord = error.statusWord
            throw other
        }
    }

    /// Ends the authentication on the card, if there may be one, by selecting its application again.
    ///
    /// Some readers ignore a reset, so the next program could otherwise use the rights of our key. ``Programmer``,
    /// ``Wiper`` and ``ReaderSession/withTag(timeout:_:)`` call it for you. The data sheet does not say that a select ends a
    /// session, and no recording of a real card shows it, so lift a card that matters.
    public func closeSession() async throws(NTAGError) {
        if mayHoldSession { try await enterApplication() }
    }

    /// Like `closeSession()`, but a failure is only a warning, since the work itself is done.
    public func closeSessionOrWarn() async -> [String] {
        do {
            try await closeSession()
            return []
        } catch {
            // A card that has left the field has lost its session.
            guard error.code != .cardLost || error.statusWord != nil else { return [] }
            return ["the card may still be authenticated, so lift it from the reader: \(error.message)"]
        }
    }

    private func enterApplication() async throws(NTAGError) {
        do {
            try await select(name: Self.applicationName)
        } catch {
            // This refusal means that an earlier command was unfinished. The tag has now dropped it (table 86).
            guard error.status == .isoConditions else { throw error }
            try await select(name: Self.applicationName)
        }
        mayHoldSession = false
    }

    /// P2 00 is what the NFC Forum prescribes. The chip takes 0C too and returns nothing for either.
    package func select(name: [UInt8], p2: UInt8 = 0x00) async throws(NTAGError) {
        _ = try await send(iso: CommandAPDU(.isoSelectFile, p1: 0x04, p2: p2, data: name))
    }

    /// ISOSelectFile on a file of the application, for ``readBinary(at:count:)`` and ``updateBinary(_:at:)``.
    public func select(_ file: TagFile) async throws(NTAGError) {
        try await select(fileID: file.isoID)
    }

    package func select(fileID: UInt16, p2: UInt8 = 0x0C, le: UInt8? = nil) async throws(NTAGError) {
        let command = CommandAPDU(.isoSelectFile, p2: p2, data: fileID.bigEndianBytes(2), le: le)
        _ = try await send(iso: command)
    }

    /// ISOReadBinary: up to 256 bytes of the selected file, fewer where it ends. Reading must be free.
    public func readBinary(at offset: Int = 0, count: Int = 256) async throws(NTAGError) -> [UInt8] {
        guard (0..<0x8000).contains(offset), (1...256).contains(count) else {
            throw NTAGError(
                .usage, "ISOReadBinary cannot read \(count) bytes at \(offset)",
                hint: "ask for 1 to 256 bytes at an offset below 32768", during: .isoReadBinary)
        }
        let position = offset.bigEndianBytes(2)
        let command = CommandAPDU(
            .isoReadBinary, p1: position[0], p2: position[1], le: UInt8(truncatingIfNeeded: count))
        let bytes = try await send(iso: command)
        guard (1...count).contains(bytes.count) else {
            throw .badReply(to: .isoReadBinary, "has \(bytes.count) bytes where \(count) were asked for")
        }
        return bytes
    }

    /// ISOUpdateBinary on the selected file, cut into tear-proof frames. Writing must be free.
    public func updateBinary(_ bytes: [UInt8], at offset: Int = 0) async throws(NTAGError) {
        try TagFile.ndef.check(offset: offset, count: bytes.count)
        let room = commandRoom - 5
        for start in stride(from: 0, to: bytes.count, by: room) {
            try await updateBinaryFrame(Array(bytes[start...].prefix(room)), at: offset + start)
        }
    }

    /// - Parameter le: Only for replaying a recording, since a tag refuses the command with one.
    package func updateBinaryFrame(_ bytes: [UInt8], at offset: Int, le: UInt8? = nil) async throws(NTAGError) {
        let position = offset.bigEndianBytes(2)
        let command = CommandAPDU(.isoUpdateBinary, p1: position[0], p2: position[1], data: bytes, le: le)
        _ = try await send(iso: command)
    }
}
