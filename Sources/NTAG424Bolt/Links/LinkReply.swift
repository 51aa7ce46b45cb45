internal import NTAG424IO
internal import NTAG424Manifest

/// Reads what a Bolt service has answered.
enum LinkReply {
    static func keys(in reply: [UInt8], from link: BoltLink) throws(NTAGError) -> BoltKeys {
        do throws(FormatFlaw) {
            return try keys(in: reply)
        } catch {
            throw unusable(error.description, from: link)
        }
    }

    static func keys(in reply: [UInt8]) throws(FormatFlaw) -> BoltKeys {
        try BoltKeys(Entry(json: reply, place: "its JSON"))
    }

    static func order(in reply: [UInt8], from link: BoltLink) throws(NTAGError) -> CardOrder {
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
                "the card was not changed; mend the service, then get a new link or set `repeatsUnanswered` to ask this one again"
        )
    }

    /// What a service says in refusing, without what may be a secret. Nil if the reply is no refusal.
    ///
    /// boltcard and hub report errors with status 200, LNbits as "detail", and hub's batch links in plain text.
    static func complaint(status: Int, _ reply: [UInt8]) -> String? {
        let json = try? JSON(parsing: reply)
        let isError = (try? json?.string("status"))?.uppercased() == "ERROR"
        return isError || !(200..<300).contains(status) ? words(of: reply) : nil
    }

    static func words(of reply: [UInt8]) -> String {
        let json = try? JSON(parsing: reply)
        let stated = ["reason", "detail", "message", "error", "status"].lazy.compactMap { try? json?.string($0) }.first
        let text =
            stated
            ?? (reply.trimmed.first == UInt8(ascii: "<") ? "a web page" : String(utf8: reply.trimmed.prefix(2000)))
        // The service may echo the link's secret or a key.
        let words: [Substring] = text.prefix(2000).split(whereSeparator: \.isWhitespace).map {
            $0.count < 16 || !$0.contains(where: \.isNumber) && $0.count < 32 ? $0 : "…"
        }
        return String(words.joined(separator: " ").prefix(200))
    }

    /// Whether the same request may well succeed later.
    static func isPassing(status: Int) -> Bool { status >= 500 || status == 408 || status == 429 }

    static func refusal(status: Int, _ reply: [UInt8], from link: BoltLink) -> NTAGError? {
        guard let complaint = complaint(status: status, reply) else { return nil }
        let isPassing = isPassing(status: status)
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
            "\(link) gave no keys (HTTP \(status)): \(complaint)",
            hint: hint)
    }
}
