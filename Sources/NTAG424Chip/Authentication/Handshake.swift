/// The host's side of the three-pass authentication, free of I/O (data sheet 9.1.5, 9.1.6, 9.2.5 and 9.2.6).
///
/// Each state is a type that offers only the next step: `Handshake`, then `Answered`, then a `SecureChannel`.
struct Handshake {
    let slot: KeySlot
    let key: AESKey
    /// The mode to ask for.
    let mode: CipherMode
    /// The channel that a NonFirst authentication continues; nil for First.
    let previous: SecureChannel?
    /// LenCap: how many bytes of PCDcap2 to send. Nil for the usual number, which is none in AES and all six in LRP.
    var capabilityCount: Int?

    var instruction: Instruction { previous == nil ? .authenticateEV2First : .authenticateEV2NonFirst }

    /// PCDcap2 as the tag will echo it.
    private var capabilities: [UInt8] { [mode == .lrp ? 0x02 : 0x00] + .zeros(5) }

    var opening: CommandAPDU {
        let offered = capabilities.prefix(capabilityCount ?? (mode == .lrp ? capabilities.count : 0))
        let offer = [UInt8(offered.count)] + offered
        return CommandAPDU(instruction, data: [slot.rawValue] + (previous == nil ? offer : []))
    }

    /// An AES tag answers a First request for LRP with an AES challenge, one byte shorter (table 19).
    func answer(_ challenge: [UInt8], rndA: Block) throws(NTAGError) -> Answered {
        if challenge.count == Block.size, previous?.cipher.mode != .lrp {
            let rndB = AES(.decrypt, key: key.exposedBlock).process(Block(challenge))
            return Answered(
                handshake: self, rndA: rndA, rndB: rndB, cipher: SessionCipher(.aes, key: key, rndA: rndA, rndB: rndB),
                proof: AES(.encrypt, key: key.exposedBlock).cbc(rndA.bytes + rndB.rotatedLeft))
        }
        guard mode == .lrp, challenge.count == Block.size + 1, challenge.first == 0x01 else {
            throw .badReply(to: instruction, "is no challenge (\(challenge.count) bytes)")
        }
        let rndB = Block(challenge.dropFirst())
        let cipher = SessionCipher(.lrp, key: key, rndA: rndA, rndB: rndB)
        return Answered(
            handshake: self, rndA: rndA, rndB: rndB, cipher: cipher,
            proof: rndA.bytes + cipher.mac(rndA.bytes + rndB.bytes).bytes)
    }

    /// The host has proved that it knows the key; the tag has not yet.
    struct Answered {
        fileprivate let handshake: Handshake
        fileprivate let rndA: Block
        fileprivate let rndB: Block
        fileprivate var cipher: SessionCipher
        fileprivate let proof: [UInt8]

        var command: CommandAPDU { CommandAPDU(.additionalFrame, data: proof) }

        consuming func finish(_ reply: [UInt8]) throws(NTAGError) -> SecureChannel {
            let isFirst = handshake.previous == nil
            guard reply.count == (isFirst ? 2 : 1) * Block.size else {
                throw .badReply(to: handshake.instruction, "has the wrong length (\(reply.count) bytes)")
            }
            guard let terms = cipher.mode == .aes ? checkAES(reply) : checkLRP(reply),
                !isFirst || Array(terms.suffix(6)) == handshake.capabilities
            else { throw .badReply(to: handshake.instruction, "does not prove that it knows \(handshake.slot)") }
            var channel = SecureChannel(
                cipher: cipher, transactionID: handshake.previous?.transactionID ?? Array(terms.prefix(4)),
                counter: handshake.previous?.counter ?? 0, slot: handshake.slot)
            channel.key = handshake.key
            channel.capabilities = handshake.previous?.capabilities ?? Array(terms.dropFirst(4).prefix(6))
            return channel
        }

        /// Gives TI, PDcap2 and PCDcap2 after First, and nothing after NonFirst; nil if the proof is wrong.
        private func checkAES(_ reply: [UInt8]) -> [UInt8]? {
            var plaintext = AES(.decrypt, key: handshake.key.exposedBlock).cbc(reply)
            let start = handshake.previous == nil ? 4 : 0
            let echo = start..<start + Block.size
            guard SystemCrypto.equal(Array(plaintext[echo]), rndA.rotatedLeft) else { return nil }
            plaintext.removeSubrange(echo)
            return plaintext
        }

        private mutating func checkLRP(_ reply: [UInt8]) -> [UInt8]? {
            let terms = Array(reply.dropLast(Block.size))
            let expected = cipher.mac(rndB.bytes + rndA.bytes + terms)
            guard SystemCrypto.equal(Array(reply.suffix(Block.size)), expected.bytes) else { return nil }
            return cipher.process(.decrypt, terms)
        }
    }
}

extension Block {
    /// The data sheet's RndA' and RndB'.
    package var rotatedLeft: [UInt8] { bytes.dropFirst() + [self[0]] }
}
