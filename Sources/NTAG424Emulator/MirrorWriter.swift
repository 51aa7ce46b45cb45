/// Writes a tap into an NDEF file as the chip does (data sheet 9.3), on contexts that are reused from tap to tap.
struct MirrorWriter {
    private let cipher: CipherMode
    private let encryptor: PICCCipher?
    private let sdm: SDMCipher = SDMCipher()

    /// - Parameter metaKey: Needed for encrypted PICC data.
    init(cipher: CipherMode, metaKey: AESKey?) {
        self.cipher = cipher
        encryptor = metaKey.map(PICCCipher.init(key:))
    }

    /// The file as a tap shows it. `tamper` is nil on the standard chip, and `fileKey` where there is no MAC.
    func mirror(
        _ mirroring: Mirroring, into stored: [UInt8], uid: UID, counter: UInt32, tamper: [UInt8]?, fileKey: AESKey?,
        random: (Int) -> [UInt8]
    ) -> [UInt8] {
        var file = stored
        let picc = PICCData(uid: mirroring.mirrorsUID ? uid : nil, counter: mirroring.mirrorsCounter ? counter : nil)
        switch mirroring.identity {
        case .hidden:
            break
        case .plain(let uidOffset, let counterOffset):
            if let uidOffset { file.overwrite(at: uidOffset, with: uid.bytes.hexDigits) }
            if let counterOffset { file.overwrite(at: counterOffset, with: counter.bigEndianBytes(3).hexDigits) }
        case .encrypted(_, let offset, _):
            if let cryptogram = encryptor?.encrypt(picc, mode: cipher, random: random) {
                file.overwrite(at: offset, with: cryptogram.hexDigits)
            }
        }
        if let offset = mirroring.tamperOffset, let tamper { file.overwrite(at: offset, with: tamper) }
        guard let mac = mirroring.mac, let fileKey else { return file }

        sdm.rekey(fileKey.exposedBlock)
        if let area = mac.encryptedData {
            let plaintext = Array(file[area].prefix(area.count / 2))
            file.overwrite(
                at: area.lowerBound, with: sdm.fileData(.encrypt, plaintext, for: picc, mode: cipher).hexDigits)
        }
        let code = file[mac.inputOffset..<mac.offset].withUnsafeBytes { sdm.mac($0, for: picc, mode: cipher) }
        file.overwrite(at: mac.offset, with: code.bytes.hexDigits)
        return file
    }
}
