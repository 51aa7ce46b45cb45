/// A row of the table `issues`.
struct IssueRow {
    static let table: Table<IssueRow> = Table(
        "issues", key: "uid, generation", blank: IssueRow(issue: CardIssue(uid: UID(number: 0), generation: 0)),
        [
            Field("uid", \.issue.uid), Field("generation", \.issue.generation),
            Field("sealed_keys", \.issue.sealedKeys), Field("template", \.issue.template),
            Field("source", \.issue.source), Field("verifier", \.issue.verifier), Field("replaces", \.issue.replaces),
            Field("trial_key", \.trialKey),
        ])

    var issue: CardIssue
    /// The name of the `TrialKey` by which a verifier finds the card. Nil if the verifier needs none.
    var trialKey: [UInt8]?
}

/// A row of the table `url_ids`: a fixed part of cards' URLs. It is an id if only one card has it.
struct URLPart: Equatable {
    static let table: Table<URLPart> = Table(
        "url_ids", key: "id", blank: URLPart(text: []), [Field("id", \.text), Field("uid", \.soleOwner)])

    var text: [UInt8]
    /// Nil once a second card has had this part.
    var soleOwner: UID?
}

/// A meta key that a verifier tries on a URL which names no card. Cards with the same key and URL shape share one.
struct TrialKey {
    enum Kind: String, FieldConvertible {
        /// The meta key of a key set.
        case derived
        /// The meta key in `sealedKey`.
        case stored
        /// A placeholder for an issue that was stored without the master key at hand, as in a migration.
        case unopened
    }

    static let table: Table<TrialKey> = Table(
        "trial_keys", key: "id", blank: TrialKey(name: [], kind: .derived),
        [Field("name", \.name), Field("kind", \.kind), Field("shape", \.shape), Field("sealed_key", \.sealedKey)],
        readOnly: [Field("id", \.position)])

    var name: [UInt8]
    var kind: Kind
    var shape: String?
    var sealedKey: [UInt8]?
    /// Rises with each key that is added, so that a verifier can fetch only the new ones.
    var position: Int64 = 0

    /// Nil unless it is a stored key that this sealer has sealed.
    func open(with sealer: Sealer) -> AESKey? {
        guard var secret = sealedKey.flatMap({ sealer.open($0, context: Array((shape ?? "").utf8)) }) else {
            return nil
        }
        defer { secret.wipe() }
        return AESKey(bytes: secret)
    }
}

extension SQLConnection {
    /// Each card's issues are in order of generation.
    func issues(of uids: some Collection<UID>) throws(NTAGError) -> [IssueRow] {
        try select(from: IssueRow.table, where: "uid", in: uids, "ORDER BY uid, generation")
    }

    /// The card that has each of these texts as an id, for those that are ids.
    func cards(withURLIDs texts: Set<[UInt8]>) throws(NTAGError) -> [[UInt8]: UID] {
        let parts = try select(from: URLPart.table, where: "id", in: texts)
        return Dictionary(parts.compactMap { part in part.soleOwner.map { (part.text, $0) } }) { $1 }
    }
}
