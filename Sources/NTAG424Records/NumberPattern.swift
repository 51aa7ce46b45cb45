/// Makes labels from numbers. `No. {n:3}` gives `No. 001`, `No. 002` and so on.
public struct NumberPattern: Sendable {
    private let prefix: Substring
    private let width: Int
    private let suffix: Substring

    /// - Parameter text: Has one `{n}`, or `{n:WIDTH}` for a number with leading zeros.
    public init(_ text: String) throws(NTAGError) {
        prefix = text.prefix { $0 != "{" }
        let placeholder = text[prefix.endIndex...].prefix { $0 != "}" }
        suffix = text[placeholder.endIndex...].dropFirst()
        let width = placeholder == "{n" ? 1 : (1...12).first { placeholder == "{n:\($0)" }
        guard let width, placeholder.endIndex < text.endIndex, !(prefix + suffix).contains(where: "{}".contains),
            text.count <= CardRecord.textLimit
        else {
            throw NTAGError(
                .usage,
                "a pattern has one {n} or {n:WIDTH}, no other brace, and at most \(CardRecord.textLimit) characters",
                hint: "write it like 'No. {n:3}', with a width from 1 to 12")
        }
        self.width = width
    }

    package func label(_ number: Int) -> String {
        let digits = String(number)
        return prefix + String(repeating: "0", count: max(0, width - digits.count)) + digits + suffix
    }

    /// Whether some number has this label.
    package func makes(_ text: String) -> Bool {
        Int(text.dropFirst(prefix.count).dropLast(suffix.count)).map(label) == text
    }
}

/// Hands out the labels of a `NumberPattern`, each to one card.
package protocol CardNumbering {
    /// A card that was lifted gets its own label again.
    func label(for uid: UID, on reader: String?) throws(NTAGError) -> String?
    /// Frees a label that this card cannot take. It does nothing once the card is on record with it.
    func giveBack(_ label: String, from uid: UID) throws(NTAGError)
}
