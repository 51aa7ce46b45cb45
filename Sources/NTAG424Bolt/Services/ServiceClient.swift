internal import NTAG424IO

/// Sends the requests that do no harm if they are repeated: those to LNbits, and test taps. It waits out HTTP 429.
package struct ServiceClient: Sendable {
    /// LNbits counts requests by the minute.
    private static let patience: Duration = .seconds(150)
    private static let longestPause: Duration = .seconds(15)

    private let transport: (any LinkTransport)?
    private let onPause: @Sendable (_ host: String, Duration) -> Void

    /// - Parameters:
    ///   - transport: Sends the test taps; nil stands for libcurl.
    ///   - onPause: Hears of each wait before it begins.
    package init(
        transport: (any LinkTransport)? = nil,
        onPause: @escaping @Sendable (_ host: String, Duration) -> Void = { _, _ in }
    ) {
        self.transport = transport
        self.onPause = onPause
    }

    /// Throws unless the service that a card's URL names accepts this tap.
    ///
    /// - Returns: What the operator should know.
    package func confirm(tap url: String) async throws(NTAGError) -> [String] {
        let link = try Self.address(of: url)
        if transport == nil { try link.checkCanBeReached() }
        return try await confirm(tapAt: link)
    }

    /// Throws if taps of this template cannot be sent anywhere.
    package static func checkCanTest(_ template: URLTemplate) throws(NTAGError) {
        try address(of: String(template.description.prefix { $0 != "{" && $0 != "?" })).checkCanBeReached()
    }

    func confirm(tapAt link: BoltLink) async throws(NTAGError) -> [String] {
        let (status, reply) = try await send(HTTPClient.Request(link: link))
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

    /// The service's answer, unless it is out of reach or out of order.
    func send(_ request: HTTPClient.Request) async throws(NTAGError) -> (status: Int, body: [UInt8]) {
        var (waited, backOff): (Duration, Duration) = (.zero, .seconds(1))
        while true {
            let cause: String
            let outcome =
                if let transport { await transport.outcome(of: request) } else { await HTTPClient.send(request) }
            switch outcome {
            case .notSent(let flaw), .unanswered(let flaw):
                cause = flaw
            case .answered(429, _, let asked) where waited + (asked ?? backOff) <= Self.patience:
                let pause = asked ?? backOff
                onPause(request.link.host, pause)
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
        guard (200..<300).contains(status), let json = try? JSON(parsing: TextDecoder.utf8(from: reply)),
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
