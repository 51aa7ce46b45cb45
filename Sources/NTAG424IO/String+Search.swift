/// Foundation folds accents only together with ICU, which would add some 40 MB to the command.
extension String {
    /// The letters of the Latin, Greek and Cyrillic alphabets, by their names in Unicode.
    private static let plainLetters: [String?: Unicode.Scalar] = Dictionary(
        ["a"..."z", "α"..."ω", "а"..."я"].flatMap { (range: ClosedRange<Unicode.Scalar>) in
            (range.lowerBound.value...range.upperBound.value).compactMap(Unicode.Scalar.init)
        }.map { ($0.properties.name, $0) }
    ) { $1 }
    /// The letters whose names do not tell how they are typed without their marks.
    private static let typedForms: [Unicode.Scalar: String] = [
        "æ": "ae", "œ": "oe", "й": "и", "ё": "е", "ї": "і", "ў": "у", "’": "'",
    ]

    /// The text as a search compares it: in lower case, without accents, and with one space between words.
    package var searchForm: String {
        var form = ""
        // The way through upper case turns ß into ss, and the dotless ı into i.
        for scalar in uppercased().lowercased().unicodeScalars where !(0x300...0x36F).contains(scalar.value) {
            // Unicode names an accented letter after its base, as in LATIN SMALL LETTER E WITH ACUTE.
            let base = scalar.isASCII ? nil : scalar.properties.name?.split(separator: " WITH ").first
            form += Self.typedForms[scalar] ?? String(base.flatMap { Self.plainLetters[String($0)] } ?? scalar)
        }
        return form.split(whereSeparator: \.isWhitespace).joined(separator: " ")
    }
}
