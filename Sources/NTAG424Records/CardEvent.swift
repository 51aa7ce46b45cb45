/// One entry in a card's history. It is written in the transaction that makes the change.
public struct CardEvent: Equatable, Sendable {
    /// What was done.
    public enum Kind: String, CaseIterable, Sendable {
        /// An issue was proved finished.
        case programmed
        /// A wipe was proved finished.
        case wiped
        /// The card's taps are refused from here on.
        case revoked
        /// The card's taps are accepted again.
        case restored
        /// The card got another label.
        case labelled
        /// The card has given up its label and its row, for another card to take.
        case replaced
        /// A file has added or changed the card.
        case imported
        /// The card's keys were shown, exported or given to a phone.
        case keysReleased = "keys_released"
    }

    /// In milliseconds since 1970, by the database's clock, which all machines share.
    public package(set) var time: Int64
    /// The card.
    public package(set) var uid: UID
    /// What was done.
    public package(set) var kind: Kind
    /// The card's generation at that time.
    public package(set) var generation: UInt32
    /// The card's label at that time.
    public package(set) var label: String?
    /// `$NTAG424_OPERATOR`, or else the user and the host.
    public package(set) var operatorName: String
    /// Why it was done, if that was said.
    public package(set) var reason: String?
    /// The reader on which the card lay.
    public package(set) var reader: String?

    /// - Parameter cause: Stands in where the operator has given no reason.
    package init(_ kind: Kind, of card: CardRecord, _ stamp: ChangeStamp, cause: String? = nil) {
        time = stamp.time
        uid = card.uid
        self.kind = kind
        generation = card.generation
        label = card.label
        operatorName = stamp.operatorName
        reason = stamp.reason ?? cause
        reader = stamp.reader
    }

}

/// When, by whom, why and where a card is changed.
package typealias ChangeStamp = (time: Int64, operatorName: String, reason: String?, reader: String?)
