internal import NTAG424IO

/// Asks Bolt services for keys, and keeps each request and reply in the registry so that none is lost or repeated.
struct LinkClient {
    let profile: Profile
    let registry: Registry
    var timeout: Duration = .seconds(30)
    /// The operator's consent to asking again after a request that got no answer.
    var repeatsUnanswered: Bool = false

    var service: ServiceClient = ServiceClient()

    /// Links are secret, so the registry knows them only by their fingerprints.
    func source(named name: String) -> [UInt8] { profile.sealer.fingerprint(Array(name.utf8)) }

    /// What a link gives for a blank card. A stored reply is used before the service is asked.
    func order(from link: BoltLink, for uid: UID, source: [UInt8]) async throws(NTAGError) -> CardOrder {
        var order = try await LinkReply.order(in: reply(from: link, for: uid, source: source), from: link)
        order.service = profile.verifier(behind: link.address)
        return order
    }

    private func reply(from link: BoltLink, for uid: UID, source: [UInt8]) async throws(NTAGError) -> [UInt8] {
        let stored = try registry.replies(to: source, under: profile).last { link.kind == .oneTime || $0.uid == uid }
        if let reply = try stored.map(open) {
            let isUsable = (try? LinkReply.order(in: reply, from: link)) != nil
            if isUsable || !repeatsUnanswered { return reply }
        }
        let body = link.kind == .program ? JSON(["UID": uid]).text : nil
        return try await ask(link, body: body, about: uid, source: source)
    }

    /// What reset links gave for wipes that are not done yet, newest first.
    func keptWipeKeys() throws(NTAGError) -> [(uid: UID?, keys: CardKeys)] {
        try registry.replies(to: wipeKeysSource, under: profile).reversed().map { (reply) throws(NTAGError) in
            (reply.uid, try open(reply))
        }
        .compactMap { uid, body in (try? LinkReply.keys(in: body)).map { (uid, $0.keys) } }
    }

    func keepWipeKeys(_ reply: [UInt8], for uid: UID) throws(NTAGError) {
        try registry.addReply(reply, about: uid, to: wipeKeysSource, under: profile)
    }

    func dropWipeKeys(of uid: UID) throws(NTAGError) { try registry.removeReplies(to: wipeKeysSource, about: uid) }

    /// Sends one request, and gives the reply once it is stored.
    func ask(_ link: BoltLink, body: String?, about uid: UID?, source: [UInt8]) async throws(NTAGError) -> [UInt8] {
        let caution =
            "asking again may spend the link or make new keys, so look at the service first, then set `repeatsUnanswered`"
        try service.checkCanReach(link)
        guard try registry.beginRequest(for: source, repeatsUnanswered: repeatsUnanswered) else {
            throw NTAGError(.requestUnanswered, "an earlier request to \(link) got no answer", hint: caution)
        }
        let failure: NTAGError
        var request = LinkRequest(link, json: body)
        request.timeout = timeout
        switch await service.attempt(request) {
        case .unanswered(let cause):
            throw NTAGError(
                .requestUnanswered, "\(link) got the request but gave no answer: \(cause)",
                hint: "the card was not changed; \(caution)")
        case .answered(let status, _, _) where status == 502 || status == 504:
            throw NTAGError(
                .requestUnanswered, "\(link) passed the request on but got no answer (HTTP \(status))",
                hint: "the card was not changed; \(caution)")
        case .notSent(let cause):
            failure = NTAGError(
                .serviceUnreachable, "cannot reach \(link): \(cause)",
                hint: "nothing was sent; check the address, the network and the certificate, then try again")
        case .answered(let status, let reply, _):
            if let refusal = LinkReply.refusal(status: status, reply, from: link) {
                failure = refusal
                break
            }
            try registry.addReply(reply, about: uid, to: source, under: profile)
            return reply
        }
        try registry.failRequest(
            for: source, isRefusedForGood: failure.code == .serviceRefused && link.kind == .oneTime)
        throw failure
    }

    private func open(_ reply: (uid: UID?, body: [UInt8]?)) throws(NTAGError) -> [UInt8] {
        guard let body = reply.body else { throw .damagedClaim }
        return body
    }

    private var wipeKeysSource: [UInt8] { source(named: "wipe keys") }
}
