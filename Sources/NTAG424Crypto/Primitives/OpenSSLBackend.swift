#if !canImport(CommonCrypto)
internal import CLibCrypto

/// One direction of AES-128 on a libcrypto context that is made once and re-keyed in place.
struct AESContext: ~Copyable {
    private let context: OpaquePointer?
    let direction: AES.Direction

    init(_ direction: AES.Direction) {
        let context = EVP_CIPHER_CTX_new()
        SystemCrypto.require(
            context != nil && EVP_CipherInit_ex2(context, EVP_aes_128_ecb(), nil, nil, direction.rawValue, nil) == 1,
            "AES setup")
        self.context = context
        self.direction = direction
    }

    // Freeing the context also wipes its key schedule.
    deinit { EVP_CIPHER_CTX_free(context) }

    // Padding stays at its default: EVP_Cipher ignores it, and switching it off slows every re-key.
    @inline(__always)
    func rekey(_ key: Block) {
        let status = withUnsafeBytes(of: key) { key in
            EVP_CipherInit_ex2(
                context, nil, key.baseAddress?.assumingMemoryBound(to: UInt8.self), nil, direction.rawValue, nil)
        }
        SystemCrypto.require(status == 1, "AES key")
    }

    @inline(__always)
    func process(_ input: Block) -> Block {
        var block = input
        let status = withUnsafeMutableBytes(of: &block) { bytes in
            let start = bytes.baseAddress?.assumingMemoryBound(to: UInt8.self)
            return EVP_Cipher(context, start, start, 16)
        }
        SystemCrypto.require(status > 0, "AES block")
        return block
    }
}

/// AES-256-GCM under one key, for any number of values.
struct GCMContext: ~Copyable {
    /// Fetched once, since libcrypto would look it up by name for each context. It is never changed.
    nonisolated(unsafe) private static let cipher: OpaquePointer? = EVP_CIPHER_fetch(nil, "AES-256-GCM", nil)

    private let context: OpaquePointer?

    init(key: SecretBytes) {
        let context = EVP_CIPHER_CTX_new()
        let status = key.withBytes {
            EVP_CipherInit_ex2(context, Self.cipher, $0.baseAddress?.assumingMemoryBound(to: UInt8.self), nil, 1, nil)
        }
        SystemCrypto.require(status == 1, "AES-GCM setup")
        self.context = context
    }

    deinit { EVP_CIPHER_CTX_free(context) }

    /// The nonce, the ciphertext, then the tag.
    func seal(_ plaintext: [UInt8], nonce: ArraySlice<UInt8>, associated: [UInt8]) -> [UInt8] {
        let tagStart = nonce.count + plaintext.count
        let tagSize = SystemCrypto.gcmTagSize
        return [UInt8](unsafeUninitializedCapacity: tagStart + tagSize) { sealed, count in
            _ = sealed.initialize(fromContentsOf: nonce)
            let start = sealed.baseAddress
            let tag = sealed.baseAddress?.advanced(by: tagStart)
            SystemCrypto.require(
                run(.encrypt, nonce: start, associated, plaintext, into: start?.advanced(by: nonce.count))
                    && finish() && EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, Int32(tagSize), tag) == 1,
                "AES-GCM")
            count = tagStart + tagSize
        }
    }

    func open(_ ciphertext: [UInt8], tag: [UInt8], nonce: [UInt8], associated: [UInt8]) -> [UInt8]? {
        var plaintext: [UInt8] = .zeros(ciphertext.count)
        var tag = tag
        guard run(.decrypt, nonce: nonce, associated, ciphertext, into: &plaintext),
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, Int32(tag.count), &tag) == 1, finish()
        else { return nil }
        return plaintext
    }

    private func run(
        _ direction: AES.Direction, nonce: UnsafePointer<UInt8>?, _ associated: [UInt8], _ input: [UInt8],
        into output: UnsafeMutablePointer<UInt8>?
    ) -> Bool {
        var written: Int32 = 0
        return EVP_CipherInit_ex2(context, nil, nil, nonce, direction.rawValue, nil) == 1
            && EVP_CipherUpdate(context, nil, &written, associated, Int32(associated.count)) == 1
            && EVP_CipherUpdate(context, output, &written, input, Int32(input.count)) == 1
    }

    /// GCM holds no bytes back, so nothing is written.
    private func finish() -> Bool {
        var unused: UInt8 = 0
        var written: Int32 = 0
        return EVP_CipherFinal_ex(context, &unused, &written) == 1
    }
}

