/// A change to a card. It is written in the transaction that makes the change.
package struct CardEvent: Equatable, Sendable {
    package enum Kind: String, CaseIterable, Sendable {
        case programmed
        case wiped
        case revoked
        case restored
        case labelled
        case imported
        case keysReleased = "keys_released"
    }

    package let kind: Kind
    package let uid: UID
    package let generation: UInt32
    package let label: String?
    /// In milliseconds since 1970, by the database's clock, which all machines share.
    package let time: Int64
    package let operatorName: String
    package let reader: String?
    package let reason: String?

    package init(
        _ kind: Kind, uid: UID, generation: UInt32, label: String?, time: Int64, operatorName: String, reader: String?,
        reason: String?
    ) {
        (self.kind, self.uid, self.generation, self.label) = (kind, uid, generation, label)
        (self.time, self.operatorName, self.reader, self.reason) = (time, operatorName, reader, reason)
    }
}
