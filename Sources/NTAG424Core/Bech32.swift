/// The five-bit letters of BIP 173, in which Lightning writes offers and LNURLs.
package enum Bech32 {
    private static let alphabet: [UInt8] = Array("QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L".utf8)

    /// Nil for a letter outside the alphabet. `isWhole` says that only padding was left over after the last byte.
    package static func decode(_ letters: some Sequence<UInt8>) -> (bytes: [UInt8], isWhole: Bool)? {
        var bytes: [UInt8] = []
        var pending = 0
        var bits = 0
        for letter in letters {
            guard let value = alphabet.firstIndex(of: letter.asciiUppercased) else { return nil }
            pending = pending << 5 | value
            bits += 5
            guard bits >= 8 else { continue }
            bits -= 8
            bytes.append(UInt8(pending >> bits))
            pending &= (1 << bits) - 1
        }
        return (bytes, pending == 0 && bits < 5)
    }
}
