internal import NTAG424IO

#if Network
internal import CCurl
internal import Dispatch
#endif

/// One request to a service, over libcurl. It checks certificates, follows no redirect and never retries.
enum Curl {

    #if Network
    private static let isReady: Bool = curl_global_init(Int(CURL_GLOBAL_SSL)) == CURLE_OK

    static func checkCanReach(_ link: BoltLink) throws(NTAGError) {
        guard link.isOnion, torProxy == nil else { return }
        throw NTAGError(
            .serviceUnreachable, "an onion host can be reached only through a socks5h proxy, and none is set",
            hint: "nothing was sent; start Tor and set ALL_PROXY=socks5h://127.0.0.1:9050")
    }

    /// The first proxy in the environment that resolves names itself. Any other would get an onion request in the clear,
    /// or give its host to DNS.
    private static var torProxy: String? {
        ["ALL_PROXY", "all_proxy", "https_proxy", "HTTPS_PROXY", "http_proxy"].compactMap(environmentValue)
            .first { $0.lowercased().hasPrefix("socks5h://") }
    }

    /// The file of trusted certificates; nil leaves the choice to libcurl.
    ///
    /// The libcurl in a wheel knows only where the distribution that built it keeps them. The paths are those of Debian,
    /// Ubuntu and Arch; of Fedora and RHEL; and of openSUSE.
    private static var authorities: String? {
        let systemBundles = [
            "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
            "/etc/ssl/ca-bundle.pem",
        ]
        return environmentValue("CURL_CA_BUNDLE") ?? environmentValue("SSL_CERT_FILE")
            ?? systemBundles.first { Files.status(of: $0) != nil }
    }

    static func send(_ request: LinkRequest) async -> LinkRequest.Outcome {
        await withCheckedContinuation { continuation in
            DispatchQueue.global().async { continuation.resume(returning: perform(request)) }
        }
    }

    private static func perform(_ request: LinkRequest) -> LinkRequest.Outcome {
        let link = request.link
        guard isReady, let curl = curl_easy_init() else {
            return .notSent("libcurl does not start")
        }
        defer { curl_easy_cleanup(curl) }
        // For loopback, a proxy would carry plain http, and the keys in it, off this machine. Nil leaves the choice to libcurl.
        let proxy = link.isLoopback ? "" : link.isOnion ? torProxy : nil
        guard proxy != nil || !link.isOnion else { return .notSent("no socks5h proxy is set") }
        let headers = request.headers.reduce(nil) { curl_slist_append($0, "\($1.key): \($1.value)") }
        defer { curl_slist_free_all(headers) }
        let texts = [
            (CURLOPT_URL, link.address), (CURLOPT_COPYPOSTFIELDS, request.body.map(String.init(utf8:))),
            (CURLOPT_USERAGENT, "ntag424"),
            (CURLOPT_CUSTOMREQUEST, request.method),
            (CURLOPT_CAINFO, authorities),
            (CURLOPT_PROXY, proxy),
            // An empty list keeps `no_proxy` from sending an onion request past its proxy.
            (CURLOPT_NOPROXY, link.isOnion ? "" : nil),
        ]
        let numbers = [
            (CURLOPT_SSL_VERIFYPEER, 1), (CURLOPT_SSL_VERIFYHOST, 2), (CURLOPT_FOLLOWLOCATION, 0),
            (CURLOPT_NOSIGNAL, 1),
            (CURLOPT_TIMEOUT_MS, max(1, Int(request.timeout / .milliseconds(1)))),
        ]
        let reply = Reply(limit: request.replyLimit)
        let settings =
            texts.compactMap { option, text in text.map { ntag_curl_set_text(curl, option, $0) } }
            + numbers.map { ntag_curl_set_long(curl, $0, $1) }
            + [
                ntag_curl_set_headers(curl, headers),
                ntag_curl_set_writer(curl, Reply.writer, Unmanaged.passUnretained(reply).toOpaque()),
                ntag_curl_set_departure(curl, Reply.departure, Unmanaged.passUnretained(reply).toOpaque()),
            ]
        let status = settings.first { $0 != CURLE_OK } ?? curl_easy_perform(curl)
        guard status != CURLE_OK else {
            let pause = ntag_curl_get_retry_after(curl)
            return .answered(
                status: ntag_curl_get_long(curl, CURLINFO_RESPONSE_CODE), body: reply.body,
                retryAfter: pause > 0 ? .seconds(pause) : nil)
        }
        let cause =
            reply.body.count > reply.limit
            ? "its reply is over \(reply.limit >> 20) MiB" : String(cString: curl_easy_strerror(status))
        return reply.wasRequested ? .unanswered(cause) : .notSent(cause)
    }

    private final class Reply {
        let limit: Int
        var body: [UInt8] = []
        var wasRequested: Bool = false

        init(limit: Int) {
            self.limit = limit
        }

        /// Called once the connection stands and the request is about to leave. The size of the request is no guide,
        /// since libcurl 8.7 reports 0 for one that was sent.
        static let departure: curl_prereq_callback = { context, _, _, _, _ in
            if let context { Unmanaged<Reply>.fromOpaque(context).takeUnretainedValue().wasRequested = true }
            return CURL_PREREQFUNC_OK
        }

        /// Taking fewer bytes than offered ends the transfer.
        static let writer: curl_write_callback = { data, size, count, context in
            guard let context else { return 0 }
            let reply = Unmanaged<Reply>.fromOpaque(context).takeUnretainedValue()
            reply.body += UnsafeRawBufferPointer(start: data, count: size * count)
            return reply.body.count > reply.limit ? 0 : size * count
        }
    }
    #else
    static func checkCanReach(_ link: BoltLink) throws(NTAGError) {
        throw .missingTrait("Network", for: "links")
    }

    static func send(_ request: LinkRequest) async -> LinkRequest.Outcome {
        .notSent("this build lacks the trait Network")
    }
    #endif
}
