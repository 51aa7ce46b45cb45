internal import NTAG424IO
internal import NTAG424Jobs

/// The routes that whoever taps can reach, directly or through a proxy.
struct TapRoutes {
    private static let purposeHeaders: [StaticString] = ["Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"]

    let options: GatewayOptions
    let recorder: Recorder

    /// A request for the tapped URL itself.
    func tap(_ request: HTTPRequest) -> RouteStep {
        let sharing = sharing(with: request)
        switch request.method {
        case "GET": break
        case "HEAD": return .reply(.nothing.adding(sharing))
        case "OPTIONS" where !options.origins.isEmpty:
            let allowed = [("Access-Control-Allow-Methods", "GET, HEAD"), ("Access-Control-Allow-Headers", "*")]
            return .reply(.nothing.adding(sharing + allowed))
        default: return .wrongMethod(allowing: options.origins.isEmpty ? "GET, HEAD" : "GET, HEAD, OPTIONS")
        }
        let wantsPage = request.header("Accept").map(Self.prefersPage) ?? false
        guard Self.isTap(request.target, in: request) else {
            return .reply(TapAnswer.refused.reply(asPage: wantsPage).adding(sharing))
        }
        let redirect = wantsPage ? options.redirect : nil
        return recorder.ask(TapRequest(urls: [request.target]), as: .tap) { verdicts in
            if let redirect, let verdict = verdicts?.first { return redirect.reply(to: verdict) }
            return TapAnswer(verdicts?.first?.status).reply(asPage: wantsPage).adding(sharing)
        }
    }

    /// A proxy's question whether to let a request through. It takes any 2xx as a yes.
    func authorize(_ request: HTTPRequest) -> RouteStep {
        guard options.forwardsAuth else { return .reply(.notFound) }
        let sharing = sharing(with: request)
        guard request.method == "GET" || request.method == "HEAD" else { return .wrongMethod(allowing: "GET, HEAD") }
        // A browser asks with OPTIONS before a script's request, which would then find its tap spent.
        let methods = [request.method, request.header("X-Forwarded-Method")?.uppercased()]
        guard !methods.contains("HEAD"), !methods.contains("OPTIONS"), let target = request.header("X-Forwarded-Uri"),
            Self.isTap(target, in: request)
        else { return .reply(TapAnswer.refused.denial.adding(sharing)) }
        return recorder.ask(TapRequest(urls: [target]), as: .auth) { verdicts in
            guard let verdict = verdicts?.first, verdict.status == .valid, let uid = verdict.uid,
                let counter = verdict.counter
            else { return TapAnswer(verdicts?.first?.status).denial.adding(sharing) }
            // Each is always sent, so that none of a client's own gets through. The library sends no empty value, and a
            // space is read as one.
            let label = verdict.label.map(Self.percentEncoded).flatMap { $0.isEmpty ? nil : $0 }
            let identity = [
                ("NTAG424-UID", uid.description), ("NTAG424-Counter", String(counter)),
                ("NTAG424-Keyset", verdict.keyset ?? " "), ("NTAG424-Label", label ?? " "),
            ]
            return TapAnswer.valid.reply(asPage: false).adding(identity + sharing)
        }
    }

    /// A prefetch by a browser or a link preview would spend the tap before its owner arrives. It gets a refusal rather
    /// than an empty success, which a proxy would take as a yes.
    private static func isTap(_ target: String, in request: HTTPRequest) -> Bool {
        target != "/" && target != "/?" && !target.utf8.starts(with: "/favicon.ico".utf8)
            && !purposeHeaders.contains { request.header($0)?.lowercased().contains("pre") == true }
    }

    /// The headers of CORS.
    private func sharing(with request: HTTPRequest) -> [(name: String, value: String)] {
        guard !options.origins.isEmpty else { return [] }
        guard !options.origins.contains("*") else { return [("Access-Control-Allow-Origin", "*")] }
        let origin = request.header("Origin").flatMap { options.origins.contains($0) ? $0 : nil }
        return [("Vary", "Origin")] + (origin.map { [("Access-Control-Allow-Origin", $0)] } ?? [])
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

    /// A label is cut where a proxy would refuse the header, after the tap
    /// is spent.
    private static func percentEncoded(_ label: String) -> String {
        var text = ""
        for scalar in label.unicodeScalars {
            let spelled = String(scalar).percentEncoded
            guard text.utf8.count + spelled.utf8.count <= 3000 else { break }
            text += spelled
        }
        return text
    }
}
