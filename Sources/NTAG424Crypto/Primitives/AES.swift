internal import CLibCrypto

/// One direction of AES-128 on a libcrypto context that is made once and re-keyed in place.
package final class AES {
    package enum Direction: Int32 {
        case decrypt = 0
        case encrypt = 1
    }

    private let context: OpaquePointer?
    private let direction: Direction

    package init(_ direction: Direction, key: Block = Block()) {
        self.direction = direction
        context = EVP_CIPHER_CTX_new()
        Libcrypto.require(
            context != nil && EVP_CipherInit_ex2(context, EVP_aes_128_ecb(), nil, nil, direction.rawValue, nil) == 1,
            "AES setup")
        rekey(key)
    }

    // Freeing the context also wipes its key schedule.
    deinit { EVP_CIPHER_CTX_free(context) }

    // Padding stays at its default: EVP_Cipher ignores it, and switching it off slows every re-key.
    package func rekey(_ key: Block) {
        let status: Int32 = withUnsafeBytes(of: key) { key in
            EVP_CipherInit_ex2(
                context, nil, key.baseAddress?.assumingMemoryBound(to: UInt8.self), nil, direction.rawValue, nil)
        }
        Libcrypto.require(status == 1, "AES key")
    }

    package func process(_ input: Block) -> Block {
        var block: Block = input
        let status: Int32 = withUnsafeMutableBytes(of: &block) { bytes in
            let start: UnsafeMutablePointer<UInt8>? = bytes.baseAddress?.assumingMemoryBound(to: UInt8.self)
            return EVP_Cipher(context, start, start, 16)
        }
        Libcrypto.require(status > 0, "AES block")
        return block
    }

    /// CBC without padding, over whole blocks.
    package func cbc(_ bytes: [UInt8], iv: Block = Block()) -> [UInt8] {
        var previous: Block = iv
        return Block.map(bytes) { block in
            switch direction {
            case .encrypt:
                previous = process(block ^ previous)
                return previous
            case .decrypt:
                defer { previous = block }
                return process(block) ^ previous
            }
        }
    }
}

/// Padding method 2 of ISO/IEC 9797-1: always 80, then zeros up to a whole block (data sheet 9.1.4).
package enum Padding {
    package static func add(to bytes: [UInt8]) -> [UInt8] {
        bytes + [0x80] + .zeros(Block.size - 1 - bytes.count % Block.size)
    }

    package static func remove(from bytes: [UInt8]) -> [UInt8]? {
        guard let marker: Int = bytes.lastIndex(where: { $0 != 0 }), bytes[marker] == 0x80,
            bytes.count - marker <= Block.size
        else { return nil }
        return Array(bytes[..<marker])
    }
}
