internal import CLibCrypto
@_exported public import NTAG424Core

/// The small services of libcrypto: randomness, hashes, wiping and constant-time comparison.
package enum Libcrypto {
    /// Fails if OpenSSL's configuration leaves it without the algorithms in use here.
    package static func checkAvailable() throws(NTAGError) {
        let cipher: OpaquePointer? = EVP_CIPHER_fetch(nil, "AES-128-ECB", nil)
        defer { EVP_CIPHER_free(cipher) }
        guard cipher != nil else {
            throw NTAGError(
                .cryptoUnavailable, "libcrypto offers no AES-128",
                hint: "activate the default provider in OpenSSL's configuration, or unset OPENSSL_CONF")
        }
    }

    /// Sizes are fixed before every call, so only a broken installation or exhausted memory gets here.
    /// Going on would put predictable keys on a card.
    static func require(_ succeeded: Bool, _ operation: StaticString) {
        precondition(succeeded, "libcrypto failed: \(operation)")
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
    package static func equal(_ left: UnsafeRawBufferPointer, _ right: UnsafeRawBufferPointer) -> Bool {
        left.count == right.count && CRYPTO_memcmp(left.baseAddress, right.baseAddress, left.count) == 0
    }

    package static func equal(_ left: [UInt8], _ right: [UInt8]) -> Bool {
        left.withUnsafeBytes { left in right.withUnsafeBytes { equal(left, $0) } }
    }

    /// SHA-256 of what is no secret.
    package static func digest(_ message: [UInt8]) -> [UInt8] {
        message.withUnsafeBytes(sha256).withBytes { Array($0) }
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
                let status: Int32 = PKCS5_PBKDF2_HMAC(
                    password.baseAddress?.assumingMemoryBound(to: CChar.self), Int32(password.count), salt,
                    Int32(salt.count), rounds, EVP_sha512(), Int32(Block.size), key)
                require(status == 1, "PBKDF2")
            }
        }
    }
}
