#if canImport(FoundationEssentials)
public import FoundationEssentials
#else
public import Foundation
#endif

/// A tag's 7-byte serial number. The 4-byte ID that a Random ID card shows on the air is no UID.
public struct UID: Hashable, Comparable, Sendable, CustomStringConvertible {
    /// The seven bytes as a big-endian number.
    package let number: UInt64

    package init(number: UInt64) {
        self.number = number & 0x00FF_FFFF_FFFF_FFFF
    }

    /// Nil unless there are exactly seven bytes.
    public init?(bytes: some Collection<UInt8>) {
        guard bytes.count == 7 else { return nil }
        number = UInt64(bigEndianBytes: bytes)
    }

    /// Reads 14 hex digits, which colons, hyphens or spaces may separate and `0x` may precede.
    public init?(_ text: String) {
        guard let bytes = Hex.decode(spaced: text) else { return nil }
        self.init(bytes: bytes)
    }

    /// The seven bytes, manufacturer code first.
    public var bytes: [UInt8] { number.bigEndianBytes(7) }

    /// The seven bytes, which `init(bytes:)` reads back.
    public var data: Data { Data(bytes) }

    /// Fourteen upper-case hex digits.
    public var description: String { bytes.hex }

    /// Orders UIDs by their bytes.
    public static func < (left: UID, right: UID) -> Bool { left.number < right.number }
}

extension UID: Codable {
    /// Reads a string as `init(_:)` does.
    public init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        guard let uid = UID(try container.decode(String.self)) else {
            throw DecodingError.dataCorruptedError(in: container, debugDescription: "a UID is 14 hex digits")
        }
        self = uid
    }

    /// Writes the `description`.
    public func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        try container.encode(description)
    }
}
