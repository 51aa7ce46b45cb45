internal import NTAG424IO

/// The registry's notes on rows and links: which card has claimed one, whether a request has gone out, and the reply.
///
/// A request may spend a link or mint keys, so it is noted before it is sent and its reply is stored as it arrives.
struct Ledger {
    /// One row or link on its way to a card. It is sealed, and goes once the card is on record.
    struct Note {
        var claimant: UID?
        /// Set while it is unknown what became of a request.
        var isAsking: Bool = false
        /// Set for a one-time link that its service has turned down, so that a list goes on to its next row.
        var isRefused: Bool = false
        /// Replies that have not yet served, with the card that each was asked for.
        var replies: [(uid: UID?, body: [UInt8])] = []
    }

    let book: KeyBook
    var timeout: Duration = .seconds(30)
    /// The operator's consent to asking again after a request that got no answer.
    var repeatsUnanswered: Bool = false

    func source(named identity: [UInt8]) -> [UInt8] { book.sealer.fingerprint(identity) }

    /// Whether the source has gone onto a card that is past `pending`, or never will.
    func isFinished(_ source: [UInt8]) throws(NTAGError) -> Bool {
        guard let issue = try book.registry.store.issue(from: source) else {
            return try note(source).isRefused && !repeatsUnanswered
        }
        let card = try book.registry.card(issue.uid)
        return card?.state != .pending || card?.generation != issue.generation
    }

    /// False if the source is used, or is being kept for another card.
    func claim(_ source: [UInt8], for uid: UID) throws(NTAGError) -> Bool {
        let isUnused: () throws(NTAGError) -> Bool = { () throws(NTAGError) in
            try book.registry.store.issue(from: source) == nil
        }
        guard try isUnused() else { return false }
        // Asked again under the lock.
        return try update(source) { (note) throws(NTAGError) in
            guard note.claimant ?? uid == uid, !note.isRefused || repeatsUnanswered, try isUnused() else {
                return false
            }
            note.claimant = uid
            return true
        }
    }

    /// What a link gives for a blank card. A stored reply is used before the service is asked.
    func order(from link: BoltLink, for uid: UID, source: [UInt8]) async throws(NTAGError) -> CardOrder {
        var stored = try replies(to: source).last?.body
        if stored == nil || (repeatsUnanswered && stored.flatMap { try? Self.order(in: $0, from: link) } == nil) {
            stored = try await ask(
                link, body: link.kind == .program ? JSON(["UID": uid]).text : nil, about: uid, source: source)
        }
        return try Self.order(in: stored ?? [], from: link)
    }

    func replies(to source: [UInt8]) throws(NTAGError) -> [(uid: UID?, body: [UInt8])] {
        try note(source).replies
    }

    /// What reset links gave for wipes that are not done yet, newest first.
    func keptWipeKeys() throws(NTAGError) -> [(uid: UID?, keys: CardKeys)] {
        try replies(to: wipeKeysSource).reversed().compactMap { reply in
            (try? Self.keys(in: reply.body)).map { (reply.uid, $0.keys) }
        }
    }

    func keepWipeKeys(_ reply: [UInt8], for uid: UID?) throws(NTAGError) {
        // Keys that fit neither the card's URL nor a known UID are not this card's.
        if uid != nil { try update(wipeKeysSource) { $0.replies.append((uid, reply)) } }
    }

    func dropWipeKeys(of uid: UID) throws(NTAGError) {
        try update(wipeKeysSource) { $0.replies.removeAll { $0.uid == uid } }
    }

    private var wipeKeysSource: [UInt8] { source(named: Array("wipe keys".utf8)) }

    /// Sends one request, and gives the reply once it is stored.
    func ask(_ link: BoltLink, body: String?, about uid: UID?, source: [UInt8]) async throws(NTAGError) -> [UInt8] {
        let caution =
            "asking again may spend the link or make new keys, so look at the service first, then add --ask-again"
        try update(source) { (note) throws(NTAGError) in
            guard !note.isAsking || repeatsUnanswered else {
                throw NTAGError(.requestUnanswered, "an earlier request to \(link) got no answer", hint: caution)
            }
            (note.isAsking, note.isRefused) = (true, false)
        }
        let failure: NTAGError
        switch await HTTPClient.request(link, body: body, timeout: timeout) {
        case .unanswered(let cause):
            throw NTAGError(
                .requestUnanswered, "\(link) got the request but gave no answer: \(cause)",
                hint: "the card was not changed; \(caution)")
        case .answered(let status, _) where status == 502 || status == 504:
            throw NTAGError(
                .requestUnanswered, "\(link) passed the request on but got no answer (HTTP \(status))",
                hint: "the card was not changed; \(caution)")
        case .notSent(let cause):
            failure = NTAGError(
                .serviceUnreachable, "cannot reach \(link): \(cause)",
                hint: "nothing was sent; check the address, the network and the certificate, then try again")
        case .answered(let status, let reply):
            if let refusal = Self.refusal(status: status, reply, from: link) {
                failure = refusal
                break
            }
            try update(source) { note in
                note.isAsking = false
                note.replies.append((uid, reply))
            }
            return reply
        }
        try update(source) { note in
            note.isAsking = false
            note.claimant = nil
            note.isRefused = failure.code == .serviceRefused && link.kind == .oneTime
        }
        throw failure
    }

