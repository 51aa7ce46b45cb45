internal import CLibCrypto

/// NXP's signature over a tag's UID: ECDSA on secp224r1, with the UID as the digest (data sheet 10.10.1).
///
/// It shows that NXP made a chip with this UID. A device that emulates the chip can copy it.
package enum Originality {
    package static let signatureSize: Int = 56

    /// The public key for NTAG 424 DNA, from AN12196.
    private static let nxpPublicKey: [UInt8] = [
        0x04, 0x8A, 0x9B, 0x38, 0x0A, 0xF2, 0xEE, 0x1B, 0x98, 0xDC, 0x41, 0x7F, 0xEC, 0xC2, 0x63, 0xF8, 0x44, 0x9C,
        0x76,
        0x25, 0xCE, 0xCE, 0x82, 0xD9, 0xB9, 0x16, 0xC9, 0x92, 0xDA, 0x20, 0x9D, 0x68, 0x42, 0x2B, 0x81, 0xEC, 0x20,
        0xB6,
        0x5A, 0x66, 0xB5, 0x10, 0x2A, 0x61, 0x59, 0x6A, 0xF3, 0x37, 0x92, 0x00, 0x59, 0x93, 0x16, 0xA0, 0x0A, 0x14,
        0x10,
    ]

    package static func isGenuine(_ uid: UID, signature: [UInt8], publicKey: [UInt8]? = nil) -> Bool {
        let point: [UInt8] = publicKey ?? nxpPublicKey
        defer { ERR_clear_error() }
        guard signature.count == signatureSize, let key: OpaquePointer = ntag_secp224r1_public_key(point, point.count)
        else { return false }
        defer { EVP_PKEY_free(key) }
        let context: OpaquePointer? = EVP_PKEY_CTX_new(key, nil)
        defer { EVP_PKEY_CTX_free(context) }
        let encoded: [UInt8] = der(signature)
        return EVP_PKEY_verify_init(context) == 1
            && EVP_PKEY_verify(context, encoded, encoded.count, uid.bytes, uid.bytes.count) == 1
    }

    /// The tag sends r and s side by side; libcrypto wants them in DER.
    private static func der(_ signature: [UInt8]) -> [UInt8] {
        let half: Int = signatureSize / 2
        let pair: OpaquePointer? = ECDSA_SIG_new()
        defer { ECDSA_SIG_free(pair) }
        let r: OpaquePointer? = BN_bin2bn(signature, Int32(half), nil)
        let s: OpaquePointer? = BN_bin2bn(Array(signature[half...]), Int32(half), nil)
        Libcrypto.require(pair != nil && ECDSA_SIG_set0(pair, r, s) == 1, "signature")
        var encoded: [UInt8] = .zeros(max(0, Int(i2d_ECDSA_SIG(pair, nil))))
        encoded.withUnsafeMutableBufferPointer { buffer in
            var cursor: UnsafeMutablePointer<UInt8>? = buffer.baseAddress
            i2d_ECDSA_SIG(pair, &cursor)
        }
        return encoded
    }
}
