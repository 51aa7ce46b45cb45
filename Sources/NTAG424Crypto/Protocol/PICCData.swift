/// What a tag mirrors about itself: its UID, its read counter, or both (data sheet 9.3.3).
package struct PICCData: Sendable {
    package var uid: UID?
    package var counter: UInt32?

    package init(uid: UID?, counter: UInt32?) {
        self.uid = uid
        self.counter = counter
    }

    /// Nil unless the first byte is one that a tag writes (table 21), which mostly means a wrong key.
    init?(plaintext: Block) {
        guard plaintext[0] == 0xC7 || plaintext[0] == 0x87 || plaintext[0] == 0x40 else { return nil }
        var offset = 1
        if plaintext[0] & 0x80 != 0 {
            uid = UID(number: withUnsafeBytes(of: plaintext) { UInt64(bigEndian: $0.loadUnaligned(as: UInt64.self)) })
            offset = 8
        }
        if plaintext[0] & 0x40 != 0 {
            counter =
                UInt32(plaintext[offset]) | UInt32(plaintext[offset + 1]) << 8
                | UInt32(plaintext[offset + 2]) << 16
        }
    }

    /// The block that the tag encrypts. What the fields leave free keeps the bytes of `padding`.
    func plaintext(padding: Block) -> Block {
        var block = padding
        block[0] = (uid == nil ? 0 : 0x87) | (counter == nil ? 0 : 0x40)
        for (index, byte) in zip(1..., (uid?.bytes ?? []) + (counter?.littleEndianBytes(3) ?? [])) {
            block[index] = byte
        }
        return block
    }

    /// SV1 and SV2 of data sheet 9.3.9.1, told apart by their first byte.
    func sessionVector(_ purpose: SessionPurpose) -> Block {
        let label = UInt64(purpose.rawValue) << 56 | UInt64(~purpose.rawValue) << 48 | 0x0001_0080_0000
        let count = UInt64((counter ?? 0).byteSwapped >> 8)
        // Ten bytes follow the label: the UID and the counter, or either one and zeros. Whole words are quicker to
        // assemble than bytes.
        guard let uid else { return Block(high: label | count >> 8, low: count << 56) }
        return Block(high: label | uid.number >> 40, low: uid.number << 24 | count)
    }

    /// SV of data sheet 9.3.9.2.
    var lrpSessionVector: [UInt8] {
        sessionVector(.mac).bytes.dropFirst(2) + [0x1E, 0xE1]
    }

    /// The vector from which the MAC's session key is made.
    package func macSessionVector(_ mode: CipherMode) -> [UInt8] {
        mode == .aes ? sessionVector(.mac).bytes : lrpSessionVector
    }

    enum SessionPurpose: UInt8 {
        case encryption = 0xC3
        case mac = 0x3C
    }

}

/// Encrypted PICC data as it stands in a URL, held by value.
package struct PICCCryptogram: Sendable {
    /// LRP's eight random counter bytes; nil with AES.
    var lrpCounter: UInt64?
    var block: Block = Block()

    /// Reads 32 hex digits as AES and 48 as LRP.
    package init?(digits: UnsafeRawBufferPointer) {
        guard digits.count == CipherMode.aes.piccDigits || digits.count == CipherMode.lrp.piccDigits else { return nil }

        guard let high = Hex.eightBytes(digits, at: digits.count - 32),
            let low = Hex.eightBytes(digits, at: digits.count - 16)
        else {
            return nil
        }
        block = Block(high: high, low: low)
        guard digits.count == CipherMode.lrp.piccDigits else { return }
        guard let counter = Hex.eightBytes(digits, at: 0) else { return nil }
        lrpCounter = counter
    }

    package var mode: CipherMode { lrpCounter == nil ? .aes : .lrp }

}

/// Encrypts and decrypts PICC data under one key, on contexts that are set up once.
package final class PICCCipher {
    private var key: AESKey
    private let aes: AES
    /// Only a tag encrypts, and only some use LRP, so these two are made when they are first needed.
    private var encryptor: AES?
    private var knownLRP: LRP?

    package init(key: AESKey) {
        self.key = key
        aes = AES(.decrypt, key: key.exposedBlock)
    }

    package func rekey(_ newKey: AESKey) {
        key = newKey
        encryptor = nil
        knownLRP = nil
        aes.rekey(newKey.exposedBlock)
    }

    /// The bytes that a tag would mirror. `random` supplies the padding and LRP's counter.
    package func encrypt(_ data: PICCData, mode: CipherMode, random: (Int) -> [UInt8]) -> [UInt8] {
        let plaintext = data.plaintext(padding: Block(random(Block.size)))
        guard mode == .lrp else {
            let aes = encryptor ?? AES(.encrypt, key: key.exposedBlock)
            encryptor = aes
            return aes.process(plaintext).bytes
        }
        let start = random(8)
        var counter = start
        return start + lrp.codebook(.encrypt, plaintext.bytes, counter: &counter)
    }

    package func plaintext(of cryptogram: PICCCryptogram) -> Block {
        guard var counter = cryptogram.lrpCounter?.bigEndianBytes(8) else { return aes.process(cryptogram.block) }
        return Block(lrp.codebook(.decrypt, cryptogram.block.bytes, counter: &counter))
    }

    private var lrp: LRP {
        let primitive = knownLRP ?? LRP(key: key.exposedBlock, updatedKey: 0)
        knownLRP = primitive
        return primitive
    }

    package func decrypt(_ cryptogram: PICCCryptogram) -> PICCData? {
        PICCData(plaintext: plaintext(of: cryptogram))
    }
}
