/// Encrypts what a registry must keep secret, with AES-256-GCM under an HKDF subkey of the master key.
///
/// A sealed value is a 12-byte nonce, the ciphertext and a 16-byte tag.
package struct Sealer: Sendable {
    /// Seals many values on one thread. Setting the key up and asking for a nonce each cost more than sealing does.
    package final class Series {
        private let cipher: GCMContext
        private var nonces: [UInt8] = []
        private var used: Int = 0

        package init(_ sealer: Sealer) {
            cipher = GCMContext(key: sealer.key)
        }

        package func seal(_ plaintext: [UInt8], context: [UInt8]) -> [UInt8] {
            if used == nonces.count {
                nonces = SystemCrypto.randomBytes(Sealer.nonceSize * (nonces.isEmpty ? 1 : 256))
                used = 0
            }
            used += Sealer.nonceSize
            return cipher.seal(plaintext, nonce: nonces[used - Sealer.nonceSize..<used], associated: context)
        }
    }

    private static let nonceSize: Int = 12
    private static let tagSize: Int = SystemCrypto.gcmTagSize
    private static let fingerprintKeyContext: [UInt8] = Array("fingerprint key".utf8)

    private let key: SecretBytes
    /// The keys of other key sets, which only open.
    private var otherKeys: [SecretBytes] = []
    private var fingerprintKey: SecretBytes

    package init(_ master: MasterKey) {
        key = SystemCrypto.hkdfSHA256(secret: master.secret, info: "ntag424 stored keys")
        fingerprintKey = SystemCrypto.hkdfSHA256(secret: master.secret, info: "ntag424 fingerprints")
    }

    /// A key set's sealer. A verifier may have no master key, and its tap key or its file key then stands in.
    package init(_ keys: Keyring) {
        self = keys.sealer ?? keys.tapSealer ?? Sealer(MasterKey(keys.fixedFileKey ?? .random()))
    }

    /// A copy that also opens what the others have sealed.
    package func alsoOpening(_ others: some Sequence<Sealer>) -> Sealer {
        var copy = self
        copy.otherKeys += others.map(\.key)
        return copy
    }

    /// Lets this sealer make the other's fingerprints, through `inheritingFingerprints(_:)`.
    package func seal(fingerprintKeyOf other: Sealer) -> [UInt8] {
        var plaintext = other.fingerprintKey.withBytes { Array($0) }
        defer { plaintext.wipe() }
        return seal(plaintext, context: Self.fingerprintKeyContext)
    }

    /// Nil if the key does not open.
    package func inheritingFingerprints(_ sealedKey: [UInt8]) -> Sealer? {
        guard var plaintext = open(sealedKey, context: Self.fingerprintKeyContext) else { return nil }
        defer { plaintext.wipe() }
        var copy = self
        copy.fingerprintKey = SecretBytes(plaintext)
        return copy
    }

    /// Names a secret, such as a link, without giving it away.
    package func fingerprint(_ secret: [UInt8]) -> [UInt8] {
        SystemCrypto.hmacSHA256(key: fingerprintKey, secret).withBytes { Array($0) }
    }

    /// The result opens only for the same card and generation, so a row cannot be moved to another.
    ///
    /// The plaintext is the known keys in the order of their slots. Unless they are five with the usual roles, three bytes
    /// follow: a bit for each missing slot, the meta key's slot and the file key's.
    package func seal(_ keys: KnownKeys, uid: UID, generation: UInt32) -> [UInt8] {
        let isUsual = keys.missing.isEmpty && keys.roles == .standard
        let missingBits: UInt8 = keys.missing.reduce(0) { $0 | 1 << $1.rawValue }
        var plaintext =
            KeySlot.allCases.flatMap { keys[$0]?.exposedBlock.bytes ?? [] }
            + (isUsual ? [] : [missingBits, keys.roles.meta.rawValue, keys.roles.file.rawValue])
        defer { plaintext.wipe() }
        return seal(plaintext, context: Self.context("", uid, generation))
    }

    package func open(_ sealed: [UInt8], uid: UID, generation: UInt32) -> KnownKeys? {
        guard var plaintext = open(sealed, context: Self.context("", uid, generation)) else { return nil }
        defer { plaintext.wipe() }
        var slots = KeySlot.allCases
        var roles = KeyRoles.standard
        let trailer = Array(plaintext.suffix(plaintext.count % Block.size))
        if !trailer.isEmpty {
            guard trailer.count == 3, let meta = KeySlot(rawValue: trailer[1]),
                let file = KeySlot(rawValue: trailer[2])
            else { return nil }
            slots = slots.filter { trailer[0] & 1 << $0.rawValue == 0 }
            roles = KeyRoles(ofExistingCard: (meta, file))
        }
        guard plaintext.count / Block.size == slots.count else { return nil }
        return KnownKeys(roles: roles) { slot in
            slots.firstIndex(of: slot).map { AESKey(Block(plaintext[($0 * Block.size)...])) }
        }
    }

    /// How many of a card's keys are sealed here. The size tells that without the master key.
    package static func keyCount(in sealed: [UInt8]) -> Int { (sealed.count - nonceSize - tagSize) / Block.size }

    /// Ties a value to its purpose and to one issue of one card.
    package static func context(_ purpose: String, _ uid: UID, _ generation: UInt32) -> [UInt8] {
        var context: [UInt8] = []
        context.reserveCapacity(purpose.utf8.count + 11)
        context += purpose.utf8
        withUnsafeBytes(of: uid.number.bigEndian) { context += $0.dropFirst() }
        withUnsafeBytes(of: generation.bigEndian) { context += $0 }
        return context
    }

    package func seal(_ plaintext: [UInt8], context: [UInt8]) -> [UInt8] {
        Series(self).seal(plaintext, context: context)
    }

    /// Nil under another master key or context, or if a byte has changed.
    package func open(_ sealed: [UInt8], context: [UInt8]) -> [UInt8]? {
        guard sealed.count >= Self.nonceSize + Self.tagSize else { return nil }
        let nonce = Array(sealed.prefix(Self.nonceSize))
        let tag = Array(sealed.suffix(Self.tagSize))
        let ciphertext = Array(sealed.dropFirst(Self.nonceSize).dropLast(Self.tagSize))
        for key in [key] + otherKeys {
            let plaintext = GCMContext(key: key).open(ciphertext, tag: tag, nonce: nonce, associated: context)
            if plaintext != nil { return plaintext }
        }
        return nil
    }

    /// Seals anew what another key set has sealed. Nil if it is under this sealer's own key, or does not open.
    package func reseal(_ sealed: [UInt8], context: [UInt8]) -> [UInt8]? {
        var own = self
        own.otherKeys = []
        guard var plaintext = open(sealed, context: context) else { return nil }
        defer { plaintext.wipe() }
        var copy = own.open(sealed, context: context)
        defer { copy?.wipe() }
        return copy == nil ? seal(plaintext, context: context) : nil
    }
}
