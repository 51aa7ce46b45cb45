internal import NTAG424IO

/// The UIDs and labels in a file: one on each line, or a column or JSON field of them.
public struct CardNames {

    /// In the file's order.
    public let names: [String]
    /// What the operator should know of the lines that are no names.
    public let warnings: [String]
    private let passedOver: [(text: String, line: Int)]

    /// Reads a file, or stdin for `-`. `columns` has the file's names for our fields, each as FIELD=NAME.
    public static func read(path: String, columns: [String] = []) throws(NTAGError) -> CardNames {
        let hint = "nothing was changed; give a UID or a label on each line, or CSV or JSON with a uid or a label field"

        let file = try EntryFile(path, hint: hint, columns: columns, labels: .nameCards)
        let names = try file.all { entry in

            if let uid = try entry.uid() { return uid.description }
            guard let label = try entry.label() else { throw entry.flaw("it has neither a uid nor a label") }
            return label
        }
        return CardNames(names: names, warnings: file.warnings, passedOver: file.check.passedOver)
    }

    /// Refuses the file if what was taken for its header, its title or a comment is the label of a card.
    public func checkNoCardIsPassedOver(in registry: Registry) throws(NTAGError) {
        let holders = try registry.cards(labelled: Set(passedOver.map(\.text)))
        for (text, line) in passedOver {
            guard let uid = holders[text]?.first else { continue }
            throw NTAGError(
                .badFile, "line \(line) may be a header, a title or a comment, but is also the label of card \(uid)",
                hint: "nothing was changed; write that UID in its place if the card is meant, and else remove the line")
        }
    }
}
