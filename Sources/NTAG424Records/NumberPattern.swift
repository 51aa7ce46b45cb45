/// Makes labels from numbers. `No. {n:3}` gives `No. 001`, `No. 002` and so on.
///
/// For a list, `{label}` stands for each row's own label, so that `{n:3} {label}` gives `001 Ann`.
public struct NumberPattern: Sendable {
    package static let labelMark: String = "{label}"

    private let prefix: String
    private let width: Int
    private let suffix: String

    /// - Parameter text: Has one `{n}`, or `{n:WIDTH}` for a number with leading zeros, and at most one `{label}`.
    public init(_ text: String) throws(NTAGError) {
        guard text.count <= CardRecord.textLimit, let number = text.firstMatch(of: /\{n(?::([1-9]|1[0-2]))?\}/),
            case let rest = text.replacingCharacters(of: number.range),
            !rest.replacing(Self.labelMark, with: "", maxReplacements: 1).contains(where: "{}".contains)
        else {
            throw NTAGError(
                .usage,
                "a pattern has one {n} or {n:WIDTH}, at most one {label}, no other brace, and at most "
                    + "\(CardRecord.textLimit) characters",
                hint: "write it like 'No. {n:3}', or for a list '{n:3} {label}', with a width from 1 to 12")
        }
        prefix = String(text[..<number.range.lowerBound])
        width = number.1.flatMap { Int($0) } ?? 1
        suffix = String(text[number.range.upperBound...])
    }

    /// Whether the pattern has `{label}`, and so is for a list.
    package var takesLabel: Bool { [prefix, suffix].contains { $0.contains(Self.labelMark) } }

    /// The pattern with a number filled in. Any `{label}` stays.
    package func label(_ number: Int) -> String {
        let digits = String(number)
        return prefix + String(repeating: "0", count: max(0, width - digits.count)) + digits + suffix
    }

    /// Whether `label(_:)` gives this text for some number.
    package func makes(_ text: String) -> Bool {
        Int(text.dropFirst(prefix.count).dropLast(suffix.count)).map(label) == text
    }

    /// The numbers that give this text, with any name in the place of `{label}`.
    package func numbers(in text: String) -> [Int] { readings(of: text).map(\.number) }

    /// What stands for `{label}` in a text that the pattern gives.
    package func name(in text: String) -> String? { readings(of: text).first?.name }

    /// Throws unless the pattern suits a run with a list, or one without.
    package func check(isForList: Bool) throws(NTAGError) {
        guard takesLabel != isForList else { return }
        throw NTAGError(
            .usage,
            isForList
                ? "the pattern lacks {label}, so the list's labels would be lost"
                : "{label} in a pattern stands for a row's label, and there is no list",
            hint: "write it like '\(isForList ? "{n:3} {label}" : "No. {n:3}")'")
    }

    private func readings(of text: String) -> [(number: Int, name: String)] {
        text.split { !$0.isASCII || !$0.isNumber }.compactMap { Int($0) }.compactMap { number in
            let ends = label(number).split(separator: Self.labelMark, omittingEmptySubsequences: false)
            guard ends.count == 2, text.hasPrefix(ends[0]), text.dropFirst(ends[0].count).hasSuffix(ends[1]) else {
                return nil
            }
            return (number, String(text.dropFirst(ends[0].count).dropLast(ends[1].count)))
        }
    }
}

extension String {
    /// The text with a space in the place of a range, so that no placeholder forms across the gap.
    fileprivate func replacingCharacters(of range: Range<Index>) -> String {
        self[..<range.lowerBound] + " " + self[range.upperBound...]
    }
}

/// Hands out the labels of a `NumberPattern`, each to one card.
package protocol CardNumbering {
    /// A card that was lifted gets its own label again.
    func label(for uid: UID, on reader: String?) throws(NTAGError) -> String?
    /// Frees a label that this card cannot take. It does nothing once the card is on record with it.
    func giveBack(_ label: String, from uid: UID) throws(NTAGError)
}
