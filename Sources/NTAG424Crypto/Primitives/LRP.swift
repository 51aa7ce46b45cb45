/// NXP's Leakage Resilient Primitive (AN12304), with 4-bit digits, under one updated key.
final class LRP {
    private(set) var plaintexts: [Block] = []
    private(set) var updatedKey: Block = Block()
    private let aes: AES = AES(.encrypt)

    init(key: Block, updatedKey index: Int) {
        let next = Block(repeating: 0x55)
        let output = Block(repeating: 0xAA)
        var state = encrypt(next, under: key)
        defer { state.wipe() }
        plaintexts.reserveCapacity(16)
        for _ in 0..<16 {
            plaintexts.append(encrypt(output, under: state))
            state = aes.process(next)
        }
        state = encrypt(output, under: key)
        for _ in 0..<index { state = encrypt(next, under: state) }
        updatedKey = encrypt(output, under: state)
    }

    deinit {
        plaintexts.withUnsafeMutableBytes { SystemCrypto.wipe($0) }
        updatedKey.wipe()
    }

    func evaluate(digits: some Sequence<UInt8>, finalize: Bool = true) -> Block {
        let state = digits.reduce(updatedKey) { encrypt(plaintexts[Int($1 & 0x0F)], under: $0) }
        return finalize ? encrypt(Block(), under: state) : state
    }

    var subkeys: CMACSubkeys { CMACSubkeys(encryptedZero: evaluate(bytes: Block().bytes)) }

    func mac(_ message: UnsafeRawBufferPointer) -> Block {
        subkeys.mac(message) { evaluate(bytes: $0.bytes) }
    }

    func mac(_ message: [UInt8]) -> Block {
        message.withUnsafeBytes { mac($0) }
    }

    /// LRICB without padding. The big-endian `counter` goes up by one a block and wraps.
    func codebook(_ direction: AES.Direction, _ bytes: [UInt8], counter: inout [UInt8]) -> [UInt8] {
        let cipher = AES(direction)
        return Block.map(bytes) { block in
            cipher.rekey(evaluate(bytes: counter))
            for index in counter.indices.reversed() {
                counter[index] &+= 1
                if counter[index] != 0 { break }
            }
            return cipher.process(block)
        }
    }

    private func evaluate(bytes: [UInt8]) -> Block {
        evaluate(digits: bytes.flatMap { [$0 >> 4, $0 & 0x0F] })
    }

    private func encrypt(_ block: Block, under key: Block) -> Block {
        aes.rekey(key)
        return aes.process(block)
    }
}
