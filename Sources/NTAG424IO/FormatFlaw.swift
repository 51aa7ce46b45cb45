/// What is wrong with a document. It names places and never values, since those may be keys.
package struct FormatFlaw: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) {
        self.description = description
    }

    /// Names the archives and workbooks that are given in place of text, by their first bytes.
    package static func checkIsText(_ start: some Collection<UInt8>) throws(FormatFlaw) {
        let packed = { (tool: String) in "it is packed with \(tool); unpack it, or pipe it in from `\(tool) -dc`" }
        let kinds: [(signature: [UInt8], flaw: String)] = [
            ([0x50, 0x4B, 0x03, 0x04], "it is a workbook or a zip archive; save it as CSV, or unpack it"),
            ([0xD0, 0xCF, 0x11, 0xE0], "it is a workbook; save it as CSV"),
            ([0x1F, 0x8B], packed("gzip")), ([0x28, 0xB5, 0x2F, 0xFD], packed("zstd")),
            ([0xFD, 0x37, 0x7A, 0x58], packed("xz")), (Array("BZh91AY".utf8), packed("bzip2")),
        ]
        if let kind = kinds.first(where: { start.starts(with: $0.signature) }) { throw FormatFlaw(kind.flaw) }
        guard start.prefix(2).count(where: { $0 == 0 }) != 1 else {
            throw FormatFlaw("it has zero bytes, as UTF-16 without a byte order mark has; save it as UTF-8")
        }
    }
}
