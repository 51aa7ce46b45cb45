#if canImport(FoundationEssentials)
public import FoundationEssentials
#else
public import Foundation
#endif

/// A 16-byte key. It prints and reflects as redacted, compares in constant time and wipes its memory on release.
public struct AESKey: Equatable, Sendable, CustomStringConvertible, CustomReflectable {
    /// Sixteen zero bytes: every key of a new tag.
    public static let factory: AESKey = AESKey(Block())

    let secret: SecretBytes

    /// Reads 32 hex digits in either case, which colons, hyphens or spaces may separate and `0x` may precede.
    public init(hex: String) throws(NTAGError) {
        secret = try SecretBytes(hex: hex, sizes: Block.size...Block.size)
    }

    /// Nil unless there are exactly sixteen bytes.
    public init?(bytes: some Collection<UInt8>) {
        guard bytes.count == Block.size else { return nil }
        secret = SecretBytes(bytes)
    }

    package init(_ block: Block) {
        secret = withUnsafeBytes(of: block) { SecretBytes($0) }
    }

    /// A new key from libcrypto's generator.
    public static func random() -> AESKey {
        var bytes = SystemCrypto.randomBytes(Block.size)
        defer { bytes.wipe() }
        return AESKey(Block(bytes))
    }

    /// The key in the clear. The copy is not wiped; the name is one to search for in a review.
    public func exposedHex() -> String { exposedBlock.bytes.hex }

    /// The key in the clear, which `init(bytes:)` reads back. The copy is not wiped.
    public func exposedData() -> Data { secret.withBytes { Data($0) } }

    package var exposedBlock: Block { secret.block }

    /// A placeholder that gives nothing away.
    public var description: String { "AESKey(redacted)" }

    /// Hides the storage from `dump` and from test reports.
    public var customMirror: Mirror { Mirror(self, children: [:]) }
}
