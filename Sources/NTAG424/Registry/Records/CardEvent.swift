/// A change to a card. It is written in the transaction that makes the change.
package struct CardEvent: Equatable, Sendable {
    package enum Kind: String, Sendable {
        case programmed
        case wiped
        case revoked
        case restored
        case imported
    }

    package let kind: Kind
    package let uid: UID
    package let generation: UInt32
    package let label: String?
    package let operatorName: String
    /// In milliseconds since 1970, by the database's clock, which all machines share.
    package let time: Int64
}
