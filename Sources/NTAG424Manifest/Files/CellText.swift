internal import NTAG424Tables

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

    /// Whether this is a link to a service, given where a file or its contents were expected.
    package var resemblesLink: Bool {
        ["http://", "https://", "boltcard://"].contains(where: lowercased().hasPrefix)
    }

    /// Whether it is how databases export a missing value.
    var isDatabaseNull: Bool { utf8.count <= 4 && ["NULL", "\\N"].contains(uppercased()) }

    /// Without the apostrophe with which people keep digits as text in a spreadsheet.
    var asHexCell: String { utf8.first == UInt8(ascii: "'") ? String(dropFirst()) : self }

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

extension ArraySlice<UInt8> {
    /// Whether it is one of NXP's UIDs, in one piece or in seven. A date and a time have 14 digits too, in six.
    var resemblesUID: Bool {
        if count == 14 { return starts(with: "04".utf8) && allSatisfy { Hex.value(of: $0) != nil } }
        guard (15...48).contains(count), case let text = String(utf8: self).trimmed else { return false }
        return UID(text.asHexCell)?.bytes.first == 0x04
            && [1, 7].contains(text.split { $0.isWhitespace || ":-,".contains($0) }.count)
    }

    var resemblesKey: Bool { (32...128).contains(count) && Hex.decode(spaced: String(utf8: self))?.count == Block.size }
}
