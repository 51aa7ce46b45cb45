/// The MAC and the file data cipher of a tap, under one file key at a time (data sheet 9.3.6 to 9.3.9).
///
/// Its contexts are reused, so an AES tap without file data allocates nothing.
package final class SDMCipher {
    private static let namer: Locked<SDMCipher> = Locked(SDMCipher())

    // Nothing that changes these calls out, so the run-time check for overlapping access buys nothing.
    @exclusivity(unchecked) private var key: Block
    @exclusivity(unchecked) private var knownID: Int64?
    private let fileKey: CMAC
    private let session: CMAC = CMAC()

    package init(key: Block = Block()) {
        self.key = key
        fileKey = CMAC(key: key)
    }

    deinit { key.wipe() }

    package func rekey(_ newKey: Block) {
        key = newKey
        knownID = nil
        fileKey.rekey(newKey)
    }

    /// Names the file key in a registry. The label cannot be mistaken for a session vector, which is longer.
    package var keyID: Int64 {
        if let knownID { return knownID }
        let label: StaticString = "ntag424 key id"
        let mac = fileKey.mac(UnsafeRawBufferPointer(start: label.utf8Start, count: label.utf8CodeUnitCount))
        let id = withUnsafeBytes(of: mac) { Int64(bigEndian: $0.loadUnaligned(as: Int64.self)) }
        knownID = id
        return id
    }

    /// The `keyID` of any key. Making a cipher costs many times as much as re-keying one, so all callers share one.
    package static func keyID(of key: Block) -> Int64 {
        namer.withLock { cipher in
            cipher.rekey(key)
            defer { cipher.rekey(Block()) }
            return cipher.keyID
        }
    }

    func sessionKey(_ purpose: PICCData.SessionPurpose, for tap: PICCData) -> Block {
        fileKey.mac(tap.sessionVector(purpose))
    }

    package func mac(_ input: UnsafeRawBufferPointer, for tap: PICCData, mode: CipherMode) -> ShortMAC {
        fullMAC(input, for: tap, mode: mode).truncated
    }

    /// The MAC before it is truncated.
    package func fullMAC(_ input: UnsafeRawBufferPointer, for tap: PICCData, mode: CipherMode) -> Block {
        switch mode {
        case .aes:
            session.rekey(sessionKey(.mac, for: tap))
            return session.mac(input)
        case .lrp:
            return lrpSession(for: tap, updatedKey: 0).mac(input)
        }
    }

    /// Ciphers whole blocks of file data. A tag does so only when it mirrors both UID and counter.
    package func fileData(_ direction: AES.Direction, _ bytes: [UInt8], for tap: PICCData, mode: CipherMode) -> [UInt8]
    {
        let readCounter = tap.counter?.littleEndianBytes(3) ?? []
        switch mode {
        case .aes:
            var key = sessionKey(.encryption, for: tap)
            defer { key.wipe() }
            return AES(direction, key: key).cbc(bytes, iv: AES(.encrypt, key: key).process(Block(readCounter)))
        case .lrp:
            var counter = readCounter + .zeros(3)
            return lrpSession(for: tap, updatedKey: 1).codebook(direction, bytes, counter: &counter)
        }
    }

    private func lrpSession(for tap: PICCData, updatedKey: Int) -> LRP {
        LRP(key: LRP(key: key, updatedKey: 0).mac(tap.lrpSessionVector), updatedKey: updatedKey)
    }
}