    static func keys(in reply: [UInt8], from link: BoltLink) throws(NTAGError) -> BoltKeys {
        do throws(FormatFlaw) {
            return try keys(in: reply)
        } catch {
            throw unusable(error.description, from: link)
        }
    }

    private static func keys(in reply: [UInt8]) throws(FormatFlaw) -> BoltKeys {
        try BoltKeys(Entry(place: "its JSON", fields: JSON(parsing: TextDecoder.utf8(from: reply)).members))
    }

    @discardableResult
    func update<Result>(_ source: [UInt8], _ change: (inout Note) throws(NTAGError) -> Result) throws(NTAGError)
        -> Result
    {
        try book.registry.store.transaction(locking: [UID(lockFor: source)]) {
            () throws(NTAGError) in
            var note = try note(source)
            let result = try change(&note)
            let replies = note.replies.map { JSON(["uid": $0.uid, "body": $0.body.hex]) }
            let text = JSON([
                "claimant": note.claimant, "asking": note.isAsking, "refused": note.isRefused, "replies": replies,
            ]).text
            let isEmpty = note.claimant == nil && !note.isAsking && !note.isRefused && replies.isEmpty
            try book.registry.store.save(
                note: source, isEmpty ? nil : book.sealer.seal(Array(text.utf8), context: source))
            return result
        }
    }

    private func note(_ source: [UInt8]) throws(NTAGError) -> Note {
        guard let sealed = try book.registry.store.note(source) else { return Note() }
        do {
            let json = try JSON(parsing: book.sealer.open(sealed, context: source) ?? [])
            return try Note(
                claimant: try? json.uid("claimant"), isAsking: json.bool("asking"), isRefused: json.bool("refused"),
                replies: json.array("replies").map { (try? $0.uid("uid"), try $0.bytes("body")) })
        } catch {
            throw NTAGError(
                .registryUnavailable, "the registry's note on this link or row is damaged",
                hint: "restore the registry from a backup")
        }
    }

    private static func order(in reply: [UInt8], from link: BoltLink) throws(NTAGError) -> CardOrder {
        let keys = try keys(in: reply, from: link)
        guard keys.template != nil else { throw unusable("it has no lnurlw_base", from: link) }
        do {
            return try keys.order()
        } catch {
            throw unusable(error.message, from: link)
        }
    }

    private static func unusable(_ cause: String, from link: BoltLink) -> NTAGError {
        NTAGError(
            .serviceRefused, "the reply from \(link) cannot be used: \(cause)",
            hint:
                "the card was not changed; mend the service, then get a new link or add --ask-again to ask this one again"
        )
    }

    /// boltcard and hub report errors with status 200, LNbits as "detail", and hub's batch links in plain text.
    private static func refusal(status: Int, _ reply: [UInt8], from link: BoltLink) -> NTAGError? {
        let json = try? JSON(parsing: TextDecoder.utf8(from: reply))
        let isError = (try? json?.string("status"))?.uppercased() == "ERROR"
        guard isError || !(200..<300).contains(status) else { return nil }
        let stated = ["reason", "detail", "message"].lazy.compactMap { try? json?.string($0) }.first
        let text =
            stated
            ?? (reply.trimmed.first == UInt8(ascii: "<") ? "a web page" : String(utf8: reply.trimmed.prefix(2000)))
        // The service may echo the link's secret or a key.
        let words: [Substring] = text.prefix(2000).split(whereSeparator: \.isWhitespace).map {
            $0.count < 16 || !$0.contains(where: \.isNumber) && $0.count < 32 ? $0 : "…"
        }
        let isPassing = status >= 500 || status == 408 || status == 429
        let hint =
            if isPassing {
                "the card was not changed; try again once the service works"
            } else if (300..<400).contains(status) {
                "redirects are not followed; use the address that it leads to"
            } else {
                "the card was not changed; the link may be spent, expired or for another card, so get a new one"
            }
        return NTAGError(
            isPassing ? .serviceUnreachable : .serviceRefused,
            "\(link) gave no keys (HTTP \(status)): \(words.joined(separator: " ").prefix(200))",
            hint: hint)
    }
}
