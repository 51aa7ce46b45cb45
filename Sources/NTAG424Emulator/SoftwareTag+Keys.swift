/// Authentication and key management (data sheet 10.4 and 10.6).
extension SoftwareTag {
    /// The delay starts after this many failures in a row, and grows with each further run of as many (AN12196 7.4).
    private static let failuresBeforeDelay: Int = 50

    func beginAuthentication(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        let isFirst = command.instruction == .authenticateEV2First
        let previous = isFirst ? nil : volatile.channel
        volatile.channel = nil
        var reader = ByteReader(command.data)
        guard let number = reader.byte(), let count = reader.bigEndian(isFirst ? 1 : 0),
            let offered = reader.bytes(count), reader.isAtEnd
        else {
            let expected = isFirst ? "the key number, LenCap, and as many bytes as LenCap says" : "only the key number"
            throw .length(of: "its data", command.data.count, expected: expected)
        }
        let slot = try slot(number)
        let capabilities = Array((offered + .zeros(6)).prefix(6))
        // At card level there are only the originality keys, which NXP alone knows.
        try requireApplication()
        guard !isFirst || memory.cipher == .aes || capabilities[0] & 0x02 != 0 else {
            throw Refusal(
                .permissionDenied, "the tag uses LRP, and the first byte of PCDcap2 does not offer that with 02")
        }
        guard isFirst || previous != nil else { throw .noSession(needing: "a session", status: .permissionDenied) }
        try checkFailures(of: slot)
        // An authentication counts as failed from its start (AN12196 figure 11).
        if countsFailures {
            memory[slot].failures += 1
            memory[slot].failuresInARow = UInt8(clamping: Int(memory[slot].failuresInARow) + 1)
        }

        let rndB = Block(random(Block.size))
        volatile.continuation = .authentication(
            slot: slot, rndB: rndB, hostCapabilities: capabilities, previous: previous)
        let challenge =
            memory.cipher == .lrp
            ? [0x01] + rndB.bytes : AES(.encrypt, key: memory[slot].value.exposedBlock).cbc(rndB.bytes)
        return ResponseAPDU(challenge, status: .additionalFrame)
    }

    /// Refuses a key that is locked or delayed. A real card's delay was reported to last two or three tries in one stay
    /// on the reader, however long one waited.
    private func checkFailures(of slot: KeySlot) throws(Refusal) {
        if let limit = memory.failureLimit, memory[slot].failures >= limit {
            throw Refusal(
                .permissionDenied, "\(slot) is locked, since its failed authentications have reached \(limit)")
        }
        let failures = Int(memory[slot].failuresInARow)
        if failures >= Self.failuresBeforeDelay && volatile.delaysServed <= failures / Self.failuresBeforeDelay {
            volatile.delaysServed += 1
            throw Refusal(
                .authenticationDelay,
                "\(slot) has failed \(failures) times in a row; send the command again, since waiting does not end the delay"
            )
        }
        volatile.delaysServed = 0
    }

    func finishAuthentication(
        _ answer: [UInt8], _ slot: KeySlot, rndB: Block, hostCapabilities: [UInt8], _ previous: SecureChannel?
    ) throws(Refusal) -> ResponseAPDU {
        guard answer.count == 2 * Block.size else {
            throw .length(of: "the answer to the challenge", answer.count, expected: "32")
        }
        let key = memory[slot].value
        let opened = memory.cipher == .lrp ? answer : AES(.decrypt, key: key.exposedBlock).cbc(answer)
        let rndA = Block(opened)
        var cipher = SessionCipher(memory.cipher, key: key, rndA: rndA, rndB: rndB)
        let proof = memory.cipher == .lrp ? cipher.mac(rndA.bytes + rndB.bytes).bytes : rndB.rotatedLeft
        guard SystemCrypto.equal(Array(opened[Block.size...]), proof) else {
            let rule = memory.cipher == .lrp ? "the MAC of RndA and RndB" : "RndB, rotated left by one byte"
            throw Refusal(
                .authenticationError,
                "the answer was not made with the tag's \(slot), or its second half is not \(rule)")
        }
        // Only a success touches the counters again (AN12196 figure 12).
        if countsFailures {
            memory[slot].failures -= min(memory[slot].failures, memory.failureDecrement)
            memory[slot].failuresInARow = 0
        }

        let transactionID = previous?.transactionID ?? random(4)
        let (head, tail) =
            previous == nil ? (transactionID, memory.capabilities + hostCapabilities) : ([], [])
        var reply: [UInt8]
        if memory.cipher == .lrp {
            reply = cipher.process(.encrypt, head + tail)
            reply += cipher.mac(rndB.bytes + rndA.bytes + reply).bytes
        } else {
            reply = AES(.encrypt, key: key.exposedBlock).cbc(head + rndA.rotatedLeft + tail)
        }
        volatile.channel = SecureChannel(
            cipher: cipher, transactionID: transactionID, counter: previous?.counter ?? 0, slot: slot)
        return ResponseAPDU(reply, status: .ok)
    }

    func changeKey(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        try requireApplication()
        _ = try grant([.key(.master)], protected: .full)
        let (header, data) = try unwrap(command, headerSize: 1, mode: .full, hasData: true)
        let slot = try slot(header[0])
        guard data.count == (slot == .master ? 17 : 21) else {
            let expected =
                slot == .master
                ? "17: the new key and its version" : "21: the old key XOR the new, the version and the new key's CRC32"
            throw .length(of: "the plaintext for \(slot)", data.count, expected: expected)
        }
        var key = Block(data)
        if slot != .master {
            key = key ^ memory[slot].value.exposedBlock
            guard crc32(key.bytes) == Array(data[17...]) else {
                throw Refusal(
                    .integrityError,
                    "the CRC32 does not fit: the old key is not the tag's \(slot), or the CRC32 is not that of the new key, "
                        + "without the final inversion and low byte first")
            }
        }
        memory[slot] = TagMemory.Key(value: AESKey(key), version: data[16])
        if slot == .master { volatile.channel = nil }
        return wrap(mode: .full)
    }

    func getKeyVersion(_ command: CommandAPDU) throws(Refusal) -> ResponseAPDU {
        let slot = try slot(unwrap(command, headerSize: 1, mode: .mac).header[0])
        return wrap([volatile.isApplicationSelected ? memory[slot].version : 0], mode: .mac)
    }

    private func slot(_ number: UInt8) throws(Refusal) -> KeySlot {
        guard let slot = KeySlot(rawValue: number) else {
            throw Refusal(number < 0x40 ? .noSuchKey : .parameterError, "there is no key \(number), only 0 to 4")
        }
        return slot
    }

    /// Only AES authentications are counted.
    private var countsFailures: Bool { memory.cipher == .aes && memory.failureLimit != nil }
}
