internal import NTAG424IO
internal import NTAG424Jobs

/// The routes of `serve`.
struct Router: Routes {
    private static let purposeHeaders: [StaticString] = ["Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"]

    let token: MasterKey?

    func route(method: String, target: String, header: (StaticString) -> String?, body: [UInt8]?) -> RouteStep {
        let isAt: (String) -> Bool = { path in
            target.utf8.starts(with: path.utf8)
                && [nil, UInt8(ascii: "?")].contains(target.utf8.dropFirst(path.utf8.count).first)
        }
        if isAt("/v1/verify") {
            return method == "POST" ? verify(header: header, body: body) : .wrongMethod(allowing: "POST")
        }
        guard method == "GET" || method == "HEAD" else { return .wrongMethod(allowing: "GET, HEAD") }
        if isAt("/healthz") {
            return .ask(Question(urls: []) { verdicts, _ in verdicts == nil ? .unavailable : .healthy })
        }
        if isAt("/metrics") { return .ask(Question(urls: [], isGauge: true) { Self.metrics(isUp: $0 != nil, $1) }) }

        guard method == "GET" else { return .reply(.nothing) }

        // A prefetch by a browser or a link preview would spend the tap before its owner arrives. It gets a refusal
        // rather than an empty success, because a proxy that asks this server for permission takes any 2xx as a yes.
        let isPrefetch = Self.purposeHeaders.contains {
            header($0)?.lowercased().contains("pre") == true
        }
        let wantsPage = header("Accept").map(Self.prefersPage) ?? false
        guard !isPrefetch else { return .reply(TapAnswer.refused.reply(asPage: wantsPage)) }
        return .ask(
            Question(urls: [target]) { verdicts, _ in TapAnswer(verdicts?.first?.status).reply(asPage: wantsPage) })
    }

    /// A page only for a client that names HTML, and does not rank JSON above it (RFC 9110, 12.5.1).
    private static func prefersPage(accept: String) -> Bool {
        let ranges: [[Substring]] = accept.lowercased().filter { $0 != " " }.split(separator: ",").map {
            $0.split(separator: ";")
        }
        func weight(_ type: Substring) -> Double {
            guard let range = ranges.first(where: { $0.first == type }) else { return 0 }
            return range.first { $0.hasPrefix("q=") }.flatMap { Double($0.dropFirst(2)) } ?? 1
        }
        return weight("text/html") > 0 && weight("text/html") >= weight("application/json")
    }

    private func verify(header: (StaticString) -> String?, body: [UInt8]?) -> RouteStep {
        let words = (header("Authorization") ?? "").split(separator: " ")
        guard let token, words.count == 2, words[0].lowercased() == "bearer",
            (try? MasterKey(hex: String(words[1]))) == token
        else {
            var reply: Reply = .failure(
                401, "unauthorized", "the bearer token is missing or wrong",
                hint: "send the hex of the server's --token")
            reply.headers = [("WWW-Authenticate", "Bearer")]
            return .reply(reply)
        }
        guard let body else { return .readBody(unlessOver: header("Content-Length")) }
        let items = try? JSON(parsing: TextDecoder.utf8(from: body)).array("urls")
        let urls = (items ?? []).compactMap {
            if case .string(let url) = $0 { url.trimmed } else { nil }
        }
        guard urls.count == items?.count else {
            return .reply(.failure(400, "usage", "the body is no list of URLs", hint: #"send {"urls":["…"]}"#))
        }
        return .ask(
            Question(urls: urls) { verdicts, _ in
                guard let verdicts else { return .unavailable }
                var text = VerdictText(isJSON: true)
                let lines = text.lines(Array(verdicts), numbers: urls.indices.map { $0 + 1 }[...])
                    .dropLast()
                return Reply(
                    status: 200,
                    body: #"{"results":["#.utf8 + lines.map { $0 == 0x0A ? UInt8(ascii: ",") : $0 } + "]}".utf8)
            })
    }

    private static func metrics(isUp: Bool, _ totals: Totals) -> Reply {
        let lines =
            ["# HELP ntag424_taps_total Verdicts given since the start.", "# TYPE ntag424_taps_total counter"]
            + zip(TapStatus.allCases, totals.counts).map { "ntag424_taps_total{status=\"\($0.rawValue)\"} \($1)" }
            + [
                "# HELP ntag424_registry_up Whether the registry answers.", "# TYPE ntag424_registry_up gauge",
                "ntag424_registry_up \(isUp ? 1 : 0)", "",
            ]
        // Prometheus drops the body of any other status.
        return Reply(
            status: 200, contentType: "text/plain; version=0.0.4",
            body: Array(lines.joined(separator: "\n").utf8))
    }
}
