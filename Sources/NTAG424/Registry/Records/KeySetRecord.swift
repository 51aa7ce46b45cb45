/// What a registry knows of a key set.
package struct KeySetRecord: Equatable, Sendable {
    package let name: String
    package var isRetired: Bool = false
    /// Nil for `default`, a name that every profile on the registry uses for its own first set.
    var checkValue: [UInt8]?
    /// Rows and links are known by fingerprints under the set `default`. With this, a later set makes the same ones.
    var sealedFingerprintKey: [UInt8]?
}
