/// A command in the short form of ISO/IEC 7816-4, the only one the chip knows (data sheet 8.4).
package struct CommandAPDU: Sendable {
    /// The longest APDU that travels in one tear-proof frame: 128 bytes less PCB, CID and CRC (data sheet 8.6).
    package static let frameCapacity: Int = 124

    package let classByte: UInt8
    package let code: UInt8
    package let p1: UInt8
    package let p2: UInt8
    package let data: [UInt8]
    package let le: UInt8?

    init(_ instruction: Instruction, p1: UInt8 = 0, p2: UInt8 = 0, data: [UInt8] = [], le: UInt8? = 0) {
        classByte = instruction.classByte
        code = instruction.rawValue
        self.p1 = p1
        self.p2 = p2
        self.data = data
        self.le = le
    }

    /// Nil if the length fields do not add up.
    package init?(bytes: [UInt8]) {
        guard bytes.count >= 4 else { return nil }
        classByte = bytes[0]
        code = bytes[1]
        p1 = bytes[2]
        p2 = bytes[3]
        var body = ByteReader(bytes.dropFirst(4))
        if bytes.count > 5 {
            guard let count = body.byte(), let field = body.bytes(Int(count)) else { return nil }
            data = field
        } else {
            data = []
        }
        le = body.byte()
        guard body.isAtEnd else { return nil }
    }

    package var instruction: Instruction? { Instruction(classByte: classByte, code: code) }

    package var bytes: [UInt8] {
        let field = data.isEmpty ? [] : [UInt8(truncatingIfNeeded: data.count)] + data
        return [classByte, code, p1, p2] + field + (le.map { [$0] } ?? [])
    }
}

/// A card's reply to one command.
public struct ResponseAPDU: Sendable {
    /// What comes before the status word.
    public internal(set) var data: [UInt8]
    /// The last two bytes.
    public let statusWord: UInt16

    package init(_ data: [UInt8] = [], status: StatusWord) {
        self.data = data
        statusWord = status.rawValue
    }

    /// Nil if there is no room for a status word.
    public init?(bytes: [UInt8]) {
        guard bytes.count >= 2 else { return nil }
        data = bytes.dropLast(2)
        statusWord = UInt16(bigEndianBytes: bytes.suffix(2))
    }

    /// The reply as it travels.
    public var bytes: [UInt8] { data + statusWord.bigEndianBytes(2) }

    /// The status word as four hex digits.
    public var statusHex: String { statusWord.bigEndianBytes(2).hex }

    package var status: StatusWord? { StatusWord(rawValue: statusWord) }

    /// The byte that a reply's MAC starts from.
    package var returnCode: UInt8 { UInt8(truncatingIfNeeded: statusWord) }
}
