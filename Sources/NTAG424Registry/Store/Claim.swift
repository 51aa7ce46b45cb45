/// A list row, a number or a link on its way to a card. The claim goes once the card is on record.
struct Claim: Equatable {
    /// What became of the last request to the service, where that matters for the next.
    enum Request: String, FieldConvertible {
        /// None was sent, or its outcome is dealt with.
        case settled
        /// It was sent, and may have spent the link or made new keys.
        case unanswered
        /// The service has turned a one-time link down, so a list goes on to its next row.
        case refused
    }

    static let table: Table<Claim> = Table(
        "claims", key: "source", blank: Claim(source: []),
        [
            Field("source", \.source), Field("uid", \.holder), Field("request", \.request), Field("station", \.station),
            Field("reserved_until", \.reservedUntil),
        ])

    /// The fingerprint of the row, the number or the link.
    var source: [UInt8]
    /// The card for which it is kept.
    var holder: UID?
    var request: Request = .settled
    /// The reader for whose next card it is kept, since that reader's operator has been shown its label.
    var station: String?
    /// A reader's reservation ends by itself, since its process may be killed.
    var reservedUntil: Int64?
    /// Replies whose keys are on no card yet, oldest first.
    var replies: [ServiceReply] = []

    var isEmpty: Bool { self == Claim(source: source) }
}

/// What a service has answered. It holds keys, so it is sealed.
struct ServiceReply: Equatable {
    static let sealingContext: [UInt8] = Array("service reply".utf8)

    /// The card that the request was about.
    var uid: UID?
    var sealedBody: [UInt8]
}

private struct ReplyRow {
    static let table: Table<ReplyRow> = Table(
        "service_replies", key: "source, number", blank: ReplyRow(reply: ServiceReply(sealedBody: [])),
        [
            Field("source", \.source), Field("number", \.number), Field("uid", \.reply.uid),
            Field("sealed_body", \.reply.sealedBody),
        ])

    var source: [UInt8] = []
    var number: Int = 0
    var reply: ServiceReply
}

/// A claim as SQLite schema 2 and PostgreSQL schema 1 kept it, until a process with its master key opens it.
struct SealedClaim {
    static let table: Table<SealedClaim> = Table(
        "sealed_claims", key: "source", blank: SealedClaim(),
        [Field("source", \.source), Field("sealed_claim", \.sealed)])

    var source: [UInt8] = []
    var sealed: [UInt8] = []
}

extension SQLConnection {
    /// Empty if nothing is on record.
    func claim(on source: [UInt8]) throws(NTAGError) -> Claim {
        guard var claim = try select(from: Claim.table, where: "source = $1", source).first else {
            return Claim(source: source)
        }
        claim.replies = try select(from: ReplyRow.table, where: "source = $1 ORDER BY number", source).map(\.reply)
        return claim
    }

    /// An empty claim leaves no row.
    func save(_ claim: Claim) throws(NTAGError) {
        try delete(from: ReplyRow.table, where: "source", in: [claim.source])
        try delete(from: Claim.table, where: "source", in: [claim.source])
        guard !claim.isEmpty else { return }
        try insert([claim], into: Claim.table)
        let replies = claim.replies.enumerated().map { ReplyRow(source: claim.source, number: $0, reply: $1) }
        try insert(replies, into: ReplyRow.table)
    }
}
