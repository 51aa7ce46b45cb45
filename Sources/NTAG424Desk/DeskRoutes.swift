internal import CDeskPage
internal import NTAG424Bolt
internal import NTAG424IO
package import NTAG424Server

/// Serves a desk to the browser that has its link, and to nobody else.
///
/// The link's path holds a secret. Another site cannot learn it, and the checks of host and origin also stop one that has.
package struct DeskRoutes: Routes, CustomReflectable {
    private static let files: [String: Reply] = Dictionary(
        (0..<ntag_page_file_count).map(ntag_page_file_at).map { file in
            let bytes = Array(UnsafeBufferPointer(start: file.bytes, count: file.size))
            return (String(cString: file.name), .file(bytes, type: String(cString: file.type) + "; charset=utf-8"))
        }
    ) { $1 }
    /// Where BTCPay Vault listens on the browser's own computer.
    private static let vault: String = "http://127.0.0.1:65092"
    /// The longest reply of a card, with its status word.
    private static let replyLimit: Int = 258

    private let desk: Desk
    private let secret: String = SystemCrypto.randomBytes(16).hex.lowercased()
    private let listenHost: String
    /// Without a slash at its end.
    private let publicURL: String?

    /// - Parameters:
    ///   - listenHost: The host that the server listens on.
    ///   - publicURL: Where browsers reach a proxy in front of the server. Call `check` on it first.
    package init(_ desk: Desk, listenHost: String, publicURL: String?) {
        self.desk = desk
        self.listenHost = Self.bracketed(listenHost).lowercased()
        self.publicURL = publicURL?.replacing(/\/+$/, with: "")
    }

    /// Hides the secret from `dump` and from test reports.
    package var customMirror: Mirror { Mirror(self, children: [:]) }

    /// Throws if the link would cross a network in the clear.
    package static func check(listenHost: String, publicURL: String?) throws(NTAGError) {
        let isLocal = bracketed(listenHost).lowercased().isLoopbackHost
        let address = publicURL ?? "http://\(bracketed(listenHost))"
        guard (try? Issuer.check(address: address)) != nil, isLocal || address.lowercased().hasPrefix("https:") else {
            throw NTAGError(
                .usage, "the desk's link can issue and wipe cards, so it needs https unless it stays on loopback",
                hint: "put the desk behind a proxy with TLS, and give its address, without a query")
        }
    }

    /// What a volunteer opens.
    package func link(port: UInt16) -> String { "\(publicURL ?? "http://\(listenHost):\(port)")/\(secret)/" }

    package func route(_ request: HTTPRequest) -> RouteStep {
        // A proxy may leave a prefix before the secret.
        let parts = request.target.cut(at: "?").front.split(separator: "/", omittingEmptySubsequences: false)
        guard isOwn(request),
            let start = parts.firstIndex(where: { SystemCrypto.equal(Array($0.utf8), Array(secret.utf8)) })
        else {
            return .reply(
                .failure(403, "usage", "this is not the desk's link", hint: "open the link that its terminal shows"))
        }
        guard start + 1 < parts.count else {
            return .reply(Reply.json(308, JSON([:])).adding([("Location", secret + "/")]))
        }
        let path = parts[(start + 1)...].joined(separator: "/")
        guard request.method == "POST" else {
            return ["GET", "HEAD"].contains(request.method) ? read(path) : .wrongMethod(allowing: "GET, HEAD, POST")
        }
        // A form on another site cannot send this type.
        guard request.header("Content-Type")?.lowercased().hasPrefix("application/json") == true else {
            return .reply(.failure(415, "usage", "the body is not JSON", hint: "use the desk's own page"))
        }
        guard let body = request.body else { return .readBody(of: request) }
        return .later { [desk] in await Self.answer(path, body, at: desk) }
    }

    private func read(_ path: String) -> RouteStep {
        if let file = Self.files[path] {
            let sources = "script-src 'self'; style-src 'self'; img-src data:; frame-src 'self'; connect-src 'self'"
            return .reply(
                file.confined(to: sources + (desk.setup.allowsRelay ? " \(Self.vault)" : ""), framedBy: "'none'"))
        }
        if path == "state" { return .later { [desk] in .json(200, await desk.state()) } }
        guard case ("insert", let name?) = path.cut(at: "/"), let uid = UID(name) else { return .reply(Self.noRoute) }
        return .later { [desk] in
            do throws(NTAGError) {
                return Reply.file(Array(try await desk.insert(for: uid).utf8), type: "text/html; charset=utf-8")
                    .confined(to: "style-src 'unsafe-inline'", framedBy: "'self'")
            } catch {
                return Self.refusal(Trouble(error))
            }
        }
    }

    private static func answer(_ path: String, _ body: [UInt8], at desk: Desk) async -> Reply {
        do {
            let request = try JSON(parsing: body)
            if path == "relay" { return try await relay(request, at: desk) }
            guard let action = Desk.Action(rawValue: path) else { return noRoute }
            return .json(200, try await desk.perform(action, request))
        } catch let trouble as Trouble {
            return refusal(trouble)
        } catch {
            return .failure(400, "usage", "the request cannot be used: \(error)", hint: "reload the page")
        }
    }

    private static func relay(_ request: JSON, at desk: Desk) async throws -> Reply {
        guard let field = await desk.relays[try request.string("relay")]?.field else { throw Trouble.pageIsGone }
        let reply: RelayField.Message? = try request.optional("reply") {
            (try request.integer("number"), try request.bytes($0))
        }
        guard reply?.bytes.count ?? 0 <= replyLimit else {
            throw FormatFlaw("the card's reply is over \(replyLimit) bytes")
        }
        switch try await field.exchange(stay: request.optional("stay", request.string), reply: reply) {
        case .nothing: return .json(200, JSON([:]))
        case .send(let command): return .json(200, JSON(["number": command.number, "apdu": command.bytes.hex]))
        case .giveUp: return .json(200, JSON(["give_up": true]))
        }
    }

    /// Whether a request names a host of the desk's own, and comes from no other site. A name that an attacker has pointed
    /// at loopback fails the first test.
    private func isOwn(_ request: HTTPRequest) -> Bool {
        let publicOrigin = publicURL?.lowercased().split(separator: "/").prefix(2).joined(separator: "//")
            .replacing(/:443$/, with: "")
        let hostName = { (authority: String) in authority.replacing(/^.*\/\/|:[0-9]*$/, with: "") }
        guard let authority = request.header("Host")?.lowercased() else { return false }
        let host = hostName(authority)
        guard host.isLoopbackHost || host == listenHost || host == publicOrigin.map(hostName) else { return false }
        return request.header("Origin").map { [publicOrigin, "http://\(authority)"].contains($0.lowercased()) } ?? true
    }

    private static let noRoute: Reply = .failure(404, "usage", "there is no such route", hint: "reload the page")

    private static func refusal(_ trouble: Trouble) -> Reply {
        .failure(409, "wrong_state", trouble.cause, hint: trouble.cure)
    }

    private static func bracketed(_ host: String) -> String { host.contains(":") ? "[\(host)]" : host }
}

extension Reply {
    /// Lets a page load nothing but these sources, and keeps its address, which holds the secret, from other sites.
    fileprivate func confined(to sources: String, framedBy ancestors: String) -> Reply {
        adding([
            (
                "Content-Security-Policy",
                "default-src 'none'; \(sources); base-uri 'none'; form-action 'none'; frame-ancestors \(ancestors)"
            ),
            ("Referrer-Policy", "same-origin"), ("X-Content-Type-Options", "nosniff"),
        ])
    }
}
