/// What is wrong with a document. It names places and never values, since those may be keys.
package struct FormatFlaw: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) {
        self.description = description
    }

    package static func missing(_ field: String) -> FormatFlaw { FormatFlaw("\"\(field)\" is missing") }

    package static func noUID(_ field: String) -> FormatFlaw { FormatFlaw("\"\(field)\" is no UID of 14 hex digits") }

    package static func noChoice(_ field: String, among choices: [String]) -> FormatFlaw {
        FormatFlaw("\"\(field)\" is none of \(choices.joined(separator: ", "))")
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
