/// Encrypts what a registry must keep secret, with AES-256-GCM under an HKDF subkey of the master key.
///
/// A sealed value is a 12-byte nonce, the ciphertext and a 16-byte tag.
package struct Sealer: Sendable {
    private static let nonceSize: Int = 12
    private static let tagSize: Int = SystemCrypto.gcmTagSize

    private let key: SecretBytes
    private let fingerprintKey: SecretBytes

    package init(_ derivation: KeyDerivation) { self.init(secret: derivation.master.secret) }

    /// For a verifier, which may have only fixed keys. Its file key then stands in for the master key.
    package init(_ keys: Keyring) {
        self.init(secret: keys.derivation?.master.secret ?? (keys.fixedFileKey ?? .random()).secret)
    }

    /// For keys that can only verify taps. It opens nothing that the other sealers have sealed.
    package static func forTapKeys(_ derivation: KeyDerivation) -> Sealer {
        Sealer(secret: SystemCrypto.hkdfSHA256(secret: derivation.master.secret, info: "ntag424 tap keys"))
    }

    private init(secret: SecretBytes) {
        key = SystemCrypto.hkdfSHA256(secret: secret, info: "ntag424 stored keys")
        fingerprintKey = SystemCrypto.hkdfSHA256(secret: secret, info: "ntag424 fingerprints")
    }

    /// Names a secret, such as a link, without giving it away.
    package func fingerprint(_ secret: [UInt8]) -> [UInt8] {
        SystemCrypto.hmacSHA256(key: fingerprintKey, secret).withBytes { Array($0) }
    }

    /// The result opens only for the same card and generation, so a row cannot be moved to another.
    package func seal(_ keys: CardKeys, uid: UID, generation: UInt32) -> [UInt8] {
        var plaintext = KeySlot.allCases.flatMap { keys[$0].exposedBlock.bytes }
        defer { plaintext.wipe() }
        return seal(plaintext, context: uid.bytes + generation.bigEndianBytes(4))
    }

    package func open(_ sealed: [UInt8], uid: UID, generation: UInt32) -> CardKeys? {
        guard var plaintext = open(sealed, context: uid.bytes + generation.bigEndianBytes(4)),
            plaintext.count == KeySlot.allCases.count * Block.size
        else { return nil }
        defer { plaintext.wipe() }
        return CardKeys { AESKey(Block(plaintext[($0.index * Block.size)...])) }
    }

    package func seal(_ plaintext: [UInt8], context: [UInt8]) -> [UInt8] {
        let nonce = SystemCrypto.randomBytes(Self.nonceSize)
        let sealed = SystemCrypto.sealGCM(plaintext, key: key, nonce: nonce, context: context)
        SystemCrypto.require(sealed != nil, "AES-GCM")
        return nonce + (sealed ?? [])
    }

    /// Nil under another master key or context, or if a byte has changed.
    package func open(_ sealed: [UInt8], context: [UInt8]) -> [UInt8]? {
        guard sealed.count >= Self.nonceSize + Self.tagSize else { return nil }
        return SystemCrypto.openGCM(
            Array(sealed.dropFirst(Self.nonceSize).dropLast(Self.tagSize)), tag: sealed.suffix(Self.tagSize), key: key,
            nonce: Array(sealed.prefix(Self.nonceSize)), context: context)
    }
}
