internal import CLibCrypto

/// Encrypts what a registry must keep secret, with AES-256-GCM under an HKDF subkey of the master key.
///
/// A sealed value is a 12-byte nonce, the ciphertext and a 16-byte tag.
package struct KeyVault: Sendable {
    private static let nonceSize: Int = 12
    private static let tagSize: Int = 16

    private let key: SecretBytes
    private let fingerprintKey: SecretBytes

    package init(_ derivation: KeyDerivation) {
        key = Self.subkey(of: derivation.master, for: "ntag424 stored keys")
        fingerprintKey = Self.subkey(of: derivation.master, for: "ntag424 fingerprints")
    }

    private static func subkey(of master: MasterKey, for purpose: String) -> SecretBytes {
        SecretBytes(count: 32) { key in
            master.secret.withBytes { master in
                Libcrypto.require(ntag_hkdf_sha256(master.baseAddress, master.count, purpose, key, 32) == 1, "HKDF")
            }
        }
    }

    /// Names a secret, such as a link, without giving it away.
    package func fingerprint(_ secret: [UInt8]) -> [UInt8] {
        Libcrypto.hmacSHA256(key: fingerprintKey, secret).withBytes { Array($0) }
    }

    /// The result opens only for the same card and generation, so a row cannot be moved to another.
    package func seal(_ keys: CardKeys, uid: UID, generation: UInt32) -> [UInt8] {
        var plaintext: [UInt8] = KeySlot.allCases.flatMap { keys[$0].exposedBlock.bytes }
        defer { plaintext.withUnsafeMutableBytes { Libcrypto.wipe($0) } }
        return seal(plaintext, context: uid.bytes + generation.bigEndianBytes(4))
    }

    package func open(_ sealed: [UInt8], uid: UID, generation: UInt32) -> CardKeys? {
        guard var plaintext: [UInt8] = open(sealed, context: uid.bytes + generation.bigEndianBytes(4)),
            plaintext.count == KeySlot.allCases.count * Block.size
        else { return nil }
        defer { plaintext.withUnsafeMutableBytes { Libcrypto.wipe($0) } }
        return CardKeys { AESKey(Block(plaintext[($0.index * Block.size)...])) }
    }

    package func seal(_ plaintext: [UInt8], context: [UInt8]) -> [UInt8] {
        let nonce: [UInt8] = Libcrypto.randomBytes(Self.nonceSize)
        var tag: [UInt8] = .zeros(Self.tagSize)
        let ciphertext: [UInt8]? = gcm(.encrypt, plaintext, nonce: nonce, context: context, tag: &tag)
        Libcrypto.require(ciphertext != nil, "AES-GCM")
        return nonce + (ciphertext ?? []) + tag
    }

    /// Nil under another master key or context, or if a byte has changed.
    package func open(_ sealed: [UInt8], context: [UInt8]) -> [UInt8]? {
        guard sealed.count >= Self.nonceSize + Self.tagSize else { return nil }
        var tag: [UInt8] = sealed.suffix(Self.tagSize)
        let ciphertext: [UInt8] = Array(sealed.dropFirst(Self.nonceSize).dropLast(Self.tagSize))
        return gcm(.decrypt, ciphertext, nonce: Array(sealed.prefix(Self.nonceSize)), context: context, tag: &tag)
    }

    private func gcm(
        _ direction: AES.Direction, _ input: [UInt8], nonce: [UInt8], context: [UInt8], tag: inout [UInt8]
    ) -> [UInt8]? {
        let cipher: OpaquePointer? = EVP_CIPHER_CTX_new()
        defer { EVP_CIPHER_CTX_free(cipher) }
        var output: [UInt8] = .zeros(input.count)
        var tail: [UInt8] = .zeros(Block.size)
        var written: Int32 = 0
        let started: Int32 = key.withBytes { key in
            EVP_CipherInit_ex2(
                cipher, EVP_aes_256_gcm(), key.baseAddress?.assumingMemoryBound(to: UInt8.self), nonce,
                direction.rawValue, nil)
        }
        let tagSize: Int32 = Int32(Self.tagSize)
        guard started == 1, EVP_CipherUpdate(cipher, nil, &written, context, Int32(context.count)) == 1,
            EVP_CipherUpdate(cipher, &output, &written, input, Int32(input.count)) == 1,
            direction == .encrypt || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, tagSize, &tag) == 1,
            EVP_CipherFinal_ex(cipher, &tail, &written) == 1,
            direction == .decrypt || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, tagSize, &tag) == 1
        else { return nil }
        return output
    }
}
