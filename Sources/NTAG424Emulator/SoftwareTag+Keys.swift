/// Authentication and key management (data sheet 10.4 and 10.6).
extension SoftwareTag {
    /// AN12196 7.4 says when the delay starts, but not how long it is. Here each further failure adds a 91AD reply.
    private static let failuresBeforeDelay: Int = 50

    func beginAuthentication(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        let isFirst = command.instruction == .authenticateEV2First
        let previous = isFirst ? nil : volatile.channel
        volatile.channel = nil
        var reader = ByteReader(command.data)
        guard let number = reader.byte(), let count = reader.bigEndian(isFirst ? 1 : 0),
            let offered = reader.bytes(count), reader.isAtEnd
        else { throw .lengthError }
        let slot = try slot(number)
        let capabilities = Array((offered + .zeros(6)).prefix(6))
        // At card level there are only the originality keys, which NXP alone knows.
        try requireApplication()
        let hostSupportsCipher = memory.cipher == .aes || capabilities[0] & 0x02 != 0
        let isLocked = memory.failureLimit.map { memory[slot].failures >= $0 } == true
        guard isFirst ? hostSupportsCipher : previous != nil, !isLocked else { throw .permissionDenied }
        if volatile.delaysServed <= Int(memory[slot].failuresInARow) - Self.failuresBeforeDelay {
            volatile.delaysServed += 1
            throw .authenticationDelay
        }
        volatile.delaysServed = 0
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

    func finishAuthentication(
        _ answer: [UInt8], _ slot: KeySlot, rndB: Block, hostCapabilities: [UInt8], _ previous: SecureChannel?
    ) throws(StatusWord) -> ResponseAPDU {
        guard answer.count == 2 * Block.size else { throw .lengthError }
        let key = memory[slot].value
        let opened = memory.cipher == .lrp ? answer : AES(.decrypt, key: key.exposedBlock).cbc(answer)
        let rndA = Block(opened)
        var cipher = SessionCipher(memory.cipher, key: key, rndA: rndA, rndB: rndB)
        let proof = memory.cipher == .lrp ? cipher.mac(rndA.bytes + rndB.bytes).bytes : rndB.rotatedLeft
        guard SystemCrypto.equal(Array(opened[Block.size...]), proof) else { throw .authenticationError }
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

    func changeKey(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        try requireApplication()
        _ = try grant([.key(.master)], protected: .full)
        let (header, data) = try unwrap(command, headerSize: 1, mode: .full, hasData: true)
        let slot = try slot(header[0])
        guard data.count == (slot == .master ? 17 : 21) else { throw .lengthError }
        var key = Block(data)
        if slot != .master {
            key = key ^ memory[slot].value.exposedBlock
            guard crc32(key.bytes) == Array(data[17...]) else { throw .integrityError }
        }
        memory[slot] = TagMemory.Key(value: AESKey(key), version: data[16])
        if slot == .master { volatile.channel = nil }
        return wrap(mode: .full)
    }

    func getKeyVersion(_ command: CommandAPDU) throws(StatusWord) -> ResponseAPDU {
        let slot = try slot(unwrap(command, headerSize: 1, mode: .mac).header[0])
        return wrap([volatile.isApplicationSelected ? memory[slot].version : 0], mode: .mac)
    }

    private func slot(_ number: UInt8) throws(StatusWord) -> KeySlot {
        guard let slot = KeySlot(rawValue: number) else { throw number < 0x40 ? .noSuchKey : .parameterError }
        return slot
    }

    /// Only AES authentications are counted.
    private var countsFailures: Bool { memory.cipher == .aes && memory.failureLimit != nil }
}
