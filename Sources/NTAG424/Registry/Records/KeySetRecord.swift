/// What a registry knows of a key set.
package struct KeySetRecord: Equatable, Sendable {
    package let name: String
    package var isRetired: Bool = false
    /// Nil for `default`, whose master key is that of the registry's owner.
    var checkValue: [UInt8]?
    /// Rows and links are known by fingerprints under the set `default`. With this, a later set makes the same ones.
    var sealedFingerprintKey: [UInt8]?
}
