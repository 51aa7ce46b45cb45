/// The chaining of SP 800-38B over any block function, which lets AES and LRP share it.
struct CMACSubkeys {
    private(set) var whole: Block
    private(set) var padded: Block

    /// `encryptedZero` is the block function's value at sixteen zero bytes.
    init(encryptedZero: Block) {
        whole = encryptedZero.doubled
        padded = whole.doubled
    }

    @inline(__always)
    func mac(_ message: UnsafeRawBufferPointer, encrypt: (Block) -> Block) -> Block {
        var state = Block()
        var offset = 0
        while message.count - offset > Block.size {
            state = encrypt(state ^ message.loadUnaligned(fromByteOffset: offset, as: Block.self))
            offset += Block.size
        }
        let rest = message.count - offset
        var last = Block(UnsafeRawBufferPointer(rebasing: message[offset...]))
        if rest < Block.size { last[rest] = 0x80 }
        return encrypt(state ^ last ^ (rest == Block.size ? whole : padded))
    }

    mutating func wipe() {
        whole.wipe()
        padded.wipe()
    }
}

/// AES-CMAC on one reusable context. Composing it from blocks avoids the setup cost of `EVP_MAC`.
final class CMAC {
    private let aes: AES
    // Nothing that changes it calls out, so the run-time check for overlapping access buys nothing.
    @exclusivity(unchecked) private(set) var subkeys: CMACSubkeys

    init(key: Block = Block()) {
        aes = AES(.encrypt, key: key)
        subkeys = CMACSubkeys(encryptedZero: aes.process(Block()))
    }

    deinit { subkeys.wipe() }

    func rekey(_ key: Block) {
        aes.rekey(key)
        subkeys = CMACSubkeys(encryptedZero: aes.process(Block()))
    }

    func mac(_ message: UnsafeRawBufferPointer) -> Block {
        // The MAC of a Bolt tap covers nothing, which leaves only the padding.
        message.isEmpty
            ? aes.process(Block(high: 1 << 63, low: 0) ^ subkeys.padded) : subkeys.mac(message) { aes.process($0) }
    }

    func mac(_ message: [UInt8]) -> Block {
        message.withUnsafeBytes { mac($0) }
    }

    /// The MAC of the first `count` bytes of `block`.
    func mac(_ block: Block, count: Int = Block.size) -> Block {
        guard count < Block.size else { return aes.process(block ^ subkeys.whole) }
        return withUnsafeBytes(of: block) { mac(UnsafeRawBufferPointer(rebasing: $0[..<count])) }
    }

    /// AN10922 pads to two blocks where CMAC would pad to one, so the two differ for short inputs.
    func diversify(_ input: [UInt8]) -> Block {
        let message = [0x01] + input
        guard message.count <= Block.size else { return mac(message) }
        let padded = message + [0x80]
        return aes.process(aes.process(Block(padded)) ^ Block(padded.dropFirst(Block.size)) ^ subkeys.padded)
    }
}
