import NTAG424

@testable import NTAG424Crypto

/// Made-up cards with keys of their own, to import and to tap without a software tag.
struct Fleet {
    enum Kind {
        case withID
        case withoutID
        /// Without an id, and all with one meta key, as a boltcard server has it.
        case sharingMetaKey
    }

    let kind: Kind
    let numbers: Range<Int>

    init(_ kind: Kind, _ numbers: Range<Int>) { (self.kind, self.numbers) = (kind, numbers) }

    var csv: String {
        "uid,url,k0,k1,k2,k3,k4,counter\n"
            + numbers.map { "\(uid($0)),\(base($0))?p={picc}&c={mac},\(keys($0).cells),0\n" }.joined()
    }

    func uid(_ number: Int) -> UID { UID(number: 0x04_AA << 40 | UInt64(number)) }

    func base(_ number: Int) -> String { "lnurlw://s.example/" + (kind == .withID ? "scan/card\(number)" : "ln") }

    func keys(_ number: Int) -> CardKeys {
        CardKeys { slot in
            let owner = kind == .sharingMetaKey && slot == .key1 ? 0xFFFFFF : number
            return AESKey(Block([slot.rawValue + 1] + owner.bigEndianBytes(4)))
        }
    }

    func tap(_ number: Int, counter: UInt32 = 1) -> String {
        let (data, keys) = (PICCData(uid: uid(number), counter: counter), keys(number))
        let picc = AES(.encrypt, key: keys.metaKey.exposedBlock).process(data.plaintext(padding: Block()))
        let mac = [UInt8]().withUnsafeBytes { SDMCipher(key: keys.fileKey.exposedBlock).mac($0, for: data, mode: .aes) }
        return "\(base(number))?p=\(picc.bytes.hex)&c=\(mac.bytes.hex)"
    }
}
