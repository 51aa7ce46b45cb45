internal import NTAG424IO

/// Sends the requests to Bolt services, through the app's transport or else libcurl.
struct ServiceClient: Sendable {
    /// LNbits counts requests by the minute.
    private static let patience: Duration = .seconds(150)
    private static let longestPause: Duration = .seconds(15)

    /// Nil stands for libcurl.
    var transport: (any LinkTransport)?
    /// Hears of each wait before it begins.
    var notices: Notices = .ignored

    /// Sends a request once, whatever becomes of it.
    func attempt(_ request: LinkRequest) async -> LinkRequest.Outcome {
        guard let transport else { return await Curl.send(request) }
        do {
            let (status, body) = try await transport.send(request)
            return body.count <= request.replyLimit
                ? .answered(status: status, body: body, retryAfter: nil)
                : .unanswered("its reply is over \(request.replyLimit >> 20) MiB")
        } catch let error as NTAGError where error.code == .serviceUnreachable {
            return .notSent(error.message)
        } catch {
            // The error of an HTTP client often holds the URL.
            return .unanswered("the transport has thrown \(type(of: error))")
        }
    }

    /// Throws unless the service that a card's URL names accepts this tap.
    ///
    /// - Returns: What the operator should know.
    func confirm(tap url: String) async throws(NTAGError) -> [String] {
        let link = try Self.address(of: url)
        try checkCanReach(link)
        return try await confirm(tapAt: link)
    }

    /// Throws if libcurl would have to send the request, and cannot. An app's own transport may reach any link.
    func checkCanReach(_ link: BoltLink) throws(NTAGError) {
        if transport == nil { try link.checkCanBeReached() }
    }

    /// Throws if taps of this template cannot be sent anywhere.
    static func checkCanTest(_ template: URLTemplate) throws(NTAGError) {
        try address(of: String(template.description.prefix { $0 != "{" && $0 != "?" })).checkCanBeReached()
    }

    func confirm(tapAt link: BoltLink) async throws(NTAGError) -> [String] {
        let (status, reply) = try await send(LinkRequest(link))
        guard !Self.isAcceptance(status: status, reply) else { return [] }
        let words = LinkReply.words(of: reply)
        // LNbits looks at the day's payments only after it has checked the MAC and stored the counter.
        guard !words.lowercased().hasPrefix("max daily limit spent") else {
            return ["the card is sound, but its daily limit at \(link) is spent; it pays again tomorrow"]
        }
        throw NTAGError(
            .serviceRefused, "\(link) has not accepted the card's tap (HTTP \(status)): \(words)",
            hint: "do not hand the card out. Its record there may be another card's, disabled, without limits, or at a "
                + "higher counter; mend that and lay the card again. If it is another card's, wipe this one and get new keys"
        )
    }

    /// For a request that does no harm if it is repeated. It waits out HTTP 429, and throws if the service is out of order.
    func send(_ request: LinkRequest) async throws(NTAGError) -> (status: Int, body: [UInt8]) {
        var waited = Duration.zero
        var backOff = Duration.seconds(1)
        while true {
            let cause: String
            switch await attempt(request) {
            case .notSent(let flaw), .unanswered(let flaw):
                cause = flaw
            case .answered(429, _, let asked) where waited + (asked ?? backOff) <= Self.patience:
                let pause = asked ?? backOff
                notices.note(
                    "\(request.link) has had too many requests; asking again in \(pause.components.seconds) s. Leave any card where it is."
                )
                waited += pause
                backOff = min(backOff * 2, Self.longestPause)
                guard (try? await Task.sleep(for: pause)) == nil else { continue }
                cause = "the wait for it was called off"
            case .answered(let status, let body, _):
                guard LinkReply.isPassing(status: status) else { return (status, body) }
                cause = "HTTP \(status): \(LinkReply.words(of: body))"
            }
            throw NTAGError(
                .serviceUnreachable, "cannot use \(request.link): \(cause)",
                hint: "check the address, the network and the certificate, then run the same command again")
        }
    }

    /// A web page with status 200 may be a parked domain or an error, so only JSON counts, as in the Bolt apps.
    private static func isAcceptance(status: Int, _ reply: [UInt8]) -> Bool {
        guard (200..<300).contains(status), let json = try? JSON(parsing: reply),
            case .object = json, json["detail"] == nil, json["error"] ?? .bool(false) == .bool(false)
        else { return false }
        return json["status"] == nil || ["ok", "valid", "success"].contains((try? json.string("status"))?.lowercased())
    }

    /// `lnurlw://` stands for https, and for http at an onion host (LUD-17). A service on loopback has no certificate.
    private static func address(of url: String) throws(NTAGError) -> BoltLink {
        let rest = url.drop { $0 != ":" }
        let plain =
            url.lowercased().hasPrefix("lnurlw:")
            ? (try? BoltLink("http" + rest)) ?? (try? BoltLink("https" + rest)) : nil
        guard let link = plain ?? (url.lowercased().hasPrefix("http") ? try? BoltLink(url) : nil) else {
            throw NTAGError(
                .usage, "the card's URL is none that a test tap can be sent to",
                hint: "a test tap needs lnurlw:// or https://, or http:// on loopback, and no unusual characters; "
                    + "turning `sendsTestTap` off does without one")
        }
        return link
    }
}
