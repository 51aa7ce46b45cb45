/// Identity and configuration (data sheet 10.5 and 10.10).
extension SoftwareTag {
    /// Random ID takes effect at the next activation, which shows in the radio ID.
    private var hidesUID: Bool { radioID.count == 4 }

    func getVersion(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        _ = try unwrap(command, headerSize: 0, mode: .mac)
        var version = memory.version
        version.overwrite(at: 14, with: hidesUID ? .zeros(7) : memory.uid.bytes)
        let sealed = wrap(version, mode: .mac).data
        return nextFrame(of: [Array(sealed[..<7]), Array(sealed[7..<14]), Array(sealed[14...])])
    }

    func getCardUID(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        guard volatile.channel != nil else { throw .noSession(needing: "a session with any key") }
        _ = try unwrap(command, headerSize: 0, mode: .full)
        return wrap(memory.uid.bytes, mode: .full)
    }

    func readSignature(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        guard volatile.channel != nil || !hidesUID else {
            throw .noSession(needing: "a session under Random ID", status: .signatureDenied)
        }
        let address: [UInt8]
        do {
            address = try unwrap(command, headerSize: 1, mode: .full).header
        } catch {
            throw Refusal(volatile.channel == nil ? .signatureFormat : .signatureDenied, error.cause)
        }
        guard address == [0x00] else { throw Refusal(.signatureFormat, "the signature's address must be 00") }
        return wrap(memory.signature, mode: .full, status: .signatureOK)
    }

    func getTTStatus(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        guard let tamper = memory.tamper else { throw Refusal(.illegalCommand, "this chip is no TagTamper") }
        try requireApplication()
        _ = try grant([tamper.access], protected: .full)
        _ = try unwrap(command, headerSize: 0, mode: .full)
        return wrap(tamper.status, mode: .full)
    }

    func setConfiguration(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        try requireApplication()
        _ = try grant([.key(.master)], protected: .full)
        let (header, data) = try unwrap(command, headerSize: 1, mode: .full, hasData: true)
        let sizes: [UInt8: Int] = [0x00: 1, 0x04: 2, 0x05: 10, 0x07: 2, 0x0A: 5, 0x0B: 1]
        guard let size = sizes[header[0]], header[0] != 0x07 || memory.tamper != nil else {
            throw Refusal(.parameterError, "this chip has no option \(header.hex)")
        }
        guard data.count == size else {
            throw .length(of: "the data of option \(header.hex)", data.count, expected: "\(size)")
        }
        switch header[0] {
        case 0x00:
            guard data[0] & ~0x02 == 0 else { throw Refusal(.parameterError, "option 00 takes only 00 or 02") }
            if data[0] != 0 { memory.hasRandomID = true }
        case 0x04:
            if data[0] & 0x04 != 0 { memory.allowsChainedWrites = false }
        case 0x05:
            memory.capabilities.overwrite(at: 4, with: Array(data[8...]))
            if data[4] & 0x02 != 0 { enableLRP() }
        case 0x07:
            guard data[0] <= 1, let access = AccessCondition(nibble: data[1]) else {
                throw Refusal(.parameterError, "option 07 takes 00 or 01, and then a key from 00 to 04, 0E or 0F")
            }
            if data[0] == 1 { memory.tamper?.isEnabled = true }
            memory.tamper?.access = access
        case 0x0A:
            try configureFailureCounter(data)
        default:
            memory.version[2] = memory.version[2] & 0x0F | (data[0] & 1 == 0 ? 0x80 : 0x00)
        }
        return wrap(mode: .full)
    }

    /// PICC data changes its length, so mirroring goes off (data sheet 9.3.4.2). Real tags reply without a MAC.
    private func enableLRP() {
        if memory.cipher == .aes { memory[.ndef].settings.mirroring = nil }
        memory.cipher = .lrp
        volatile.channel = nil
    }

    private func configureFailureCounter(_ data: [UInt8]) throws(Refusal) {
        let limit = UInt16(bigEndianBytes: data[1...2].reversed())
        guard data[0] & 1 != 0 else {
            memory.failureLimit = nil
            return
        }
        guard limit > 0 else { throw Refusal(.parameterError, "the limit of failed authentications must not be 0") }
        memory.failureLimit = limit
        memory.failureDecrement = UInt16(bigEndianBytes: data[3...4].reversed())
    }
}

extension SoftwareTag {
    /// A software tag with all that a blank card cannot change.
    package convenience init(twinOf tag: DNATag, uid: UID) async throws(NTAGError) {
        let session = try await tag.authenticate(.master, with: .factory)
        let version = try await tag.version()
        var memory = TagMemory(uid: uid)
        memory.version = version.bytes
        memory.hasRandomID = version.uid == nil
        memory.capabilities = session.capabilities ?? memory.capabilities
        memory.cipher = tag.cipherMode ?? .aes
        memory.signature = (try? await tag.signature()) ?? memory.signature
        if version.hasTagTamper {
            try await tag.selectApplication()
            let status = try? await tag.tamperStatus()
            memory.tamper = TagMemory.Tamper(showing: Array((status?.description ?? "II").utf8))
        }
        self.init(memory: memory)
    }
}
