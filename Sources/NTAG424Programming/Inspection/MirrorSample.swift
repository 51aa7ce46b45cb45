/// One tap of a card, read by the card's own offsets. It lets keys be tested offline, whatever template wrote it.
struct MirrorSample {
    /// A way to read the tap's identity that is plausible. Only the MAC makes it certain.
    struct Reading {
        let picc: PICCData
        let cipher: CipherMode
        /// Nil for a plain mirror.
        let metaKey: AESKey?
    }

    let file: [UInt8]
    let mirroring: Mirroring
    let mac: Mirroring.MAC
    private let sdm: SDMCipher = SDMCipher()

    /// Nil unless the file is whole and carries a MAC.
    init?(file: [UInt8], settings: FileSettings) {
        guard file.count == TagFile.ndef.size, let mirroring = settings.mirroring,
            let mac = mirroring.mac
        else { return nil }
        self.file = file
        self.mirroring = mirroring
        self.mac = mac
    }

    var metaSlot: KeySlot? { mirroring.metaRead.slot }

    func readings(metaKeys: [AESKey]) -> [Reading] {
        switch mirroring.identity {
        case .encrypted(_, let offset, _):
            let cryptograms = CipherMode.allCases.compactMap { cipher in
                Array(file[offset...].prefix(cipher.piccDigits)).withUnsafeBytes(PICCCryptogram.init(digits:))
            }
            return metaKeys.flatMap { key in
                let decryptor = PICCCipher(key: key)
                return cryptograms.compactMap { cryptogram in
                    decryptor.decrypt(cryptogram).map { Reading(picc: $0, cipher: cryptogram.mode, metaKey: key) }
                }
            }
        case .plain(let uidOffset, let counterOffset):
            return plainReadings(
                PICCData(
                    uid: number(at: uidOffset, digits: 14).map(UID.init(number:)),
                    counter: number(at: counterOffset, digits: 6).map(UInt32.init(truncatingIfNeeded:))))
        case .hidden:
            return plainReadings(PICCData(uid: nil, counter: nil))
        }
    }

    func isSigned(by key: AESKey, as reading: Reading) -> Bool {
        guard let received = number(at: mac.offset, digits: 16) else { return false }
        sdm.rekey(key.exposedBlock)
        return file[mac.inputOffset..<mac.offset].withUnsafeBytes {
            sdm.mac($0, for: reading.picc, mode: reading.cipher).matches(ShortMAC(number: received))
        }
    }

    /// Nil unless these keys made the tap.
    func reading(under keys: CardKeys) -> Reading? {
        readings(metaKeys: metaSlot.map { [keys[$0]] } ?? []).first { isSigned(by: keys[mac.key], as: $0) }
    }

    /// The decrypted `{enc}` data, if there is any and these keys made the tap.
    func fileData(under keys: CardKeys) -> [UInt8]? {
        guard let area = mac.encryptedData, let encrypted = Hex.decode(file[area]),
            let reading = reading(under: keys)
        else { return nil }
        return sdm.fileData(.decrypt, encrypted, for: reading.picc, mode: reading.cipher)
    }

    private func plainReadings(_ picc: PICCData) -> [Reading] {
        CipherMode.allCases.map { Reading(picc: picc, cipher: $0, metaKey: nil) }
    }

    private func number(at offset: Int?, digits: Int) -> UInt64? {
        offset.flatMap { file[$0...].prefix(digits).withUnsafeBytes(Hex.number) }
    }
}
