internal import NTAG424IO

/// What the text of a cell looks like.
extension String {
    /// They stand for the cell above.
    private static let dittoMarks: Set<String> = [
        "\"", "''", "〃", "“", "”", "„", "″", "＂", "’’", "‘’", "´´", "``", ",,", "-\"-", "-„-", "-”-", "-''-", "ditto",
        "Ditto",
    ]
    /// What a spreadsheet saves for a formula that has failed.
    private static let formulaErrors: Set<String> = [
        "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!",
    ]

    /// Refuses bytes that are not UTF-8, since a label in another encoding would be stored garbled.
    init(validatingCell bytes: [UInt8]) throws(FormatFlaw) {
        self.init(utf8: bytes)
        guard utf8.elementsEqual(bytes) else { throw FormatFlaw("it is not UTF-8; save it as \"CSV UTF-8\"") }
    }

    /// Whether this is a link to a service, given where a file or its contents were expected.
    package var resemblesLink: Bool {
        ["http://", "https://", "boltcard://"].contains(where: lowercased().hasPrefix)
    }

    /// Whether it is how databases export a missing value.
    var isDatabaseNull: Bool { ["NULL", "\\N"].contains(uppercased()) }

    /// Without the apostrophe with which people keep digits as text in a spreadsheet.
    var asHexCell: String { String(trimmed.trimmingPrefix("'")) }

    /// Whether it is one of NXP's UIDs, in one piece or in seven. A date and a time have 14 digits too, in six.
    var resemblesUID: Bool {
        (14...48).contains(utf8.count) && UID(asHexCell)?.bytes.first == 0x04
            && [1, 7].contains(split { $0.isWhitespace || ":-,".contains($0) }.count)
    }

    /// Why the cell cannot be taken at its word, if that is so.
    var cellFlaw: String? {
        if utf8.count <= 8 {
            if Self.dittoMarks.contains(self) { return "a quotation mark or ditto mark; write the value out" }
            if Self.formulaErrors.contains(self) { return "the error \(self) of a formula; mend that cell" }
        }
        return utf8.contains(0xEF) && unicodeScalars.contains("\u{FEFF}")
            ? "the start of another file; put a line break between the two" : nil
    }
}
