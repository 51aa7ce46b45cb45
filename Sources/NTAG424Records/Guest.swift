/// A row of a list that gets something of its own before its card: an id, a number or a wallet.
///
/// A backup has the guests, so a restored registry gives each the same number and wallet again.
package struct Guest: Equatable, Sendable {
    /// Names the guest's row for good, as `CardIssue.source`.
    package var source: [UInt8]
    /// The fingerprint of the row's cells as they were last read. A row without an id is found by it.
    package var content: [UInt8]
    /// The row's cell in the column `id`.
    package var id: String?
    /// The row's label.
    package var name: String?
    /// The run's `NumberPattern` with the guest's number filled in, such as `017 {label}`.
    package var numberedForm: String?
    /// The id of the guest's `KeptWallet`.
    package var wallet: String?
    /// The file name of the list that the guest was added to at the desk. Nil for a row of the file itself.
    package var addedTo: String?

    package init(source: [UInt8], content: [UInt8]) {
        self.source = source
        self.content = content
    }

    /// The label of the guest's card.
    package var label: String? { name.map { numberedForm?.replacing(NumberPattern.labelMark, with: $0) ?? $0 } }
}
