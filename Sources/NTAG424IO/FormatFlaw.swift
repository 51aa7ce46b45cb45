/// What is wrong with a document. It names places and never values, since those may be keys.
package struct FormatFlaw: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) {
        self.description = description
    }

    package static func missing(_ field: String) -> FormatFlaw { FormatFlaw("\"\(field)\" is missing") }

    package static func noUID(_ field: String) -> FormatFlaw { FormatFlaw("\"\(field)\" is no UID of 14 hex digits") }

    static func noChoice(_ field: String, among choices: [String]) -> FormatFlaw {
        FormatFlaw("\"\(field)\" is none of \(choices.joined(separator: ", "))")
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
    }

    static func noWholeNumber(_ field: String, in range: ClosedRange<some FixedWidthInteger>) -> FormatFlaw {
        FormatFlaw("\"\(field)\" is no whole number from \(range.lowerBound) to \(range.upperBound)")
    }

    static func noHex(_ field: String, count: Int?) -> FormatFlaw {
        FormatFlaw("\"\(field)\" is not \(count.map { "\(2 * $0) hex digits" } ?? "hex")")
    }

    /// Takes only the line number from the decoder's error, since the rest of it may quote the document.
    static func invalidJSON(_ error: any Error) -> FormatFlaw {
        let words = String(describing: error).split { !$0.isLetter && !$0.isNumber }
        let line = zip(words, words.dropFirst()).first { $0.0 == "line" }.flatMap { Int($0.1) }
        return FormatFlaw("it is not valid JSON\(line.map { " (near line \($0))" } ?? "")")
    }
}
