/// The formulas of each ``KeyScheme``, on contexts that are reused from card to card. docs/reference/keys.md spells them out.
final class Diversifier {
    private let derivation: KeyDerivation
    private let master: CMAC
    private let scratch: CMAC = CMAC()
    /// Bolt's card key input: a label, the UID, the generation and the suffix.
    private var boltInput: [UInt8]

    init(_ derivation: KeyDerivation) {
        self.derivation = derivation
        master = CMAC(key: derivation.master.secret.block)
        boltInput = Self.boltLabel(0x75).bytes.prefix(15) + derivation.suffix
    }

    func metaKey() -> Block {
        switch derivation.scheme.formula {
        case .bolt: master.mac(Self.boltLabel(0x77), count: 4)
        case .an10922, .an10922Unpadded: filler(.key1, uid: nil)
        case .sdmBackend: isZeroMaster ? Block() : hmac("PICCDataKey").block
        case .sdmBackendLegacy: legacyKey(salt: Array("key_no_uid".utf8) + [1])
        case .dnaCommunicator: dnaKey(label: "piccDataKey")
        }
    }

    func key(_ slot: KeySlot, uid: UID, generation: UInt32) -> Block {
        if slot == .key1 { return metaKey() }
        switch (derivation.scheme.formula, slot) {
        case (.bolt, _):
            var cardKey = boltCardKey(uid: uid, generation: generation)
            defer { cardKey.wipe() }
            scratch.rekey(cardKey)
            return scratch.mac(Self.boltLabel(0x76 + slot.rawValue), count: 4)
        case (.an10922, .key2): return master.diversify(uid.bytes + derivation.suffix)
        case (.an10922Unpadded, .key2): return master.mac([0x01] + uid.bytes + derivation.suffix)
        case (.sdmBackend, _): return sdmBackendKey(number: slot.rawValue, uid: uid)
        case (.sdmBackendLegacy, _): return legacyKey(salt: Array("key".utf8) + uid.bytes + [slot.rawValue])
        case (.dnaCommunicator, .master): return derivation.master.secret.block
        case (.dnaCommunicator, .key2): return dnaKey(label: "cmacKey")
        case (.an10922, _), (.an10922Unpadded, _), (.dnaCommunicator, _): return filler(slot, uid: uid)
        }
    }

    func boltCardKey(uid: UID, generation: UInt32) -> Block {
        for index in 0..<7 { boltInput[4 + index] = UInt8(truncatingIfNeeded: uid.number >> (48 - 8 * index)) }
        for index in 0..<4 { boltInput[11 + index] = UInt8(truncatingIfNeeded: generation >> (8 * index)) }
        return master.mac(boltInput)
    }

    /// The name under which Bolt services store a card without storing its UID.
    func boltID(uid: UID) -> Block {
        master.mac(Self.boltLabel(0x7B).bytes.prefix(4) + uid.bytes)
    }

    func sdmBackendKey(number: UInt8, uid: UID) -> Block {
        guard !isZeroMaster else { return Block() }
        scratch.rekey(hmac("SlotMasterKey", [number]).block)
        return scratch.mac([0x01] + SystemCrypto.hmacSHA256(key: hmac("DivBaseKey"), uid.bytes).block.bytes)
    }

    private static func boltLabel(_ last: UInt8) -> Block {
        var label = Block()
        label[0] = 0x2D
        label[2] = 0x3F
        label[3] = last
        return label
    }

    /// sdm-backend's demonstration mode.
    private var isZeroMaster: Bool { derivation.master.secret == AESKey.factory.secret }

    private func hmac(_ label: String, _ rest: [UInt8] = []) -> SecretBytes {
        SystemCrypto.hmacSHA256(key: derivation.master.secret, Array(label.utf8) + rest)
    }

    private func legacyKey(salt: [UInt8]) -> Block {
        isZeroMaster
            ? Block() : SystemCrypto.pbkdf2SHA512(password: derivation.master.secret, salt: salt, rounds: 5000).block
    }

    private func dnaKey(label: String) -> Block {
        let frame = SystemCrypto.digest(Array(label.utf8))
        var input = derivation.master.secret.withBytes(SystemCrypto.sha256).withBytes { frame + $0 + frame }
        defer { input.wipe() }
        return input.withUnsafeBytes(SystemCrypto.sha256).block
    }

    /// A key for a slot that the scheme leaves open, so that none stays at the factory value.
    private func filler(_ slot: KeySlot, uid: UID?) -> Block {
        hmac("ntag424 slot", [slot.rawValue] + (uid?.bytes ?? []) + derivation.suffix).block
    }
}
