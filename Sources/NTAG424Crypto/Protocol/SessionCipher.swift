/// The two kinds of cryptography that a tag can use. The switch to LRP is permanent (data sheet 9).
public enum CipherMode: String, CaseIterable, Sendable {
    /// Standard AES, as delivered.
    case aes
    /// AES inside the Leakage Resilient Primitive.
    case lrp

    /// The hex digits that encrypted PICC data takes in the file (data sheet 9.3.4).
    package var piccDigits: Int { self == .aes ? 32 : 48 }
}

/// The inputs from which session keys are derived (data sheet 9.1.7 and 9.2.7).
struct SessionVectors {
    private let context: [UInt8]

    init(rndA: Block, rndB: Block) {
        let host = rndA.bytes
        let tag = rndB.bytes
        let mixed = zip(host[2..<8], tag[..<6]).map { $0 ^ $1 }
        context = [[0x00, 0x01, 0x00, 0x80], Array(host[..<2]), mixed, Array(tag[6...]), Array(host[8...])]
            .flatMap { $0 }
    }

    var encryption: [UInt8] { [0xA5, 0x5A] + context }
    var mac: [UInt8] { [0x5A, 0xA5] + context }
    var lrp: [UInt8] { context + [0x96, 0x69] }
}

/// The keys of one authentication, with the MAC and the cipher that they drive.
package enum SessionCipher {
    case aes(encryptionKey: AESKey, macKey: AESKey)
    /// The counter runs on through both directions (data sheet 9.2.4).
    case lrp(masterKey: AESKey, counter: UInt32)

    package init(_ mode: CipherMode, key: AESKey, rndA: Block, rndB: Block) {
        let vectors = SessionVectors(rndA: rndA, rndB: rndB)
        switch mode {
        case .aes:
            let cmac = CMAC(key: key.exposedBlock)
            self = .aes(encryptionKey: AESKey(cmac.mac(vectors.encryption)), macKey: AESKey(cmac.mac(vectors.mac)))
        case .lrp:
            self = .lrp(masterKey: AESKey(LRP(key: key.exposedBlock, updatedKey: 0).mac(vectors.lrp)), counter: 0)
        }
    }

    package var mode: CipherMode {
        if case .aes = self { .aes } else { .lrp }
    }

    package func mac(_ message: [UInt8]) -> Block {
        switch self {
        case .aes(_, let key): CMAC(key: key.exposedBlock).mac(message)
        case .lrp(let key, _): LRP(key: key.exposedBlock, updatedKey: 0).mac(message)
        }
    }

    /// Ciphers whole blocks. AES encrypts `ivInput` to get its IV; LRP has its counter instead.
    package mutating func process(_ direction: AES.Direction, _ bytes: [UInt8], ivInput: Block = Block()) -> [UInt8] {
        switch self {
        case .aes(let key, _):
            let iv = AES(.encrypt, key: key.exposedBlock).process(ivInput)
            return AES(direction, key: key.exposedBlock).cbc(bytes, iv: iv)
        case .lrp(let key, let start):
            var counter = start.bigEndianBytes(4)
            defer { self = .lrp(masterKey: key, counter: UInt32(bigEndianBytes: counter)) }
            return LRP(key: key.exposedBlock, updatedKey: 1).codebook(direction, bytes, counter: &counter)
        }
    }
}
