/// A list row or a link on its way to a card. It is named by its source, and goes once the card is on record.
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

    /// The card for which it is kept.
    package var holder: UID?
    package var request: Request
    /// Replies whose keys are on no card yet, oldest first.
    package var replies: [ServiceReply]

    package init(holder: UID? = nil, request: Request = .settled, replies: [ServiceReply] = []) {
        self.holder = holder
        self.request = request
        self.replies = replies
    }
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
