/// Secure messaging and access rights (data sheet 8.2.3 and 9.1).
extension SoftwareTag {
    /// Checks and strips a command's protection, and counts it. Gives header and data.
    func unwrap(
        _ command: CommandAPDU, headerSize: Int, mode: CommunicationMode, hasData: Bool = false
    ) throws(Refusal) -> (header: [UInt8], data: [UInt8]) {
        var body = command.data
        if var channel = volatile.channel {
            guard channel.counter != .max else {
                throw Refusal(.integrityError, "the session has used all of its 65535 commands")
            }
            if mode == .full && hasData { try Self.checkIsEncrypted(body, headerSize: headerSize) }
            do {
                body = try channel.open(.command, code: command.code, headerSize: headerSize, body, mode: mode)
            } catch {
                throw Self.refusal(for: error, in: channel)
            }
            channel.counter += 1
            volatile.channel = channel
        }
        guard hasData ? body.count > headerSize : body.count == headerSize else {
            let form =
                volatile.channel == nil
                ? "with no session open" : mode == .plain ? "which goes in plain" : "without the MAC"
            throw .length(of: "its data, \(form),", body.count, expected: "\(hasData ? "more than " : "")\(headerSize)")
        }
        return (Array(body.prefix(headerSize)), Array(body.dropFirst(headerSize)))
    }

    func wrap(_ data: [UInt8] = [], mode: CommunicationMode, status: StatusWord = .ok) -> ResponseAPDU {
        let code = UInt8(truncatingIfNeeded: status.rawValue)
        return ResponseAPDU(volatile.channel?.seal(.reply, code: code, data: data, mode: mode) ?? data, status: status)
    }

    func requireApplication() throws(Refusal) {
        guard volatile.isApplicationSelected else {
            throw Refusal(
                .permissionDenied,
                "the application is not selected; send 00A4040007\(DNATag.applicationName.hex)00 first")
        }
    }

    /// The mode in which the present authentication may use a right.
    func grant(_ conditions: [AccessCondition], protected: CommunicationMode) throws(Refusal) -> CommunicationMode {
        if let mode = conditions.mode(in: volatile.channel?.slot, protected: protected) {
            return mode
        }
        let keys = KeySlot.allCases.filter { conditions.contains(.key($0)) }.map(\.description)
        guard !keys.isEmpty else { throw Refusal(.permissionDenied, "the access rights allow it to nobody") }
        let need = "a session with \(keys.joined(separator: " or "))"
        guard let slot = volatile.channel?.slot else { throw .noSession(needing: need) }
        throw Refusal(.authenticationError, "it needs \(need), and this one has \(slot)")
    }

    /// A real card answers 917E to a ChangeFileSettings that is not encrypted, so the length comes before the MAC.
    private static func checkIsEncrypted(_ body: [UInt8], headerSize: Int) throws(Refusal) {
        let count = body.count - headerSize - ShortMAC.size
        guard count <= 0 || !count.isMultiple(of: Block.size) else { return }
        throw .length(
            of: "its data", body.count,
            expected: "\(headerSize) of header, then encrypted blocks of 16, and then 8 of MAC")
    }

    private static func refusal(for flaw: SecureChannel.Flaw, in channel: SecureChannel) -> Refusal {
        switch flaw {
        case .missingMAC:
            Refusal(.lengthError, "a session is open, so its data must end in a MAC of 8 bytes")
        case .wrongMAC:
            Refusal(
                .integrityError,
                "its MAC is wrong; that is every second byte of the CMAC of the instruction, the command counter "
                    + "\(channel.counter.littleEndianBytes(2).hex), the TI \(channel.transactionID.hex) and the data as sent"
            )
        case .wrongPadding:
            Refusal(
                .integrityError,
                "its MAC is right, but its data does not decrypt to bytes that end in 80 and zeros; check the padding, "
                    + "the session's encryption key and the IV")
        }
    }
}
