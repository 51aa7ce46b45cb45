@_exported public import NTAG424Core

/// What the platform's crypto library provides: randomness, hashes, wiping and constant-time comparison.
///
/// Each file in `Backend` adds the same members, an `AESContext` and a `GCMContext`. Nothing else calls the library.
package enum SystemCrypto {
    static let gcmTagSize: Int = 16

    /// Sizes are fixed before every call, so only a broken installation or exhausted memory gets here.
    /// Going on would put predictable keys on a card.
    static func require(_ succeeded: Bool, _ operation: StaticString) {
        precondition(succeeded, "the crypto library failed: \(operation)")
    }

    package static func equal(_ left: [UInt8], _ right: [UInt8]) -> Bool {
        left.withUnsafeBytes { left in right.withUnsafeBytes { equal(left, $0) } }
    }

    /// SHA-256 of what is no secret.
    package static func digest(_ message: [UInt8]) -> [UInt8] {
        message.withUnsafeBytes(sha256).withBytes { Array($0) }
    }
}

extension [UInt8] {
    package mutating func wipe() { withUnsafeMutableBytes { SystemCrypto.wipe($0) } }
}
