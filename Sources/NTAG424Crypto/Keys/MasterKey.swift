#if canImport(FoundationEssentials)
public import FoundationEssentials
#else
public import Foundation
#endif

/// The secret from which a ``KeyScheme`` derives the keys of every card. It is kept like an ``AESKey``.
///
/// It is a type of its own so that it cannot be mistaken for a key on a tag.
public struct MasterKey: Equatable, Sendable, CustomStringConvertible, CustomReflectable {
    private static let sizes: ClosedRange<Int> = Block.size...64

    let secret: SecretBytes

    /// Reads 16 to 64 bytes of hex, written as for an ``AESKey``. Only the sdm-backend schemes take more than 16.
    public init(hex: String) throws(NTAGError) {
        secret = try SecretBytes(hex: hex, sizes: Self.sizes)
    }

    /// Nil unless there are 16 to 64 bytes.
    public init?(bytes: some Collection<UInt8>) {
        guard Self.sizes.contains(bytes.count) else { return nil }
        secret = SecretBytes(bytes)
    }

    package init(_ key: AESKey) {
        secret = key.secret
    }

    /// A key that only those can make who know these bytes.
    package init(digestOf secret: [UInt8]) {
        self.secret = secret.withUnsafeBytes(SystemCrypto.sha256)
    }

    private init(secret: SecretBytes) {
        self.secret = secret
    }

    /// Seals the keys of taps. It tells nothing about this key, and opens nothing else that this key seals.
    var tapKey: MasterKey { MasterKey(secret: SystemCrypto.hkdfSHA256(secret: secret, info: "ntag424 tap keys")) }

    /// A new 16-byte key from libcrypto's generator.
    public static func random() -> MasterKey { MasterKey(AESKey.random()) }

    /// The key in the clear. The copy is not wiped; the name is one to search for in a review.
    public func exposedHex() -> String { secret.withBytes { $0.hex } }

    /// The key in the clear, which `init(bytes:)` reads back. The copy is not wiped.
    public func exposedData() -> Data { secret.withBytes { Data($0) } }

    /// HMAC-SHA-256 under the key's own bytes.
    package func sign(_ message: [UInt8]) -> [UInt8] {
        SystemCrypto.hmacSHA256(key: secret, message).withBytes { Array($0) }
    }

    /// Its length in bytes.
    public var size: Int { secret.count }

    /// Eight bytes that recognise the key and tell nothing about it.
    package var checkValue: [UInt8] {
        SystemCrypto.hmacSHA256(key: secret, Array("ntag424 check value".utf8)).withBytes { Array($0.prefix(8)) }
    }

    /// A placeholder that gives nothing away.
    public var description: String { "MasterKey(redacted)" }

    /// Hides the storage from `dump` and from test reports.
    public var customMirror: Mirror { Mirror(self, children: [:]) }
}
