/// One direction of AES-128, made once and re-keyed in place.
package final class AES {
    package enum Direction: Int32 {
        case decrypt = 0
        case encrypt = 1
    }

    private let context: AESContext

    package init(_ direction: Direction, key: Block = Block()) {
        context = AESContext(direction)
        rekey(key)
    }

    func rekey(_ key: Block) { context.rekey(key) }

    package func process(_ input: Block) -> Block { context.process(input) }

    /// CBC without padding, over whole blocks.
    package func cbc(_ bytes: [UInt8], iv: Block = Block()) -> [UInt8] {
        var previous = iv
        return Block.map(bytes) { block in
            switch context.direction {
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
        guard let marker = bytes.lastIndex(where: { $0 != 0 }), bytes[marker] == 0x80,
            bytes.count - marker <= Block.size
        else { return nil }
        return Array(bytes[..<marker])
    }
}
