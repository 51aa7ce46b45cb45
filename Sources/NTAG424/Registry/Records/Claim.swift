/// A list row, a number or a link on its way to a card. It is named by its source, and goes once the card is on record.
package struct Claim: Equatable, Sendable {
    /// What became of the last request to the service, where that matters for the next.
    package enum Request: String, Sendable {
        /// None was sent, or its outcome is dealt with.
        case settled
        /// It was sent, and may have spent the link or made new keys.
        case unanswered
        /// The service has turned a one-time link down, so a list goes on to its next row.
        case refused
    }

    /// Keeps a row for the next card on one reader, whose operator has been shown its label.
    struct Reservation: Equatable {
        let station: String
        /// It ends by itself, since its process may be killed.
        let until: Int64
    }

    /// The card for which it is kept.
    package var holder: UID?
    var reservation: Reservation?
    package var request: Request
    /// Replies whose keys are on no card yet, oldest first.
    package var replies: [ServiceReply]

    package init(holder: UID? = nil, request: Request = .settled, replies: [ServiceReply] = []) {
        self.holder = holder
        self.request = request
        self.replies = replies
    }
}

/// Who asks for a row: a card on a reader, or the reader alone for its next card.
package struct Claimant {
    /// Two machines may have readers of one name.
    private static let process: String = SystemCrypto.randomBytes(8).hex

    let card: UID?
    let station: String?

    package init(card: UID? = nil, reader: String?) {
        self.card = card
        station = reader.map { "\(Self.process) \($0)" }
    }
}

/// A list row or a number, which goes to one card.
package struct QueuedRow {
    package let index: Int
    package let label: String?
    package let source: [UInt8]
    /// A number is used once any card has had its label. A list row is used once an issue names it as its source.
    let isNumber: Bool

    package init(index: Int, label: String?, source: [UInt8]) {
        (self.index, self.label, self.source, isNumber) = (index, label, source, false)
    }

    init(index: Int, number label: String) {
        (self.index, self.label, source, isNumber) = (index, label, Self.source(ofLabel: label), true)
    }

    static func source(ofLabel label: String) -> [UInt8] { SystemCrypto.digest(Array("label \(label)".utf8)) }
}

/// What a service has answered. It holds keys, so it is sealed.
package struct ServiceReply: Equatable, Sendable {
    package static let sealingContext: [UInt8] = Array("service reply".utf8)

    /// The card that the request was about.
    package let uid: UID?
    package let sealedBody: [UInt8]

    package init(uid: UID?, sealedBody: [UInt8]) {
        self.uid = uid
        self.sealedBody = sealedBody
    }
}
