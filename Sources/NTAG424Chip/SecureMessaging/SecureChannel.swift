/// How a command and its reply are protected once authenticated (data sheet 8.2.3.5).
public enum CommunicationMode: String, Sendable, CaseIterable {
    /// No protection.
    case plain
    /// A MAC each way.
    case mac
    /// Encryption and a MAC.
    case full
}

/// The state that host and tag share after an authentication (data sheet 9.1).
package struct SecureChannel {
    /// Which way a message travels.
    package enum Leg {
        case command
        case reply
    }

    package var cipher: SessionCipher
    package let transactionID: [UInt8]
    /// Goes up between a command and its reply, in every mode.
    package var counter: UInt16
    package let slot: KeySlot
    /// PDcap2, as told in the first authentication.
    var capabilities: [UInt8] = .zeros(6)
    /// The key that the host has proved, for authenticating again. Nil on the tag's side and in a replay.
    var key: AESKey?

    package init(cipher: SessionCipher, transactionID: [UInt8], counter: UInt16, slot: KeySlot) {
        self.cipher = cipher
        self.transactionID = transactionID
        self.counter = counter
        self.slot = slot
    }

    /// `code` is the instruction of a command or the return code of a reply.
    package func mac(code: UInt8, _ body: [UInt8]) -> Block {
        cipher.mac([code] + counter.littleEndianBytes(2) + transactionID + body)
    }

    package func ivInput(_ leg: Leg) -> Block {
        let label: [UInt8] = leg == .command ? [0xA5, 0x5A] : [0x5A, 0xA5]
        return Block(label + transactionID + counter.littleEndianBytes(2))
    }

    /// The header stays readable in every mode.
    package mutating func seal(
        _ leg: Leg, code: UInt8, header: [UInt8] = [], data: [UInt8], mode: CommunicationMode
    ) -> [UInt8] {
        let isEncrypted = mode == .full && !data.isEmpty
        let body =
            header + (isEncrypted ? cipher.process(.encrypt, Padding.add(to: data), ivInput: ivInput(leg)) : data)
        return mode == .plain ? body : body + mac(code: code, body).truncated.bytes
    }

    /// Undoes `seal`, giving header and data in one piece. Nothing is decrypted before the MAC holds.
    package mutating func open(
        _ leg: Leg, code: UInt8, headerSize: Int = 0, _ message: [UInt8], mode: CommunicationMode
    ) throws(Flaw) -> [UInt8] {
        guard mode != .plain else { return message }
        guard message.count >= headerSize + ShortMAC.size, let received = ShortMAC(message.suffix(8)) else {
            throw .missingMAC
        }
        let body = Array(message.dropLast(ShortMAC.size))
        guard mac(code: code, body).truncated.matches(received) else { throw .wrongMAC }
        let data = Array(body.dropFirst(headerSize))
        guard mode == .full, !data.isEmpty else { return body }
        guard data.count.isMultiple(of: Block.size),
            let plaintext = Padding.remove(from: cipher.process(.decrypt, data, ivInput: ivInput(leg)))
        else { throw .wrongPadding }
        return body.prefix(headerSize) + plaintext
    }

    package enum Flaw: String, Error {
        case missingMAC = "lacks its MAC"
        case wrongMAC = "has a wrong MAC"
        case wrongPadding = "does not decrypt to padded data"
    }
}
