#if canImport(CommonCrypto)
internal import CommonCrypto
internal import CryptoKit
internal import Darwin
internal import Foundation
internal import Security

/// One direction of AES-128. CommonCrypto cannot re-key a cryptor, so this keeps the key and makes one call a block.
struct AESContext: ~Copyable {
    private let key: UnsafeMutablePointer<Block>
    let direction: AES.Direction

    init(_ direction: AES.Direction) {
        self.direction = direction
        key = .allocate(capacity: 1)
        key.initialize(to: Block())
    }

    deinit {
        key.pointee.wipe()
        key.deallocate()
    }

    func rekey(_ key: Block) { self.key.pointee = key }

    func process(_ input: Block) -> Block {
        var output = Block()
        var written = 0
        let status = withUnsafeBytes(of: input) { input in
            withUnsafeMutableBytes(of: &output) { output in
                CCCrypt(
                    CCOperation(direction == .encrypt ? kCCEncrypt : kCCDecrypt), CCAlgorithm(kCCAlgorithmAES),
                    CCOptions(kCCOptionECBMode), key, Block.size, nil, input.baseAddress, input.count,
                    output.baseAddress, output.count, &written)
            }
        }
        SystemCrypto.require(status == CCCryptorStatus(kCCSuccess) && written == Block.size, "AES block")
        return output
    }
}

/// AES-256-GCM under one key. CryptoKit supplies it and HKDF, which CommonCrypto does not publish.
struct GCMContext: ~Copyable {
    private let key: SymmetricKey

    init(key: SecretBytes) {
        self.key = SystemCrypto.symmetricKey(key)
    }

    /// The nonce, the ciphertext, then the tag.
    func seal(_ plaintext: [UInt8], nonce: ArraySlice<UInt8>, associated: [UInt8]) -> [UInt8] {
        let box = try? CryptoKit.AES.GCM.seal(
            plaintext, using: key, nonce: CryptoKit.AES.GCM.Nonce(data: Array(nonce)), authenticating: associated)
        SystemCrypto.require(box != nil, "AES-GCM")
        return box.map { Array(nonce) + [UInt8]($0.ciphertext) + [UInt8]($0.tag) } ?? []
    }

    func open(_ ciphertext: [UInt8], tag: [UInt8], nonce: [UInt8], associated: [UInt8]) -> [UInt8]? {
        guard
            let box = try? CryptoKit.AES.GCM.SealedBox(
                nonce: CryptoKit.AES.GCM.Nonce(data: nonce), ciphertext: ciphertext, tag: tag),
            var plaintext = try? CryptoKit.AES.GCM.open(box, using: key, authenticating: associated)
        else { return nil }
        defer {
            plaintext.withUnsafeMutableBytes { (bytes: UnsafeMutableRawBufferPointer) in SystemCrypto.wipe(bytes) }
        }
        return [UInt8](plaintext)
    }
}

extension SystemCrypto {
    static let hasSecp224r1: Bool = false

    /// The system's algorithms cannot be configured away.
    package static func checkAvailable() throws(NTAGError) {}

    package static func randomBytes(_ count: Int) -> [UInt8] {
        var bytes: [UInt8] = .zeros(count)
        require(SecRandomCopyBytes(kSecRandomDefault, count, &bytes) == errSecSuccess, "random bytes")
        return bytes
    }

    package static func wipe(_ memory: UnsafeMutableRawBufferPointer) {
        _ = memset_s(memory.baseAddress, memory.count, 0, memory.count)
    }

    /// Takes the same time wherever the inputs differ. Their lengths are not secret.
    package static func equal(_ left: UnsafeRawBufferPointer, _ right: UnsafeRawBufferPointer) -> Bool {
        left.count == right.count && timingsafe_bcmp(left.baseAddress, right.baseAddress, left.count) == 0
    }

    static func sha256(_ message: UnsafeRawBufferPointer) -> SecretBytes {
        SecretBytes(count: 32) { digest in
            require(CC_SHA256(message.baseAddress, CC_LONG(message.count), digest) != nil, "SHA-256")
        }
    }

    static func hmacSHA256(key: SecretBytes, _ message: [UInt8]) -> SecretBytes {
        SecretBytes(count: 32) { mac in
            key.withBytes { key in
                CCHmac(CCHmacAlgorithm(kCCHmacAlgSHA256), key.baseAddress, key.count, message, message.count, mac)
            }
        }
    }

    static func pbkdf2SHA512(password: SecretBytes, salt: [UInt8], rounds: Int32) -> SecretBytes {
        SecretBytes(count: Block.size) { key in
            password.withBytes { password in
                let status = CCKeyDerivationPBKDF(
                    CCPBKDFAlgorithm(kCCPBKDF2), password.baseAddress?.assumingMemoryBound(to: CChar.self),
                    password.count, salt, salt.count, CCPseudoRandomAlgorithm(kCCPRFHmacAlgSHA512), UInt32(rounds),
                    key, Block.size)
                require(status == Int32(kCCSuccess), "PBKDF2")
            }
        }
    }

    /// Thirty-two bytes, with no salt.
    static func hkdfSHA256(secret: SecretBytes, info: String) -> SecretBytes {
        HKDF<SHA256>.deriveKey(inputKeyMaterial: symmetricKey(secret), info: Array(info.utf8), outputByteCount: 32)
            .withUnsafeBytes { SecretBytes($0) }
    }

    /// Nothing passes, since neither Security nor CryptoKit offers the curve.
    static func verifySecp224r1(signature: [UInt8], digest: [UInt8], publicKey: [UInt8]) -> Bool { false }

    fileprivate static func symmetricKey(_ secret: SecretBytes) -> SymmetricKey {
        secret.withBytes { SymmetricKey(data: $0) }
    }
}
#endif