extension SystemCrypto {
    static let hasSecp224r1: Bool = true

    /// Fails if OpenSSL's configuration leaves it without the algorithms in use here.
    package static func checkAvailable() throws(NTAGError) {
        let cipher = EVP_CIPHER_fetch(nil, "AES-128-ECB", nil)
        defer { EVP_CIPHER_free(cipher) }
        guard cipher != nil else {
            throw NTAGError(
                .cryptoUnavailable, "libcrypto offers no AES-128",
                hint: "activate the default provider in OpenSSL's configuration, or unset OPENSSL_CONF")
        }
    }

    package static func randomBytes(_ count: Int) -> [UInt8] {
        var bytes: [UInt8] = .zeros(count)
        require(RAND_bytes(&bytes, Int32(count)) == 1, "random bytes")
        return bytes
    }

    package static func wipe(_ memory: UnsafeMutableRawBufferPointer) {
        OPENSSL_cleanse(memory.baseAddress, memory.count)
    }

    /// Takes the same time wherever the inputs differ. Their lengths are not secret.
    static func equal(_ left: UnsafeRawBufferPointer, _ right: UnsafeRawBufferPointer) -> Bool {
        left.count == right.count && CRYPTO_memcmp(left.baseAddress, right.baseAddress, left.count) == 0
    }

    static func sha256(_ message: UnsafeRawBufferPointer) -> SecretBytes {
        SecretBytes(count: 32) { digest in
            require(EVP_Digest(message.baseAddress, message.count, digest, nil, EVP_sha256(), nil) == 1, "SHA-256")
        }
    }

    static func hmacSHA256(key: SecretBytes, _ message: [UInt8]) -> SecretBytes {
        SecretBytes(count: 32) { mac in
            key.withBytes { key in
                require(
                    HMAC(EVP_sha256(), key.baseAddress, Int32(key.count), message, message.count, mac, nil) != nil,
                    "HMAC")
            }
        }
    }

    static func pbkdf2SHA512(password: SecretBytes, salt: [UInt8], rounds: Int32) -> SecretBytes {
        SecretBytes(count: Block.size) { key in
            password.withBytes { password in
                let status = PKCS5_PBKDF2_HMAC(
                    password.baseAddress?.assumingMemoryBound(to: CChar.self), Int32(password.count), salt,
                    Int32(salt.count), rounds, EVP_sha512(), Int32(Block.size), key)
                require(status == 1, "PBKDF2")
            }
        }
    }

    /// Thirty-two bytes, with no salt.
    static func hkdfSHA256(secret: SecretBytes, info: String) -> SecretBytes {
        SecretBytes(count: 32) { key in
            secret.withBytes { require(ntag_hkdf_sha256($0.baseAddress, $0.count, info, key, 32) == 1, "HKDF") }
        }
    }

    /// ECDSA. The signature is r and s side by side, and the key an uncompressed point.
    static func verifySecp224r1(signature: [UInt8], digest: [UInt8], publicKey: [UInt8]) -> Bool {
        defer { ERR_clear_error() }
        guard let key = ntag_secp224r1_public_key(publicKey, publicKey.count) else { return false }
        defer { EVP_PKEY_free(key) }
        let context = EVP_PKEY_CTX_new(key, nil)
        defer { EVP_PKEY_CTX_free(context) }
        let encoded = der(signature)
        return EVP_PKEY_verify_init(context) == 1
            && EVP_PKEY_verify(context, encoded, encoded.count, digest, digest.count) == 1
    }

    private static func der(_ signature: [UInt8]) -> [UInt8] {
        let half = signature.count / 2
        let pair = ECDSA_SIG_new()
        defer { ECDSA_SIG_free(pair) }
        let r = BN_bin2bn(signature, Int32(half), nil)
        let s = BN_bin2bn(Array(signature[half...]), Int32(half), nil)
        require(pair != nil && ECDSA_SIG_set0(pair, r, s) == 1, "signature")
        var encoded: [UInt8] = .zeros(max(0, Int(i2d_ECDSA_SIG(pair, nil))))
        encoded.withUnsafeMutableBufferPointer { buffer in
            var cursor = buffer.baseAddress
            i2d_ECDSA_SIG(pair, &cursor)
        }
        return encoded
    }
}
#endif
